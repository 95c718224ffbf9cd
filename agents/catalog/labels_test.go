package catalog_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/result"
)

func TestStoredDigestsStay(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	for name, want := range map[string]string{
		"random":                "438548a4783ac42811744827e046feb0",
		"heuristic":             "d0aac381bc28d1b1e293f9db50b1f4db",
		"lookahead":             "0697baa7f84012d419ce7c584faab47f",
		"policy":                "710766fc107e33c6f1c3afac3aceb6dd",
		"policy:version=1":      "a54855e12ad1a768cbeec554aa6ee8f0",
		"policy:temperature=1":  "eb20f2ddedd61e694f33d3dde7531069",
		"heuristic:epsilon=0.1": "54ef1410fad3d5f8f8bf4fe6d46f2012",
	} {
		if got := must.Get(catalog.Parse(game, name, nil)).Digest; got != want {
			t.Errorf("%s has the digest %s, but released results hold %s", name, got, want)
		}
	}
}

func TestALabelHoldsNoCommandAndNoPrivatePath(t *testing.T) {
	game, home := must.Get(games.Parse("metro")), t.TempDir()
	weights := must.Get(os.ReadFile("../policy/shipped/metro.safetensors"))
	for _, path := range []string{"m.safetensors", "run/policy.safetensors", "run/run.json"} {
		must.Get(0, os.MkdirAll(filepath.Dir(filepath.Join(home, path)), 0o777))
		must.Get(0, os.WriteFile(filepath.Join(home, path), weights, 0o666))
	}
	t.Chdir(filepath.Join(home, "run"))
	var roster catalog.Roster
	defer roster.Close()
	for name, want := range map[string][2]string{
		"heuristic:epsilon=0.1":                    {"heuristic:epsilon=0.1", "heuristic:epsilon=0.1"},
		"heuristic:label=mine":                     {"mine", "heuristic:label=mine"},
		"policy.safetensors":                       {"policy.safetensors", "policy.safetensors"},
		"../m.safetensors":                         {"m.safetensors"},
		home + "/m.safetensors:temperature=1":      {"m.safetensors:temperature=1"},
		home + "/m.safetensors:label=mine":         {"mine"},
		home + "/run/policy.safetensors":           {"run/policy.safetensors"},
		"search:policy=" + home + "/m.safetensors": {"search:policy=m.safetensors"},
		"exec:sh -e " + home + "/a.sh --key=x.py":  {"exec:a.sh"},
		"exec:/bin/sh -c 'KEY=secret run'":         {"exec:sh"},
		"exec:label=mine sh a.sh":                  {"mine"},
	} {
		if got := must.Get(roster.Parse(game, name)); got.Name != want[0] || got.Recipe != want[1] {
			t.Errorf("%s has the label %q and the recipe %q, want %q", name, got.Name, got.Recipe, want)
		}
	}
}

func TestAStoredAgentIsKnownByItsKindOrItsDigest(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	digestOf := func(name string) string { return must.Get(catalog.Parse(game, name, nil)).Digest }
	for _, c := range []struct {
		kind, label, digest string
		isBuiltIn, isKnown  bool
	}{
		{"heuristic", "baseline", "1", true, true}, {"file", "value", "1", false, true}, {"own", "random", "1", false, true},
		{"", "baseline", digestOf("heuristic"), true, true}, {"", "advice:epsilon=0.1", digestOf("advice:epsilon=0.1"), true, true},
		{"", "mine", "1", false, true}, {"", "value", "1", false, false},
	} {
		if isBuiltIn, isKnown := catalog.IsBuiltIn(game, c.kind, result.Agent{Label: c.label, Digest: c.digest}); isBuiltIn != c.isBuiltIn || isKnown != c.isKnown {
			t.Errorf("%+v: got %v and %v", c, isBuiltIn, isKnown)
		}
	}
}
