package env

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

// readNameOrBeginning also reads a beginning that only one name has, if another card or nothing follows it.
func (t *PositionText) readNameOrBeginning(words []string) (card uint8, used int) {
	const shortestBeginning = 3
	card, used = t.readName(words)
	if t.Names == nil || t.beginsWithCard(words[used:]) {
		return card, used
	}
	for n := min(len(words), MaxNameWords); n > used; n-- {
		beginning := strings.Join(words[:n], " ")
		key := NameKey(beginning)
		var fitting []uint8
		for name, named := range t.ByName {
			if strings.HasPrefix(name, key) {
				fitting = append(fitting, named)
			}
		}
		// A word of punctuation adds nothing to the key, and may be a card of its own.
		endsInAWord := NameKey(words[n-1]) != "" && !strings.Contains(beginning, "?")
		if len(fitting) == 1 && len(key) >= shortestBeginning && endsInAWord && t.beginsWithCard(words[n:]) {
			return fitting[0], n
		}
	}
	return card, used
}

// beginsWithCard reports whether words are none, or begin with something that reads as it stands.
func (t *PositionText) beginsWithCard(words []string) bool {
	if _, used := t.readName(words); used > 0 || len(words) == 0 {
		return true
	}
	word := strings.ToLower(strings.Trim(words[0], "()"))
	_, err := t.spec.ParseCard(word)
	return err == nil || strings.HasPrefix(word, "?") || slices.Contains(noCardWords, word)
}

var noCardWords = []string{"", "-", "empty", "none"}

// nearestNames lists the three names that are most like the first few words.
func (t *PositionText) nearestNames(words []string) string {
	likeness := map[uint8]float64{}
	for n := range min(len(words), MaxNameWords) {
		key := NameKey(strings.Join(words[:n+1], ""))
		for name, card := range t.ByName {
			likeness[card] = max(likeness[card], smetrics.JaroWinkler(key[:min(len(key), 100)], name, 0.7, 4))
		}
	}
	cards := slices.SortedFunc(maps.Keys(likeness), func(a, b uint8) int { return cmp.Or(cmp.Compare(likeness[b], likeness[a]), cmp.Compare(a, b)) })
	var names []string
	for _, card := range cards[:min(len(cards), 3)] {
		names = append(names, t.Names[card])
	}
	return strings.Join(names, "; ")
}
