package klondike

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
)

// This file has a reader for each format that says in which order its cards
// stand. A reader returns nil, and no error, for a line of another format.

func inProgress(sign string) error {
	return fmt.Errorf("this is a game in progress, as %s; want a deal as it stands before the first move, or give it as `positions`", sign)
}

var manyDigits = regexp.MustCompile(`^\d{40,}$`)

// readDigits reads the 156 digits of Klondike-Solver and MinimalKlondike. They
// are in row order, and a card is its rank from 01, then its suit from 1.
func (p *dealParser) readDigits(line string) (env.Deal, error) {
	if !manyDigits.MatchString(line) {
		return nil, nil
	}
	if len(line) != 3*packSize {
		return nil, fmt.Errorf("it has %d digits, want %d: three for each card", len(line), 3*packSize)
	}
	var names []string
	for digits := range slices.Chunk([]byte(line), 3) {
		rank, _ := strconv.Atoi(string(digits[:2]))
		suit := int(digits[2] - '0')
		if rank < 1 || rank > len(rankLetters) || suit < 1 || suit > len(suitLetters) {
			return nil, fmt.Errorf("%q is not a card, want a rank from 01 to 13 and a suit from 1 to 4", digits)
		}
		names = append(names, Card(4*(rank-1)+suit-1).String())
	}
	deal, err := p.parse(names)
	if err != nil {
		return nil, err
	}
	return fromRows(deal), nil
}

// labelled matches a line such as "Talon: JC 3H" or "Foundations: H-0 C-A".
var labelled = regexp.MustCompile(`(?i)^(talon|waste|found[a-z]*)\s*:(.*)`)

// emptyPlaces matches the rest of such a line if it holds no card.
var emptyPlaces = regexp.MustCompile(`(?i)^([CDHS]-0|[\s,;-])*$`)

// readTalon reads the layout of pysol_cards, fc-solve and KSolve: the stock
// after "Talon:", and then a line for each pile, with face-down cards in <>.
func (p *dealParser) readTalon(line string) (env.Deal, error) {
	if !labelled.MatchString(line) {
		return nil, nil
	}
	var stock []string
	var piles [][]string
	for {
		switch parts := labelled.FindStringSubmatch(line); {
		case parts == nil:
			piles = append(piles, words(strings.TrimPrefix(line, ":")))
		case strings.EqualFold(parts[1], "talon") && stock == nil:
			stock = words(parts[2])
		case strings.EqualFold(parts[1], "talon"):
			return nil, fmt.Errorf("another Talon comes after %d piles, want %d", len(piles), Piles)
		case !emptyPlaces.MatchString(parts[2]):
			return nil, inProgress("it has cards on the " + strings.ToLower(parts[1]))
		}
		if len(piles) == Piles {
			return p.fromTable(piles, stock, func(name string) bool { return strings.HasPrefix(name, "<") })
		}
		var found bool
		line, found = p.nextLine()
		if !found {
			return nil, fmt.Errorf("the deal ends after %d piles, want %d", len(piles), Piles)
		}
	}
}

// solvitaireTable is the JSON of Solvitaire and lonelybot. Its stock has the last
// card drawn first, and a card with a lower-case suit is face down.
type solvitaireTable struct {
	Piles                          [][]string `json:"tableau piles"`
	Stock                          []string
	Waste, Foundation, Foundations json.RawMessage
}

func isSolvitaireDown(name string) bool { return strings.ContainsAny(name, "cdhs") }

func (p *dealParser) readSolvitaire(text string) (env.Deal, error) {
	if !strings.HasPrefix(text, "{") {
		return nil, nil
	}
	var table solvitaireTable
	if err := json.Unmarshal([]byte(text), &table); err != nil || table.Piles == nil {
		return nil, errors.New(`want JSON with a "deal", or with lists of cards as "tableau piles" and "stock"`)
	}
	// Any card has a rank, and any count of cards a digit.
	if bytes.ContainsAny(bytes.ToUpper(slices.Concat(table.Waste, table.Foundation, table.Foundations)), "123456789TJQKA") {
		return nil, inProgress("it has cards on the waste or the foundations")
	}
	slices.Reverse(table.Stock)
	return p.fromTable(table.Piles, table.Stock, isSolvitaireDown)
}

var quotedCard = regexp.MustCompile(`(?i)\b` + rankPattern + suitPattern)

// TranslatePosition implements env.PositionTranslator, for Solvitaire's JSON.
func (g *Game) TranslatePosition(text string) string {
	var table solvitaireTable
	if err := json.Unmarshal([]byte(text), &table); err != nil || table.Piles == nil {
		return ""
	}
	var tops [4]string
	for _, name := range quotedCard.FindAllString(string(table.Foundation)+string(table.Foundations), -1) {
		card, _ := g.spec.ParseCard(name)
		if top, _ := g.spec.ParseCard(tops[Card(card).Suit()]); card >= top {
			tops[Card(card).Suit()] = name
		}
	}
	slices.Reverse(table.Stock)
	places := map[string][]string{"foundations": tops[:], "waste": quotedCard.FindAllString(string(table.Waste), -1), "stock": table.Stock}
	for i, pile := range table.Piles {
		for place, name := range pile {
			if isSolvitaireDown(name) {
				pile[place] = "(" + name + ")"
			}
		}
		places[strconv.Itoa(i+1)] = pile
	}
	var position strings.Builder
	for _, place := range slices.Sorted(maps.Keys(places)) {
		fmt.Fprintf(&position, "%s: %s\n", place, strings.Join(places[place], " "))
	}
	return position.String()
}

// readPileLines reads a line for each pile, and then one for the stock. So it begins with a line of one card.
func (p *dealParser) readPileLines(line string) (env.Deal, error) {
	if _, err := p.spec.ParseCard(rankFirst(line)); err != nil {
		return nil, nil
	}
	lines := [][]string{{line}}
	for size := 2; size <= Piles+1; size++ {
		next, _ := p.nextLine()
		lines = append(lines, words(next))
		if size <= Piles && len(words(next)) != size {
			return nil, fmt.Errorf("pile %d has %d cards, want %d; give a deal on one line, or a line for each pile and one for the stock", size, len(words(next)), size)
		}
	}
	return p.fromTable(lines[:Piles], lines[Piles], func(name string) bool { return strings.HasPrefix(name, "<") })
}

// fromTable checks that piles, each from the bottom, and a stock, in the order drawn, are an opening position.
func (p *dealParser) fromTable(piles [][]string, stock []string, isDown func(name string) bool) (env.Deal, error) {
	if len(piles) != Piles {
		return nil, fmt.Errorf("the deal has %d piles, want %d", len(piles), Piles)
	}
	names := slices.Concat(piles...)
	marksCards := slices.ContainsFunc(names, isDown)
	for i, pile := range piles {
		if len(pile) != i+1 {
			return nil, inProgress(fmt.Sprintf("pile %d has %d cards, not %d", i+1, len(pile), i+1))
		}
		for place, name := range pile {
			if marksCards && isDown(name) != (place < i) {
				return nil, inProgress(fmt.Sprintf("the face-up cards of pile %d are not just its last", i+1))
			}
		}
	}
	names = append(names, stock...)
	for i, name := range names {
		names[i] = strings.Trim(name, "<>")
	}
	return p.parse(names)
}
