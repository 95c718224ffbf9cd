package match

import (
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/internal/usage"
)

// FindInDataset reads one episode of the dataset in dir.
func FindInDataset(dir string, q Query) (Recording, error) {
	dataset, err := datasets.Open(dir)
	if err != nil {
		return Recording{}, err
	}
	held := census{games: dataset.Len(), low: dataset.Number(0), high: dataset.Number(dataset.Len() - 1), agents: []string{dataset.Agent}}
	episode := max(q.Episode, held.low)
	if episode > held.high || !q.fits(episode, dataset.Agent) {
		return Recording{}, held.notFound(dir)
	}
	game, err := dataset.Playthrough(episode)
	if err != nil {
		return Recording{}, err
	}
	recording, err := q.open(game)
	if err != nil {
		return recording, usage.Errorf("%s: %w", dir, err)
	}
	return recording, nil
}
