package eval

import (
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
	Agent       string `parquet:"agent,dict"`
	Episode     int64  `parquet:"episode"`
	Repeat      int    `parquet:"repeat,int(32),dict"`
	Deal        string `parquet:"deal"`
	Won         bool   `parquet:"won"`
	Steps       int    `parquet:"steps,int(32),dict"`
	CardsPlaced int    `parquet:"cards_placed,int(32),dict"`
	EndReason   string `parquet:"end_reason,dict"`
}

func (r gameRow) outcome() Outcome { return NewOutcome(r.Won, r.CardsPlaced) }

// gamesWriter stages a GamesFile.
type gamesWriter struct {
	output *output.File
	table  *table.Writer[gameRow]
}

func newGamesWriter(stage *output.Stage, game string) (*gamesWriter, error) {
	file, err := stage.Create(GamesFile)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{"format": "patience-games", "format_version": "1", "game": game}
	return &gamesWriter{file, table.NewWriter[gameRow](file, metadata)}, nil
}

func (w *gamesWriter) add(row gameRow) error {
	*w.table.Add() = row
	return w.table.Err()
}

func (w *gamesWriter) close() error {
	if err := w.table.Close(); err != nil {
		return err
	}
	return w.output.Close()
}

// readGames calls visit for each row of the GamesFile in dir, with the index of its player.
func (r *Report) readGames(dir string, visit func(player int, row gameRow) error) error {
	path, rows := filepath.Join(dir, GamesFile), len(r.Agents)*r.Episodes*r.repeats()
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
	// An earlier release let players share a label, so a row is of the first that lacks its game.
	players, seen := map[string][]int{}, make([]outcomes, len(r.Agents))
	for i, score := range r.Agents {
		players[score.Agent] = append(players[score.Agent], i)
	}
	for range rows {
		if err := reader.Next(); err != nil {
			return damaged(err)
		}
		row := reader.Row
		index := int(row.Episode - r.Start)
		if index < 0 || index >= r.Episodes || row.Repeat < 0 || row.Repeat >= r.repeats() {
			return damaged(errOtherGames)
		}
		slot, namesakes := row.Repeat*r.Episodes+index, players[row.Agent]
		first := slices.IndexFunc(namesakes, func(player int) bool { return seen[player].at(slot) == 0 })
		if first < 0 {
			return damaged(errOtherGames)
		}
		player := namesakes[first]
		seen[player].put(slot, isPlayed)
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
	return table.NewReader[gameRow](source, 0)
}
