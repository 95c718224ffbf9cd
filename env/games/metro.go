package games

import (
	"encoding/base64"
	"os"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/options"
	"github.com/patience-rl/patience/internal/usage"
)

var metroOptions = append([]Option{
	{"play", "forced, optional", "whether a card that fits must be played"},
	{"northern", "split, joined", "whether the Northern line's branches count as two lines"},
	{"pack", "builtin, a CSV file", "the 52 stations"},
}, commonOptions...)

// inlinePack starts a pack that is written out in a game's id.
const inlinePack = "base64:"

func isPackFile(value string) bool {
	return value != "builtin" && !strings.HasPrefix(value, inlinePack)
}

func buildMetro(set *options.Set) (env.Game, error) {
	var rules metro.Rules
	rules.OptionalPlay = set.Switch("play", false, "forced", "optional")
	rules.JoinedNorthern = set.Switch("northern", false, "split", "joined")
	pack, given := set.Text("pack")
	rules.RewardCards, rules.Open, rules.Observation = readCommon(set)
	err := set.Done()
	if err == nil && given && pack != "builtin" {
		rules.Pack, err = loadPack(pack)
	}
	if err != nil {
		return nil, err
	}
	return asGame(metro.New(rules))
}

func loadPack(value string) (metro.Pack, error) {
	if encoded, inline := strings.CutPrefix(value, inlinePack); inline {
		return metro.ReadPack("the pack in the game's id", base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	}
	file, err := os.Open(value)
	if err != nil {
		return nil, usage.Errorf("metro: pack: %w; want builtin, or a CSV file with the columns station,lines,points", err)
	}
	defer func() { _ = file.Close() }()
	return metro.ReadPack(value, file)
}
