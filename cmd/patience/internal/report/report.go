// Package report writes one self-contained HTML page on training runs, saved
// evaluations and datasets. It draws what they hold, and asks no agent for a move.
// Start at [Write], and then assets/page.html.
package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/result"
)

//go:embed assets
var assets embed.FS

// page is what the templates draw. Its text holds no control character.
type page struct {
	Version, Contents string
	Games             []*section
	Style             template.CSS
	Script            template.JS
	ScriptDigest      string
}

// section gathers everything about one game's rules.
type section struct {
	Name, Rules string
	Rankings    []*ranking
	Runs        []*run
	Evaluations []*evaluation
	Notes       []string
	Viewer      viewer

	id string
	// game is nil if this program does not know it. Its figures are still drawn.
	game     env.Game
	spec     env.Spec
	pairing  eval.Pairing
	datasets []*outcome
	// outcomes are those of the evaluations, and then of the datasets.
	outcomes []*outcome
	settings []*setting
	players  []*player
	// colours counts those that have been given out.
	colours int
}

// Write reads the sources and writes their page.
func Write(ctx context.Context, out io.Writer, sources []Source, version string) error {
	p := &page{Version: version, Contents: Describe(sources)}
	for _, source := range sources {
		if err := cmp.Or(source.kind.add(p, ctx, source), ctx.Err()); err != nil {
			return err
		}
	}
	for _, s := range p.Games {
		if err := s.finish(); err != nil {
			return err
		}
	}
	return p.render(out)
}

// findGame is a variable so that a test can add a game to the table.
var findGame = games.FromID

var (
	inlinePack = regexp.MustCompile(`base64:[^,]*`)
	spaced     = strings.NewReplacer(",", ", ", ":", ": ")
)

// section returns the section of the game with that id, and starts it if need be.
func (p *page) section(id, name string) *section {
	id = result.Rules(id)
	for _, s := range p.Games {
		if s.id == id {
			return s
		}
	}
	s := &section{id: id, Name: label(name), Rules: label(spaced.Replace(inlinePack.ReplaceAllString(id, "custom")))}
	if game, err := findGame(id); err == nil {
		s.game, s.spec, s.Name = game, game.Spec(), label(game.Spec().Name)
		s.pairing.Scale = eval.ScaleOf(game)
		s.Viewer = viewer{Look: look.Of(game), Total: game.Spec().CardsToPlace}
	}
	p.Games = append(p.Games, s)
	return s
}

// finish adds what depends on all of a game's sources.
func (s *section) finish() error {
	if err := s.groupRuns(); err != nil {
		return err
	}
	s.tellPlayersApart()
	s.rankAgents()
	s.rankSettings()
	return s.fillViewer()
}

func asset(name string) string {
	text, _ := assets.ReadFile("assets/" + name) // it is embedded
	return string(text)
}

func (p *page) render(out io.Writer) error {
	script := asset("viewer.js") + asset("charts.js")
	digest := sha256.Sum256([]byte(script))
	p.Style, p.Script, p.ScriptDigest = template.CSS(asset("style.css")), template.JS(script), base64.StdEncoding.EncodeToString(digest[:])
	functions := template.FuncMap{"at": at, "percent": percent, "cards": tables.Cards, "dollars": tables.Dollars, "grouped": grouped, "pValue": pValue, "share": share}
	return template.Must(template.New("page.html").Funcs(functions).ParseFS(assets, "assets/*.html")).Execute(out, p)
}
