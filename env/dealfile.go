package env

import (
	"cmp"
	"io"
	"strings"

	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// The limits of a deals file.
const (
	maxDealsMiB    = 256
	maxListedDeals = 2_000_000
)

// ReadDeals reads a deals file: one deal a line, or a table with a column named
// deal, as any editor or spreadsheet saves it. Errors begin with name.
func ReadDeals(spec Spec, name string, r io.Reader) (Deals, error) {
	file := dealFile{spec: spec, Reader: sheet.NewReader(name, r, maxDealsMiB)}
	err := file.read()
	if err = cmp.Or(file.Err(), err); err != nil {
		return Deals{}, err
	}
	if len(file.deals) == 0 {
		return Deals{}, usage.Errorf("%s holds no deal; want one deal a line, or a CSV with a column named deal", name)
	}
	return ListDeals(file.deals), nil
}

type dealFile struct {
	*sheet.Reader
	spec  Spec
	deals []Deal
}

// read finds the header or the first deal, under any titles, and goes on from there.
func (f *dealFile) read() error {
	// Without a header under it, a long line is a bad deal and no title.
	var firstTitle, longTitle error
	for titles := 0; titles < sheet.MaxTitleLines && f.Next(); titles++ {
		header, err := f.Header("deal")
		switch {
		case err != nil:
			return err
		case header != nil && header.Width > 1:
			return f.readTable(header)
		case header != nil:
			firstTitle, longTitle = nil, nil
			continue
		case sheet.IsComment(f.Text()):
			continue
		}
		words, cards := f.countCards(f.Text())
		if 2*cards > words {
			if longTitle != nil {
				return longTitle
			}
			return f.readLines()
		}
		_, err = f.spec.ParseDeal(unquoted(f.Text()))
		err = f.Errorf("%w; want one deal a line, or a CSV with a column named deal", err)
		if firstTitle = cmp.Or(firstTitle, err); 2*words >= len(f.spec.Cards) {
			longTitle = cmp.Or(longTitle, err)
		}
	}
	return cmp.Or(longTitle, firstTitle)
}

func (f *dealFile) countCards(text string) (words, cards int) {
	for word := range strings.FieldsFuncSeq(unquoted(text), separatesCards) {
		words++
		if _, err := f.spec.ParseCard(word); err == nil {
			cards++
		}
	}
	return words, cards
}

func unquoted(text string) string { return strings.ReplaceAll(text, `"`, " ") }

// readLines takes the current line and all after it as deals.
func (f *dealFile) readLines() error {
	for more := true; more; more = f.Next() {
		if sheet.IsComment(f.Text()) {
			continue
		}
		if err := f.add(unquoted(f.Text())); err != nil {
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
		if err := f.add(text); err != nil {
			return err
		}
	}
	return nil
}

func (f *dealFile) add(text string) error {
	if len(f.deals) == maxListedDeals {
		return f.Errorf("a file may hold %d deals; split it", maxListedDeals)
	}
	deal, err := f.spec.ParseDeal(text)
	if err != nil {
		return f.Errorf("%w", err)
	}
	f.deals = append(f.deals, deal)
	return nil
}
