// Package limits holds the bounds that the program, the C library and datasets share.
package limits

const (
	// Workers bounds a number of threads.
	Workers = 1024
	// Start keeps every episode's number exact in JSON.
	Start = 1_000_000_000_000_000
	// Episodes bounds the deals of one call.
	Episodes = 1_000_000_000
	// Repeats bounds the games that an evaluation plays on one deal.
	Repeats = 10_000
	// EpisodeSteps bounds a stored game.
	EpisodeSteps = 1_000_000
	// ListedDeals bounds a file of deals, which is held in memory.
	ListedDeals = 10_000_000
	// ListedPositions does the same for a file of positions.
	ListedPositions = 1_000_000
	// Shards fits the five digits in a dataset's file names.
	Shards = 99_999
)
