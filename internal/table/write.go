// Package table streams structs to and from Parquet files. parquet-go's struct
// tags declare the columns. Start at [NewWriter] or [NewReader].
//
// Each of them may be told to go without some fields, by their names in Go.
package table

import (
	"bytes"
	"io"

	"github.com/parquet-go/parquet-go"
)

const (
	// batchRows is few enough rows to stay in the processor's cache.
	batchRows = 64
	// pageBytes is large, as a rowCodec spells out the first row of each page.
	pageBytes = 448 << 10
	// groupRows is the most rows in a row group.
	groupRows = 1 << 17
)

// Writer writes a Parquet file. Its first error lasts, so Close reports any.
type Writer[T any] struct {
	// Rows counts the rows so far.
	Rows int64

	writer  *parquet.GenericWriter[T]
	batch   [batchRows]T
	waiting int // rows in batch
	err     error
}

// NewWriter starts a file with that key-value metadata.
func NewWriter[T any](output io.Writer, metadata map[string]string, without ...string) *Writer[T] {
	return newWriter[T](output, metadata, without, 0)
}

func newWriter[T any](output io.Writer, metadata map[string]string, without []string, rowBytes int) *Writer[T] {
	options := []parquet.WriterOption{
		parquet.Compression(&rowCodec{width: rowBytes + lengthBytes}), parquet.PageBufferSize(pageBytes), parquet.MaxRowsPerRowGroup(groupRows),
		// Every reader knows pages of version 1, and plain byte arrays.
		parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		parquet.DataPageStatistics(false),
	}
	for key, value := range metadata {
		options = append(options, parquet.KeyValueMetadata(key, value))
	}
	for _, field := range without {
		options = append(options, omit(field).(parquet.WriterOption))
	}
	// The least and the greatest of some bytes help no query, and would put whole observations in the footer.
	for _, field := range parquet.SchemaOf(new(T)).Fields() {
		if field.Leaf() && field.Type().Kind() == parquet.ByteArray {
			options = append(options, parquet.SkipPageBounds(field.Name()))
		}
	}
	return &Writer[T]{writer: parquet.NewGenericWriter[T](output, options...)}
}

func omit(field string) parquet.SchemaOption { return parquet.StructTag(`parquet:"-"`, field) }

// Add returns the next row, to be filled before the next call. It still holds
// an earlier row, whose slices can be reused.
func (w *Writer[T]) Add() *T {
	if w.waiting == batchRows {
		w.writeBatch()
	}
	w.waiting++
	w.Rows++
	return &w.batch[w.waiting-1]
}

func (w *Writer[T]) writeBatch() {
	if w.err == nil {
		_, w.err = w.writer.Write(w.batch[:w.waiting])
	}
	w.waiting = 0
}

// Err returns the first error so far.
func (w *Writer[T]) Err() error { return w.err }

// Append adds an Encoder's row groups, in place of Add. parquet-go copies them
// without compressing them again, as both writers are configured alike.
func (w *Writer[T]) Append(block Block) error {
	source, err := parquet.OpenFile(bytes.NewReader(block), int64(len(block)))
	if err != nil {
		return err
	}
	for _, group := range source.RowGroups() {
		if _, err := w.writer.WriteRowGroup(group); err != nil {
			return err
		}
	}
	w.Rows += source.NumRows()
	return nil
}

// Close writes the last rows and the footer.
func (w *Writer[T]) Close() error {
	if w.writeBatch(); w.err != nil {
		return w.err
	}
	return w.writer.Close()
}

// Encoder compresses rows in memory. Many can work at once, and one Writer joins what they make.
type Encoder[T any] struct {
	*Writer[T]
	output bytes.Buffer
}

// Block is some row groups, as a Parquet file of their own.
type Block []byte

// NewEncoder returns an Encoder for a Writer that goes without the same fields. A column of rowBytes
// each is expected to change little from one row to the next; 0 says that there is none.
func NewEncoder[T any](rowBytes int, without ...string) *Encoder[T] {
	e := new(Encoder[T])
	e.Writer = newWriter[T](&e.output, nil, without, rowBytes)
	return e
}

// Finish returns the rows added since the last Finish.
func (e *Encoder[T]) Finish() (Block, error) {
	err := e.Close()
	block := bytes.Clone(e.output.Bytes())
	e.output.Reset()
	e.writer.Reset(&e.output)
	return block, err
}
