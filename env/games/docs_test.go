package games_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

// The tables on each game's page are written from its Spec, by -update.
func TestDocsShowTheSpec(t *testing.T) {
	for _, name := range []string{"klondike", "metro"} {
		spec, path := parse(t, name).Spec(), "../../docs/"+name+".md"
		observation := fmt.Sprintf("`%s` is `uint8`, of shape %v.\n\n| Cells | Field | Max | Meaning |\n| --- | --- | --- | --- |\n", spec.Encoding, spec.ObservationShape)
		for _, field := range spec.Fields {
			observation += fmt.Sprintf("| %s | `%s` | %d | %s |\n", span(field.Offset, field.Offset+field.Length-1), field.Name, field.Max, field.Meaning)
		}
		planes := planesTable(parse(t, name+":observation=planes").Spec())
		moves := movesTable(parse(t, name+":observation=moves").Spec())
		actions := fmt.Sprintf("There are %d actions, and the mask has a 1 for each legal one.\n\n| Numbers | Meaning |\n| --- | --- |\n", spec.Actions)
		for _, each := range spec.ActionRanges {
			actions += fmt.Sprintf("| %s | %s |\n", span(int(each.First), int(each.Last)), each.Meaning)
		}
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for mark, table := range map[string]string{"observation": observation, "planes": planes, "moves": moves, "actions": actions} {
			section := regexp.MustCompile(`(?s)<!-- ` + mark + ` -->.*?<!-- end -->`)
			if !section.Match(page) {
				t.Errorf("%s has no place for its %s table", path, mark)
			}
			page = section.ReplaceAllLiteral(page, []byte("<!-- "+mark+" -->\n"+table+"<!-- end -->"))
		}
		compareGolden(t, path, string(page))
	}
}

func TestDocsShowTheInputsOfAfterstates(t *testing.T) {
	const path = "../../docs/afterstates.md"
	var text string
	for _, c := range [][2]string{{"klondike", "Klondike with limited passes"}, {"klondike-draw3", "Klondike with unlimited passes"}, {"metro", "Metro Solo"}} {
		set := must.Get(env.FindAfterstates(parse(t, c[0]))).InputSet
		text += fmt.Sprintf("\n### %s\n\n`%s` has up to %d items of %d facts.\n\n| Items | First row | Facts, in order |\n| --- | --- | --- |\n", c[1], set.Name, set.Items, set.Facts())
		for i, group := range set.Groups {
			shared := 0
			for i > 0 && shared < len(group.Facts) && group.Facts[shared] == set.Groups[0].Facts[shared] {
				shared++
			}
			facts := group.Facts[shared:]
			if shared > 0 {
				facts = append([]string{fmt.Sprintf("the same first %d", shared)}, facts...)
			}
			text += fmt.Sprintf("| %s | %d | %s |\n", group.Name, group.FirstRow+1, strings.Join(facts, "; "))
		}
	}
	section := regexp.MustCompile(`(?s)<!-- inputs -->.*?<!-- end -->`)
	compareGolden(t, path, section.ReplaceAllLiteralString(string(must.Get(os.ReadFile(path))), "<!-- inputs -->"+text+"<!-- end -->"))
}

func planesTable(spec env.Spec) string {
	table := fmt.Sprintf("`%s` is `uint8`, of shape %v.\n\n| Planes | Field | Meaning, for each card |\n| --- | --- | --- |\n", spec.Encoding, spec.ObservationShape)
	cards := len(spec.Cards)
	for _, field := range spec.Fields {
		table += fmt.Sprintf("| %s | `%s` | %s |\n", span(field.Offset/cards, (field.Offset+field.Length)/cards-1), field.Name, field.Meaning)
	}
	return table
}

func movesTable(spec env.Spec) string {
	table := "| Of | Fact | Zero | Scale | Meaning |\n| --- | --- | --- | --- | --- |\n"
	for i, field := range spec.Fields {
		of := "a row"
		if i >= spec.RowFacts {
			of = "the position"
		}
		table += fmt.Sprintf("| %s | `%s` | %d | %g | %s |\n", of, field.Name, field.Zero, cmp.Or(field.Scale, 1), field.Meaning)
	}
	return table
}

func span(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d–%d", first, last)
}
