// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is written under a hidden name beside its path until Commit.
type File struct {
	temp *os.File
	path string
}

// Create starts a file, making its folder if need be. Defer Discard.
func Create(path string) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, failed(path, err)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, failed(path, errors.New("it exists and is not a plain file"))
	}
	// os.CreateTemp would make the file private, whatever the umask.
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, failed(path, err)
	}
	return &File{temp: temp, path: path}, nil
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.temp.Write(data)
	return n, failed(f.path, err)
}

// Commit flushes the file to disk and puts it in place of any at its path.
func (f *File) Commit() error {
	err := f.temp.Sync()
	if err == nil {
		err = f.temp.Close()
	}
	if err == nil {
		err = os.Rename(f.temp.Name(), f.path)
	}
	if err != nil {
		f.Discard()
	}
	return failed(f.path, err)
}

// Discard drops an uncommitted file. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.temp.Close()
	_ = os.Remove(f.temp.Name())
}

// WriteFile writes data as one whole file.
func WriteFile(path string, data []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}

// failed names the path that the user asked for, not the hidden one.
func failed(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
