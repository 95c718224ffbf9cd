package eval

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/table"
	"github.com/patience-rl/patience/internal/usage"
)

// gameRow is a row of GamesFile.
type gameRow struct {
	agent, deal, endReason     string
	episode                    int64
	repeat, steps, cardsPlaced int
	won                        bool
}

var gameColumns = []table.Column[gameRow]{
	table.Label("agent", func(g *gameRow) *string { return &g.agent }),
	table.Int64("episode", func(g *gameRow) *int64 { return &g.episode }),
	table.Int32("repeat", func(g *gameRow) *int { return &g.repeat }),
	table.Text("deal", func(g *gameRow) *string { return &g.deal }),
	table.Bool("won", func(g *gameRow) *bool { return &g.won }),
	table.Int32("steps", func(g *gameRow) *int { return &g.steps }),
	table.Int32("cards_placed", func(g *gameRow) *int { return &g.cardsPlaced }),
	table.Label("end_reason", func(g *gameRow) *string { return &g.endReason }),
}

// gamesInGroup is the size of a row group.
const gamesInGroup = 1 << 17

// gamesWriter stages a GamesFile.
type gamesWriter struct {
	output  *output.File
	file    *table.File
	encoder *table.Encoder[gameRow]
	rows    int
}

func newGamesWriter(stage *output.Stage, game string) (*gamesWriter, error) {
	file, err := stage.Create(GamesFile)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{"format": "patience-games", "format_version": "1", "game": game}
	return &gamesWriter{file, table.NewFile(file, gameColumns, metadata), table.NewEncoder(gameColumns, gamesInGroup), 0}, nil
}

func (w *gamesWriter) add(row gameRow) error {
	*w.encoder.Add() = row
	w.rows++
	if w.rows%gamesInGroup == 0 {
		return w.flush()
	}
	return nil
}

func (w *gamesWriter) flush() error {
	block, err := w.encoder.Finish()
	return cmp.Or(err, w.file.Append(block))
}

func (w *gamesWriter) close() error {
	return cmp.Or(w.flush(), w.file.Close(), w.output.Close())
}

func (w *gamesWriter) abandon() {
	if w != nil {
		w.output.Abandon()
	}
}

// read adds the games in the GamesFile of a saved evaluation, where the deal numbered
// first has index 0. It calls visit for each, with the index of its player.
func (o *outcomes) read(dir string, saved *Report, first int64, visit func(player int, row gameRow) error) error {
	path, rows := filepath.Join(dir, GamesFile), len(saved.Agents)*saved.Episodes*saved.repeats()
	damaged := func(cause any) error {
		return usage.Damagedf("%s is damaged (%v); run its evaluation again, or remove it", path, cause)
	}
	file, err := os.Open(path)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := openGames(file, rows)
	if err != nil {
		return damaged(err)
	}
	for len(o.won) < len(saved.Agents) {
		o.won = append(o.won, make([]dealSet, saved.repeats()))
	}
	// An earlier release let players share a label, so a row is of the first that lacks its game.
	players, seen := map[string][]int{}, make([]dealSet, len(saved.Agents)*saved.repeats())
	for i, score := range saved.Agents {
		players[score.Agent] = append(players[score.Agent], i)
	}
	for range rows {
		var row gameRow
		if err := reader.Read(&row); err != nil {
			return damaged(err)
		}
		index := int(row.episode - saved.Start)
		isMissing := func(player int) bool { return !seen[player*saved.repeats()+row.repeat].has(index) }
		if index < 0 || index >= saved.Episodes || row.repeat < 0 || row.repeat >= saved.repeats() || !slices.ContainsFunc(players[row.agent], isMissing) {
			return damaged(errOtherGames)
		}
		player := players[row.agent][slices.IndexFunc(players[row.agent], isMissing)]
		seen[player*saved.repeats()+row.repeat].put(index, true)
		o.won[player][row.repeat].put(int(row.episode-first), row.won)
		if saved.Split == "" && player == 0 && row.repeat == 0 {
			o.addListed(row.deal)
		}
		if err := visit(player, row); err != nil {
			return err
		}
	}
	return nil
}

var errOtherGames = errors.New("its rows are not the evaluation's games")

func openGames(file *os.File, rows int) (*table.Reader[gameRow], error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source, err := table.Open(file, info.Size())
	if err != nil {
		return nil, err
	}
	if source.Rows() != int64(rows) {
		return nil, errOtherGames
	}
	return table.NewReader(source, gameColumns, 0)
}
