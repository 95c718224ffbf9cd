package datasets

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"github.com/kballard/go-shellquote"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/version"
)

const (
	cardName = "README.md"
	// cardMark tells a card that an export wrote from a page of the user's own.
	cardMark = "<!-- Written by patience export. Remove this line to keep your edits when the dataset is replaced. -->"
)

//go:embed card.md.tmpl
var cardText string

var cardTemplate = template.Must(template.New("card").Funcs(template.FuncMap{
	"line":    plaintext.Line,
	"percent": func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
}).Parse(cardText))

func hasOwnCard(dir string) bool {
	path := filepath.Join(dir, cardName)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxManifestBytes {
		return false
	}
	text, _ := os.ReadFile(path)
	return bytes.Contains(text, []byte(cardMark))
}

// writeCard gives a dataset a Hugging Face dataset card, once all its shards are there.
func writeCard(dir string, config *Config) error {
	d, err := Open(dir)
	if err != nil {
		return nil // other shards are still to come
	}
	card, err := output.Create(filepath.Join(dir, cardName), nil)
	if errors.Is(err, output.ErrBusy) {
		return nil // another shard has finished at the same time, and writes the same card
	}
	defer card.Discard()
	if output.Exists(filepath.Join(dir, cardName)) {
		if !hasOwnCard(dir) {
			config.Note(filepath.Join(dir, cardName) + " is not an export's, so it stays, and the dataset gets no card")
		}
		return nil
	} else if err != nil {
		return err
	}
	// Hugging Face's cache knows a dataset only by its folder's name and its card's header.
	var manifests []byte
	for _, m := range d.Manifests {
		manifests = append(manifests, m.encode()...)
	}
	games := eval.Pairing{Scale: eval.ScaleOf(config.Game)}
	agent := d.Contender()
	if d.Split == "" || games.Scale.Cards { // the counts tell neither a list's copies nor the score
		if err := d.Pair(&games, agent, func(*Episode) error { return nil }); err != nil {
			return err
		}
	}
	err = cardTemplate.Execute(card, map[string]any{
		"Mark": cardMark, "Header": d.Header, "Spec": config.Game.Spec(), "Totals": d.Totals(), "Hash": result.Digest(manifests),
		"Command": d.command(config), "Release": version.Release, "Figures": agent.Figures, "Starts": agent.Starts,
	})
	if err != nil {
		return err
	}
	return card.Commit()
}

// command returns the command line that makes the dataset's rows again.
func (h *Header) command(config *Config) string {
	words := []string{"patience", "export", "--game", h.Game, "--agent", cmp.Or(config.Player.Recipe, "AGENT"), "--seed", fmt.Sprint(h.Seed)}
	switch {
	case config.Deals.ArePositions(config.Game.Spec()):
		words = append(words, "--positions", "POSITIONS")
	case h.Split == "":
		words = append(words, "--deals", "DEALS")
	default:
		words = append(words, "--split", string(h.Split))
	}
	words = append(words, "--start", fmt.Sprint(h.Start), "--episodes", fmt.Sprint(h.TotalEpisodes))
	if h.Features != "" {
		words = append(words, "--features="+h.Features)
	}
	if h.SolveStates != 0 {
		words = append(words, "--solve", "--max-states", fmt.Sprint(h.SolveStates))
	}
	return shellquote.Join(append(words, "--out", "DIR")...)
}
