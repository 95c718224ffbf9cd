package match

import (
	"bytes"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Kind says how a game's table is laid out. It is empty for one that cannot be drawn.
type Kind string

// The games that can be drawn.
const (
	Klondike Kind = "klondike"
	Metro    Kind = "metro"
)

// Pack is how a game's cards look. Its text holds no control character.
type Pack struct {
	Kind  Kind   `json:"kind"`
	Faces []Face `json:"faces"`
	// Lines lists Metro Solo's lines, in order of first appearance.
	Lines []Line `json:"lines,omitempty"`
	// Reconstructed is set for Metro Solo's built-in pack, which is not the real one.
	Reconstructed bool `json:"-"`
}

// Face is a playing card, or a station.
type Face struct {
	Name string `json:"name"`
	Rank string `json:"rank,omitempty"`
	Suit string `json:"suit,omitempty"`
	Red  bool   `json:"red,omitempty"`
	// Lines are indices in Pack.Lines.
	Lines  []int `json:"lines,omitempty"`
	Points int   `json:"points,omitempty"`
}

// Line is a line's name, its colour, and a colour for text on that.
type Line struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Ink    string `json:"ink"`
}

// PackOf returns the look of a game's cards.
func PackOf(game env.Game) Pack {
	switch game := game.(type) {
	case *klondike.Game:
		return playingCards()
	case *metro.Game:
		return stations(game.Rules().Pack)
	}
	return Pack{}
}

func playingCards() Pack {
	pack := Pack{Kind: Klondike}
	ranks, suits := strings.Fields("A 2 3 4 5 6 7 8 9 10 J Q K"), strings.Fields("♣ ♦ ♥ ♠")
	for card := range klondike.Card(len(ranks) * len(suits)) {
		rank, suit := ranks[card.Rank()], suits[card.Suit()]
		pack.Faces = append(pack.Faces, Face{Name: rank + suit, Rank: rank, Suit: suit, Red: card.Red()})
	}
	return pack
}

func stations(cards metro.Pack) Pack {
	pack := Pack{Kind: Metro, Reconstructed: bytes.Equal(cards.CSV(), metro.BuiltinPack().CSV())}
	index := map[string]int{}
	for _, station := range cards {
		face := Face{Name: plaintext.Line(station.Name), Points: station.Points}
		for _, name := range station.Lines {
			if _, seen := index[name]; !seen {
				index[name] = len(pack.Lines)
				pack.Lines = append(pack.Lines, paint(name, len(pack.Lines)))
			}
			face.Lines = append(face.Lines, index[name])
		}
		pack.Faces = append(pack.Faces, face)
	}
	return pack
}

const (
	white = "#ffffff"
	navy  = "#10183c"
)

// lineColours follow the Underground's map, by the first word of a line's name.
var lineColours = map[string][2]string{
	"bakerloo": {"#a65a2a", white}, "central": {"#dc241f", white}, "circle": {"#ffd329", navy},
	"district": {"#007d32", white}, "hammersmith": {"#f4a9be", navy}, "jubilee": {"#a1a5a7", navy},
	"metropolitan": {"#9b0058", white}, "northern": {"#000000", white}, "piccadilly": {"#0019a8", white},
	"victoria": {"#0098d8", white}, "waterloo": {"#93ceba", navy}, "elizabeth": {"#6950a1", white},
	"dlr": {"#00afad", navy}, "overground": {"#ef7b10", navy},
}

// spareColours go in turn to the lines of other networks.
var spareColours = [][2]string{
	{"#3b5bdb", white}, {"#e8590c", white}, {"#2b8a3e", white}, {"#c2255c", white}, {"#ffe066", navy}, {"#7048e8", white},
	{"#66d9e8", navy}, {"#795548", white}, {"#c0eb75", navy}, {"#495057", white}, {"#eebefa", navy}, {"#0b7285", white},
}

func paint(name string, index int) Line {
	first, _, _ := strings.Cut(strings.ToLower(name), " ")
	colours, known := lineColours[first]
	if !known {
		colours = spareColours[index%len(spareColours)]
	}
	return Line{Name: plaintext.Line(name), Colour: colours[0], Ink: colours[1]}
}
