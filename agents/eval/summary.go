package eval

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/patience-rl/patience/internal/stats"
)

// Outcome is how one game ended. Zero stands for a game that was not played.
type Outcome uint16

// The bits of an Outcome. Those below them count the cards placed.
const (
	isPlayed  Outcome = 1 << 15
	isWon     Outcome = 1 << 14
	isCounted Outcome = 1 << 13
)

// NewOutcome returns that of a game which was played. Its cards placed are negative if they were not stored.
func NewOutcome(won bool, placed int) Outcome {
	o := isPlayed
	if won {
		o |= isWon
	}
	if placed >= 0 {
		o |= isCounted | Outcome(placed)%isCounted
	}
	return o
}

// Wins is 1 for a game that was won, and otherwise 0.
func (o Outcome) Wins() int { return int(o & isWon / isWon) }

// Placed returns the cards placed.
func (o Outcome) Placed() int { return int(o % isCounted) }

// Won reports whether the game was won.
func (o Outcome) Won() bool { return o&isWon != 0 }

// contradicts reports whether two records cannot be of one game.
func (o Outcome) contradicts(other Outcome) bool {
	both := o & other
	return both&isPlayed != 0 && o.Won() != other.Won() || both&isCounted != 0 && o != other
}

// outcomes holds one agent's games, each in its slot.
type outcomes []Outcome

func (o outcomes) at(slot int) Outcome {
	if slot < len(o) {
		return o[slot]
	}
	return 0
}

func (o *outcomes) put(slot int, outcome Outcome) {
	if slot >= len(*o) {
		*o = append(*o, make(outcomes, slot+1-len(*o))...)
	}
	(*o)[slot] = outcome
}

// slotIndex says which slots hold the games of one deal. They are not independent, so intervals are over deals.
type slotIndex struct {
	// With numbered deals, each repeat has a slot for each, in their order.
	numbered, repeats int
	// Any other deal is known by its cards, so that a copy in a list counts as a repeat.
	listed  [][]int
	byCards map[uint64]int
}

var cardsSeed = maphash.MakeSeed()

// slotsOf returns the slots of a deal, to read or to add to.
func (x *slotIndex) slotsOf(cards string) *[]int {
	hash := maphash.String(cardsSeed, cards)
	if _, isKnown := x.byCards[hash]; !isKnown {
		addCount(&x.byCards, hash, len(x.listed))
		x.listed = append(x.listed, nil)
	}
	return &x.listed[x.byCards[hash]]
}

func (x *slotIndex) add(cards string, slot int) {
	slots := x.slotsOf(cards)
	*slots = append(*slots, slot)
}

// deals yields the slots of each deal.
func (x *slotIndex) deals() iter.Seq[[]int] {
	if x.numbered == 0 {
		return slices.Values(x.listed)
	}
	return func(yield func([]int) bool) {
		slots := make([]int, x.repeats)
		for deal := range x.numbered {
			for repeat := range slots {
				slots[repeat] = repeat*x.numbered + deal
			}
			if !yield(slots) {
				return
			}
		}
	}
}

// worth returns how many independent deals all the games stand for (Kish, 1965).
func (x *slotIndex) worth() float64 {
	var games, squares float64
	for slots := range x.deals() {
		games += float64(len(slots))
		squares += float64(len(slots) * len(slots))
	}
	return games * games / max(squares, 1)
}

// sum adds up some games of one deal.
type sum struct{ games, wins, cards, counted int }

// sumOf counts an agent's games in those of the slots that another has played too.
func (o outcomes) sumOf(slots []int, other outcomes) (s sum) {
	for _, slot := range slots {
		if game := o.at(slot); game != 0 && other.at(slot) != 0 {
			s.games++
			s.cards += game.Placed()
			s.wins += game.Wins()
			s.counted += int(game & isCounted / isCounted)
		}
	}
	return s
}

// Figures sums up one agent's games. A truncated one counts as a loss.
type Figures struct {
	// Episodes counts the games, repeats and all.
	Episodes int      `json:"episodes"`
	Wins     int      `json:"wins"`
	WinRate  float64  `json:"win_rate"`
	CI95     Interval `json:"ci95"`
	Placed
}

// FiguresOf sums up games that are each on a deal of its own.
func FiguresOf(scale Scale, games []Outcome) Figures {
	return (&slotIndex{numbered: len(games), repeats: 1}).figures(scale, games)
}

