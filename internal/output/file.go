package output

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/patience-rl/patience/internal/usage"
)

// Intercept, if a test sets it, stands in for every change to the disk.
var Intercept func(change func() error) error

// Do makes one change to the disk.
func Do(change func() error) error {
	if Intercept != nil {
		return Intercept(change)
	}
	return change()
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

// File is a staged file that is being written. Its first error lasts, so Close reports any.
type File struct {
	*bufio.Writer
	disk diskFile
}

type diskFile struct {
	file *os.File
	name string // for errors
}

func (d diskFile) Write(data []byte) (n int, err error) {
	err = Do(func() (err error) {
		n, err = d.file.Write(data)
		return err
	})
	return n, failed(d.name, err)
}

func create(path, name string) (*File, error) {
	disk := diskFile{name: name}
	err := Do(func() (err error) {
		disk.file, err = os.Create(path)
		return err
	})
	return &File{bufio.NewWriterSize(disk, 1<<16), disk}, failed(name, err)
}

// Create starts a staged file. If it is left unfinished, the stage closes it.
func (s *Stage) Create(name string) (*File, error) {
	file, err := create(s.Path(name), filepath.Join(s.dir, name))
	s.files = append(s.files, file.disk.file)
	return file, err
}

// Close puts the file safely on the disk, still in its stage.
func (f *File) Close() error {
	defer func() { _ = f.disk.file.Close() }()
	if err := f.Flush(); err != nil {
		return err
	}
	if err := Do(f.disk.file.Sync); err != nil {
		return failed(f.disk.name, err)
	}
	return failed(f.disk.name, f.disk.file.Close())
}

// WriteFile stages a whole file, in place of any that is staged under that name.
func (s *Stage) WriteFile(name string, data []byte) error {
	return replaceFile(s.Path(name), filepath.Join(s.dir, name), data)
}

func replaceFile(path, name string, data []byte) error {
	file, err := create(path+".new", name)
	if err != nil {
		return err
	}
	_, _ = file.Write(data)
	if err := file.Close(); err != nil {
		return err
	}
	return failed(name, Do(func() error { return os.Rename(path+".new", path) }))
}

// Single is a result of one file.
type Single struct {
	*File
	Path  string
	stage *Stage
}

// Create begins a result of one file. Defer Discard.
func Create(path string, note func(string)) (*Single, error) {
	if err := checkReplaceable(path); err != nil {
		return nil, err
	}
	stage, err := Begin(filepath.Dir(path), filepath.Base(path), note)
	if errors.Is(err, ErrBusy) {
		return nil, busy(path)
	} else if err != nil {
		return nil, err
	}
	file, err := stage.Create(filepath.Base(path))
	if err != nil {
		stage.Close()
		return nil, err
	}
	return &Single{file, path, stage}, nil
}

// CreateFor is Create for the path that a setting names. Unless it may replace
// one, it refuses a file that exists.
func CreateFor(setting, path string, mayReplace bool, note func(string)) (*Single, error) {
	file, err := Create(path, note)
	if err != nil {
		return nil, fmt.Errorf("`%s`: %w", setting, err)
	}
	if !mayReplace && Exists(path) {
		file.Discard()
		return nil, usage.Existsf("`%s`: %s exists; choose another name, or give `force` to replace it", setting, path)
	}
	return file, nil
}

// Commit puts the file in place of any at its path.
func (f *Single) Commit() error {
	if err := f.Close(); err != nil {
		return err
	}
	return f.stage.Publish([]string{filepath.Base(f.Path)})
}

// Differs reports whether what has been written would replace a file with other contents.
func (f *Single) Differs() bool {
	_ = f.Flush() // Commit reports an error
	return Exists(f.Path) && !bytes.Equal(digestOf(f.Path), digestOf(f.stage.Path(filepath.Base(f.Path))))
}

func digestOf(path string) []byte {
	hash := sha256.New()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(hash, file)
		_ = file.Close()
	}
	return hash.Sum(nil)
}

// Discard ends the writing of a result, or of nil. After Commit it only tidies up.
func (f *Single) Discard() {
	if f != nil {
		f.stage.Close()
	}
}

// WriteFile writes data as a result of one file.
func WriteFile(path string, data []byte) error {
	file, err := Create(path, nil)
	if err != nil {
		return err
	}
	defer file.Discard()
	_, _ = file.Write(data)
	return file.Commit()
}
