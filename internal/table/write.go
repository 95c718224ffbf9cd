package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A row group is written in three steps. An Encoder gathers a batch of rows,
// and hands each column's values to its chunk. A chunk cuts them into
// compressed pages (chunk.go). A File then joins finished row groups, and ends
// with a footer that says where each chunk lies.

// batchRows is few enough rows to stay in the processor's cache.
const batchRows = 128

// Encoder compresses rows into row groups in memory. Many can work at once,
// and one File joins what they make.
type Encoder[T any] struct {
	columns   []Column[T]
	chunks    []chunk
	groupRows int

	batch   []T
	waiting int // rows in batch
	inGroup int // rows in the open row group
	done    Block
}

// Block is some row groups. Their offsets count from the start of its data.
type Block struct {
	data   []byte
	groups []format.RowGroup
}

// NewEncoder returns an Encoder whose row groups have about groupRows rows at most.
func NewEncoder[T any](columns []Column[T], groupRows int) *Encoder[T] {
	e := &Encoder[T]{columns: columns, chunks: make([]chunk, len(columns)), groupRows: groupRows, batch: make([]T, batchRows)}
	for i, path := range schemaOf(columns).Columns() {
		e.chunks[i].layout, e.chunks[i].path = columns[i].layout, path
		e.chunks[i].dictionary.reset()
	}
	return e
}

// Add returns the next row, to be filled before the next call. It still holds
// an earlier row, whose slices can be reused.
func (e *Encoder[T]) Add() *T {
	if e.waiting == len(e.batch) {
		e.writeBatch()
	}
	e.waiting++
	return &e.batch[e.waiting-1]
}

func (e *Encoder[T]) writeBatch() {
	rows := e.batch[:e.waiting]
	if e.inGroup+len(rows) > e.groupRows {
		e.closeGroup()
	}
	for i := range e.chunks {
		chunk, put := &e.chunks[i], e.columns[i].put
		for r := range rows {
			put(&chunk.pending, &rows[r])
		}
		chunk.rows += len(rows)
		if chunk.isPageFull() {
			chunk.closePage()
		}
	}
	e.inGroup += len(rows)
	e.waiting = 0
}

func (e *Encoder[T]) closeGroup() {
	if e.inGroup == 0 {
		return
	}
	room := 0
	for i := range e.chunks {
		e.chunks[i].closePage()
		room += len(e.chunks[i].pages)
	}
	e.done.data = slices.Grow(e.done.data, room+room/8)
	group := format.RowGroup{NumRows: int64(e.inGroup)}
	for i := range e.chunks {
		var meta format.ColumnMetaData
		e.done.data, meta = e.chunks[i].finish(e.done.data)
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
	}
	e.done.groups = append(e.done.groups, group)
	e.inGroup = 0
}

// Finish returns the rows added since the last Finish, for File.Append.
func (e *Encoder[T]) Finish() (block Block, err error) {
	e.writeBatch()
	e.closeGroup()
	for i := range e.chunks {
		err = cmp.Or(err, e.chunks[i].err)
	}
	block, e.done = e.done, Block{}
	return block, err
}

const magic = "PAR1"

// File is a Parquet file that is being written. It has no page index.
type File struct {
	// Rows counts the rows so far.
	Rows int64

	output io.Writer
	size   int64
	footer format.FileMetaData
	err    error
}

// NewFile starts a file with that key-value metadata.
func NewFile[T any](output io.Writer, columns []Column[T], metadata map[string]string) *File {
	f := &File{output: output}
	f.footer, f.err = emptyFooter(schemaOf(columns))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		f.footer.KeyValueMetadata = append(f.footer.KeyValueMetadata, format.KeyValue{Key: key, Value: metadata[key]})
	}
	return f
}

// emptyFooter has parquet-go spell the schema out, in a file without rows.
func emptyFooter(schema *parquet.Schema) (format.FileMetaData, error) {
	var empty bytes.Buffer
	if err := parquet.NewGenericWriter[any](&empty, schema).Close(); err != nil {
		return format.FileMetaData{}, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return format.FileMetaData{}, err
	}
	return *file.Metadata(), nil
}

func (f *File) write(data []byte) {
	if f.err == nil {
		_, f.err = f.output.Write(data)
		f.size += int64(len(data))
	}
}

func (f *File) begin() {
	if f.size == 0 {
		f.write([]byte(magic))
	}
}

// Append adds an Encoder's row groups, and takes them over.
func (f *File) Append(block Block) error {
	f.begin()
	for _, group := range block.groups {
		for i := range group.Columns {
			meta := &group.Columns[i].MetaData
			meta.DataPageOffset += f.size
			if slices.Contains(meta.Encoding, format.RLEDictionary) {
				meta.DictionaryPageOffset += f.size
			}
		}
		f.footer.RowGroups = append(f.footer.RowGroups, group)
		f.Rows += group.NumRows
	}
	f.write(block.data)
	return f.err
}

// Close writes the footer.
func (f *File) Close() error {
	f.begin()
	f.footer.NumRows = f.Rows
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err != nil {
		return err
	}
	f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return f.err
}
