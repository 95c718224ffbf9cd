package text

import (
	"strings"
	"unicode"

	"github.com/patience-rl/patience/env"
)

// spelling evens out how models write a card, a hyphen and a mark, in a reply in lower case.
var spelling = strings.NewReplacer(
	"10", "t", "♣", "c", "♦", "d", "♥", "h", "♠", "s", "\ufe0f", "",
	"\u2010", "-", "\u2011", "-", "\u2013", "-", "\u2212", "-", " - ", "-",
	"*", "", `\text`, "", "<thinking>", "<think>", "</thinking>", "</think>", "[think]", "<think>", "[/think]", "</think>",
)

// marks gives what may open an answer, and what then ends it.
var marks = map[string]string{"[": "]", `\boxed`: "}", "final answer:": "\n"}

// answerOf returns the move that a reply gives, legal or not. Thinking is dropped. The answer
// is what the last mark holds, or with none the last line, and must be just one move.
func (t *Texts) answerOf(reply string) (action env.Action, isMove bool) {
	reply = strings.TrimSpace(withoutThinking(spelling.Replace(strings.ToLower(reply))))
	answer, latest := reply[strings.LastIndex(reply, "\n")+1:], -1
	for opening, closing := range marks {
		if at := strings.LastIndex(reply, opening); at > latest {
			answer, _, _ = strings.Cut(strings.TrimSpace(reply[at+len(opening):]), closing)
			latest = at
		}
	}
	action, isMove = t.actions[strings.TrimFunc(answer, isPunctuation)]
	return action, isMove
}

func isPunctuation(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// withoutThinking allows for a chat template that has opened the thinking itself, and for thinking that never ends.
func withoutThinking(reply string) string {
	if end := strings.LastIndex(reply, "</think>"); end >= 0 {
		reply = reply[end+len("</think>"):]
	}
	reply, _, _ = strings.Cut(reply, "<think>")
	return reply
}
