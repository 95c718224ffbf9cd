package env

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// OwnOrder is the order in which Spec.FormatDeal writes a deal's cards.
const OwnOrder = "piles"

// DealReader is a Game that also reads its deals as other programs write them.
type DealReader interface {
	// NewDealParser returns a parser that takes a bare list of cards to be in
	// that order: OwnOrder, or another that the game knows. With "", it takes
	// only a list that is spelled as the game spells it, in OwnOrder.
	NewDealParser(order string) (DealParser, error)
}

// DealParser reads the deal that begins at a line, and calls nextLine for any
// more of it. A line comes without quotes or a list's brackets, and a JSON object
// comes whole. For a line in none of its formats, it returns nil and no error.
type DealParser func(line string, nextLine func() (string, bool)) (Deal, error)

// The limits of a deals file. A line may be the trace of the longest game.
var dealFileLimits = sheet.Limits{FileMiB: 4096, LineKiB: 32 << 10}

// ReadGameDeals reads a deals file as any editor or spreadsheet saves it: one
// deal a line, a table with a column named deal, JSON lines with a deal, or any
// format of the game's own. Errors begin with name. The order is as for DealReader.
func ReadGameDeals(game Game, name string, r io.Reader, order string) (_ Deals, err error) {
	spec := game.Spec()
	file := dealFile{spec: spec, parse: spec.parseBareList, Reader: sheet.NewReader(name, r, dealFileLimits)}
	if reader, hasFormats := game.(DealReader); hasFormats {
		if file.parse, err = reader.NewDealParser(order); err != nil {
			return Deals{}, err
		}
	} else if cmp.Or(order, OwnOrder) != OwnOrder {
		return Deals{}, usage.Errorf("`deal-order` is %.40q, but the deals of %s have only one order, %s", order, spec.Name, OwnOrder)
	}
	err = file.read()
	if err = cmp.Or(file.Err(), err); err != nil {
		return Deals{}, err
	}
	if len(file.deals) == 0 {
		return Deals{}, usage.Errorf("%s holds no deal; %s", name, wantDeals)
	}
	deals := ListDeals(file.deals).Named(name)
	deals.hadMoves = file.hadMoves
	return deals, nil
}

const wantDeals = "want one deal a line, or a CSV with a column named deal"

// parseBareList is the DealParser of any game.
func (s Spec) parseBareList(line string, _ func() (string, bool)) (Deal, error) {
	deal, err := s.ParseDeal(line)
	if err != nil {
		if words, cards := s.countCards(line); 2*cards <= words || isJSON(line) {
			return nil, nil
		}
	}
	return deal, err
}

func (s Spec) countCards(text string) (words, cards int) {
	for word := range strings.FieldsFuncSeq(text, separatesCards) {
		words++
		if _, err := s.ParseCard(word); err == nil {
			cards++
		}
	}
	return words, cards
}

type dealFile struct {
	*sheet.Reader
	spec     Spec
	parse    DealParser
	deals    []Deal
	hadMoves bool
}

// read finds the header or the first deal, under any titles, and goes on from there.
func (f *dealFile) read() error {
	// A line that may be a deal is a title only if a header follows it.
	var firstTitle, doubtful error
	for titles := 0; titles < sheet.MaxTitleLines && f.Next(); titles++ {
		header, err := f.Header("deal")
		switch {
		case isJSON(f.Text()):
		case err != nil:
			return err
		case header != nil && header.Width > 1:
			return f.readTable(header)
		case header != nil:
			firstTitle, doubtful = nil, nil
			continue
		case sheet.IsComment(f.Text()):
			continue
		}
		if added, err := f.add(f.Text(), f.nextLine); added || err != nil {
			if err = cmp.Or(doubtful, err); err != nil {
				return err
			}
			return f.readLines()
		}
		refusal := f.refuse(f.Text())
		firstTitle = cmp.Or(firstTitle, refusal)
		if f.mayBeDeal(bare(f.Text())) {
			doubtful = cmp.Or(doubtful, refusal)
		}
	}
	return cmp.Or(doubtful, firstTitle)
}

var (
	// gameNumber matches the number by which another program knows a deal, even after a spreadsheet has rounded it.
	gameNumber = regexp.MustCompile(`(?i)^\W*((klondike|game|deal|board|hand|deck|ran|random|pysol|seed|number|no|nr|id|ms)\W*)*\d+([.,]\d+)?(e\+?\d+)?\W*$`)
	// pileLine matches a line that any position has.
	pileLine = regexp.MustCompile(`(?i)^\s*(1|stock)\s*:`)
	// longCode matches a word that is long enough to spell a deal.
	longCode = regexp.MustCompile(`(^|\s)[\pL\pN\p{So}][^\s:]{35}`)
)

// mayBeDeal reports whether a line in no known format might still stand for a deal.
func (f *dealFile) mayBeDeal(line string) bool {
	const manyCards = 7
	words, cards := f.spec.countCards(line)
	return cards >= manyCards || 2*words >= len(f.spec.Cards) || gameNumber.MatchString(line) || longCode.MatchString(line)
}

// refuse says why a line in no known format is no deal.
func (f *dealFile) refuse(line string) error {
	if gameNumber.MatchString(bare(line)) {
		return f.Errorf("%.40q is a game number, which only the program that made it can deal; give the deal's cards", bare(line))
	}
	if pileLine.MatchString(line) {
		return f.Errorf("%w", errPositionAsDeal)
	}
	_, err := f.spec.ParseDeal(bare(line))
	return f.Errorf("%w; %s", err, wantDeals)
}

// nextLine moves to the next line that is no comment.
func (f *dealFile) nextLine() (string, bool) {
	for f.Next() {
		if !sheet.IsComment(f.Text()) {
			return f.Text(), true
		}
	}
	return "", false
}

func noMoreLines() (string, bool) { return "", false }

// readLines takes every further line as a deal.
func (f *dealFile) readLines() error {
	for line, more := f.nextLine(); more; line, more = f.nextLine() {
		if err := f.mustAdd(line, f.nextLine); err != nil {
			return err
		}
	}
	return nil
}

func (f *dealFile) readTable(header *sheet.Header) error {
	for row := f.Row(header); row != nil; row = f.Row(header) {
		cells := row[header.Columns[0]:]
		text := cells[0]
		// Commas between cards, without quotes, spread a deal over many cells.
		if n := len(f.spec.Cards); len(cells) >= n && !strings.ContainsFunc(text, separatesCards) {
			text = strings.Join(cells[:n], " ")
		}
		if err := f.mustAdd(text, noMoreLines); err != nil {
			return err
		}
	}
	return nil
}

func (f *dealFile) mustAdd(text string, nextLine func() (string, bool)) error {
	if added, err := f.add(text, nextLine); added || err != nil {
		return err
	}
	return f.refuse(text)
}

// add reads the deal that begins with text, if that is in a known format.
func (f *dealFile) add(text string, nextLine func() (string, bool)) (added bool, _ error) {
	deal, err := f.parseText(text, nextLine)
	switch {
	case err != nil:
		return false, f.Errorf("%w", err)
	case deal == nil:
		return false, nil
	case len(f.deals) == limits.ListedDeals:
		return false, f.Errorf("a file may hold %d deals; split it", limits.ListedDeals)
	}
	f.deals = append(f.deals, deal)
	return true, nil
}
