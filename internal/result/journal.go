package result

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/patience-rl/patience/internal/output"
)

// Key is what a record is of: a deal's number, and the seed that it was played with.
type Key struct {
	Seed uint64
	Deal int64
}

// Journal keeps what has been worked out for a result, such as one agent's games,
// so that resuming is running again with those to hand. Records may finish in any
// order. It is safe for concurrent use, and a nil one keeps nothing.
//
// Its file is a series of frames: a length, a checksum, and some entries in gob.
type Journal[T any] struct {
	path string

	mutex sync.Mutex
	// The earlier runs' frames are those up to end. Those before next have been read into found.
	next, end int64
	found     map[Key]T
	unwritten []entry[T]
	hasGrown  bool
	isClosed  bool
	err       error
}

type entry[T any] struct {
	Key    Key
	Record T
}

const (
	journalPrefix = "journal-"
	headerBytes   = 8
	// writeDelay gathers quick games into frames, and is all that a kill loses.
	writeDelay = 50 * time.Millisecond
)

// OpenJournal returns the work's journal of that name, or nil if there is no work.
func OpenJournal[T any](w *Work, name string) *Journal[T] {
	if w == nil {
		return nil
	}
	j := &Journal[T]{path: w.Path(journalPrefix + name), found: map[Key]T{}}
	// A kill may have left half a frame, which the next would be lost behind.
	for frame := j.readFrame(0); frame != nil; frame = j.readFrame(j.end) {
		j.end += headerBytes + int64(len(frame))
	}
	if output.Exists(j.path) {
		j.err = output.Do(func() error { return os.Truncate(j.path, j.end) })
	}
	w.journals = append(w.journals, j)
	return j
}

func hasJournal(stage string) bool {
	entries, _ := os.ReadDir(stage) // a stage that cannot be read has none to resume
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), journalPrefix) })
}

// readFrame returns nil where no sound frame begins.
func (j *Journal[T]) readFrame(offset int64) []byte {
	file, err := os.Open(j.path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var header [headerBytes]byte
	if _, err := file.ReadAt(header[:], offset); err != nil {
		return nil
	}
	length, checksum := binary.LittleEndian.Uint32(header[:]), binary.LittleEndian.Uint32(header[4:])
	frame, _ := io.ReadAll(io.NewSectionReader(file, offset+headerBytes, int64(length)))
	if len(frame) == 0 || crc32.ChecksumIEEE(frame) != checksum {
		return nil
	}
	return frame
}

// Take sets record to an earlier run's, once, and reports whether there was one. Ask
// in about the order of the deals, as the records that are passed over wait in memory.
func (j *Journal[T]) Take(key Key, record *T) (found bool) {
	if j == nil || j.end == 0 {
		return false
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for {
		if *record, found = j.found[key]; found || j.next >= j.end {
			delete(j.found, key)
			return found
		}
		var entries []entry[T]
		entries, j.next = j.readEntries(j.next)
		for _, e := range entries {
			j.found[e.Key] = e.Record
		}
	}
}

func (j *Journal[T]) readEntries(offset int64) (entries []entry[T], next int64) {
	frame := j.readFrame(offset)
	if gob.NewDecoder(bytes.NewReader(frame)).Decode(&entries) != nil {
		entries = nil // what cannot be read is worked out again
	}
	return entries, offset + headerBytes + int64(len(frame))
}

// First returns up to count of the earlier runs' first records, of those with that seed.
func (j *Journal[T]) First(count int, seed uint64) (records []T) {
	for offset := int64(0); offset < j.end; {
		var entries []entry[T]
		entries, offset = j.readEntries(offset)
		for _, e := range entries {
			if e.Key.Seed != seed || len(records) == count {
				return records
			}
			records = append(records, e.Record)
		}
	}
	return records
}

// Add keeps a record, whose slices must not change afterwards. It returns the error of any earlier write.
func (j *Journal[T]) Add(key Key, record *T) error {
	if j == nil {
		return nil
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if len(j.unwritten) == 0 {
		time.AfterFunc(writeDelay, func() { _ = j.Flush() })
	}
	j.unwritten, j.hasGrown = append(j.unwritten, entry[T]{key, *record}), true
	return j.err
}

// Flush writes what has been added.
func (j *Journal[T]) Flush() error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if len(j.unwritten) > 0 && j.err == nil && !j.isClosed {
		if err := output.Do(j.writeFrame); err != nil {
			j.err = fmt.Errorf("cannot keep the finished games: %w", err)
		}
	}
	j.unwritten = j.unwritten[:0]
	return j.err
}

func (j *Journal[T]) writeFrame() error {
	buffer := bytes.NewBuffer(make([]byte, headerBytes))
	if err := gob.NewEncoder(buffer).Encode(j.unwritten); err != nil {
		return err
	}
	frame := buffer.Bytes()
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerBytes))
	binary.LittleEndian.PutUint32(frame[4:], crc32.ChecksumIEEE(frame[headerBytes:]))
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = file.Write(frame)
	return err
}

// close reports whether this run has added anything that is kept.
func (j *Journal[T]) close(keep bool) bool {
	if keep {
		_ = j.Flush() // the work has failed already
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.isClosed = true
	return keep && j.hasGrown && j.err == nil
}
