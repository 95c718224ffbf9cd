package text

import (
	"strings"
	"unicode"

	"github.com/patience-rl/patience/env"
)

// The words that spelling puts for the ways to mark a move.
const (
	bracket     = "["
	finalAnswer = "[["
)

// spelling evens out how models write a card, a hyphen and a mark, in a reply in lower case.
var spelling = strings.NewReplacer(
	"10", "t", "♣", "c", "♦", "d", "♥", "h", "♠", "s", "\ufe0f", "",
	"\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2212", "-", " - ", "-",
	"[", " [ ", `\boxed`, " [[ ", "final answer:", " [[ ", "final answer**:", " [[ ",
)

func isBetweenWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '['
}

// lastMove returns a reply's last move, legal or not. As "draw" is also a word of
// prose, a move within a sentence counts only if no earlier one was marked, or alone on its line.
// Nothing before a final answer counts.
func (t *Texts) lastMove(reply string) (last env.Action, isFound bool) {
	lastIsMarked, followsMark := false, false
	for line := range strings.Lines(spelling.Replace(strings.ToLower(reply))) {
		wholeLine := strings.TrimFunc(line, isBetweenWords)
		for word := range strings.FieldsFuncSeq(line, isBetweenWords) {
			isMarked := followsMark || word == wholeLine
			if action, isMove := t.actions[word]; isMove && (isMarked || !lastIsMarked) {
				last, isFound, lastIsMarked = action, true, isMarked
			}
			if word == finalAnswer {
				isFound, lastIsMarked = false, false
			}
			// LaTeX has \boxed{\text{draw}}.
			followsMark = word == bracket || word == finalAnswer || followsMark && word == "text"
		}
	}
	return last, isFound
}
