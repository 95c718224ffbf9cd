// Package report writes one self-contained HTML page on training runs, saved
// evaluations and datasets: SVG charts, and a viewer that steps through games.
// Start at [Write], and then assets/page.html.
package report

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/plaintext"
)

var (
	//go:embed assets/*.html
	templates embed.FS
	//go:embed assets/style.css
	style string
	//go:embed assets/viewer.js
	script string
)

// page is what the templates draw. Its text holds no control character.
type page struct {
	Version  string
	Contents string
	Games    []*section
}

// section gathers everything about one game.
type section struct {
	Name, Rules string
	Curves      []*curve
	Runs        []*run
	Comparison  *comparison
	WinRates    []winRates
	Endings     []ending
	Blocking    []blocking
	Viewer      viewer

	id       string
	players  []*player
	settings []*setting
	// colours counts those that have been given out.
	colours int
	// game is nil if this program does not know it. Its figures are still drawn.
	game     env.Game
	datasets []*dataset
}

// Write reads the sources and writes their page.
func Write(ctx context.Context, out io.Writer, sources []Source, version string) error {
	p := &page{Version: version, Contents: Describe(sources)}
	for _, kind := range kinds {
		if err := kind.add(p, ctx, kind.among(sources)); err != nil {
			return err
		}
	}
	for _, s := range p.Games {
		if err := s.finish(ctx); err != nil {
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
	for _, s := range p.Games {
		if s.id == id {
			return s
		}
	}
	s := &section{id: id, Name: label(name), Rules: label(spaced.Replace(inlinePack.ReplaceAllString(id, "custom")))}
	if game, err := findGame(id); err == nil {
		s.game, s.Viewer.Look = game, look.Of(game)
	}
	p.Games = append(p.Games, s)
	return s
}

// finish adds what depends on all of a game's sources.
func (s *section) finish(ctx context.Context) error {
	s.shortenNames()
	return cmp.Or(s.drawCurves(ctx), s.compareRuns(ctx), s.showDatasets())
}

// label makes stored text fit to show.
func label(text string) string { return plaintext.Line(fmt.Sprintf("%.200s", text)) }

func (p *page) render(out io.Writer) error {
	digest := sha256.Sum256([]byte(script))
	policy := strings.Join([]string{
		"default-src 'none'", "img-src data:", "style-src 'unsafe-inline'",
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
	}, "; ")
	parsed, err := template.New("page.html").Funcs(template.FuncMap{
		"policy":      func() string { return policy },
		"style":       func() template.CSS { return template.CSS(style + p.mixedColours()) },
		"script":      func() template.JS { return template.JS(script) },
		"at":          at,
		"percent":     percent,
		"points":      points,
		"grouped":     grouped[int],
		"groupedLong": grouped[int64],
		"stages":      eval.Stages,
		"pValue":      pValue,
		"label":       label,
	}).ParseFS(templates, "assets/*.html")
	if err != nil {
		return err
	}
	return parsed.Execute(out, p)
}
