package table

import (
	"math"
	"sync"

	"github.com/parquet-go/parquet-go"
)

// A parquet.Value is built field by field and then copied whole, which stalls
// the processor. Copying one that is ready takes a fraction of the time.

var (
	readyBools = [2]parquet.Value{parquet.BooleanValue(false), parquet.BooleanValue(true)}
	readyNull  = parquet.NullValue()
)

// readyInts holds the small numbers at one pair of levels.
type readyInts [2048]parquet.Value

// intsAt returns them by definition level, then by repetition level.
var intsAt = sync.OnceValue(func() (ready [3][3]*readyInts) {
	for definition := range ready {
		for repetition := range definition + 1 {
			ints := new(readyInts)
			for n := range ints {
				ints[n] = parquet.Int32Value(int32(n)).Level(repetition, definition, 0)
			}
			ready[definition][repetition] = ints
		}
	}
	return ready
})

func (r *readyInts) append(dst []parquet.Value, n int) []parquet.Value {
	if uint(n) < uint(len(r)) {
		return append(dst, r[n])
	}
	return r.appendLarge(dst, n)
}

func (r *readyInts) appendLarge(dst []parquet.Value, n int) []parquet.Value {
	return append(dst, parquet.Int32Value(int32(n)).Level(r[0].RepetitionLevel(), r[0].DefinitionLevel(), 0))
}

func appendBool(dst []parquet.Value, b bool) []parquet.Value {
	i := 0
	if b {
		i = 1
	}
	return append(dst, readyBools[i])
}

func appendInt64(dst []parquet.Value, n int64) []parquet.Value {
	if last := len(dst) - 1; last >= 0 && dst[last].Int64() == n {
		return append(dst, dst[last])
	}
	return append(dst, parquet.Int64Value(n))
}

func appendFloat64(dst []parquet.Value, x float64) []parquet.Value {
	if last := len(dst) - 1; last >= 0 && dst[last].Uint64() == math.Float64bits(x) {
		return append(dst, dst[last])
	}
	return append(dst, parquet.DoubleValue(x))
}
