package datasets

import (
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
)

// packName is the table of the game's playing cards. Every shard writes the same one.
const packName = "cards.parquet"

// packRow is one playing card.
type packRow struct {
	Card   int      `parquet:"card,int(32)"`
	Name   string   `parquet:"name"`
	Rank   string   `parquet:"rank"`
	Suit   string   `parquet:"suit"`
	Red    bool     `parquet:"red"`
	Lines  []string `parquet:"lines,list"`
	Points int      `parquet:"points,int(32)"`
}

// packOf returns a game's cards, and the fields that none of them has.
func packOf(game env.Game) (rows []packRow, absent []string) {
	var look env.Look
	if describer, ok := game.(env.Describer); ok {
		look = describer.Look()
	}
	for card, notation := range game.Spec().Cards {
		face := env.Face{Name: notation}
		if look.Faces != nil {
			face = look.Faces[card]
		}
		row := packRow{Card: card, Name: face.Name, Rank: face.Rank, Suit: face.Suit, Red: face.Red, Points: face.Points}
		for _, line := range face.Lines {
			row.Lines = append(row.Lines, look.Lines[line].Name)
		}
		rows = append(rows, row)
	}
	if !slices.ContainsFunc(rows, func(row packRow) bool { return row.Rank != "" || row.Suit != "" || row.Red }) {
		absent = append(absent, "Rank", "Suit", "Red")
	}
	if !slices.ContainsFunc(rows, func(row packRow) bool { return row.Lines != nil || row.Points != 0 }) {
		absent = append(absent, "Lines", "Points")
	}
	return rows, absent
}

func (s *shardWriter) stagePack() error {
	rows, absent := packOf(s.Game)
	var file fileWriter[packRow]
	if err := file.create(s.work, packName, map[string]string{"format": formatName, "game": s.manifest.Game}, absent...); err != nil {
		return err
	}
	for _, row := range rows {
		*file.table.Add() = row
	}
	s.manifest.Cards = &file.File
	return file.commit()
}

// checkPack passes the table of any of the shards, as each replaces the one before.
func (d *Dataset) checkPack(game env.Game) (err error) {
	for _, m := range d.Manifests {
		if m.Cards == nil {
			continue
		}
		if want := len(game.Spec().Cards); m.Cards.Rows != int64(want) {
			return damaged(filepath.Join(d.dir, m.fileName()), "it counts %d cards, want %d", m.Cards.Rows, want)
		}
		if err = m.Cards.checkSum(filepath.Join(d.dir, packName)); err == nil {
			break
		}
	}
	return err
}
