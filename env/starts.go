package env

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/patience-rl/patience/internal/usage"
)

// Starts says where the games of a result start: a range of a Split, or of a List.
type Starts struct {
	Split Split `json:"split"`
	List  List  `json:"list,omitzero"`
	Start int64 `json:"start"`
	// Episodes counts the deals or positions, however often each was played.
	Episodes int `json:"episodes"`
}

// List describes all of a list. Results of earlier releases say less, or nothing.
type List struct {
	Name string `json:"name,omitempty"`
	// Kind is ListOfDeals or ListOfPositions.
	Kind   string `json:"kind,omitempty"`
	Digest string `json:"digest,omitempty"`
	// Split is the one that all of it came from, and HeldOut is Test or Validation if any of it did.
	Split   Split `json:"split,omitempty"`
	HeldOut Split `json:"held_out,omitempty"`
	// UnknownCards says that some cards of its positions are drawn for each game.
	UnknownCards bool `json:"unknown_cards,omitempty"`
}

// The kinds of List.
const (
	ListOfDeals     = "deals"
	ListOfPositions = "positions"
)

// KindOfStart returns the kind of a list that holds this text of Spec.FormatStart.
func KindOfStart(text string) string {
	if isPositionText(text) {
		return ListOfPositions
	}
	return ListOfDeals
}

// Named returns a list that results call by the name of its file. A folder outside the working one is private.
func (d Deals) Named(path string) Deals {
	d.name = path
	if !filepath.IsLocal(path) {
		d.name = filepath.Base(path)
	}
	return d
}

// Starts describes the deals, which are of a game with that Spec.
func (d Deals) Starts(spec Spec) Starts {
	s := Starts{Split: d.split, Start: d.start, Episodes: d.count}
	if d.split != "" {
		return s
	}
	whole := d.Whole()
	s.List = List{Name: d.name, Kind: ListOfDeals, Digest: whole.Digest(), UnknownCards: d.hasUnknownCards}
	if d.ArePositions(spec) {
		s.List.Kind = ListOfPositions
	}
	for i := range whole.count {
		from := whole.SplitOf(spec, i)
		if i == 0 {
			s.List.Split = from
		} else if from != s.List.Split {
			s.List.Split = ""
		}
		if from.isHeldOut() {
			s.List.HeldOut = cmp.Or(s.List.HeldOut, from)
		}
	}
	return s
}

// Origin is equal for starts of one split or list. Only their rates estimate the same thing.
func (s Starts) Origin() string { return cmp.Or(string(s.Split), s.List.Digest) }

// Noun says what that many of the starts are, as in "test deals" or "positions in late.txt".
func (s Starts) Noun(count int) string {
	noun := "listed start"
	switch {
	case s.Split != "":
		noun = string(s.Split) + " deal"
	case s.List.Kind == ListOfDeals:
		noun = "listed deal"
	case s.List.Kind == ListOfPositions:
		noun = "position"
	}
	if count != 1 {
		noun += "s"
	}
	if s.List.Name != "" {
		noun += " in " + s.List.Name
	}
	if s.List.Split != "" {
		noun += fmt.Sprintf(" (%s split)", s.List.Split)
	}
	return noun
}

// CheckTrainable refuses starts that come from test or validation deals. The error begins with name.
func (s Starts) CheckTrainable(name string) error {
	if split := cmp.Or(s.Split, s.List.HeldOut); split.isHeldOut() {
		return usage.Errorf("%s holds %s deals, or positions from them, and a policy that learnt those could not be judged fairly; take them from the train split", name, split)
	}
	return nil
}

func (s Split) isHeldOut() bool { return s == Test || s == Validation }

// SplitOf returns the split that the i-th deal or position came from, or "" if that is not known.
func (d Deals) SplitOf(spec Spec, i int) Split {
	place := d.Number(i) - d.first
	switch {
	case d.split != "":
		return d.split
	case d.positions != nil && d.positions[place].from != "":
		return d.positions[place].from
	}
	return spec.Recognise(d.list[place])
}

// recognised is how many deals of each held-out split are known by their cards: as many as results are of.
var recognised = map[Split]int64{Test: 500_000, Validation: 100_000}

// heldOut has, for each size of pack, the split of each of those deals by its hash.
var heldOut = struct {
	sync.Mutex
	seed   maphash.Seed
	isTest map[int]map[uint64]bool
}{seed: maphash.MakeSeed(), isTest: map[int]map[uint64]bool{}}

// Recognise returns Test or Validation for one of their first deals, even as a position before any move, and otherwise "".
func (s Spec) Recognise(start Deal) Split {
	pack := len(s.Cards)
	if pack < 20 {
		return "" // its deals are so few that every split has them
	}
	heldOut.Lock()
	defer heldOut.Unlock()
	if heldOut.isTest[pack] == nil {
		deal, isTest := s.NewDeal(), make(map[uint64]bool, recognised[Test]+recognised[Validation])
		for _, split := range []Split{Validation, Test} {
			for number := range recognised[split] {
				split.Fill(deal, number)
				isTest[hashOfCycle(deal)] = split == Test
			}
		}
		heldOut.isTest[pack] = isTest
	}
	switch isTest, isFound := heldOut.isTest[pack][hashOfCycle(start[:min(len(start), pack)])]; {
	case isTest:
		return Test
	case isFound:
		return Validation
	}
	return ""
}

// hashOfCycle is the same wherever the cards are cut, as a position may begin with the stock.
func hashOfCycle(cards []uint8) uint64 {
	cut := max(bytes.IndexByte(cards, 0), 0)
	return maphash.Bytes(heldOut.seed, append(append(make([]uint8, 0, 64), cards[cut:]...), cards[:cut]...))
}

// splitMark matches the comment that Mark writes.
var splitMark = regexp.MustCompile(`(?i)^\W*# from the (train|validation|test) split\W*$`)

// Mark puts a comment above a position that came from the split, as its cards no longer tell.
func (s Split) Mark(position string) string {
	if s == "" {
		return position
	}
	return fmt.Sprintf("# from the %s split\n%s", s, position)
}

// Text writes the i-th deal or position as a list holds it. The Spec is the game's own.
func (d Deals) Text(game Game, spec Spec, i int) string {
	start := d.NewDeal(spec)
	d.Fill(start, i)
	if !d.ArePositions(spec) {
		return spec.FormatDeal(start)
	}
	return d.SplitOf(spec, i).Mark(spec.FormatStart(game, start))
}
