package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	// maxSize bounds a model, with the weights that it keeps in other files.
	maxSize = 512 << 20
	// maxDepth bounds messages inside messages, as protocol buffers' own readers do.
	maxDepth = 100
	// newestIRVersion is the newest that onnxruntime 1.24 takes.
	newestIRVersion = 13
)

// File is a model that has been read, but not yet matched to a game.
type File struct {
	// Metadata may say which game it was trained on.
	Metadata map[string]string

	path string
	// model has all its weights inside it, so that the runtime never opens a file.
	model           message
	inputs, outputs tensors
	digest          string
	hasBfloat16     bool
}

// Read returns the model at a path.
func Read(path string) (*File, error) {
	data, err := limits.ReadFile(path, maxSize)
	if err != nil {
		return nil, usage.Errorf("cannot load the model: %w", err)
	}
	if model, err := parse(data); err != nil || model.number(modelIRVersion) == 0 || model.child(modelGraph) == nil {
		return nil, usage.Errorf("cannot load %s: its %d bytes begin %.24q, want a whole ONNX model, as patience_rl.export_onnx writes", path, len(data), data)
	}
	g := gatherer{File: &File{path: path}, room: maxSize - int64(len(data)), contents: []any{data}}
	if g.model, err = g.gather("model", data, 0); err != nil {
		return nil, usage.Errorf("cannot load %s: %w", path, err)
	}
	// Exporters stamp the newest version that they know, whatever the model uses.
	// The runtime still refuses a type or an operator that it lacks.
	if g.model.number(modelIRVersion) > newestIRVersion {
		g.model = append(g.model, field{modelIRVersion, protowire.VarintType, protowire.AppendVarint(nil, newestIRVersion)})
	}
	g.Metadata, g.digest = g.model.entries(modelMetadata), result.Digest(g.contents...)
	g.inputs, g.outputs = declaredIn(g.model.child(modelGraph))
	return g.File, nil
}

// holders gives, for each kind of message, the fields that may lead to a tensor, with their kinds.
var holders = map[string]map[protowire.Number]string{
	"model":     {modelGraph: "graph", 20: "training", 25: "function"},
	"training":  {1: "graph", 2: "graph"},
	"function":  {7: "node", 11: "attribute"},
	"graph":     {1: "node", graphInitializer: "tensor", 15: "sparse"},
	"node":      {5: "attribute"},
	"attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
	"sparse":    {1: "tensor", 2: "tensor"},
}

// gatherer moves the weights that lie beside a model, where PyTorch puts them by default, into it.
type gatherer struct {
	*File
	// room is the bytes that are left of maxSize, and contents all that has been read.
	room     int64
	contents []any
}

func (g *gatherer) gather(kind string, data []byte, depth int) (message, error) {
	m, err := parse(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it has a damaged %s; export it again", kind)
	case depth > maxDepth:
		return nil, fmt.Errorf("its parts are nested over %d deep, which is the limit", maxDepth)
	case kind == "tensor":
		g.hasBfloat16 = g.hasBfloat16 || m.number(tensorElement) == bfloat16
		return g.fill(m)
	case kind == "attribute" && m.text(attributeName) == "to": // of a Cast
		g.hasBfloat16 = g.hasBfloat16 || m.number(attributeInteger) == bfloat16
	}
	for i, f := range m {
		if inner, holds := holders[kind][f.number]; holds && f.kind == protowire.BytesType {
			child, err := g.gather(inner, f.value, depth+1)
			if err != nil {
				return nil, err
			}
			m[i].value = child.encode()
		}
	}
	return m, nil
}

// fill returns a tensor that names no file.
func (g *gatherer) fill(tensor message) (message, error) {
	const external = 1
	if tensor.number(tensorDataLocation) == external {
		place := tensor.entries(tensorExternalData)
		weights, err := g.read(place)
		if err != nil {
			return nil, fmt.Errorf("it keeps weights in %.200q, want a whole file inside the model's own folder: %w", place["location"], err)
		}
		tensor = append(tensor, field{tensorRawData, protowire.BytesType, weights})
	}
	return slices.DeleteFunc(tensor, func(f field) bool { return f.number == tensorExternalData || f.number == tensorDataLocation }), nil
}

// find follows any links to a file of weights. As in onnxruntime, they must end inside the
// model's folder, or that of the file which the model is itself a link to, as in a hub's cache.
func (g *gatherer) find(location string) (string, error) {
	if !filepath.IsLocal(location) {
		return "", errors.New("the path leads out of it")
	}
	folder, err := filepath.Abs(filepath.Dir(g.path))
	if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(folder, location))
	if err != nil {
		return "", err
	}
	ownFolder, _ := filepath.EvalSymlinks(folder)
	model, _ := filepath.EvalSymlinks(filepath.Join(folder, filepath.Base(g.path)))
	for _, home := range []string{ownFolder, filepath.Dir(model)} {
		if inside, err := filepath.Rel(home, target); err == nil && filepath.IsLocal(inside) {
			return target, nil
		}
	}
	return "", errors.New("a link leads out of it")
}

func (g *gatherer) read(place map[string]string) ([]byte, error) {
	path, err := g.find(place["location"])
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	offset, badOffset := strconv.ParseInt(cmp.Or(place["offset"], "0"), 10, 64)
	length, badLength := strconv.ParseInt(cmp.Or(place["length"], fmt.Sprint(info.Size()-offset)), 10, 64)
	switch {
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case badOffset != nil || badLength != nil || min(offset, length) < 0 || length > info.Size()-offset:
		return nil, fmt.Errorf("it has %d bytes, and the model asks for %d from byte %d", info.Size(), length, offset)
	case length > g.room:
		return nil, fmt.Errorf("with it the model passes the limit of %d MiB", maxSize>>20)
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = source.Close() }()
	weights := make([]byte, length)
	g.room -= length
	g.contents = append(g.contents, weights)
	_, err = io.ReadFull(io.NewSectionReader(source, offset, length), weights)
	return weights, err
}
