package klondike

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// dealOrders turns a bare list of cards, in each order that people use, into a deal.
var dealOrders = map[string]func(env.Deal) env.Deal{
	env.OwnOrder: func(deal env.Deal) env.Deal { return deal },
	"rows":       fromRows,
	"reversed-stock": func(deal env.Deal) env.Deal {
		slices.Reverse(deal[dealtToPiles:])
		return deal
	},
}

// fromRows takes the cards as they are dealt by hand: one to every pile, then
// one to every pile but the first, and so on.
func fromRows(dealt env.Deal) env.Deal {
	deal, next := slices.Clone(dealt), 0
	for row := range uint8(Piles) {
		for pile := row; pile < Piles; pile++ {
			deal[pileStart(pile)+row] = dealt[next]
			next++
		}
	}
	return deal
}

// NewDealParser implements env.DealReader.
func (g *Game) NewDealParser(order string) (env.DealParser, error) {
	reorder, known := dealOrders[cmp.Or(order, env.OwnOrder)]
	if !known {
		return nil, usage.Errorf("`deal-order` is %.40q, want piles, rows or reversed-stock", order)
	}
	return func(line string, nextLine func() (string, bool)) (env.Deal, error) {
		if deal, err := g.spec.ParseDeal(line); err == nil {
			return reorder(deal), nil
		}
		p := &dealParser{g.spec, nextLine}
		for _, read := range []func(string) (env.Deal, error){p.readDigits, p.readTalon, p.readSolvitaire, p.readPileLines} {
			if deal, err := read(line); deal != nil || err != nil {
				return deal, err
			}
		}
		deal, err := p.readBareList(line)
		if deal == nil {
			return nil, err
		}
		if order == "" {
			return nil, errUnknownOrder
		}
		return reorder(deal), nil
	}, nil
}

var errUnknownOrder = errors.New("another program wrote this list, with the suit first or without spaces, and it does not say " +
	"in which order its cards stand; give `deal-order` (piles, rows or reversed-stock), here or to patience deal")

type dealParser struct {
	spec     env.Spec
	nextLine func() (string, bool)
}

const rankPattern, suitPattern = `(?:10|[2-9TJQKA])`, `[CDHS♣♦♥♠♧♢♡♤][\x{fe0e}\x{fe0f}]?`

// gluedCards matches the start of a word that is many cards, and oneCard each of them.
var (
	gluedCards = regexp.MustCompile(`(?i)^(` + rankPattern + suitPattern + `|` + suitPattern + rankPattern + `){8}`)
	oneCard    = regexp.MustCompile(`(?i)` + rankPattern + suitPattern + `|` + suitPattern + rankPattern + `|.{1,2}`)
)

// readBareList reads 52 cards in a row, with or without spaces, and with the rank or the suit first.
func (p *dealParser) readBareList(line string) (env.Deal, error) {
	names := words(line)
	if gluedCards.MatchString(line) {
		names = oneCard.FindAllString(strings.Join(names, ""), packSize+1)
	}
	if !p.areMostlyCards(names) {
		return nil, nil
	}
	return p.parse(names)
}

func (p *dealParser) areMostlyCards(names []string) bool {
	cards := 0
	for _, name := range names {
		if _, err := p.spec.ParseCard(rankFirst(name)); err == nil {
			cards++
		}
	}
	return 2*cards > len(names)
}

func (p *dealParser) parse(names []string) (env.Deal, error) {
	for i, name := range names {
		if len(words(name)) != 1 {
			return nil, usage.Errorf("%.20q is not one card", name)
		}
		names[i] = rankFirst(name)
	}
	return p.spec.ParseDeal(strings.Join(names, " "))
}

var suitFirst = regexp.MustCompile(`(?i)^(` + suitPattern + `)(` + rankPattern + `)$`)

// rankFirst turns "d9" into "9d". No letter is both a rank and a suit.
func rankFirst(name string) string { return suitFirst.ReplaceAllString(name, "$2$1") }

func words(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
}
