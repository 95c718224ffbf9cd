package value

import (
	"embed"
	"fmt"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/safetensors"
)

// `make policies` trains these again, and each file's metadata says how.
//
//go:embed shipped/*.safetensors
var shipped embed.FS

// Shipped returns the network that was trained on the preset nearest to a game.
func Shipped(game env.Game) (*Model, error) {
	if err := lines.Check(game); err != nil {
		return nil, err
	}
	data, err := shipped.ReadFile(fmt.Sprintf("shipped/klondike-draw%d.safetensors", game.(*klondike.Game).Rules().Draw))
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Decode(data)
	if err != nil {
		return nil, err
	}
	return fromFile(file)
}
