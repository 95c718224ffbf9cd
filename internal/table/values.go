package table

import "github.com/parquet-go/parquet-go"

// The commonest values are made once. Copying a parquet.Value that was just put
// together stalls the processor, which cost a random export a tenth of its time.
var (
	falseValue, trueValue = parquet.BooleanValue(false), parquet.BooleanValue(true)
	// smallInts is indexed by repetition level, definition level and number.
	smallInts = func() (values [3][3][512]parquet.Value) {
		for repetition := range values {
			for definition := range values[repetition] {
				for n := range values[repetition][definition] {
					values[repetition][definition][n] = parquet.Int32Value(int32(n)).Level(repetition, definition, 0)
				}
			}
		}
		return values
	}()
)

func appendInt(dst []parquet.Value, n, repetition, definition int) []parquet.Value {
	if made := &smallInts[repetition][definition]; uint(n) < uint(len(made)) {
		return append(dst, made[n])
	}
	return append(dst, parquet.Int32Value(int32(n)).Level(repetition, definition, 0))
}

func appendBool(dst []parquet.Value, b bool) []parquet.Value {
	if b {
		return append(dst, trueValue)
	}
	return append(dst, falseValue)
}
