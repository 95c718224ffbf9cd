package table

import "encoding/binary"

// dictionary numbers the distinct values of one column of one row group.
type dictionary struct {
	// entries holds them in order of first appearance.
	entries  values
	ofNumber map[uint64]int32
	ofBytes  map[string]int32
	// recent answers for most numbers, several times as fast as the map.
	recent [1 << recentBits]struct {
		bits uint64
		// next is the index plus 1, or 0 for none.
		next int32
	}
}

const recentBits = 11

func (d *dictionary) reset() {
	if d.ofNumber == nil {
		d.ofNumber, d.ofBytes = map[uint64]int32{}, map[string]int32{}
	}
	d.entries.reset()
	clear(d.ofNumber)
	clear(d.ofBytes)
	clear(d.recent[:])
}

func (d *dictionary) len() int { return len(d.ofNumber) + len(d.ofBytes) }

// appendIndices appends the index of each value.
func (d *dictionary) appendIndices(dst []int32, v *values) []int32 {
	for _, bits := range v.numbers {
		slot := &d.recent[bits*0x9e3779b97f4a7c15>>(64-recentBits)]
		if slot.bits != bits || slot.next == 0 {
			slot.bits, slot.next = bits, d.indexOfNumber(bits)+1
		}
		dst = append(dst, slot.next-1)
	}
	for rest := v.bytes; len(rest) > 0; {
		value := rest[:sizeBytes+binary.LittleEndian.Uint32(rest)]
		index, found := d.ofBytes[string(value)]
		if !found {
			index = int32(d.len())
			d.ofBytes[string(value)] = index
			d.entries.bytes = append(d.entries.bytes, value...)
		}
		dst = append(dst, index)
		rest = rest[len(value):]
	}
	return dst
}

func (d *dictionary) indexOfNumber(bits uint64) int32 {
	index, found := d.ofNumber[bits]
	if !found {
		index = int32(d.len())
		d.ofNumber[bits] = index
		d.entries.numbers = append(d.entries.numbers, bits)
	}
	return index
}
