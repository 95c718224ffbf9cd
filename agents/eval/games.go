package eval

import (
	"cmp"
	"os"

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

// copyFrom adds the rows of another GamesFile, which must have that many.
func (w *gamesWriter) copyFrom(path string, rows int) error {
	damaged := func(cause any) error {
		return usage.Damagedf("%s is damaged (%v); run its evaluation again, or remove it", path, cause)
	}
	file, err := os.Open(path)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	source, err := table.Open(file, info.Size())
	if err != nil {
		return damaged(err)
	}
	if source.Rows() != int64(rows) {
		return damaged("its rows are not the evaluation's games")
	}
	reader, err := table.NewReader(source, gameColumns, 0)
	if err != nil {
		return damaged(err)
	}
	for range rows {
		var row gameRow
		if err := reader.Read(&row); err != nil {
			return damaged(err)
		}
		if err := w.add(row); err != nil {
			return err
		}
	}
	return nil
}
