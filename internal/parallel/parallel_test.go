package parallel_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/patience-rl/patience/internal/parallel"
)

func TestRangesComeInOrderAndStopAtTheFirstError(t *testing.T) {
	failure := errors.New("item 700")
	for _, chunk := range []int{0, 1, 7} {
		for count, want := range map[int]error{0: nil, 1: nil, 700: nil, 5000: failure} {
			next := 0
			err := parallel.Job[[2]int]{
				Count: count, Workers: 5, Chunk: chunk, Ahead: 2,
				NewWorker: func() func(low, high int) ([2]int, error) {
					return func(low, high int) ([2]int, error) {
						if runtime.Gosched(); high > 700 {
							return [2]int{}, failure
						}
						return [2]int{low, high}, nil
					}
				},
				Consume: func(got [2]int) error {
					if got[0] != next {
						t.Errorf("got the range %v after %d", got, next)
					}
					next = got[1]
					return nil
				},
			}.Run(t.Context())
			if !errors.Is(err, want) || want == nil && next != count {
				t.Errorf("%d items in chunks of %d: reached %d with error %v", count, chunk, next, err)
			}
		}
	}
}
