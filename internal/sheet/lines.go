// Package sheet reads text files and tables as people and spreadsheets save
// them: in UTF-8, UTF-16 or Windows-1252, with any line ending, and with
// commas, semicolons or tabs between cells. Start at [NewReader].
//
// Cells are cut here, as encoding/csv either refuses a space after a quoted cell,
// as in `"Bank" ,3`, or with LazyQuotes lets that cell swallow the rest of the file.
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
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	r.lines = bufio.NewScanner(filling{transform.NewReader(r.source, utf.BOMOverride(transform.Nop))})
	r.lines.Buffer(nil, limits.LineKiB<<10)
	r.lines.Split(splitLines)
	return r
}

// filling fills the buffer of each Read. A Scanner searches a line from its start
// after every one, so short reads would take quadratic time.
type filling struct{ io.Reader }

func (f filling) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = f.Reader.Read(buffer[n:])
		n += more
	}
	return n, err
}

func (r *Reader) tooLarge() error {
	return usage.Errorf("%s is larger than %d MiB, the limit for such a file", r.name, r.limits.FileMiB)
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
		r.err = usage.Errorf("%s line %d holds a zero byte, as a workbook, an archive, UTF-32 or UTF-16 without its byte order mark does; save it as CSV or text in UTF-8", r.name, r.read)
	case !utf8.Valid(line):
		// Excel's plain CSV, and Notepad's ANSI.
		line, _ = charmap.Windows1252.NewDecoder().Bytes(line)
		if bytes.ContainsRune(line, utf8.RuneError) {
			r.err = usage.Errorf("%s line %d is in neither UTF-8 nor Windows-1252; save it as UTF-8", r.name, r.read)
		}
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
