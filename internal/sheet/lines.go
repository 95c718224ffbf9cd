// Package sheet reads text files and tables as people and spreadsheets save
// them: in UTF-8, UTF-16 or Windows-1252, with any line ending, and with
// commas, semicolons or tabs between cells. Start at [NewReader].
//
// Two parts are written here, each for files that no library reads. The decoders
// of x/text, and the detection in x/net/html/charset, know UTF-16 only by its
// byte order mark, which iconv and .NET may leave out. And encoding/csv either
// refuses a space after a quoted cell, as in `"Bank" ,3`, or with LazyQuotes
// lets that cell swallow the rest of the file.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	utf16 "golang.org/x/text/encoding/unicode"

	"github.com/patience-rl/patience/internal/usage"
)

// maxRowBytes bounds a row whose quoted cells span several lines.
const maxRowBytes = 256 << 10

// Limits bound a file, and each of its lines.
type Limits struct{ FileMiB, LineKiB int }

// Reader walks through a file in bounded memory.
type Reader struct {
	name   string
	limits Limits
	source *io.LimitedReader
	lines  *bufio.Scanner
	// read counts lines, and start is the one on which the current row began.
	read, start int
	text        string
	err         error
}

// NewReader returns a reader of source, whose errors begin with name.
func NewReader(name string, source io.Reader, limits Limits) *Reader {
	r, maxBytes := &Reader{name: name, limits: limits}, int64(limits.FileMiB)<<20
	if file, ok := source.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
			r.err = r.tooLarge()
			return r
		}
	}
	r.source = &io.LimitedReader{R: source, N: maxBytes + 1}
	buffered := bufio.NewReader(r.source)
	head, err := buffered.Peek(512)
	if err != nil && err != io.EOF {
		r.err = usage.Errorf("%s: %w", name, err)
	} else if bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")) {
		r.err = usage.Errorf("%s is a workbook or an archive, not text; save it as CSV", name)
	}
	r.lines = bufio.NewScanner(fromUTF16(head, buffered))
	r.lines.Buffer(nil, limits.LineKiB<<10)
	r.lines.Split(splitLines)
	return r
}

func (r *Reader) tooLarge() error {
	return usage.Errorf("%s is larger than %d MiB, the limit for such a file", r.name, r.limits.FileMiB)
}

// fromUTF16 decodes a source that begins with UTF-16's byte order mark, or in
// which every other byte tends to be zero. It leaves any other as it is.
func fromUTF16(head []byte, source io.Reader) io.Reader {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xfe\xff")) || zeros[0]-zeros[1] > len(head)/4:
		return utf16.UTF16(utf16.BigEndian, utf16.UseBOM).NewDecoder().Reader(source)
	case bytes.HasPrefix(head, []byte("\xff\xfe")) || zeros[1]-zeros[0] > len(head)/4:
		return utf16.UTF16(utf16.LittleEndian, utf16.UseBOM).NewDecoder().Reader(source)
	}
	return source
}

// splitLines is bufio.ScanLines that also ends a line at a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 || data[end] == '\n' || bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return bufio.ScanLines(data, atEOF)
	}
	if end+1 == len(data) && !atEOF {
		return 0, nil, nil // an LF may follow
	}
	return end + 1, data[:end], nil
}

// Next moves to the next line that holds more than spaces, delimiters and
// empty quotes. It returns false at the end of the file, or after an error.
func (r *Reader) Next() bool {
	for r.scan() {
		if strings.ContainsFunc(r.text, isContent) || strings.Count(r.text, `"`)%2 == 1 {
			r.start = r.read
			return true
		}
	}
	return false
}

func isContent(c rune) bool {
	const endOfDOSFile = 0x1a
	return !unicode.IsSpace(c) && !strings.ContainsRune(delimiters+`"`, c) && c != endOfDOSFile
}

func (r *Reader) scan() bool {
	if r.err != nil {
		return false
	}
	more := r.lines.Scan()
	line, err := r.lines.Bytes(), r.lines.Err()
	r.read++
	switch {
	case r.source.N == 0:
		r.err = r.tooLarge()
	case errors.Is(err, bufio.ErrTooLong):
		r.err = usage.Errorf("%s line %d is longer than %d KiB; want a text file with one row a line", r.name, r.read, r.limits.LineKiB)
	case err != nil:
		r.err = usage.Errorf("%s: %w", r.name, err)
	case bytes.IndexByte(line, 0) >= 0:
		r.err = usage.Errorf("%s line %d holds a zero byte; want text in UTF-8, UTF-16 or Windows-1252", r.name, r.read)
	case !utf8.Valid(line):
		line, _ = charmap.Windows1252.NewDecoder().Bytes(line) // every byte has a meaning
	}
	r.text = strings.Map(dropInvisible, string(line))
	return more && r.err == nil
}

// Text returns the current line.
func (r *Reader) Text() string { return r.text }

// Line returns the current line's number, from 1.
func (r *Reader) Line() int { return r.start }

// Err returns the error that ended Next, if any.
func (r *Reader) Err() error { return r.err }

// Errorf returns an error that names the file and the current line.
func (r *Reader) Errorf(format string, args ...any) error {
	return usage.Errorf("%s line %d: %w", r.name, r.start, fmt.Errorf(format, args...))
}
