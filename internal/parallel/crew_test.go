package parallel_test

import (
	"testing"
	"time"

	"github.com/patience-rl/patience/internal/parallel"
)

func TestCrewDoesEachTaskOnceARound(t *testing.T) {
	for _, workers := range []int{1, 2, 5, 40} {
		calls := make([]int, 23)
		crew := parallel.NewCrew(len(calls), workers)
		for round := 1; round <= 300; round++ {
			crew.Run(func(i int) {
				// A slow task lets the helpers in, and outlasts the others' spinning.
				if round%50 == 0 && i%11 == 0 {
					time.Sleep(time.Millisecond)
				}
				calls[i]++
			})
			for i, count := range calls {
				if count != round {
					t.Fatalf("%d workers: task %d ran %d times in %d rounds", workers, i, count, round)
				}
			}
		}
	}
}
