package table

import (
	"bytes"
	"io"

	"github.com/parquet-go/parquet-go"
)

// batchRows is few enough rows to stay in the processor's cache.
const batchRows = 128

func newWriter[T any](output io.Writer, columns []Column[T], options ...parquet.WriterOption) *parquet.GenericWriter[any] {
	// Every reader knows version 1 pages.
	options = append(options, schemaOf(columns), parquet.Compression(codec), parquet.DataPageVersion(1), parquet.DataPageStatistics(false))
	for _, column := range columns {
		if column.kind == parquet.FixedLenByteArray {
			// Nobody filters on a tensor's bytes, and their bounds are slow to find.
			options = append(options, parquet.SkipPageBounds(column.Name))
		}
	}
	return parquet.NewGenericWriter[any](output, options...)
}

// Encoder compresses rows into row groups in memory. Many can work at once,
// and one File joins what they make.
type Encoder[T any] struct {
	columns   []Column[T]
	groupRows int

	writer  *parquet.GenericWriter[any]
	output  *bytes.Buffer
	batch   []T
	values  []parquet.Value
	waiting int // rows in batch
	inGroup int // rows in the open row group
	err     error
}

// NewEncoder returns an Encoder whose row groups have about groupRows rows at most.
func NewEncoder[T any](columns []Column[T], groupRows int) *Encoder[T] {
	e := &Encoder[T]{columns: columns, groupRows: groupRows, output: new(bytes.Buffer), batch: make([]T, batchRows)}
	e.writer = newWriter(e.output, columns)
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
	if e.inGroup += len(rows); e.inGroup > e.groupRows && e.err == nil {
		e.inGroup, e.err = len(rows), e.writer.Flush()
	}
	for i, output := range e.writer.ColumnWriters() {
		values, put := e.values[:0], e.columns[i].put
		for r := range rows {
			values = put(values, &rows[r])
		}
		if e.values = values; e.err == nil && len(values) > 0 {
			_, e.err = output.WriteRowValues(values)
		}
	}
	e.waiting = 0
}

// Finish returns the rows added since the last Finish, for File.Append.
func (e *Encoder[T]) Finish() ([]byte, error) {
	if e.writeBatch(); e.err == nil {
		e.err = e.writer.Close()
	}
	encoded := bytes.Clone(e.output.Bytes())
	e.output.Reset()
	e.writer.Reset(e.output)
	e.inGroup = 0
	return encoded, e.err
}

// File is a Parquet file that is being written.
type File struct {
	writer *parquet.GenericWriter[any]
	// Rows counts the rows so far.
	Rows int64
}

// NewFile starts a file with that key-value metadata.
func NewFile[T any](output io.Writer, columns []Column[T], metadata map[string]string) *File {
	var options []parquet.WriterOption
	for key, value := range metadata {
		options = append(options, parquet.KeyValueMetadata(key, value))
	}
	return &File{writer: newWriter(output, columns, options...)}
}

// Append copies an Encoder's row groups, which stay compressed.
func (f *File) Append(encoded []byte) error {
	source, err := parquet.OpenFile(bytes.NewReader(encoded), int64(len(encoded)), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for _, group := range source.RowGroups() {
		if _, err := f.writer.WriteRowGroup(group); err != nil {
			return err
		}
	}
	f.Rows += source.NumRows()
	return nil
}

// Close writes the footer.
func (f *File) Close() error { return f.writer.Close() }
