package stats

// Rate sums up one agent's games, deal by deal. The games of one deal are not
// independent, and deals may have unequal numbers of them.
type Rate struct {
	wins, games float64
	// Sums over the deals.
	winSquares, gameSquares, winsTimesGames float64
}

// Add counts all the games of one more deal.
func (r *Rate) Add(wins, games int) {
	w, g := float64(wins), float64(games)
	r.wins += w
	r.games += g
	r.winSquares += w * w
	r.gameSquares += g * g
	r.winsTimesGames += w * g
}

// Interval returns the 95% interval of the win rate. It is Wilson's for as many
// independent games as would give the same variance (Kish, 1965): from one a
// deal, for an agent that never varies, up to all of them.
func (r Rate) Interval() [2]float64 {
	if r.games == 0 {
		return [2]float64{0, 1}
	}
	rate, deals := r.wins/r.games, r.games*r.games/r.gameSquares
	if neverVaries := r.winSquares == r.winsTimesGames; neverVaries {
		return WilsonOfRate(rate, deals, 0.95)
	}
	deviations := (r.winSquares - 2*rate*r.winsTimesGames + rate*rate*r.gameSquares) * deals / r.gameSquares
	// One more deal, as far from the rate as can be, stands for a rare kind that was not dealt.
	farthest := max(rate, 1-rate)
	variance := (deviations + farthest*farthest) / (deals + 1)
	games := deals * rate * (1 - rate) / variance
	return WilsonOfRate(rate, min(max(games, deals), r.games), 0.95)
}
