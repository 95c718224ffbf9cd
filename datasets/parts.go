package datasets

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/table"
)

// A part ends with the block that takes it to either of these sizes.
var partBlocks, partBytes = 32, int64(128 << 20)

// partWriter writes a steps file and the episodes file of the same games.
type partWriter struct {
	steps    fileWriter[stepRow]
	episodes fileWriter[Episode]
	blocks   int
}

// fileWriter writes a Parquet file, and keeps its record for the manifest.
type fileWriter[T any] struct {
	File
	output *output.File
	hash   hash.Hash
	table  *table.Writer[T]
}

func (w *fileWriter[T]) create(work *result.Work, path string, metadata map[string]string, without ...string) (err error) {
	w.Path, w.hash = path, sha256.New()
	w.table = table.NewWriter[T](w, metadata, without...)
	w.output, err = work.Create(path)
	return err
}

func (w *fileWriter[T]) Write(data []byte) (int, error) {
	w.hash.Write(data)
	w.Bytes += int64(len(data))
	return w.output.Write(data)
}

func (w *fileWriter[T]) commit() error {
	if err := w.table.Close(); err != nil {
		return err
	}
	w.Rows, w.SHA256 = w.table.Rows, hex.EncodeToString(w.hash.Sum(nil))
	return w.output.Close()
}

// append adds a block to the open part, or to a new one.
func (s *shardWriter) append(b block) error {
	if m := s.manifest; s.part == nil {
		s.part = new(partWriter)
		if err := cmp.Or(
			s.part.steps.create(s.work, m.filePath(len(m.Files)), m.metadata(), m.absentFields()...),
			s.part.episodes.create(s.work, m.filePath(len(m.Files)+1), m.metadata()),
		); err != nil {
			return err
		}
	}
	part := s.part
	if err := cmp.Or(part.steps.table.Append(b.steps), part.episodes.table.Append(b.episodes)); err != nil {
		return err
	}
	part.blocks++
	s.manifest.Wins += b.wins
	if part.blocks == partBlocks || part.steps.Bytes >= partBytes {
		return s.closePart()
	}
	return nil
}

// closePart finishes the open part, if any, and adds it to the manifest.
func (s *shardWriter) closePart() error {
	part, m := s.part, s.manifest
	if part == nil {
		return nil
	}
	if err := cmp.Or(part.steps.commit(), part.episodes.commit()); err != nil {
		return err
	}
	s.part = nil
	m.Files = append(m.Files, part.steps.File, part.episodes.File)
	m.Steps += part.steps.Rows
	m.Episodes += int(part.episodes.Rows)
	return nil
}
