package train

import (
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
)

// tdGame is one game. It keeps its memory from batch to batch.
type tdGame struct {
	start env.Deal
	rng   env.Rand

	steps      []ValueStep
	firstValue float64
	ends       arena[ValueEnd]
	groups     arena[[]uint16]
	rows       arena[uint16]
}

// track is where a game, or its twin, stands.
type track struct {
	value.Line
	inputs env.Inputs
	// least and span are its bounds. Within them it is worth share, and byCard after each unseen card.
	least, span, share float64
	byCard             []float64
	listing            value.Listing
}

// table is a game in play.
type table struct {
	*tdGame
	tracks [2]track
	// count is 2 with a twin, and 0 once the game is left.
	count int
}

// tdPlayer plays games greedily on one goroutine, side by side if its model gains by that.
type tdPlayer struct {
	*TDConfig
	model  value.Model
	ranker *value.Ranker
	// head is nil for a network of the user's, and where it has no weight.
	head   *luckHead
	tables []*table

	state        env.State
	view         env.View
	unseen, deck []uint8
}

func newTDPlayer(config *TDConfig, trained ValueModel) *tdPlayer {
	model := trained.Values()
	p := &tdPlayer{TDConfig: config, model: model, ranker: model.NewRanker(), state: model.Game.NewState(), view: model.Game.NewView()}
	if builtIn, ok := trained.(*valueModel); ok && config.LuckWeight > 0 {
		p.head = builtIn.newHead()
	}
	for range p.ranker.Together() {
		t := &table{}
		for i := range t.tracks {
			t.tracks[i] = track{Line: p.ranker.NewLine(), inputs: model.Afterstates.NewInputs()}
		}
		p.tables = append(p.tables, t)
	}
	return p
}

// play takes only the cards in sight from each deal, and draws the others as they show.
func (p *tdPlayer) play(games []tdGame, positions int) error {
	for together := range slices.Chunk(games, len(p.tables)) {
		p.ranker.Reset()
		tables := p.tables[:len(together)]
		for i, t := range tables {
			if err := p.begin(t, &together[i], positions); err != nil {
				return err
			}
		}
		for slices.ContainsFunc(tables, func(t *table) bool { return t.count > 0 }) {
			if err := p.ranker.Rank(); err != nil {
				return err
			}
			for _, t := range tables {
				p.choose(t)
			}
			p.ranker.Reset()
			for _, t := range tables {
				p.show(t, positions)
			}
		}
		for i := range together {
			together[i].carryBack(p.Lambda)
		}
	}
	return nil
}

func (p *tdPlayer) begin(t *table, g *tdGame, positions int) error {
	g.steps, g.ends, g.groups, g.rows = g.steps[:0], g.ends[:0], g.groups[:0], g.rows[:0]
	if err := p.state.Reset(g.start); err != nil {
		return err
	}
	p.state.ViewInto(p.view)
	t.tdGame, t.count = g, 1
	t.tracks[0].listing = p.ranker.Add(p.ranker.List(p.view, positions), p.head == nil)
	return nil
}

const (
	// leavingChance lets some decided games go on, so that a wrong verdict is found out.
	leavingChance = 0.3
	// A twin starts afresh with twinTurnover at each step, from a rival that is drawn at twinTemperature, in log-odds.
	twinTurnover, twinTemperature = 0.1, 0.3
)

// choose takes each track's best line, which completes the step before.
func (p *tdPlayer) choose(t *table) {
	if t.count == 0 {
		return
	}
	lines := p.ranker.Lines(t.tracks[0].listing)
	for i := range t.count {
		track := &t.tracks[i]
		least, span, own := track.least, track.span, p.ranker.Lines(track.listing)
		p.take(track, &own[value.Best(own)])
		if len(t.steps) > 0 {
			t.steps[len(t.steps)-1].learnFrom(i, (track.Value-least)/span)
		} else {
			t.firstValue = track.Value
		}
	}
	played, twin := &t.tracks[0], &t.tracks[1]
	isDecided := min(played.share, 1-played.share) < p.Decided
	if played.span == 0 || isDecided && t.rng.Float64() < leavingChance {
		t.count = 0
		return
	}
	if t.count == 2 {
		last := &t.steps[len(t.steps)-1]
		if twin.span == 0 {
			last.twinFollows = -1
		} else if t.rng.Float64() > twinTurnover && canBeTwins(played.End, twin.End) {
			last.twinFollows = 1
			return
		}
	}
	t.count = 1
	if rival := p.drawRival(t, lines); rival != nil {
		t.count = 2
		p.take(twin, rival)
	}
}

