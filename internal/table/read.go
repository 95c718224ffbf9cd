package table

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"
)

// Source is a Parquet file that is open for reading.
type Source struct{ file *parquet.File }

// Open reads a file's footer.
func Open(input io.ReaderAt, size int64) (source *Source, err error) {
	defer recoverDamage(&err)
	if err := checkFooter(input, size); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(input, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	return &Source{file}, nil
}

// recoverDamage turns parquet-go's panics on malformed input into errors.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("malformed Parquet: %v", cause)
	}
}

// Rows returns the number of rows, or -1 if the footer makes no sense.
func (s *Source) Rows() (rows int64) {
	for _, group := range s.file.RowGroups() {
		if group.NumRows() < 0 {
			return -1
		}
		rows += group.NumRows()
	}
	return rows
}

// Lookup returns a value of the key-value metadata, or "".
func (s *Source) Lookup(key string) string {
	value, _ := s.file.Lookup(key)
	return value
}

// Reader streams rows into Row, and holds one page of each column.
type Reader[T any] struct {
	Row     T
	cursors []*cursor
}

// NewReader returns a reader from row number skip on. It finds the columns
// by name, so it also reads a file that another tool has rewritten.
func NewReader[T any](source *Source, skip int64, without ...string) (r *Reader[T], err error) {
	defer recoverDamage(&err)
	group := 0
	for groups := source.file.RowGroups(); group < len(groups) && skip >= groups[group].NumRows(); group++ {
		skip -= groups[group].NumRows()
	}
	var options []parquet.SchemaOption
	for _, field := range without {
		options = append(options, omit(field))
	}
	r = new(Reader[T])
	schema := parquet.SchemaOf(&r.Row, options...)
	for i, field := range schema.Fields() {
		want, _ := schema.Lookup(schema.Columns()[i]...)
		leaf := source.file.Root().Column(field.Name())
		for leaf != nil && len(leaf.Columns()) == 1 {
			leaf = leaf.Columns()[0]
		}
		if leaf == nil || !leaf.Leaf() || !canRead(want.Node.Type().Kind(), leaf.Type().Kind()) || leaf.MaxRepetitionLevel() != want.MaxRepetitionLevel {
			return nil, fmt.Errorf("column %s is missing or has the wrong type", field.Name())
		}
		c := &cursor{
			name: field.Name(), field: field.Value(reflect.ValueOf(&r.Row).Elem()),
			file: source.file, group: group, column: leaf.Index(), isList: want.MaxRepetitionLevel > 0, buffer: make([]parquet.Value, 256),
		}
		for range skip {
			if _, err := c.nextRow(); err != nil {
				return nil, fmt.Errorf("column %s: %w", c.name, err)
			}
		}
		r.cursors = append(r.cursors, c)
	}
	return r, nil
}

// canRead allows for datasets of format 1, whose observations have a fixed length.
func canRead(want, got parquet.Kind) bool {
	return got == want || want == parquet.ByteArray && got == parquet.FixedLenByteArray
}

// Next overwrites Row with the next row.
func (r *Reader[T]) Next() (err error) {
	defer recoverDamage(&err)
	for _, c := range r.cursors {
		values, err := c.nextRow()
		if err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
		set(c.field, values, 0)
	}
	return nil
}

// cursor walks one column through row groups and pages.
type cursor struct {
	name  string
	field reflect.Value

	file   *parquet.File
	group  int // the next row group
	column int
	isList bool

	// values reads the column in one row group.
	values parquet.ColumnChunkValueReader

	buffer, unread, row []parquet.Value
}

// nextRow returns one row's values, which hold until the next call.
func (c *cursor) nextRow() ([]parquet.Value, error) {
	c.row = c.row[:0]
	for {
		if len(c.unread) == 0 {
			switch err := c.fill(); {
			case errors.Is(err, io.EOF) && len(c.row) > 0:
				return c.row, nil
			case errors.Is(err, io.EOF):
				return nil, errors.New("it ends too soon")
			case err != nil:
				return nil, err
			}
		}
		value := c.unread[0]
		if len(c.row) > 0 && value.RepetitionLevel() == 0 {
			return c.row, nil
		}
		c.row = append(c.row, value)
		c.unread = c.unread[1:]
		switch {
		case len(c.row) > maxRowValues:
			return nil, fmt.Errorf("a row has more than %d values", maxRowValues)
		case c.isList:
		case value.IsNull() && c.field.Kind() != reflect.Pointer:
			return nil, errors.New("it holds a null")
		default:
			return c.row, nil
		}
	}
}

// fill reads at least one value, or returns io.EOF after the last.
func (c *cursor) fill() error {
	for {
		if c.values != nil {
			n, err := c.values.ReadValues(c.buffer)
			c.unread = c.buffer[:n]
			if !errors.Is(err, io.EOF) {
				return err
			}
			_ = c.values.Close()
		}
		if c.group == len(c.file.RowGroups()) {
			return io.EOF
		}
		if err := checkPages(c.file, &c.file.Metadata().RowGroups[c.group].Columns[c.column].MetaData); err != nil {
			return err
		}
		c.values = parquet.NewColumnChunkValueReader(c.file.RowGroups()[c.group].ColumnChunks()[c.column])
		c.group++
	}
}
