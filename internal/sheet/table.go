package sheet

import (
	"slices"
	"strings"
)

const delimiters = ",;\t"

// MaxTitleLines is how far down a file callers should look for its header.
const MaxTitleLines = 100

// Header is the line that names a table's columns.
type Header struct {
	// Columns holds the place of each column that was asked for.
	Columns []int
	// Width is the number of columns, up to the last that has a name.
	Width     int
	delimiter string
	text      string
}

// Header reads the current line as a header with columns of the given names, in
// any order and letter case, singular or plural. It returns nil for another line.
func (r *Reader) Header(names ...string) (*Header, error) {
	for delimiter := range strings.SplitSeq(delimiters, "") {
		cells, err := split(r.text, delimiter, func() (string, bool) { return "", false })
		if err != nil {
			continue
		}
		header := &Header{Width: len(cells), delimiter: delimiter, text: r.text}
		twice := ""
		for _, name := range names {
			if places := findColumn(cells, name); len(places) > 0 {
				header.Columns = append(header.Columns, places[0])
				if len(places) > 1 {
					twice = name
				}
			}
		}
		if len(header.Columns) < len(names) {
			continue
		}
		if twice != "" {
			return nil, r.Errorf("two columns are named %s; rename or remove one", twice)
		}
		return header, nil
	}
	return nil, nil
}

// findColumn prefers the very name to its plural or singular.
func findColumn(cells []string, name string) (places []int) {
	for _, spelling := range []string{name, name + "s", strings.TrimSuffix(name, "s")} {
		for place, cell := range cells {
			if strings.Trim(Key(cell), "#*:") == spelling {
				places = append(places, place)
			}
		}
		if len(places) > 0 {
			break
		}
	}
	return places
}

// Row moves to the next row under the header and returns its cells, at least
// Width of them, and none that is empty at the end beyond those. It skips comments
// and repeats of the header, and returns nil at the end or after an error.
func (r *Reader) Row(header *Header) []string {
	for r.Next() {
		if r.text == header.text {
			continue
		}
		cells, err := split(r.text, header.delimiter, func() (string, bool) {
			more := r.scan()
			return r.text, more
		})
		if r.err == nil && err != nil {
			r.err = r.Errorf("%w", err)
		}
		if r.err != nil {
			break
		}
		if len(cells) == 1 && IsComment(cells[0]) {
			continue
		}
		return append(cells, slices.Repeat([]string{""}, max(0, header.Width-len(cells)))...)
	}
	return nil
}

// IsComment reports whether a line is only a remark, or Markdown's fence around a pasted file.
func IsComment(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```")
}