func canBeTwins(a, b env.Afterstate) bool { return a.Shows() == b.Shows() && a.Key() != b.Key() }

// drawRival returns another of the position's lines, a good one more often, or nil.
func (p *tdPlayer) drawRival(t *table, lines []value.Line) (rival *value.Line) {
	if p.TwinWeight == 0 {
		return nil
	}
	best := math.Inf(-1)
	for i := range lines {
		line := &lines[i]
		if line.IsDecided() || !canBeTwins(t.tracks[0].End, line.End) {
			continue
		}
		gumbel := -math.Log(-math.Log(max(t.rng.Float64(), 1e-9)))
		if score := math.Log(line.Value/(1+1e-6-line.Value)) + twinTemperature*gumbel; score > best {
			rival, best = line, score
		}
	}
	return rival
}

// take moves a track to the end of a line, and values it.
func (p *tdPlayer) take(t *track, line *value.Line) {
	t.CopyFrom(line)
	least, most := t.End.Bounds()
	t.least, t.span, t.byCard = least, most-least, t.byCard[:0]
	if t.span == 0 {
		t.Value = t.Reward + least
		return
	}
	t.End.Inputs(t.inputs)
	if p.head == nil {
		t.share = (t.Value - t.Reward - least) / t.span
		return
	}
	t.share, t.byCard = p.head.predict(t.byCard, t.inputs)
	t.Value = t.Reward + least + t.share*t.span
}

// show draws the next cards, keeps the step, and lists the lines that follow.
func (p *tdPlayer) show(t *table, positions int) {
	if t.count == 0 {
		return
	}
	played := &t.tracks[0]
	step, shown, shows := ValueStep{weight: 1}, -1, played.End.Shows()
	p.deck = p.deck[:0]
	if shows > 0 {
		p.unseen = played.End.Unseen(p.unseen[:0])
		shown, step.weight = p.drawCard(played.byCard, &t.rng)
		p.deck = value.AppendDeck(p.deck, p.unseen, shown, shows-1, &t.rng)
	}
	var room [2]ValueEnd
	for i := range t.count {
		track := &t.tracks[i]
		// The target begins as what the luck head expects. learnFrom adds how far the card that showed beats that.
		end := ValueEnd{Inputs: t.keep(track.inputs), Shown: -1, played: track.share, span: track.span, target: track.share, afterCard: track.share}
		if shown >= 0 && len(track.byCard) > 0 {
			end.Shown, end.target, end.afterCard = shown, meanOf(track.byCard), track.byCard[shown]
		}
		room[i] = end
		track.listing = p.ranker.Add(p.ranker.ListAfter(track.End, p.deck[len(p.deck)-shows:], positions), p.head == nil)
	}
	step.Ends = t.ends.keep(room[:t.count])
	t.steps = append(t.steps, step)
}

// drawCard returns the place of one of the unseen cards, and the weight that makes up for any tilt.
func (p *tdPlayer) drawCard(byCard []float64, rng *env.Rand) (place int, weight float64) {
	if p.Tilt == 0 || len(byCard) == 0 {
		return rng.IntN(len(p.unseen)), 1
	}
	mean, left := meanOf(byCard), rng.Float64()*float64(len(byCard))
	for ; ; place++ {
		odds := 1 - p.Tilt + p.Tilt*byCard[place]/mean
		left -= odds
		if left < 0 || place == len(byCard)-1 {
			return place, 1 / odds
		}
	}
}

func meanOf(values []float64) (mean float64) {
	for _, x := range values {
		mean += x
	}
	return mean / float64(len(values))
}

func (g *tdGame) keep(inputs env.Inputs) env.Inputs {
	kept := g.groups.keep(inputs)
	for i, rows := range inputs {
		kept[i] = g.rows.keep(rows)
	}
	return kept
}

// learnFrom takes the share that an end proved to be worth after its card.
func (s *ValueStep) learnFrom(i int, afterCard float64) {
	end := &s.Ends[i]
	end.target += s.weight * (afterCard - end.afterCard)
	end.afterCard = afterCard
}

// carryBack turns the targets into λ-returns. A twin that was given up moves as
// the game does, which leaves their difference free of all later luck.
func (g *tdGame) carryBack(lambda float64) {
	for i := len(g.steps) - 2; i >= 0; i-- {
		step := &g.steps[i]
		for j, follows := range []int{0, step.twinFollows}[:len(step.Ends)] {
			if follows >= 0 {
				end, next := &step.Ends[j], &g.steps[i+1].Ends[follows]
				end.target += lambda * step.weight * (next.target - next.played) * next.span / end.span
			}
		}
	}
}
