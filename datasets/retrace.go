package datasets

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// tracer works out an episode's rows from its deal and its actions.
type tracer struct {
	game     env.Game
	spec     env.Spec
	cells    int
	state    env.State
	view     env.View
	features func(env.View, []env.Action, *env.Features)
	// episode is the part of the episode's row that is known so far.
	episode Episode
	// lostAfter is the number of steps after which bad replies lost the game, or -1.
	lostAfter     int
	namesBlockers bool
}

// newTracer checks that game is the one that the header describes.
func newTracer(h *Header, game env.Game) (*tracer, error) {
	if game == nil {
		return nil, usage.Errorf("replaying a dataset needs its game")
	}
	spec := game.Spec()
	if spec.ID != h.Game {
		return nil, usage.Mismatchf("the dataset's game is %.200s, not %.200s", h.Game, spec.ID)
	}
	if !slices.Equal(spec.ObservationShape, h.ObservationShape) || spec.Actions != h.Actions {
		return nil, usage.Mismatchf("the dataset has observations of shape %v and %d actions, but %s has %v and %d",
			h.ObservationShape, h.Actions, spec.Name, spec.ObservationShape, spec.Actions)
	}
	t := &tracer{game: game, spec: spec, cells: spec.ObservationSize(), state: game.NewState(), view: game.NewView(), episode: Episode{Agent: h.Agent}}
	t.namesBlockers = h.hasCards()
	if h.Features == "" {
		return t, nil
	}
	for _, set := range env.FeatureSets(game) {
		if set.Name == h.Features && set.Size == h.FeatureSize {
			t.features = set.Fill
			return t, nil
		}
	}
	return nil, usage.Mismatchf("%s has no set of %d features named %.80q", spec.Name, h.FeatureSize, h.Features)
}

// begin is told how the game ended, as the rules cannot know of bad replies.
func (t *tracer) begin(number int64, deal env.Deal, steps int, endReason string) error {
	t.lostAfter = -1
	if endReason == env.BadReplies.String() {
		t.lostAfter = steps
	}
	t.episode = Episode{Number: number, Deal: t.spec.FormatStart(t.game, deal), Agent: t.episode.Agent}
	return t.state.Reset(deal)
}

// observe fills what the player sees before the next action.
func (t *tracer) observe(row *Step) {
	row.Episode, row.Number = t.episode.Number, t.episode.Steps
	row.Observation = t.encode(row.Observation)
	row.Legal = t.view.Legal(row.Legal[:0])
	if t.features != nil {
		t.features(t.view, row.Legal, &row.Features)
	}
}

func (t *tracer) encode(dst []uint8) []uint8 {
	dst = slices.Grow(dst[:0], t.cells)[:t.cells]
	t.state.ViewInto(t.view)
	t.view.Encode(dst)
	return dst
}

// act takes the row's action, which must be legal, and fills what follows from it.
func (t *tracer) act(row *Step) (err error) {
	row.Move = t.state.AppendMoves(row.Move[:0], row.Action)
	row.Reward, err = t.state.Apply(row.Action)
	t.episode.Steps++
	t.episode.TotalReward += row.Reward
	// The action before bad replies did not end the game, so a learner must take it as cut short.
	row.Terminated = t.state.Status().Terminated()
	row.Truncated = !row.Terminated && t.status() != env.Playing
	return err
}

func (t *tracer) status() env.Status {
	status := t.state.Status()
	if status == env.Playing && t.episode.Steps == t.lostAfter {
		return env.BadReplies
	}
	return status
}

func (t *tracer) end(row *Episode) {
	final, status := t.encode(row.FinalObservation), t.status()
	*row = t.episode
	row.Won, row.CardsPlaced, row.EndReason, row.FinalObservation = status == env.Won, t.state.Placed(), status.String(), final
	if blockable, ok := t.view.(env.Blockable); ok && t.namesBlockers && blockable.Blocker() != env.NoCard {
		row.Blocker = new(int32(blockable.Blocker()))
	}
}
