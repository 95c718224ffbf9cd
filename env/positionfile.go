package env

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// The limits of a positions file. A line of JSON may be the trace of the longest game.
var positionFileLimits = sheet.Limits{FileMiB: 2048, LineKiB: 32 << 10}

const (
	maxPlaces     = 32
	maxPlaceBytes = 64 << 10
	wantPositions = `want lines such as "1: ?? 9H", or JSON lines with a deal and its moves`
)

// PositionTranslator is a Positioner that also reads another program's JSON of a game in progress.
type PositionTranslator interface {
	// TranslatePosition returns the position's text, or "" for other JSON.
	TranslatePosition(json string) string
}

// ParsePosition reads a text that holds one position.
func ParsePosition(game Game, text string) (Position, error) { return parsePosition(game, text, false) }

func parsePosition(game Game, text string, isStored bool) (Position, error) {
	positions, err := readPositions(game, "position", strings.NewReader(text), isStored)
	if err != nil {
		return Position{}, err
	}
	if len(positions) > 1 {
		return Position{}, positions[1].errorf("a second position begins here; want one")
	}
	return positions[0], nil
}

// ReadPositions reads a positions file as any editor saves it: positions as
// FormatView and FormatState write them, with blank lines between them, or
// JSON lines with a deal and the moves made on it. Errors begin with name.
func ReadPositions(game Game, name string, r io.Reader) ([]Position, error) {
	if file, ok := r.(*os.File); ok && countOpenings(io.NewSectionReader(file, 0, int64(positionFileLimits.FileMiB)<<20)) > limits.ListedPositions {
		return nil, usage.Errorf("%s: %w", name, errTooManyPositions)
	}
	return readPositions(game, name, r, false)
}

var errTooManyPositions = fmt.Errorf("a file may hold %d positions; split it", limits.ListedPositions)

// countOpenings counts lines that no position has two of, far faster than positions are read.
func countOpenings(r io.Reader) (count int) {
	for lines := bufio.NewScanner(r); count <= limits.ListedPositions && lines.Scan(); {
		if bytes.HasPrefix(lines.Bytes(), []byte("1:")) || bytes.HasPrefix(lines.Bytes(), []byte("{")) {
			count++
		}
	}
	return count
}

func readPositions(game Game, name string, r io.Reader, isStored bool) ([]Position, error) {
	positioner, ok := game.(Positioner)
	if !ok {
		return nil, usage.Errorf("%s has no text form of a position; give deals", game.Spec().Name)
	}
	f := &positionFile{Reader: sheet.NewReader(name, r, positionFileLimits), name: name, game: game, positioner: positioner, spec: game.Spec(), isStored: isStored}
	err := f.read()
	if err = cmp.Or(f.Err(), err); err != nil {
		return nil, err
	}
	if len(f.positions) == 0 {
		return nil, usage.Errorf("%s holds no position; %s", name, wantPositions)
	}
	return f.positions, nil
}

type positionFile struct {
	*sheet.Reader
	name       string
	game       Game
	positioner Positioner
	spec       Spec
	isStored   bool
	positions  []Position
	// mark is the split that a comment has named for the next line.
	mark Split
	// lines are those of the position being read. From afterGap on, they follow
	// a blank line, and begin the next position if they repeat a place.
	lines    []placeLine
	afterGap int
}

func (f *positionFile) read() error {
	for previous := 0; f.Next(); previous = f.Line() {
		if f.Line() > previous+1 {
			f.afterGap = len(f.lines)
		}
		var err error
		if isJSON(f.Text()) {
			err = f.readJSON()
		} else if !sheet.IsComment(f.Text()) {
			err = f.readPlace()
		} else if mark := splitMark.FindStringSubmatch(f.Text()); mark != nil {
			f.mark = Split(strings.ToLower(mark[1]))
		}
		if err != nil {
			return err
		}
	}
	return f.finish(len(f.lines))
}

var plainPlace = strings.NewReplacer(`"`, " ", "[", "(", "]", ")", "<", "(", ">", ")")

var placeSpellings = map[string]string{"foundation": "foundations", "redeal": "redeals"}

func (f *positionFile) readPlace() error {
	if len(f.Text()) > maxPlaceBytes {
		return f.Errorf("the line is longer than %d KiB; %s", maxPlaceBytes>>10, wantPositions)
	}
	text, _, _ := strings.Cut(f.Text(), "#")
	label, cards, found := strings.Cut(plainPlace.Replace(text), ":")
	if !found {
		return f.skipTitle(text)
	}
	place := strings.ReplaceAll(NameKey(label), "pile", "")
	place = cmp.Or(placeSpellings[place], place)
	isSame := func(line placeLine) bool { return line.place == place }
	if slices.ContainsFunc(f.lines[f.afterGap:], isSame) || len(f.lines) == maxPlaces {
		return f.Errorf("the position has a line too many for %.20q; put a blank line between positions", label)
	}
	if slices.ContainsFunc(f.lines, isSame) {
		if err := f.finish(f.afterGap); err != nil {
			return err
		}
	}
	f.lines = append(f.lines, placeLine{f.Line(), place, cards, f.mark})
	f.mark = ""
	return nil
}

