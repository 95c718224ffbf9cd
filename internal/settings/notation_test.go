package settings

import (
	"strings"
	"testing"
)

type rules struct {
	Pack   string `name:"pack" help:"h"`
	Play   bool   `name:"play" choices:"0 1" help:"h"`
	Open   bool   `name:"view" choices:"hidden open" help:"h"`
	Passes int    `name:"passes" range:"1 9" unbounded:"unlimited" help:"h"`
}

func TestOptionsAreWrittenAsTheyAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"g:view=hidden":                 "g",
		"g: passes=unlimited,view=open": "g:view=open,passes=unlimited",
		"g:passes=9":                    "g:passes=9",
		"g:passes=10":                   `g: passes is "10", want a whole number from 1 to 9, or unlimited`,
		"g:passes=-1":                   `g: passes is "-1", want a whole number from 1 to 9, or unlimited`,
		"g:view=true":                   `g: view is "true", want one of hidden, open`,
		"g:draw=1":                      `g has no option "draw"; its options are pack, play, view, passes`,
	} {
		name, options, _ := Parse(text)
		read := rules{Passes: 1}
		err := options.ReadAll(&read)
		got := Format(name, &read, &rules{Passes: 1})
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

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
		var got rules
		if err := set.ReadAll(&got); err != nil || got.Pack != want {
			t.Errorf("%s gave %q and %v, want %q", list, got.Pack, err, want)
		}
	}
}

func TestAValueThatWasCutNamesTheQuotes(t *testing.T) {
	for _, list := range []string{"pack=lr=0.1,seed=2/pack.csv", "pack=a,b.csv"} {
		set, err := ParseList("metro", list)
		if err == nil {
			err = set.ReadAll(new(rules))
		}
		if err == nil || !strings.Contains(err.Error(), "double quotes") {
			t.Errorf("%s gave %v", list, err)
		}
	}
}
