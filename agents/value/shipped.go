package value

import (
	"embed"

	"github.com/patience-rl/patience/internal/safetensors"
)

// `make policies` trains these again, and each file's metadata says how. Package catalog says which suits a game.
//
//go:embed shipped/*.safetensors
var shipped embed.FS

// Shipped returns a network that comes with Patience. For an unknown name the error is fs.ErrNotExist.
func Shipped(name string) (*File, error) {
	data, err := shipped.ReadFile("shipped/" + name + ".safetensors")
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Decode(data)
	if err != nil {
		return nil, err
	}
	return FromFile(file)
}