// skipTitle passes over a line that stands above a position, and holds no cards.
func (f *positionFile) skipTitle(line string) error {
	words, cards := f.spec.countCards(line)
	switch {
	case cards == len(f.spec.Cards):
		return f.Errorf("this is a deal, which `deals` takes; %s", wantPositions)
	case f.afterGap < len(f.lines) || 2*cards > words || strings.Contains(line, "??"):
		return f.Errorf("%.40q has no colon; %s", line, wantPositions)
	}
	return nil
}

// finish reads the first n of the lines, if there are any, as a position.
func (f *positionFile) finish(n int) error {
	if n == 0 {
		return nil
	}
	lines := f.lines[:n]
	f.lines, f.afterGap = f.lines[n:], 0
	deal, err := f.positioner.ParsePosition(&PositionText{Stored: f.isStored, spec: f.spec, file: f.name, lines: lines})
	if err != nil {
		return err
	}
	return f.add(deal, lines[0].number, lines[0].from)
}

func (f *positionFile) add(deal Deal, line int, from Split) error {
	if len(f.positions) == limits.ListedPositions {
		return f.Errorf("%w", errTooManyPositions)
	}
	isPresent := func(card uint8) bool { return bytes.IndexByte(deal[:len(f.spec.Cards)], card) >= 0 }
	missing := slices.DeleteFunc(f.spec.NewDeal(), isPresent)
	f.positions = append(f.positions, Position{game: f.game, deal: deal, missing: missing, file: f.name, line: line, from: from})
	return nil
}

func (f *positionFile) readJSON() error {
	if err := f.finish(len(f.lines)); err != nil {
		return err
	}
	text, err := closeBrackets(f.Text(), func() (string, bool) {
		more := f.Next()
		return f.Text(), more
	})
	var position Position
	if err == nil {
		position, err = f.parseJSON(text)
	}
	if err != nil {
		return f.Errorf("%w", err)
	}
	return f.add(position.deal, f.Line(), position.from)
}

// parseJSON reads another program's position, or a line of a trace as the position in which its moves end.
func (f *positionFile) parseJSON(text string) (start Position, err error) {
	var played struct {
		Game, Deal string
		Moves      []string
	}
	err = json.Unmarshal([]byte(text), &played)
	if translator, ok := f.game.(PositionTranslator); ok && played.Deal == "" {
		played.Deal = translator.TranslatePosition(text)
	}
	switch {
	case err != nil || played.Deal == "":
		return start, usage.Errorf(`want whole JSON, with a "deal" and a list of "moves"`)
	case played.Game != "" && cardRules(played.Game) != cardRules(f.spec.ID):
		return start, usage.Errorf("these moves were played in %.120s, but the game is %s; give that `game`", played.Game, f.spec.Name)
	case !isPositionText(played.Deal):
		start.deal, err = f.spec.ParseDeal(played.Deal)
	default:
		if start, err = ParsePosition(f.game, played.Deal); err != nil || len(played.Moves) == 0 {
			return start, err // it may have unknown cards
		}
		start.deal, err = start.whole()
	}
	if err != nil {
		return start, err
	}
	state, err := playByHand(f.game, start.deal, played.Moves)
	if err != nil {
		return start, err
	}
	return Position{deal: f.positioner.Position(state), from: cmp.Or(start.from, f.spec.Recognise(start.deal))}, nil
}

// presentation matches the options of a game's id that do not change how its cards may move.
var presentation = regexp.MustCompile(`,(actions|max-steps|reward|view|observation)=[^,]*`)

func cardRules(id string) string { return presentation.ReplaceAllString(id, "") }

func playByHand(game Game, deal Deal, moves []string) (State, error) {
	actions, err := FindMoves(ByHand(game), deal, moves)
	if err != nil {
		return nil, err
	}
	byHand := ByHand(game).NewState()
	if err := Replay(byHand, deal, actions, nil); err != nil || len(actions) == len(moves) {
		return byHand, err
	}
	// By hand a game ends as soon as drawing is futile, but game itself may draw on.
	state := game.NewState()
	err = game.(HandPlayable).CopyTable(state, byHand)
	for _, move := range moves[len(actions):] {
		if action, found, _ := FindMove(game, state, move); found {
			_, err = state.Apply(action)
		}
	}
	return state, err
}
