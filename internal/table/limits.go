package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go allocates whatever a length in the file asks for. Pages carry a
// CRC, but their headers and the footer do not, so those are checked here first.
const (
	maxFooterBytes     = 1 << 20
	maxPageHeaderBytes = 4 << 10
	maxPageBytes       = 32 << 20
	maxPageValues      = 8 << 20
	maxRowValues       = 1 << 20
)

func checkFooter(input io.ReaderAt, size int64) error {
	var tail [8]byte
	if _, err := input.ReadAt(tail[:], max(size-8, 0)); err != nil || string(tail[4:]) != "PAR1" {
		return errors.New("it does not end as a Parquet file does")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > min(maxFooterBytes, size-8) {
		return fmt.Errorf("its footer has %d bytes, want at most %d", length, min(maxFooterBytes, size-8))
	}
	footer := make([]byte, length)
	if _, err := input.ReadAt(footer, size-8-length); err != nil {
		return err
	}
	var metadata format.FileMetaData
	if _, err := decode(footer, &metadata); err != nil {
		return fmt.Errorf("its footer is malformed: %w", err)
	}
	for _, node := range metadata.Schema {
		if int(node.NumChildren.V) >= len(metadata.Schema) || node.TypeLength.V > maxPageBytes {
			return errors.New("its schema is malformed")
		}
	}
	return nil
}

// checkPages walks the page headers of one column of one row group.
func checkPages(input io.ReaderAt, chunk *format.ColumnMetaData) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	buffer := make([]byte, maxPageHeaderBytes)
	for end := at + chunk.TotalCompressedSize; at < end; {
		n, err := input.ReadAt(buffer, at)
		if n == 0 {
			return fmt.Errorf("a page lies outside the file: %s", err.Error())
		}
		var page format.PageHeader
		if n, err = decode(buffer[:n], &page); err != nil {
			return fmt.Errorf("a page's header is malformed: %s", err.Error())
		}
		bytes := max(uint32(page.CompressedPageSize), uint32(page.UncompressedPageSize))
		values := max(uint32(page.DataPageHeader.V.NumValues), uint32(page.DictionaryPageHeader.V.NumValues),
			uint32(page.DataPageHeaderV2.V.NumValues), uint32(page.DataPageHeaderV2.V.NumNulls))
		if bytes > maxPageBytes || values > maxPageValues {
			return fmt.Errorf("a page has %d bytes and %d values, want at most %d and %d", bytes, values, maxPageBytes, maxPageValues)
		}
		at += int64(n) + int64(page.CompressedPageSize)
	}
	return nil
}

// decode reads one Thrift value from the start of data, and returns its length.
func decode(data []byte, value any) (int, error) {
	reader := boundedReader{new(thrift.CompactProtocol).NewReaderFromBytes(data), len(data)}
	err := thrift.NewDecoder(reader).Decode(value)
	return reader.BytesRead(), err
}

// boundedReader refuses a list with more items than there are bytes left.
type boundedReader struct {
	thriftReader
	size int
}

// thriftReader can be embedded, which thrift.Reader cannot, as it has a method named Reader.
type thriftReader = thrift.Reader

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if err == nil && int(uint32(list.Size)) > r.size-r.BytesRead() {
		return thrift.List{}, io.ErrUnexpectedEOF
	}
	return list, err
}
