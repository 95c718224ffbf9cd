package env

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// PositionText is the lines of one position, each a place and its cards, for a
// Positioner to read. It keeps the first error, for Done to return.
type PositionText struct {
	// Names, if set, are the cards' names, and ByName finds a card by its NameKey.
	Names  []string
	ByName map[string]uint8
	// Stored marks the start of a stored game, which must replay as it was played.
	Stored bool

	spec  Spec
	file  string
	lines []placeLine
	// lineOf has the line on which each card stands, and count includes the unknown ones.
	lineOf [256]int
	count  int
	err    error
}

type placeLine struct {
	number      int
	place, text string
	// from is the split that a comment just above it names.
	from Split
}

// WrittenCard is a card of a position. It is Hidden if it is in brackets, or is UnknownCard.
type WrittenCard struct {
	Card   uint8
	Hidden bool
}

func (t *PositionText) find(place string) (placeLine, bool) {
	for _, line := range t.lines {
		if line.place == place {
			return line, true
		}
	}
	return placeLine{number: t.lines[0].number}, false
}

// Refuse reports a fault on a place's line, or on the first if it has none.
func (t *PositionText) Refuse(place, format string, args ...any) {
	if t.err == nil {
		line, _ := t.find(place)
		t.err = Position{file: t.file, line: line.number}.errorf(format, args...)
	}
}

// Expect refuses a line of any other place, and the lack of a needed one.
func (t *PositionText) Expect(needed, optional []string) {
	for _, line := range t.lines {
		if !slices.Contains(needed, line.place) && !slices.Contains(optional, line.place) {
			t.Refuse(line.place, "%.20q is no place in %s; want %s", line.place, t.spec.Name, strings.Join(slices.Concat(needed, optional), ", "))
		}
	}
	for _, place := range needed {
		if _, found := t.find(place); !found {
			t.Refuse(place, "the position that begins here has no line %q; give it even if it is empty", place+":")
		}
	}
}

// Text returns what a place's line says, or "" if there is none.
func (t *PositionText) Text(place string) string {
	line, _ := t.find(place)
	return strings.TrimFunc(line.text, separatesCards)
}

// Cards reads a place's cards, and claims them.
func (t *PositionText) Cards(place string) (cards []WrittenCard) {
	depth := 0
	for part := range strings.FieldsFuncSeq(t.Text(place), func(r rune) bool { return r == ',' || r == ';' }) {
		for words := strings.Fields(part); len(words) > 0 && t.err == nil; {
			card, copies, used := t.readCard(place, words)
			written := strings.Join(words[:used], " ")
			hidden := card == UnknownCard || depth > 0 || written[0] == '('
			depth += strings.Count(written, "(") - strings.Count(written, ")")
			for range copies {
				t.Claim(place, card)
				cards = append(cards, WrittenCard{card, hidden})
			}
			words = words[used:]
		}
	}
	if depth != 0 {
		t.Refuse(place, "a bracket has no partner; write a face-down card as (%s)", t.spec.Cards[0])
	}
	return cards
}

// readCard reads the longest run of words that is a card.
func (t *PositionText) readCard(place string, words []string) (card uint8, copies, used int) {
	if card, used = t.readNameOrBeginning(words); used > 0 {
		return card, 1, used
	}
	word := strings.ToLower(strings.Trim(words[0], "()"))
	switch {
	case slices.Contains(noCardWords, word):
		return 0, 0, 1
	case word == "?" || word == "??":
		return UnknownCard, 1, 1
	}
	if times, isRun := strings.CutPrefix(word, "??x"); isRun {
		if n, err := strconv.ParseUint(times, 10, 8); err == nil {
			return UnknownCard, int(n), 1
		}
	}
	card, err := t.spec.ParseCard(strings.Trim(words[0], "()"))
	if err != nil && t.Names != nil {
		t.Refuse(place, "%.60q does not begin with the name or the number of one card of %s; the nearest are %s", strings.Join(words, " "), t.spec.Name, t.nearestNames(words))
	} else if err != nil {
		t.Refuse(place, "%w, or ?? for one that nobody knows", err)
	}
	return card, 1, 1
}

// MaxNameWords is the most words that a card's name may have in a position.
const MaxNameWords = 8

func (t *PositionText) readName(words []string) (card uint8, used int) {
	key := ""
	for i := 0; t.Names != nil && i < min(len(words), MaxNameWords) && !strings.Contains(words[i], "?"); i++ {
		more := NameKey(words[i])
		key += more
		if named, found := t.ByName[key]; found && more != "" {
			card, used = named, i+1
		}
	}
	return card, used
}

// NameKey is equal for names that differ only in letter case, spacing, punctuation, or "&" for "and".
func NameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(name, "&", "and"))
}

// Claim counts a card as standing on a place's line, such as one under a foundation's top.
func (t *PositionText) Claim(place string, card uint8) {
	if first := t.lineOf[card]; first != 0 && card != UnknownCard {
		t.Refuse(place, "%s is on line %d already; want each card once", t.name(card), first)
	}
	line, _ := t.find(place)
	t.lineOf[card] = line.number
	t.count++
	if t.count > 2*len(t.spec.Cards) {
		t.Refuse(place, "the position has far more than its %d cards", len(t.spec.Cards))
	}
}

func (t *PositionText) name(card uint8) string {
	if t.Names != nil {
		return t.Names[card]
	}
	return t.spec.Cards[card]
}

// Done returns the first error, or one for a position that has not all the cards.
func (t *PositionText) Done() error {
	if t.err != nil || t.count == len(t.spec.Cards) {
		return t.err
	}
	mend := "count the ??"
	if t.lineOf[UnknownCard] == 0 {
		mend = "the first one missing is " + t.name(uint8(slices.Index(t.lineOf[:], 0)))
	}
	t.Refuse("", "the position that begins here has %d cards, want %d; %s", t.count, len(t.spec.Cards), mend)
	return t.err
}
