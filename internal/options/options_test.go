package options

import (
	"strings"
	"testing"
)

func TestAQuotedValueMayHoldCommas(t *testing.T) {
	for list, want := range map[string]string{
		`pack="lr=0.1,seed=2/pack.csv"`: "lr=0.1,seed=2/pack.csv",
		`pack = "a "","" b" ,play=1`:    `a "," b`,
		`play=1,pack=""`:                "",
		`pack=say "hi",play=1`:          `say "hi"`,
		`pack="a"b`:                     `"a"b`,
	} {
		set, err := ParseList("metro", list)
		if err != nil {
			t.Fatal(err)
		}
		set.Text("play")
		if got, _ := set.Text("pack"); got != want || set.Done() != nil {
			t.Errorf("%s gave %q and %v, want %q", list, got, set.Done(), want)
		}
	}
}

func TestAValueThatWasCutNamesTheQuotes(t *testing.T) {
	for _, list := range []string{"pack=lr=0.1,seed=2/pack.csv", "pack=a,b.csv"} {
		set, err := ParseList("metro", list)
		if err == nil {
			set.Text("pack")
			err = set.Done()
		}
		if err == nil || !strings.Contains(err.Error(), "double quotes") {
			t.Errorf("%s gave %v", list, err)
		}
	}
}
