package parallel

import "context"

// Ranges calls work for ranges that cover the items 0 to count-1, as a Job with no results
// would. If one worker or one chunk covers them, it does so on the caller's goroutine.
func Ranges(ctx context.Context, count, workers, chunk int, work func(low, high int) error) error {
	if count <= max(chunk, 1) || Workers(workers) == 1 {
		return work(0, count)
	}
	each := func(low, high int) (struct{}, error) { return struct{}{}, work(low, high) }
	return Job[struct{}]{
		Count: count, Workers: workers, Chunk: chunk,
		NewWorker: func() func(low, high int) (struct{}, error) { return each },
		Consume:   func(struct{}) error { return nil },
	}.Run(ctx)
}
