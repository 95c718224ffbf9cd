package policy

import (
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

func TestALargerNetworkStartsWithItsParentsScores(t *testing.T) {
	scores := func(n *Network, inputs ...uint16) []float32 {
		scorer := (&Policy{Network: n}).NewScorer(env.FeatureSet{Size: n.Inputs})
		scores, _ := scorer.ScoreFeatures(&env.Features{Shared: inputs, Index: []uint16{1, 2, 7}, Ends: []int32{1, 3}})
		return scores
	}
	parent := must.Get(NewNetwork(Shape{Inputs: 10, Hidden: []int{32, 16}}, 1))
	child := must.Get(NewNetwork(Shape{Inputs: 20, Hidden: []int{48, 32}}, 2))
	if err := child.Inherit(parent); err != nil {
		t.Fatal(err)
	}
	if got, want := scores(child, 0, 4, 15), scores(parent, 0, 4); !slices.Equal(got, want) || want[0] == want[1] {
		t.Errorf("got %v, want %v", got, want)
	}
	shallow := must.Get(NewNetwork(Shape{Inputs: 10, Hidden: []int{32}}, 3))
	if shallow.Inherit(parent) == nil {
		t.Error("a network with fewer layers inherited")
	}
}
