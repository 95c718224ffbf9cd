package wire_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents/external/wire"
)

func TestActionsAreWholeNumbersInAList(t *testing.T) {
	for _, line := range []string{`{"actions":[4,0]}`, "{\"actions\" : [ 4 ,\t0 ] , \"probs\": null}\r"} {
		answer, err := wire.ParseAnswer([]byte(line), 2)
		if err != nil || !slices.Equal(answer.Actions, []int64{4, 0}) {
			t.Errorf("%s gave %v, %v; want actions 4 and 0", line, answer, err)
		}
	}
	for _, actions := range []string{`null`, `[]`, `[4]`, `[4,null]`, `[4,0.5]`, `[[4,0]]`, `[[4],[0]]`, `"[4,0]"`, `["4,0"]`, `{"4":0}`, `40`} {
		if answer, err := wire.ParseAnswer([]byte(`{"actions":`+actions+`}`), 2); err == nil {
			t.Errorf("%s was read as %v", actions, answer.Actions)
		}
	}
}

func TestANumberThatIsNoneIsNamed(t *testing.T) {
	for _, key := range []string{"probs", "values"} {
		for _, value := range []string{"null", "NaN", "Infinity", "-Infinity"} {
			_, err := wire.ParseAnswer([]byte(`{"actions":[4,0],"`+key+`":[null,[0.5, `+value+`]]}`), 2)
			if err == nil || !strings.Contains(err.Error(), "holds "+value+",") {
				t.Errorf("%s in %s gave %v", value, key, err)
			}
		}
	}
}
