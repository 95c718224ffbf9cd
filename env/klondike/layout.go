package klondike

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
)

// Indices in the look's places.
const (
	stockPlace = iota
	wastePlace
	foundationPlaces
	pilePlaces = foundationPlaces + 4
)

var (
	rankNames = strings.Fields("A 2 3 4 5 6 7 8 9 10 J Q K")
	suitSigns = strings.Fields("♣ ♦ ♥ ♠")
)

func (c Card) name() string { return rankNames[c.Rank()] + suitSigns[c.Suit()] }

// Look implements env.Describer.
func (g *Game) Look() env.Look {
	look := env.Look{
		Places: []env.Place{
			stockPlace: {Name: "stock", Key: "space", FaceDown: true},
			wastePlace: {Name: "waste", Key: "w", Column: 1, Fan: env.FansRight},
		},
		Help:    "Pick up 1-7, w or f, then put down on 1-7 or f. Or click. Or type : 9S-3.",
		Refusal: "No card of that pile can go there.",
	}
	for suit := range suitSigns {
		look.Places = append(look.Places, env.Place{Name: "foundations", Key: "f", Column: 3 + suit})
	}
	for pile := range Piles {
		number := strconv.Itoa(pile + 1)
		look.Places = append(look.Places, env.Place{Name: number, Key: number, Column: pile, Row: 1, Fan: env.FansDown})
	}
	for card := range Card(packSize) {
		look.Faces = append(look.Faces, env.Face{Name: card.name(), Rank: rankNames[card.Rank()], Suit: suitSigns[card.Suit()], Red: card.Red()})
	}
	return look
}

// Layout implements env.Describer.
func (g *Game) Layout(view env.View, _ []env.Action) env.Layout {
	var t Table
	view.(*View).Table(&t)
	stock := env.Pile{Size: len(t.Stock)}
	if t.RedealsLeft == Unlimited {
		stock.Mark = "↻"
	} else if t.RedealsLeft > 0 {
		stock.Mark = fmt.Sprint("↻", t.RedealsLeft)
	}
	waste := env.Pile{Size: len(t.Waste), Cards: cardNumbers(t.Waste[max(len(t.Waste)-g.rules.Draw, 0):])}
	layout := env.Layout{Piles: []env.Pile{stock, waste}}
	for suit, size := range t.Foundations {
		layout.Piles = append(layout.Piles, env.Pile{Size: size, Cards: cardNumbers(t.foundationTop(suit)), Mark: suitSigns[suit]})
	}
	for _, pile := range t.Piles {
		cards := cardNumbers(slices.Concat(pile.Down, pile.Up))
		layout.Piles = append(layout.Piles, env.Pile{Size: len(cards), Cards: cards, Down: len(pile.Down), Mark: "K"})
	}
	return layout
}

// foundationTop returns one card, or none.
func (t *Table) foundationTop(suit int) []Card {
	if t.Foundations[suit] == 0 {
		return nil
	}
	return []Card{Card(4*(t.Foundations[suit]-1) + suit)}
}

func cardNumbers(cards []Card) []int {
	numbers := make([]int, len(cards))
	for i, card := range cards {
		numbers[i] = int(card)
		if card == Unknown {
			numbers[i] = env.NoCard
		}
	}
	return numbers
}

var kindNames = [kinds]string{
	stockToHome: "stock to foundation",
	stockToPile: "stock to pile",
	pileToHome:  "pile to foundation",
	runToPile:   "pile to pile",
	splitRun:    "split run",
	homeToPile:  "foundation to pile",
	turnsStock:  "draw",
}

// Describe implements env.Describer.
func (g *Game) Describe(view env.View, action env.Action) env.Description {
	v := view.(*View)
	move, moves := v.Move(action), string(v.AppendMoves(nil, action))
	d := env.Description{Kind: kindNames[move.kind()], Words: moves, Card: env.NoCard, From: stockPlace, To: wastePlace}
	if action == Resign {
		d.Kind, d.Words = "resign", "resign"
	}
	if move.Card == Unknown {
		return d
	}
	d.Card, d.From, d.To = int(move.Card), placeOf(move.From, move.Card), placeOf(move.To, move.Card)
	d.Words = move.Card.name() + " → foundation"
	if move.To != Foundation {
		d.Words = fmt.Sprint(move.Card.name(), " → pile ", move.To+1)
	}
	switch draws := strings.Count(moves, "draw"); {
	case move.Frees:
		d.Words += ", frees a card"
	case move.Crosses:
		d.Words += ", shifts a card"
	case draws == 1:
		d.Words += " (1 draw)"
	case draws > 1:
		d.Words += fmt.Sprintf(" (%d draws)", draws)
	}
	return d
}

func placeOf(where int, card Card) int {
	switch where {
	case Stock:
		return wastePlace
	case Foundation:
		return foundationPlaces + card.Suit()
	}
	return pilePlaces + where
}
