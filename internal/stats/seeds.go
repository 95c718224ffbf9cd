package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MinSeeds is the fewest seeds that give an interval: two tell too little of how seeds vary.
const MinSeeds = 3

// Seeds sums up the games of several policies, each trained from its own seed, on the same deals.
// A game wins some of the points that it could: one for a win, or one for each card.
type Seeds struct {
	// Rates has each seed's share of the points.
	Rates []float64

	// won has each deal's points over all seeds, and squares adds up those of each game's share.
	won     []int32
	most    int
	squares float64
}

// Add counts one more seed, given its points on each deal, out of the most that a game has.
func (s *Seeds) Add(deals, most int, won func(deal int) int) {
	if s.won == nil {
		s.won, s.most = make([]int32, deals), most
	}
	total := 0
	for deal := range deals {
		points := won(deal)
		s.won[deal] += int32(points)
		s.squares += float64(points*points) / float64(most*most)
		total += points
	}
	s.Rates = append(s.Rates, float64(total)/float64(deals*most))
}

// Mean returns the mean of the Rates.
func (s *Seeds) Mean() float64 { return stat.Mean(s.Rates, nil) }

// Interval returns the 95% interval of the mean over all seeds and deals. It needs MinSeeds, and two deals.
//
// The variance that resampling seeds, and deals, would give is worked out exactly,
// in place of drawing samples. Percentiles of such samples would be far too
// narrow with a few seeds, so the seeds' part is widened by Student's t.
func (s *Seeds) Interval() [2]float64 {
	margin := combinedMargin(s.dealVariance(nil), s)
	// Seeds that all win or lose every deal have no variance, and yet prove no more than one of them.
	var overDeals Rate
	for _, wins := range s.won {
		overDeals.Add(int(wins), s.most*len(s.Rates))
	}
	floor := overDeals.Interval()
	return [2]float64{max(min(s.Mean()-margin, floor[0]), 0), min(max(s.Mean()+margin, floor[1]), 1)}
}

// DifferenceInterval is Interval for s's mean less other's, on the same deals.
func (s *Seeds) DifferenceInterval(other *Seeds) [2]float64 {
	// As in Paired, two more deals that differ keep it honest when few do.
	margin := max(combinedMargin(s.dealVariance(other), s, other), zScore(0.95)*math.Sqrt2/float64(len(s.won)+2))
	difference := s.Mean() - other.Mean()
	return [2]float64{max(difference-margin, -1), min(difference+margin, 1)}
}

// combinedMargin gives each source of variance its own quantile (Banerjee,
// 1961), with Welch's degrees of freedom for the seeds.
func combinedMargin(ofDeals float64, groups ...*Seeds) float64 {
	var ofSeeds, squares float64
	fewest, most := math.Inf(1), 0.0
	for _, group := range groups {
		n := float64(len(group.Rates))
		fewest, most = min(fewest, n), max(most, n)
		variance := stat.Variance(group.Rates, nil) / n
		ofSeeds += variance
		squares += variance * variance / (n - 1)
	}
	z, t := zScore(0.95), 0.0
	if squares > 0 {
		// Welch's are too many where a few seeds, set against many, happen to agree.
		freedom := min(ofSeeds*ofSeeds/squares, (fewest-1)*(1+fewest/most))
		t = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975)
	}
	return math.Sqrt(t*t*ofSeeds + z*z*ofDeals)
}

// dealVariance is what the choice of deals adds to the variance of s's mean, less
// other's if that is not nil. It leaves out the seeds' luck, which their rates hold already.
func (s *Seeds) dealVariance(other *Seeds) float64 {
	means, luck := s.dealMeans(), s.luck()
	if other != nil {
		for deal, mean := range other.dealMeans() {
			means[deal] -= mean
		}
		luck += other.luck()
	}
	return max(stat.Variance(means, nil)-luck, 0) / float64(len(means))
}

func (s *Seeds) dealMeans() []float64 {
	means := make([]float64, len(s.won))
	for deal, wins := range s.won {
		means[deal] = float64(wins) / float64(s.most*len(s.Rates))
	}
	return means
}

// luck is the variance of a deal's mean that neither the deal nor the seeds explain.
func (s *Seeds) luck() float64 {
	seeds, deals, mean := float64(len(s.Rates)), float64(len(s.won)), s.Mean()
	total := s.squares - seeds*deals*mean*mean
	bySeed := deals * (seeds - 1) * stat.Variance(s.Rates, nil)
	byDeal := seeds * (deals - 1) * stat.Variance(s.dealMeans(), nil)
	return max(total-bySeed-byDeal, 0) / ((seeds - 1) * (deals - 1)) / seeds
}
