package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func normals(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return values
}

func TestEveryLevelGivesTheBitsOfThePlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	const height = 48
	for width := Lanes; width <= 400; width += Lanes {
		start, table, scale := normals(rng, width), normals(rng, height*width), normals(rng, height)
		start[rng.IntN(width)] = 0
		rows := make([]uint16, (width/Lanes-1)*3)
		sum, scaled := slices.Clone(start), slices.Clone(start)
		for i := range rows {
			r := rng.IntN(height)
			rows[i] = uint16(r)
			for col, w := range table[r*width:][:width] {
				sum[col] += w
				scaled[col] += float32(w * scale[r])
			}
		}
		var above []uint16
		for i, v := range start {
			if v > 0 {
				above = append(above, uint16(i))
			}
		}
		for level := Portable; level <= Best(); level++ {
			got := make([]float32, width)
			if level.AddRows(got, start, table, rows); !slices.Equal(got, sum) {
				t.Errorf("%v, width %d: AddRows differs", level, width)
			}
			if level.AddScaledRows(got, start, table, rows, scale); !slices.Equal(got, scaled) {
				t.Errorf("%v, width %d: AddScaledRows differs", level, width)
			}
			gotTable, wantTable := slices.Clone(table), slices.Clone(table)
			for _, r := range rows {
				for col, v := range start {
					wantTable[int(r)*width+col] += v
				}
			}
			if level.AddToRows(gotTable, rows, start); !slices.Equal(gotTable, wantTable) {
				t.Errorf("%v, width %d: AddToRows differs", level, width)
			}
			if got := level.Positive(make([]uint16, width), start); !slices.Equal(got, above) {
				t.Errorf("%v, width %d: Positive = %v, want %v", level, width, got, above)
			}
		}
	}
}

func TestARowPastTheTablePanics(t *testing.T) {
	row, table := make([]float32, 32), make([]float32, 2*32, 4*32)
	for level := Portable; level <= Best(); level++ {
		for name, call := range map[string]func(){
			"AddRows":       func() { level.AddRows(row, row, table, []uint16{1, 2}) },
			"AddToRows":     func() { level.AddToRows(table, []uint16{1, 2}, row) },
			"AddScaledRows": func() { level.AddScaledRows(row, row, table, []uint16{2}, row[:2]) },
		} {
			func() {
				defer func() {
					if recover() == nil {
						t.Errorf("%v: %s read past its table", level, name)
					}
				}()
				call()
			}()
		}
	}
}
