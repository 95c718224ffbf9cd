// Package safetensors reads and writes safetensors files of float32 tensors.
package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/patience-rl/patience/internal/usage"
)

const (
	maxHeader   = 1 << 20
	metadataKey = "__metadata__"
	// checksumKey is optional when reading, as other programs do not write it.
	checksumKey = "crc32"
)

// Tensor is an array with its last dimension adjacent in Data.
type Tensor struct {
	Shape []int
	Data  []float32
}

// File is named tensors and text about them.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Encode returns the file's bytes, which depend on nothing but its contents.
func (f File) Encode() ([]byte, error) {
	header := map[string]any{}
	var body []byte
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
		t, start := f.Tensors[name], len(body)
		body = slices.Grow(body, 4*len(t.Data))
		for _, v := range t.Data {
			body = binary.LittleEndian.AppendUint32(body, math.Float32bits(v))
		}
		header[name] = entry{"F32", append([]int{}, t.Shape...), [2]int{start, len(body)}}
	}
	_, _ = sum.Write(body) // a hash never fails
	metadata := map[string]string{checksumKey: fmt.Sprintf("%08x", sum.Sum32())}
	maps.Copy(metadata, f.Metadata)
	header[metadataKey] = metadata
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, body), nil
}

// ReadFile decodes the file at path, and refuses one of more than limit bytes unread.
func ReadFile(path string, limit int64) (File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return File{}, usage.Errorf("%w", err)
	case !info.Mode().IsRegular():
		return File{}, usage.Errorf("%s is not a plain file", path)
	case info.Size() > limit:
		return File{}, usage.Errorf("%s has %d bytes, and the limit is %d MiB", path, info.Size(), limit>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return File{}, err
	}
	f, err := Decode(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Decode parses a file. Its tensors take no more memory than data does.
func Decode(data []byte) (File, error) {
	f, err := decode(data)
	if err != nil {
		return File{}, usage.Damagedf("damaged, or not a safetensors file: %w", err)
	}
	return f, nil
}

func decode(data []byte) (File, error) {
	if len(data) < 8 {
		return File{}, io.ErrUnexpectedEOF
	}
	size := binary.LittleEndian.Uint64(data)
	if size > maxHeader || int(size) > len(data)-8 {
		return File{}, fmt.Errorf("its header claims %d bytes", size)
	}
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[8:8+size], &header); err != nil {
		return File{}, err
	}
	f := File{Tensors: map[string]Tensor{}}
	if raw, ok := header[metadataKey]; ok {
		if err := json.Unmarshal(raw, &f.Metadata); err != nil {
			return File{}, err
		}
		delete(header, metadataKey)
	}
	body := data[8+size:]
	left := len(body)
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(header)) {
		shape, raw, err := locate(header[name], body)
		if err != nil {
			return File{}, fmt.Errorf("tensor %q: %w", name, err)
		}
		left -= len(raw)
		if left < 0 {
			return File{}, errors.New("its tensors overlap")
		}
		_, _ = sum.Write(raw)
		values := make([]float32, len(raw)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		f.Tensors[name] = Tensor{shape, values}
	}
	if left > 0 {
		return File{}, fmt.Errorf("%d bytes belong to no tensor", left)
	}
	if want, ok := f.Metadata[checksumKey]; ok && want != fmt.Sprintf("%08x", sum.Sum32()) {
		return File{}, fmt.Errorf("its tensors do not match the %s in its metadata", checksumKey)
	}
	delete(f.Metadata, checksumKey)
	return f, nil
}

// locate finds the bytes that one entry of the header describes.
func locate(text json.RawMessage, body []byte) (shape []int, raw []byte, err error) {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, nil, err
	}
	if e.Type != "F32" {
		return nil, nil, fmt.Errorf("its type is %q, want F32", e.Type)
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || start > end || end > len(body) {
		return nil, nil, errors.New("it lies past the end of the file")
	}
	size := 4
	for _, n := range e.Shape {
		if n < 1 || n > len(body)/size {
			return nil, nil, fmt.Errorf("its shape %v does not fit the file", e.Shape)
		}
		size *= n
	}
	if size != end-start {
		return nil, nil, fmt.Errorf("its shape %v does not fit its %d bytes", e.Shape, end-start)
	}
	return e.Shape, body[start:end], nil
}
