package kernel

import (
	"math"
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

func TestEveryLevelPoolsAsThePlainLoopsDo(t *testing.T) {
	const facts, tableRows = 7, 300
	rng := rand.New(rand.NewPCG(3, 4))
	floats, table := normals(rng, tableRows*PoolWidth), make(PoolTable, tableRows)
	for i, x := range floats {
		table[i/PoolWidth][i%PoolWidth] = int16(min(max(math.Round(float64(x)*1024), -2000), 2000))
		floats[i] = float32(math.Round(float64(x)*1024)+0.8*rng.Float64()-0.4) / 1024
	}
	for count := range 24 {
		items, gradient := Items{make([]uint16, count*facts), facts}, (*[PoolWidth]float32)(normals(rng, PoolWidth))
		for i := range items.Rows {
			items.Rows[i] = uint16(rng.IntN(tableRows + 2))
		}
		var pooled [PoolWidth]int16
		unpooled, weighed := make([]float32, len(floats)), make([]int32, count)
		for col := range PoolWidth {
			total := 0
			for i := range count {
				item, sum := items.Rows[i*facts:][:facts], 0
				for _, r := range item {
					sum += int(table[min(r, tableRows-1)][col])
				}
				for _, r := range item {
					unpooled[int(min(r, tableRows-1))*PoolWidth+col] += gradient[col] * float32(min(max(sum, 0), 1))
				}
				total += max(sum, 0)
				weighed[i] += int32(max(sum, 0)) * int32(table[0][col])
			}
			pooled[col] = int16(min(total, 1<<15-1))
		}
		matrix := make([][DenseWidth][2]int16, PoolWidth/2)
		var product [DenseWidth]int32
		for in, x := range pooled {
			for out := range product {
				matrix[in/2][out][in%2] = int16(rng.IntN(401) - 200)
				product[out] += int32(x) * int32(matrix[in/2][out][in%2])
			}
		}
		for level := Portable; level <= Best(); level++ {
			gotPooled, gotProduct := [PoolWidth]int16{1}, [DenseWidth]int32{1}
			gotUnpooled, gotWeighed, gotTable := make([]float32, len(floats)), make([]int32, count), make(PoolTable, tableRows)
			level.Pool(&gotPooled, table, items)
			level.Dense(&gotProduct, pooled[:], matrix)
			level.Unpool(gotUnpooled, gradient, table, items)
			level.Weigh(gotWeighed, &table[0], table, items)
			gotPadded, padded := make([]int32, count*9), make([]int32, count*9)
			for i, row := range items.Rows {
				padded[i/facts*9+i%facts] = int32(row) + 1
			}
			Pad(level, gotPadded, 9, items)
			level.Round(gotTable, floats, 1024, 2000)
			for name, isRight := range map[string]bool{
				"Pool": gotPooled == pooled, "Dense": gotProduct == product, "Unpool": slices.Equal(gotUnpooled, unpooled),
				"Weigh": slices.Equal(gotWeighed, weighed), "Round": slices.Equal(gotTable, table), "Pad": slices.Equal(gotPadded, padded),
			} {
				if !isRight {
					t.Errorf("%v, %d items: %s is wrong", level, count, name)
				}
			}
		}
	}
}
