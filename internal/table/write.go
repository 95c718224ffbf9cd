package table

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

const (
	// batchRows is few enough rows to stay in the processor's cache.
	batchRows = 64
	// pageBytes gives smaller files, a little sooner, than 16 or 256 KiB.
	pageBytes = 56 << 10
)

var codec = &zstd.Codec{Level: zstd.SpeedFastest}

// newWriter configures an Encoder and a File alike, so that parquet-go copies
// row groups from one to the other without compressing them again.
func newWriter[T any](output io.Writer, columns []Column[T]) *parquet.Writer {
	// Every reader knows pages of version 1.
	return parquet.NewWriter(output, schemaOf(columns), parquet.Compression(codec), parquet.PageBufferSize(pageBytes),
		parquet.DataPageVersion(1), parquet.DataPageStatistics(false))
}

// Encoder compresses rows into row groups in memory. Many can work at once,
// and one File joins what they make.
type Encoder[T any] struct {
	columns   []Column[T]
	groupRows int

	writer *parquet.Writer
	output bytes.Buffer
	err    error

	batch   []T
	waiting int // rows in batch
	inGroup int // rows in the open row group
	values  []parquet.Value
}

// Block is some row groups, as a Parquet file of their own.
type Block []byte

// NewEncoder returns an Encoder whose row groups have about groupRows rows at most.
func NewEncoder[T any](columns []Column[T], groupRows int) *Encoder[T] {
	e := &Encoder[T]{columns: columns, groupRows: groupRows, batch: make([]T, batchRows)}
	e.writer = newWriter(&e.output, columns)
	return e
}

// Add returns the next row, to be filled before the next call. It still holds
// an earlier row, whose slices can be reused.
func (e *Encoder[T]) Add() *T {
	if e.waiting == len(e.batch) {
		e.err = cmp.Or(e.err, e.writeBatch())
	}
	e.waiting++
	return &e.batch[e.waiting-1]
}

func (e *Encoder[T]) writeBatch() error {
	rows := e.batch[:e.waiting]
	e.waiting = 0
	if e.inGroup += len(rows); e.inGroup > e.groupRows {
		e.inGroup = len(rows)
		if err := e.writer.Flush(); err != nil {
			return err
		}
	}
	for i, column := range e.writer.ColumnWriters() {
		values, put := e.values[:0], e.columns[i].put
		for r := range rows {
			values = put(values, &rows[r])
		}
		e.values = values
		if _, err := column.WriteRowValues(values); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the rows added since the last Finish, for File.Append.
func (e *Encoder[T]) Finish() (Block, error) {
	if e.err == nil {
		e.err = e.writeBatch()
	}
	if e.err == nil {
		e.err = e.writer.Close()
	}
	block := bytes.Clone(e.output.Bytes())
	e.output.Reset()
	e.writer.Reset(&e.output)
	e.inGroup = 0
	return block, e.err
}

// File is a Parquet file that is being written.
type File struct {
	// Rows counts the rows so far.
	Rows   int64
	writer *parquet.Writer
}

// NewFile starts a file with that key-value metadata.
func NewFile[T any](output io.Writer, columns []Column[T], metadata map[string]string) *File {
	f := &File{writer: newWriter(output, columns)}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		f.writer.SetKeyValueMetadata(key, metadata[key])
	}
	return f
}

// Append adds an Encoder's row groups.
func (f *File) Append(block Block) error {
	source, err := parquet.OpenFile(bytes.NewReader(block), int64(len(block)))
	if err != nil {
		return err
	}
	for _, group := range source.RowGroups() {
		rows, err := f.writer.WriteRowGroup(group)
		if err != nil {
			return err
		}
		f.Rows += rows
	}
	return nil
}

// Close writes the footer.
func (f *File) Close() error { return f.writer.Close() }