// FiguresOfCounts is for games of which only the counts are to hand, each on a deal of its own.
func FiguresOfCounts(wins, games int) Figures {
	return Figures{Episodes: games, Wins: wins, WinRate: float64(wins) / float64(max(games, 1)), CI95: Wilson(wins, games, 0.95)}
}

// Pair compares two agents on the same deals.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// OnlyA and OnlyB count the deals that just that agent won. With repeats
	// they add up how many more games of a deal it won.
	OnlyA int `json:"only_a"`
	OnlyB int `json:"only_b"`
	// Test is of the win rates, and is the exact McNemar test.
	Test
	CardsTest
}

// Test says how far A is ahead of B.
type Test struct {
	Difference float64  `json:"difference"`
	CI95       Interval `json:"ci95"`
	// PHolm is PValue after Holm's correction for the number of pairs.
	PValue float64 `json:"p_value"`
	PHolm  float64 `json:"p_holm"`
}

func pairOf(wins stats.Paired) Pair {
	pair := Pair{Test: Test{Difference: wins.Difference(), CI95: wins.Interval(), PValue: wins.PValue()}, CardsTest: CardsTest{CardsPValue: 1}}
	pair.OnlyA, pair.OnlyB = wins.Leads()
	return pair
}

// SharedPair is a Pair of two agents, by their places, over the Episodes deals that both played.
type SharedPair struct {
	Pair
	Episodes       int `json:"episodes"`
	AgentA, AgentB int `json:"-"`
	// WithoutLuck says that a Ranking has the Test from a LuckFree.
	WithoutLuck bool `json:"-"`
}

// pairs compares each agent with each later one, and leaves their names empty.
func (x *slotIndex) pairs(scale Scale, agents []outcomes) (pairs []SharedPair) {
	for a := range agents {
		for b := a + 1; b < len(agents); b++ {
			pair, shared := x.pair(scale, agents[a], agents[b])
			pairs = append(pairs, SharedPair{Pair: pair, Episodes: shared, AgentA: a, AgentB: b})
		}
	}
	return pairs
}

// figures takes each card that a game could place as one more thing to win, so that one method serves wins and cards.
func (x *slotIndex) figures(scale Scale, games outcomes) Figures {
	var all sum
	var wins, cards stats.Rate
	for slots := range x.deals() {
		deal := games.sumOf(slots, games)
		wins.Add(deal.wins, deal.games)
		cards.Add(min(deal.cards, deal.games*scale.Total), deal.games*scale.Total)
		all = sum{all.games + deal.games, all.wins + deal.wins, all.cards + deal.cards, all.counted + deal.counted}
	}
	figures := FiguresOfCounts(all.wins, all.games)
	figures.CI95 = wins.Interval()
	if all.counted == all.games && scale.Total > 0 {
		figures.Placed = scale.Placed(float64(all.cards)/float64(max(all.games, 1)), scale.Of(cards.Interval()))
	}
	return figures
}

func (x *slotIndex) pair(scale Scale, a, b outcomes) (_ Pair, shared int) {
	var wins, cards stats.Paired
	isScored := scale.Total > 0
	for slots := range x.deals() {
		if ofA, ofB := a.sumOf(slots, b), b.sumOf(slots, a); ofA.games > 0 {
			wins.Add(ofA.wins, ofB.wins, ofA.games)
			cards.Add(ofA.cards, ofB.cards, ofA.games*scale.Total)
			isScored = isScored && min(ofA.counted, ofB.counted) == ofA.games
			shared++
		}
	}
	pair := pairOf(wins)
	if isScored {
		pair.CardsTest = CardsTest{CardsDifference: float64(scale.Total) * cards.Difference(), CardsCI95: scale.Of(cards.Interval()), CardsPValue: cards.PValue()}
	}
	return pair, shared
}

// correct applies Holm's correction to all the pairs that are shown together.
func correct(pairs []SharedPair) []SharedPair {
	var ofWins, ofCards []float64
	for _, pair := range pairs {
		ofWins, ofCards = append(ofWins, pair.PValue), append(ofCards, pair.CardsPValue)
	}
	ofWins, ofCards = stats.Holm(ofWins), stats.Holm(ofCards)
	for i := range pairs {
		pairs[i].PHolm, pairs[i].CardsPHolm = ofWins[i], ofCards[i]
	}
	return pairs
}
