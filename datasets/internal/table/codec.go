package table

import (
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/patience-rl/patience/datasets/internal/rowzstd"
)

var codec = &zstd.Codec{Level: zstd.SpeedFastest}

// rowCodec is zstd for a page of values that have one width, and each resemble the last.
type rowCodec struct {
	compress.Codec
	width int
}

func (c rowCodec) Encode(dst, src []byte) ([]byte, error) {
	return rowzstd.Append(dst[:0], src, c.width), nil
}
