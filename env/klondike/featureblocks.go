package klondike

import "github.com/patience-rl/patience/env/internal/inputs"

// The kinds of action.
const (
	stockToHome = iota
	stockToPile
	pileToHome
	runToPile
	splitRun
	homeToPile
	turnsStock
	kinds
)

// The parts that an action's card can play.
const (
	goesHome = iota
	joinsPiles
	changesPile
	getsBuried // the top of the waste, by a draw
	roles
)

var roleOfKind = [kinds]int{
	stockToHome: goesHome,
	pileToHome:  goesHome,
	stockToPile: joinsPiles,
	homeToPile:  joinsPiles,
	runToPile:   changesPile,
	splitRun:    changesPile,
	turnsStock:  getsBuried,
}

const ranks = 13

// The inputs of klondike-actions-v1. Saved policies depend on every block's
// order, size and meaning, which a golden test pins: a change needs a new set.
var featureLayout inputs.Layout

// Inputs that describe the position.
var (
	inDecided      = featureLayout.Line(1)
	inFaceDown     = featureLayout.Line(faceDown + 1)
	inTalonSize    = featureLayout.Line(stockSize + 1)
	inStockLeft    = featureLayout.Grid(3, stockSize+1)
	inFoundation   = featureLayout.Line(ranks + 1)
	inRankWhere    = featureLayout.Grid(ranks, whereaboutsCount)
	inPile         = featureLayout.Grid(Piles, 6)
	inCoverParent  = featureLayout.Grid(3, whereaboutsCount)
	inCoverHome    = featureLayout.Grid(2, 8)
	inCoverTwin    = featureLayout.Line(whereaboutsCount)
	inTalonNow     = featureLayout.Grid(talonUses, talonAccesses)
	inActionCount  = featureLayout.Line(12)
	inAnyTurnable  = featureLayout.Grid(turnDepths+1, Piles)
	inUnseenFitNow = featureLayout.Line(12)
)

// Inputs that describe an action's card and piles.
var (
	inKindRank      = featureLayout.Grid(kinds, ranks+1)
	inKindEffect    = featureLayout.Grid(kinds, Piles+1)
	inHomeDistance  = featureLayout.Grid(roles, 8)
	inSafety        = featureLayout.Grid(4, 4)
	inTwinLead      = featureLayout.Line(9)
	inTwin          = featureLayout.Grid(roles, whereaboutsCount)
	inParent        = featureLayout.Grid(roles, whereaboutsCount)
	inChild         = featureLayout.Grid(roles, whereaboutsCount)
	inGrandchild    = featureLayout.Grid(roles, whereaboutsCount)
	inNextInSuit    = featureLayout.Grid(roles, whereaboutsCount)
	inSecondInSuit  = featureLayout.Grid(roles, whereaboutsCount)
	inBeforeInSuit  = featureLayout.Grid(roles, whereaboutsCount)
	inLink          = featureLayout.Grid(roles, 8)
	inHomeChain     = featureLayout.Grid(roles, 5)
	inSource        = featureLayout.Grid(Piles, 4)
	inTarget        = featureLayout.Grid(Piles, 4)
	inTargetHome    = featureLayout.Grid(2, 8)
	inTargetNext    = featureLayout.Line(whereaboutsCount)
	inTargetTwin    = featureLayout.Line(whereaboutsCount)
	inStockPlace    = featureLayout.Grid(3, 4)
	inStockAfter    = featureLayout.Line(stockSize / 2)
	inPlayableAfter = featureLayout.Grid(4, 4)
)

// Inputs that describe the table after an action.
var (
	inOptions     = featureLayout.Grid(4, 8)
	inTurning     = featureLayout.Grid(2, 4)
	inEmpty       = featureLayout.Grid(3, 4)
	inUnseenFit   = featureLayout.Grid(2, 12)
	inFitChange   = featureLayout.Line(9)
	inTalonAfter  = featureLayout.Grid(talonUses, talonAccesses)
	inReachGained = featureLayout.Line(talonUses)
	inReachLost   = featureLayout.Line(talonUses)
	inTurnable    = featureLayout.Grid(turnDepths, Piles)
	inTurnDelay   = featureLayout.Grid(turnDepths, 4)
	inTurnLost    = featureLayout.Grid(2*turnDepths, 3)
	inLookahead   = featureLayout.Grid(4, 8)
	inPlayable    = featureLayout.Grid(2, 12)
	inPlayLost    = featureLayout.Grid(2, talonUses+1)
	inHomeGain    = featureLayout.Line(10)
	inCanEmpty    = featureLayout.Line(2)
)
