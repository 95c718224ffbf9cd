package sheet

import (
	"bytes"
	"encoding/csv"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/patience-rl/patience/internal/usage"
)

// readColumns returns the columns name and size of every row.
func readColumns(source io.Reader) (rows [][]string, err error) {
	r := NewReader("f.csv", source, Limits{1, 256})
	var header *Header
	for header == nil && r.Next() {
		if header, err = r.Header("name", "size"); err != nil {
			return nil, err
		}
	}
	for row := r.Row(header); row != nil; row = r.Row(header) {
		rows = append(rows, []string{row[header.Columns[0]], row[header.Columns[1]]})
	}
	return rows, r.Err()
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	const clean = "name,size\nCafé’s,1\n\"a, b\",2\n"
	want := [][]string{{"Café’s", "1"}, {"a, b", "2"}}
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for form, text := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline":  strings.TrimSpace(clean),
		"UTF-16LE":         encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Windows-1252":     encode(charmap.Windows1252),
		"semicolons":       "sep=;\nname;size\nCafé’s;1\na, b;2\n",
		"tabs":             "name\t\tsize\nCafé’s\t\t1\n\"a, b\"\t\t2\n",
		"title and blanks": "My \"best, table\n\n,,\n" + strings.ReplaceAll(clean, "\n", ",,\n \n,,\n") + "\x1a",
		"columns":          "Note, SIZES , Name\n\"x\ny\",1,Café’s\n5\" wide, 2 , \"a, b\" \n",
		"two files joined": "name,size\nCafé’s,1\n# more\n\ufeffname,size\n\"a, b\",2\n",
	} {
		// One byte at a time parts CR from LF, and the halves of a character.
		got, err := readColumns(iotest.OneByteReader(strings.NewReader(text)))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", form, got, err)
		}
	}
}

func TestAnAccentMayComeLate(t *testing.T) {
	text := "name,size\r\n" + strings.Repeat("plain,1\r\n", 10_000) + "Café’s,2\r\n"
	for _, saved := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), charmap.Windows1252} {
		rows, err := readColumns(transform.NewReader(strings.NewReader(text), saved.NewEncoder()))
		if err != nil || len(rows) != 10_001 || rows[10_000][0] != "Café’s" {
			t.Errorf("%v: got %d rows, or a wrong last one, and %v", saved, len(rows), err)
		}
	}
}

func TestCellsWrittenByEncodingCSVReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, ",", ";", "'", "=", "-", "é", "b c", "d\ne", "f\tg"}
	for range 2000 {
		cell := "x"
		for range rng.IntN(6) {
			cell = pieces[rng.IntN(len(pieces))] + cell
		}
		var file bytes.Buffer
		writer := csv.NewWriter(&file)
		writer.Comma = rune(delimiters[rng.IntN(len(delimiters))])
		if err := writer.WriteAll([][]string{{"name", "size"}, {Guard(cell), "1"}}); err != nil {
			t.Fatal(err)
		}
		if got, err := readColumns(&file); err != nil || !reflect.DeepEqual(got, [][]string{{cell, "1"}}) {
			t.Fatalf("%q came back as %q, %v", cell, got, err)
		}
	}
}

// endless repeats a byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestRefusalsNameTheCause(t *testing.T) {
	large := filepath.Join(t.TempDir(), "large")
	file, err := os.Create(large)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	if err := file.Truncate(2 << 20); err != nil {
		t.Fatal(err)
	}
	text := strings.NewReader
	for _, c := range []struct {
		source io.Reader
		want   string
	}{
		{text("name,size\r\n\r\n\"a,1\r\nb,2\r\n"), "f.csv line 3: a cell opens a quote"},
		{text("name,size\n\"a,1\n\"b,2\n"), "f.csv line 2: text follows a cell's closing quote"},
		{text("title\nname,size,Name\n"), "f.csv line 2: two columns are named name"},
		{text("name,size\na\x00,1\n"), "f.csv line 2 holds a zero byte"},
		{text("PK\x03\x04\x14\x00"), "a workbook"},
		{text("n\x00a\x00m\x00e\x00"), "UTF-16 without its byte order mark"},
		{text("\xff\xfe\x00\x00n\x00\x00\x00"), "UTF-32"},
		{text("name,size\n\x8d\x82\x90\x85,1\n"), "f.csv line 2 is in neither UTF-8 nor Windows-1252"},
		{file, "f.csv is larger than 1 MiB"},
		{endless('\n'), "f.csv is larger than 1 MiB"},
		{endless('x'), "f.csv line 1 is longer than 256 KiB"},
		{io.MultiReader(text("name,size\n\""), endless('\n')), "f.csv line 2: a cell opens a quote"},
		{iotest.ErrReader(os.ErrPermission), "f.csv: permission denied"},
	} {
		if _, err := readColumns(c.source); !usage.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
