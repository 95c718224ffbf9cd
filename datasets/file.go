package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/patience-rl/patience/internal/table"
	"github.com/patience-rl/patience/internal/usage"
)

// storedFile is a Parquet file on the disk, with what its manifest says of it.
type storedFile struct {
	File
	path string
	// header is its shard's, whose agent may have had another name.
	header *Header
	// check tests the checksum, when the file is first read.
	check func() error
}

func newStoredFile(file File, path string, header *Header) *storedFile {
	return &storedFile{file, path, header, sync.OnceValue(func() error { return file.checkSum(path) })}
}

// checkSum tests the file at path against its record.
func (f File) checkSum(path string) error {
	input, err := openPlainFile(path, maxFileBytes)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	hash := sha256.New()
	switch size, err := io.Copy(hash, input); {
	case err != nil:
		return err
	case size != f.Bytes:
		return damaged(path, "it has %d bytes, and its manifest says %d", size, f.Bytes)
	case hex.EncodeToString(hash.Sum(nil)) != f.SHA256:
		return damaged(path, "its checksum is not the one in its manifest")
	}
	return nil
}

// readRows calls read with a function that returns the file's next row, from row number skip on.
func readRows[T any](f *storedFile, skip int64, without []string, read func(next func() (*T, error)) error) error {
	if err := f.check(); err != nil {
		return err
	}
	input, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	source, err := table.Open(input, f.Bytes)
	if err != nil {
		return damaged(f.path, "%w", err)
	}
	if difference := f.header.difference(source.Lookup); difference != "" {
		return damaged(f.path, "its metadata differs from its manifest: it has %s", difference)
	}
	if source.Rows() != f.Rows {
		return damaged(f.path, "it has %d rows, and its manifest says %d", source.Rows(), f.Rows)
	}
	rows, err := table.NewReader[T](source, skip, without...)
	if err != nil {
		return damaged(f.path, "%w", err)
	}
	return read(func() (*T, error) {
		if err := rows.Next(); err != nil {
			return nil, damaged(f.path, "%w", err)
		}
		return &rows.Row, nil
	})
}

// openPlainFile refuses a pipe or device, which could block or never end.
func openPlainFile(path string, limit int64) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, usage.Damagedf("%s is missing; restore it, or export its shard again", path)
	case err != nil:
		return nil, usage.Errorf("%w", err)
	case !info.Mode().IsRegular() || info.Size() > limit:
		return nil, usage.Errorf("%s has %d bytes, want a plain file of at most %d", path, info.Size(), limit)
	}
	return os.Open(path)
}

func damaged(path, format string, args ...any) error {
	return usage.Damagedf("%s is damaged: %w; restore it, or export its shard again", path, fmt.Errorf(format, args...))
}
