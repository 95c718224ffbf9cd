package settings

import (
	"math"
	"reflect"
	"testing"

	"github.com/patience-rl/patience/internal/usage"
)

type common struct {
	Steps int64 `json:"steps" range:"1 1e9" help:"h"`
}

type config struct {
	common
	Rate   float64 `json:"learning_rate" range:"0 1" help:"h"`
	Kind   string  `json:"kind" choices:"a b" help:"h"`
	Widths []int   `json:"widths" help:"h"`
}

func TestSetReadsWhatPeopleWriteAndRefusesTheRest(t *testing.T) {
	var c config
	byName := map[string]Setting{}
	for _, s := range List(&c) {
		byName[s.Name] = s
	}
	for name, texts := range map[string][]string{
		"steps":         {"", "0", "-1", "1.5", "2e9", "1e400", "NaN", "0x10", "many"},
		"learning-rate": {"", "-0.1", "2", "NaN", "Inf", "1ns"},
		"kind":          {"", "c", "a b"},
		"widths":        {"", "1,", "1;2"},
	} {
		for _, text := range texts {
			if err := byName[name].Set(text); !usage.Is(err) {
				t.Errorf("--%s %q: got %v", name, text, err)
			}
		}
	}
	for _, steps := range []string{"2500000", "2.5e6", "2.5M", "2500k"} {
		for name, text := range map[string]string{"steps": steps, "learning-rate": "1e-3", "kind": "b", "widths": "64, 32"} {
			if err := byName[name].Set(text); err != nil {
				t.Error(err)
			}
		}
		if want := (config{common{2_500_000}, 0.001, "b", []int{64, 32}}); !reflect.DeepEqual(c, want) || Check(&c) != nil {
			t.Errorf("got %+v, want %+v", c, want)
		}
	}
	if c.Rate = math.NaN(); Check(&c) == nil || byName["widths"].String() != "64,32" {
		t.Errorf("Check passed NaN, or the widths read %q", byName["widths"])
	}
}
