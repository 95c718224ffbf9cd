// Package safetensors keeps float32 tensors in safetensors files, with a
// checksum. Start at [File]. The format itself is nlpodyssey/safetensors's work.
package safetensors

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	format "github.com/nlpodyssey/safetensors"

	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	// maxHeader bounds the memory that parsing a header takes.
	maxHeader = 1 << 20
	// maxPolicySize is that of the file of a built-in network.
	maxPolicySize = 40 << 20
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

// stored is a tensor as bytes. The library's own TensorView cannot hold a scalar.
type stored struct {
	shape []uint64
	data  []byte
}

func (s stored) DType() format.DType { return format.F32 }
func (s stored) Shape() []uint64     { return s.shape }
func (s stored) Data() []byte        { return s.data }
func (s stored) DataLen() uint64     { return uint64(len(s.data)) }

// checksum covers the tensors' bytes, in the order of their names.
func checksum(tensors map[string]stored) string {
	var sum uint32
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		sum = crc32.Update(sum, crc32.IEEETable, tensors[name].data)
	}
	return fmt.Sprintf("%08x", sum)
}

func convert[To, From int | uint64](shape []From) []To {
	converted := []To{}
	for _, length := range shape {
		converted = append(converted, To(length))
	}
	return converted
}

// Encode returns the file's bytes, which depend on nothing but its contents.
func (f File) Encode() ([]byte, error) {
	tensors := map[string]stored{}
	for name, tensor := range f.Tensors {
		data, _ := binary.Append(nil, binary.LittleEndian, tensor.Data) // float32 always encodes
		tensors[name] = stored{convert[uint64](tensor.Shape), data}
	}
	metadata := map[string]string{checksumKey: checksum(tensors)}
	maps.Copy(metadata, f.Metadata)
	return format.Serialize(tensors, metadata)
}

// ReadFile decodes the file at path, and refuses one of more than limit bytes unread.
func ReadFile(path string, limit int64) (File, error) {
	data, err := limits.ReadFile(path, limit)
	if err != nil {
		return File{}, err
	}
	f, err := Decode(data)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// LoadPolicy reads a network's file, and has fromFile make it into what plays.
func LoadPolicy[T any](path string, fromFile func(File) (T, error)) (loaded T, _ error) {
	file, err := ReadFile(path, maxPolicySize)
	if err != nil {
		return loaded, usage.Errorf("cannot load the policy: %w", err)
	}
	if loaded, err = fromFile(file); err != nil {
		return loaded, usage.Damagedf("cannot load the policy: %s: %w", path, err)
	}
	return loaded, nil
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
	if len(data) >= 8 && binary.LittleEndian.Uint64(data) > maxHeader {
		return File{}, fmt.Errorf("its header claims %d bytes", binary.LittleEndian.Uint64(data))
	}
	headerSize, header, err := format.ReadMetadata(data)
	if err != nil {
		return File{}, err
	}
	body, tensors := data[8+headerSize:], map[string]stored{}
	infos := header.Tensors()
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		info := infos[name]
		if info.DType != format.F32 {
			return File{}, fmt.Errorf("tensor %.100q has the type %v, want F32", name, info.DType)
		}
		start, end := info.DataOffsets[0], info.DataOffsets[1]
		if start == end || end > uint64(len(body)) {
			return File{}, fmt.Errorf("tensor %.100q is empty, or lies past the end of the file", name)
		}
		tensors[name] = stored{info.Shape, body[start:end]}
	}
	f := File{Metadata: header.Metadata(), Tensors: map[string]Tensor{}}
	if want, ok := f.Metadata[checksumKey]; ok && want != checksum(tensors) {
		return File{}, fmt.Errorf("its tensors do not match the %s in its metadata", checksumKey)
	}
	delete(f.Metadata, checksumKey)
	for name, each := range tensors {
		numbers := make([]float32, len(each.data)/4)
		_, _ = binary.Decode(each.data, binary.LittleEndian, numbers) // they fit
		f.Tensors[name] = Tensor{convert[int](each.shape), numbers}
	}
	return f, nil
}
