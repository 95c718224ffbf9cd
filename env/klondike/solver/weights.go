package solver

import "github.com/patience-rl/patience/env/klondike"

// The features of a move, by which the search picks the likeliest first. They
// change how soon it decides, never what.
const (
	// Each move is one of these kinds.
	turnByHome  = iota // the head of a run goes home and turns a card
	turnByPile         // it goes to a pile and turns a card
	emptyByHome        // it goes home and empties its pile
	emptyByPile
	looseHome // any other card of a pile goes home
	stockHome
	stockPile

	turnDepth      // for each card that is face down in the pile
	turnPlayable   // the card turned can move
	turnHosts      // a head waits for the card turned
	turnTwinLocked // the head's twin has yet to move

	homeRank
	homeOrphans   // for each child that has yet to move
	homeFeedsHead // the suit's next card is a head
	homeFeeds     // it is face up or in the stock
	homeSafe

	pileRank
	pileKing
	pileNext        // the card could go home instead
	pileParentNext  // one of its parents is due home
	pileHostsHead   // a head waits for this stock card
	pileHostsStock  // it has a child in the stock
	pileHostsLocked // it has a child that has yet to leave its pile
	pileTwinHead
	pileTwinLocked
	pileTwinUp

	stockPlace
	stockUncovers // the card under it in the waste can move
	stockSkips    // for each card drawn past
	stockIsTop
	stockRedeal  // it takes one of a limited number of redeals
	stockOffBeat // it is not a third card

	// These steer the search as a whole: see learn, vary and run.
	stale
	failed
	noise
	firstRun

	features
)

type weights [features]int32

// The weights were fitted on training deals, by stochastic gradient ascent on
// the wins found within 300 states.
var (
	drawThreeWeights = weights{
		turnByHome: 985, turnByPile: 1081, emptyByHome: 740, emptyByPile: 426, looseHome: 72, stockHome: 608, stockPile: -352,
		turnDepth: 130, turnPlayable: 225, turnHosts: 143, turnTwinLocked: -135,
		homeRank: 25, homeOrphans: -502, homeFeedsHead: 389, homeFeeds: -53, homeSafe: 181,
		pileRank: 44, pileKing: -203, pileNext: -84, pileParentNext: -25,
		pileHostsHead: 1017, pileHostsStock: 282, pileHostsLocked: -145, pileTwinHead: -735, pileTwinLocked: -243, pileTwinUp: 1245,
		stockPlace: -1, stockUncovers: 148, stockSkips: 13, stockIsTop: 504, stockOffBeat: -152,
		stale: -510, failed: 82, noise: 849, firstRun: 97,
	}
	reserveWeights = weights{
		turnByHome: 1212, turnByPile: 454, emptyByHome: 1356, emptyByPile: 641, looseHome: 781, stockHome: 198, stockPile: 781,
		turnDepth: 108, turnPlayable: 553, turnHosts: 534, turnTwinLocked: -116,
		homeRank: -62, homeOrphans: 28, homeFeedsHead: 837, homeFeeds: 316, homeSafe: 450,
		pileRank: 25, pileKing: 235, pileNext: -216, pileParentNext: 434,
		pileHostsHead: 559, pileHostsStock: 53, pileHostsLocked: -297, pileTwinHead: 328, pileTwinLocked: -505, pileTwinUp: -513,
		stale: -417, failed: 68, noise: 1144, firstRun: 69,
	}
	limitedWeights = weights{
		turnByHome: 694, turnByPile: 625, emptyByHome: 285, emptyByPile: -66, looseHome: -59, stockHome: 371, stockPile: 500,
		turnDepth: 21, turnPlayable: 479, turnHosts: 153, turnTwinLocked: 36,
		homeRank: -65, homeOrphans: 173, homeFeedsHead: 65, homeFeeds: -129, homeSafe: 801,
		pileRank: -42, pileKing: -96, pileNext: 744, pileParentNext: 744,
		pileHostsHead: 241, pileHostsStock: 393, pileHostsLocked: 28, pileTwinHead: -177, pileTwinLocked: 130, pileTwinUp: 615,
		stockPlace: -206, stockUncovers: 417, stockSkips: -301, stockIsTop: 1383, stockRedeal: -1500, stockOffBeat: -209,
		stale: -860, failed: 5, noise: 840, firstRun: 97,
	}
)

func weightsFor(rules klondike.Rules) *weights {
	switch {
	case rules.Passes != klondike.Unlimited:
		return &limitedWeights
	case rules.Draw == 1:
		return &reserveWeights
	}
	return &drawThreeWeights
}
