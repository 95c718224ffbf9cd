package datasets

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

func TestTheTableOfCards(t *testing.T) {
	metro := must.Get(parquet.ReadFile[packRow](filepath.Join(exported(t, configOf("metro:observation=planes", 1)), packName)))
	if got := metro[3]; len(metro) != 52 || got.Card != 3 || got.Name != "Baker Street" ||
		!slices.Equal(got.Lines, []string{"Bakerloo", "Circle", "Hammersmith & City", "Jubilee", "Metropolitan"}) {
		t.Errorf("got %d cards, and %+v", len(metro), got)
	}
}

func TestTheTableOfCardsIsCheckedAndMended(t *testing.T) {
	config := configOf("metro", 3)
	dir := exported(t, config)
	path := filepath.Join(dir, packName)
	check(t, os.Rename(filepath.Join(exported(t, configOf("metro:northern=joined", 1)), packName), path))
	wantBadInput(t, verified(t, dir), "cards.parquet is damaged")
	check(t, os.Remove(path))
	wantBadInput(t, verified(t, dir), "cards.parquet is missing")
	config.Resume = true
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)

	check(t, parquet.WriteFile(path, []packRow{{Name: "a user's own"}}))
	config.Resume, config.Force = false, true
	_, err := Export(t.Context(), dir, config)
	wantBadInput(t, err, "cards.parquet is no part of an export")
}

// Its agent lost games by bad replies, some before their first step.
func TestAShardOfVersion2IsConvertedWhole(t *testing.T) {
	dir, config := copyOf(t, "testdata/v2-shard"), configOf("metro", 0)
	old := must.Get(OpenShard(dir, 0, 2))
	want, badReplies := rowsOf(t, old), old.Totals().BadReplies
	config.Deals, config.Seed, config.Shard, config.Shards = env.Train.Deals(0, 32), 0, 1, 2
	config.Player = agents.Player{Name: "muddled", Digest: "muddled", New: agents.Random().New}
	must.Get(Export(t.Context(), dir, config))
	check(t, verified(t, dir))
	converted := must.Get(OpenShard(dir, 0, 2))
	if !converted.hasCards() || !slices.Equal(rowsOf(t, converted), want) || converted.Totals().BadReplies != badReplies || badReplies == 0 {
		t.Errorf("the shard became %+v", converted.Manifests[0])
	}
}
