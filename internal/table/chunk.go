package table

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/patience-rl/patience/internal/rowzstd"
)

// pageBytes is the size, before encoding, after which a page ends with its batch of rows.
const pageBytes = 256 << 10

var codec = &zstd.Codec{Level: zstd.SpeedFastest}

// chunk writes one column of a row group, as compressed pages. They are pages
// of version 1, which every reader knows.
type chunk struct {
	layout
	path []string
	// pending holds the values of the open page, and rows counts their rows.
	pending    values
	rows       int
	dictionary dictionary

	pages []byte
	// count and rawSize are the closed pages' values, and their size without compression.
	count, rawSize int64
	err            error

	indices            []int32
	plain, part, small []byte
}

func (c *chunk) isPageFull() bool {
	return len(c.pending.bytes)+4*len(c.pending.numbers)+len(c.pending.repetitions) >= pageBytes
}

// closePage encodes the pending values: the levels of a list, then the values or their indices.
func (c *chunk) closePage() {
	if c.rows == 0 {
		return
	}
	v, count, encoding := &c.pending, c.rows, format.Plain
	c.plain = c.plain[:0]
	if c.depth > 0 {
		count = len(v.repetitions)
		mostDefined := c.depth
		if c.nullable {
			mostDefined++
		}
		c.addLevels(v.repetitions, c.depth)
		c.addLevels(v.definitions, mostDefined)
	}
	page := v.bytes
	switch {
	case c.layout.dictionary:
		c.indices = c.dictionary.appendIndices(c.indices[:0], v)
		c.part = c.keep(parquet.RLEDictionary.EncodeInt32(c.part[:0], c.indices))
		c.plain = append(c.plain, c.part...)
		encoding = format.RLEDictionary
		page = c.plain
	case len(v.bytes) == 0:
		c.plain = c.appendPlain(c.plain, v.numbers...)
		page = c.plain
	}
	header := format.PageHeader{Type: format.DataPage}
	header.DataPageHeader = thrift.New(format.DataPageHeader{
		NumValues: int32(count), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	})
	c.pages = c.appendPage(c.pages, &header, page)
	c.count += int64(count)
	c.rows = 0
	v.reset()
}

func (c *chunk) addLevels(levels []uint8, highest int) {
	encoding := rle.Encoding{BitWidth: bits.Len(uint(highest))}
	c.part = c.keep(encoding.EncodeLevels(c.part[:0], levels))
	c.plain = append(binary.LittleEndian.AppendUint32(c.plain, uint32(len(c.part))), c.part...)
}

// keep holds on to the first error, for the end of the row group.
func (c *chunk) keep(data []byte, err error) []byte {
	c.err = cmp.Or(c.err, err)
	return data
}

// appendPage compresses a page, and appends it after its header.
func (c *chunk) appendPage(dst []byte, header *format.PageHeader, page []byte) []byte {
	if c.width > 0 {
		c.small = rowzstd.Append(c.small[:0], page, c.width)
	} else {
		c.small = c.keep(codec.Encode(c.small[:0], page))
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(page)), int32(len(c.small))
	header.CRC = int32(crc32.ChecksumIEEE(c.small))
	head := c.keep(thrift.Marshal(new(thrift.CompactProtocol), header))
	c.rawSize += int64(len(head) + len(page))
	return append(append(dst, head...), c.small...)
}

// finish appends the chunk to a row group's bytes, its dictionary first, and describes it.
func (c *chunk) finish(dst []byte) ([]byte, format.ColumnMetaData) {
	c.closePage()
	start := int64(len(dst))
	meta := format.ColumnMetaData{Type: format.Type(c.kind), PathInSchema: c.path, Codec: format.Zstd, Encoding: []format.Encoding{format.Plain, format.RLE}}
	if c.layout.dictionary {
		entries := &c.dictionary.entries
		header := format.PageHeader{Type: format.DictionaryPage}
		header.DictionaryPageHeader = thrift.New(format.DictionaryPageHeader{NumValues: int32(c.dictionary.len()), Encoding: format.Plain})
		dst = c.appendPage(dst, &header, c.appendPlain(append(c.plain[:0], entries.bytes...), entries.numbers...))
		meta.DictionaryPageOffset = start
		meta.Encoding = append(meta.Encoding, format.RLEDictionary)
		meta.Statistics = c.bounds(entries.numbers)
	}
	meta.DataPageOffset = int64(len(dst))
	dst = append(dst, c.pages...)
	meta.NumValues, meta.TotalUncompressedSize, meta.TotalCompressedSize = c.count, c.rawSize, int64(len(dst))-start
	c.pages, c.count, c.rawSize = c.pages[:0], 0, 0
	c.dictionary.reset()
	return dst, meta
}

// bounds gives the range of a column of whole numbers, so that a query for one episode can skip row groups.
func (c *chunk) bounds(numbers []uint64) format.Statistics {
	if c.depth > 0 || c.kind != parquet.Int32 && c.kind != parquet.Int64 {
		return format.Statistics{}
	}
	signed := func(a, b uint64) int { return cmp.Compare(int64(a), int64(b)) }
	return format.Statistics{MinValue: c.appendPlain(nil, slices.MinFunc(numbers, signed)), MaxValue: c.appendPlain(nil, slices.MaxFunc(numbers, signed))}
}
