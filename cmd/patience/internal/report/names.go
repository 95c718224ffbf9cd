package report

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/train/runs"
)

// player is an agent, or a run's policy, with one name and one colour in all of a game's charts.
type player struct {
	// Name is short, and known only once every source has been read. Full is as it was stored.
	Name, Full string
	Colour     int

	// path is that of a policy file, and options any text after it.
	path, options string
	digest        string
}

// MarshalJSON gives the viewer the short name.
func (p *player) MarshalJSON() ([]byte, error) { return json.Marshal(p.Name) }

// The colours of series, as numbers of the style sheet's classes.
const (
	randomColour = iota
	heuristicColour
	firstFreeColour
	// firstMixedColour is the first that the style sheet does not name.
	firstMixedColour = 8
)

func (s *section) newColour() int {
	s.colours++
	return firstFreeColour + s.colours - 1
}

// mixedColours returns classes for the colours beyond the style sheet's. The golden angle keeps their hues apart.
func (p *page) mixedColours() string {
	var classes strings.Builder
	most := 0
	for _, s := range p.Games {
		most = max(most, firstFreeColour+s.colours)
	}
	for colour := firstMixedColour; colour < most; colour++ {
		n := colour - firstMixedColour
		fmt.Fprintf(&classes, ".c%d { --c: oklch(%d%% .16 %.1f) }\n", colour, 56+9*(n%3), 25+137.5*float64(n))
	}
	return classes.String()
}

const policySuffix = ".safetensors"

func newPlayer(name, digest string) *player {
	p := &player{Name: label(name), Full: label(name), digest: digest}
	stem, options, isFile := strings.Cut(name, policySuffix)
	if isFile && !strings.HasPrefix(name, "exec:") && !strings.HasPrefix(name, "search:") {
		p.path, p.options = filepath.Clean(stem+policySuffix), label(options)
	}
	return p
}

// player finds an agent among those of the section, or adds it.
func (s *section) player(name, digest string) *player {
	p := newPlayer(name, digest)
	if i := slices.IndexFunc(s.players, p.is); i >= 0 {
		return s.players[i]
	}
	switch name {
	case "random":
		p.Colour = randomColour
	case "heuristic":
		p.Colour = heuristicColour
	default:
		p.Colour = s.newColour()
	}
	s.players = append(s.players, p)
	return p
}

// is knows a policy file by its weights, or else by its path, which may be relative to any folder.
func (p *player) is(other *player) bool {
	switch {
	case p.path == "" || other.path == "":
		return p.Full == other.Full
	case p.digest != "" && other.digest != "":
		return p.digest == other.digest
	}
	return p.options == other.options &&
		(folders.RealPath(p.path) == folders.RealPath(other.path) || strings.HasSuffix(folders.RealPath(other.path), string(filepath.Separator)+p.path))
}

// shortenNames calls each policy file by as little of the end of its path as sets it apart.
func (s *section) shortenNames() {
	for _, p := range s.players {
		if p.path == "" {
			continue
		}
		kept := 1
		for kept < len(p.parts()) && slices.ContainsFunc(s.players, func(other *player) bool { return other != p && other.ending(kept) == p.ending(kept) }) {
			kept++
		}
		p.Name = label(p.ending(kept))
	}
}

// parts splits a policy's path. A run's last policy goes by the run's folder.
func (p *player) parts() []string {
	parts := strings.Split(filepath.ToSlash(strings.TrimSuffix(p.path, policySuffix)), "/")
	switch last := len(parts) - 1; {
	case last > 0 && filepath.Base(p.path) == runs.PolicyFile:
		return parts[:last]
	case last > 0 && filepath.Base(p.path) == runs.BestFile:
		return append(parts[:last-1], parts[last-1]+" (best)")
	}
	return parts
}

func (p *player) ending(kept int) string {
	if p.path == "" {
		return p.Full
	}
	parts := p.parts()
	return strings.Join(parts[max(len(parts)-kept, 0):], "/") + p.options
}
