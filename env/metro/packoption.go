package metro

import (
	"bytes"
	"encoding/base64"
	"os"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// The option pack is builtinName, a pack written out after inlinePrefix, or a file's path.
const builtinName, inlinePrefix = "builtin", "base64:"

// IsPackFile reports whether a value of the option pack is a file's path.
func IsPackFile(value string) bool {
	return value != builtinName && !strings.HasPrefix(value, inlinePrefix)
}

// String returns the pack as a game's id holds it.
func (p Pack) String() string {
	if text := p.CSV(); p != nil && !bytes.Equal(text, builtinCSV) {
		return inlinePrefix + base64.RawURLEncoding.EncodeToString(text)
	}
	return builtinName
}

// Set reads a value of the option pack.
func (p *Pack) Set(value string) (err error) {
	if value == builtinName {
		*p = nil
		return nil
	}
	if encoded, inline := strings.CutPrefix(value, inlinePrefix); inline {
		*p, err = ReadPack("the pack in the game's id", base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
		return err
	}
	file, err := os.Open(value)
	if err != nil {
		return usage.Errorf("metro: pack: %w; want builtin, or a CSV file with the columns station,lines,points", err)
	}
	defer func() { _ = file.Close() }()
	*p, err = ReadPack(value, file)
	return err
}
