package env

import (
	"encoding/json"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

var errPositionAsDeal = usage.Errorf("this is a game in progress, which `positions` takes; want a deal as it stands before the first move")

// parseText takes a deal out of the JSON, brackets or quotes around it, and reads it.
func (f *dealFile) parseText(text string, nextLine func() (string, bool)) (_ Deal, err error) {
	if text, err = closeBrackets(text, nextLine); err != nil {
		return nil, err
	}
	if !isJSON(text) {
		return f.parse(bare(text), func() (string, bool) {
			line, found := nextLine()
			return bare(line), found
		})
	}
	var own struct {
		Deal           *string
		Moves, Verdict json.RawMessage
	}
	text = strings.TrimFunc(text, separatesCards)
	if json.Unmarshal([]byte(text), &own) == nil && own.Deal != nil {
		if isPositionText(*own.Deal) {
			return nil, errPositionAsDeal
		}
		// The moves of a verdict are a solution, which nobody has played.
		f.hadMoves = f.hadMoves || own.Moves != nil && own.Verdict == nil
		return f.spec.ParseDeal(*own.Deal)
	}
	deal, err := f.parse(text, noMoreLines)
	if deal == nil && err == nil {
		return nil, usage.Errorf(`want JSON with a "deal" that lists the cards`)
	}
	return deal, err
}

func isJSON(text string) bool {
	rest, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	return opens && (rest == "" || strings.HasPrefix(strings.TrimSpace(rest), `"`))
}

// maxListLines is enough for a card on each line, and brackets around every pile.
const maxListLines = 500

// closeBrackets adds further lines to a list or an object that goes on over them.
func closeBrackets(text string, nextLine func() (string, bool)) (string, error) {
	opens, closes := "[", "]"
	if isJSON(text) {
		opens, closes = "{", "}"
	}
	if !strings.HasPrefix(strings.TrimSpace(text), opens) || opens == "{" && json.Valid([]byte(text)) {
		return text, nil
	}
	for lines := 1; strings.Count(text, opens) > strings.Count(text, closes); lines++ {
		line, found := nextLine()
		if !found || lines == maxListLines || len(text) > 1<<20 {
			return "", usage.Errorf("a %s is not closed; want a list or an object of its own for each deal", opens)
		}
		text += " " + line
	}
	return text, nil
}

var quotes = strings.NewReplacer(`"`, " ", "'", " ")

// bare takes off quotes, padding, and the brackets of one list. Lists within a
// list keep theirs, and are refused, as they may be the piles or the rows.
func bare(text string) string {
	text = strings.TrimFunc(quotes.Replace(text), separatesCards)
	if inner, isList := strings.CutPrefix(text, "["); isList && strings.HasSuffix(inner, "]") {
		return strings.TrimFunc(strings.TrimSuffix(inner, "]"), separatesCards)
	}
	return text
}
