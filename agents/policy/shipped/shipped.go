// Package shipped holds the trained policies that come with Patience. Package
// catalog says which suits a game. `make policies` trains them again, and each
// file's metadata says how.
package shipped

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/patience-rl/patience/agents/policy"
)

// A file is named for its game, and then for its inputs or for a version after the first.
//
//go:embed *.safetensors
var files embed.FS

// Newest is the latest version. A version always plays the same games.
const Newest = 2

// Load returns a policy as it was in a version: one that was not replaced in
// that is an earlier one. For an unknown name the error is fs.ErrNotExist.
func Load(name string, version int) (*policy.Policy, error) {
	for ; version > 0; version-- {
		file := name
		if version > 1 {
			file = fmt.Sprint(name, "-v", version)
		}
		if data, err := files.ReadFile(file + ".safetensors"); err == nil {
			return policy.Decode(data)
		}
	}
	return nil, fs.ErrNotExist
}
