package env

// Describer is a Game that people can look at. The terminal, the report and
// Python's render all draw what it returns, and know no rule themselves.
type Describer interface {
	// Look returns what stays the same through a game: the cards' faces, and the table's places.
	Look() Look
	// Layout returns the table as the player sees it after the past actions.
	Layout(view View, past []Action) Layout
	// Describe says what a legal action does.
	Describe(view View, action Action) Description
}

// Look is how a game's cards and table look.
type Look struct {
	// Faces has an entry for each of Spec.Cards.
	Faces []Face `json:"faces"`
	// Lines are the coloured bars that faces may show. A game that has any gets large cards.
	Lines  []Line  `json:"lines,omitempty"`
	Places []Place `json:"places"`
	// Help says in one line how to move with the places' keys, and Refusal why such a move may fail.
	Help    string `json:"-"`
	Refusal string `json:"-"`
	// Caveat is a few words to show beside the game's name, if it needs any, and Remark the same in a sentence.
	Caveat string `json:"-"`
	Remark string `json:"-"`
}

// Face is the front of a card. A small card shows four characters of its Name, and its Suit.
type Face struct {
	Name string `json:"name"`
	Rank string `json:"rank,omitempty"`
	Suit string `json:"suit,omitempty"`
	Red  bool   `json:"red,omitempty"`
	// Lines are indices in Look.Lines.
	Lines  []int `json:"lines,omitempty"`
	Points int   `json:"points,omitempty"`
}

// Line is a bar's text, its colour, and a colour for the text, both as #rrggbb.
type Line struct {
	Name   string `json:"name"`
	Colour string `json:"colour"`
	Ink    string `json:"ink"`
}

// Place is where a pile lies. The table is a grid of two rows, with seven
// columns of small cards or four of large ones.
type Place struct {
	Name string `json:"name"`
	// Key picks the pile up, or puts cards on it: one character, or "space".
	// Places may share one. A card of a place without a key is played by the key of where it goes.
	Key    string `json:"-"`
	Column int    `json:"column"`
	Row    int    `json:"row"`
	Fan    Fan    `json:"fan"`
	// FaceDown says that the cards under those that show lie face down.
	FaceDown bool `json:"face_down,omitempty"`
}

// Fan is the way in which a pile's cards are spread. The zero Fan stacks them.
type Fan string

// A pile that fans right takes two columns, and shows up to three cards. Only one in the lower row can fan down.
const (
	FansRight Fan = "right"
	FansDown  Fan = "down"
)

// NoCard stands for a card that the player has not seen, or for none.
const NoCard = -1

// Layout is one position.
type Layout struct {
	// Piles has an entry for each of Look.Places.
	Piles []Pile `json:"piles"`
	// Text, if not empty, is the position as lines of plain text, with what the piles cannot show.
	Text []string `json:"-"`
}

// Pile is a heap of Size cards.
type Pile struct {
	Size int `json:"size"`
	// Cards are the ones that show, or NoCard, with the top one last. The first Down of them lie face down.
	Cards []int `json:"cards"`
	Down  int   `json:"down"`
	// Mark is a character or two to show while the place is empty.
	Mark string `json:"mark,omitempty"`
}

// Top returns the pile's top card, if that is face up.
func (p Pile) Top() (card int, ok bool) {
	if len(p.Cards) == p.Down {
		return NoCard, false
	}
	return p.Cards[len(p.Cards)-1], true
}

// Description is what an action does.
type Description struct {
	// Kind sorts it among a few kinds, such as "stock to pile", for comparing agents.
	Kind  string
	Words string
	// Card is the card that moves, or NoCard if the action only turns the stock.
	Card int
	// From and To are indices in Look.Places.
	From, To int
}
