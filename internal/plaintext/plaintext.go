// Package plaintext keeps users' text from acting as commands in a terminal.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
)

// Line writes control characters, text-direction marks and invalid bytes as
// visible escapes such as \x1b.
func Line(text string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\ufffd") {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRuneToASCII(r)
		out.WriteString(quoted[1 : len(quoted)-1])
	}
	return out.String()
}

// Lines is Line for text whose line breaks are meant.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
