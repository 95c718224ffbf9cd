package table

// compare is comparePortable in SSE2, which every such processor has.
//
//go:noescape
func compare(same []uint64, a, b []byte)
