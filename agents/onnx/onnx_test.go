package onnx_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/onnx"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

var klondike, metro = must.Get(games.Parse("klondike-draw3")), must.Get(games.Parse("metro"))

func needRuntime(t testing.TB) {
	if _, err := onnx.Runtime(); errors.Is(err, onnx.ErrNoRuntime) {
		t.Skipf("%v; run make onnxruntime", err)
	}
}

func load(game env.Game, path string) (model policy.Model, notes string, err error) {
	file, err := onnx.Read(path)
	if err == nil {
		model, err = file.Policy(game, func(note string) { notes += note })
	}
	return model, notes, err
}

func wantRefusal(t *testing.T, err error, words ...string) {
	t.Helper()
	if !usage.Is(err) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Errorf("got %v, want bad input with %q", err, words)
	}
}

// positionsOf takes the first legal action, over as many deals as it needs.
func positionsOf(game env.Game, count int) (positions []policy.Position) {
	state, deal := game.NewState(), make(env.Deal, len(game.Spec().Cards))
	for number := int64(0); len(positions) < count; number++ {
		env.Validation.Fill(deal, number)
		must.Get(0, state.Reset(deal))
		for state.Status() == env.Playing {
			p := policy.Position{View: game.NewView(), Legal: state.Legal(nil)}
			state.ViewInto(p.View)
			positions = append(positions, p)
			must.Get(state.Apply(p.Legal[0]))
		}
	}
	return positions[:count]
}

func TestScoresArePlainArithmetic(t *testing.T) {
	needRuntime(t)
	for _, game := range []env.Game{klondike, metro} {
		for i, encoding := range env.Encodings(game) {
			s, fixedRows := linear(game, encoding.Kind), []int{0, 1, 7}[i]
			s.takeRows(fixedRows)
			model, notes, err := load(game, s.save(t))
			if err != nil || notes != "" || !model.HasValue || fixedRows > 0 && model.BatchSize != fixedRows {
				t.Fatalf("%s: got %+v, %q, %v", s.spec.Name, model, notes, err)
			}
			positions := positionsOf(game, 100)
			must.Get(0, model.NewScore(100)(positions))
			cells := make([]uint8, s.spec.ObservationSize())
			scales, shifts := s.spec.Scaling()
			product := func(weights []float32, column int) (sum float64) {
				for i, cell := range cells {
					sum += float64(float32(cell)*scales[i]+shifts[i]) * float64(weights[i*len(weights)/len(cells)+column])
				}
				return sum
			}
			for _, p := range positions {
				encoding.Encode(p.View, cells)
				worst := math.Abs(product(s.forValue, 0) - float64(p.Value))
				for row, action := range p.Legal {
					column := map[bool]int{true: row, false: int(action)}[encoding.Kind == env.Moves]
					worst = max(worst, math.Abs(product(s.forLogits, column)-float64(p.Logits[row])))
				}
				if worst > 1e-3 {
					t.Fatalf("%s: an output is off by %g", s.spec.Name, worst)
				}
			}
		}
	}
}

func TestTheMaskHasTheLegalActions(t *testing.T) {
	needRuntime(t)
	for _, kind := range []string{env.Cells, env.Moves} {
		s := linear(klondike, kind)
		toFloat := append(node("Cast", "ones", "mask"), proto(5, proto(1, "to", 3, float32Type, 20, 2))...)
		s.endWith(toFloat, node("Softmax", "logits", "ones"))
		model, _, err := load(klondike, s.save(t))
		positions := positionsOf(klondike, 40)
		must.Get(0, errors.Join(err, model.NewScore(64)(positions)))
		for _, p := range positions {
			legal := float64(len(p.Legal))
			want := math.E / (legal*math.E + float64(s.spec.MaskSize()) - legal)
			if slices.ContainsFunc(p.Logits, func(logit float32) bool { return math.Abs(float64(logit)-want) > 1e-6 }) {
				t.Fatalf("%s: got %v, want each to be %v", kind, p.Logits, want)
			}
		}
	}
}

// Verifying compares each stored probability bit for bit.
func TestResultsDoNotDependOnTheWorkers(t *testing.T) {
	needRuntime(t)
	plain, mixing := linear(klondike, env.Moves), linear(klondike, env.Moves)
	mixing.endWith(node("ReduceMax", "top", "product"), node("Mul", "logits", "product", "top"))
	for name, episodes := range map[string]int{
		plain.save(t) + ":temperature=1,epsilon=0.1":  300,
		mixing.save(t) + ":temperature=1":             100,
		"search:effort=quick,policy=" + plain.save(t): 4,
	} {
		player, dir := must.Get(catalog.Parse(klondike, name, nil)), filepath.Join(t.TempDir(), "data")
		must.Get(datasets.Export(t.Context(), dir, datasets.Config{Game: klondike, Player: player, Deals: env.Train.Deals(0, episodes), Workers: 1}))
		if err := must.Get(datasets.Open(dir)).Verify(t.Context(), klondike, datasets.VerifyOptions{Player: &player, Workers: 5}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, isBatched := must.Get(catalog.Parse(klondike, plain.save(t), nil)).New().(agents.BatchAgent); !isBatched {
		t.Error("a plain model is not given batches")
	}
	if _, notes, _ := load(klondike, mixing.save(t)); !strings.Contains(notes, "one position at a time") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestADigestIsTheContent(t *testing.T) {
	needRuntime(t)
	digest := func(path string) string { return must.Get(catalog.Parse(metro, path, nil)).Digest }
	s, dir := linear(metro, env.Moves), t.TempDir()
	if digest(s.save(t)) != digest(write(dir, "a:b,c.onnx", s.encode())) {
		t.Error("a copy has another digest")
	}
	s.keepWeights(outside("weights"))
	path := write(dir, "model.onnx", s.encode())
	write(dir, "weights", bytesOf(s.forLogits))
	before := digest(path)
	s.forLogits[5]++
	write(dir, "weights", bytesOf(s.forLogits))
	if digest(path) == before {
		t.Error("other weights beside the model have the same digest")
	}
}

func TestWeightsBesideAModel(t *testing.T) {
	needRuntime(t)
	s, dir := linear(metro, env.Moves), t.TempDir()
	logitsOf := func(path string) []float32 {
		positions := positionsOf(metro, 1)
		model, _, err := load(metro, path)
		must.Get(0, err)
		must.Get(0, model.NewScore(1)(positions))
		return positions[0].Logits
	}
	want, weights := logitsOf(s.save(t)), bytesOf(s.forLogits)
	write(dir, "more/weights", slices.Concat([]byte("12345"), weights, []byte("678")))
	s.keepWeights(outside("more/weights", "offset", "5", "length", fmt.Sprint(len(weights))))
	if got := logitsOf(write(dir, "model.onnx", s.encode())); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAModelAndItsWeightsMayBothBeLinks(t *testing.T) {
	needRuntime(t)
	s, top := linear(metro, env.Moves), t.TempDir()
	s.keepWeights(outside("model.onnx.data"))
	write(top, "blobs/aa", s.encode())
	write(top, "blobs/bb", bytesOf(s.forLogits))
	t.Chdir(filepath.Dir(write(top, "snapshots/main/README.md", nil)))
	must.Get(0, os.Symlink("../../blobs/aa", "model.onnx"))
	must.Get(0, os.Symlink("../../blobs/bb", "model.onnx.data"))
	if _, _, err := load(metro, "model.onnx"); err != nil {
		t.Error(err)
	}
}

func TestAModelReadsOnlyItsOwnFolder(t *testing.T) {
	s, top := linear(metro, env.Moves), t.TempDir()
	elsewhere, dir := write(top, "weights", bytesOf(s.forLogits)), filepath.Join(top, "model")
	write(dir, "short", []byte("1234"))
	must.Get(0, os.Truncate(write(dir, "huge", nil), 513<<20))
	must.Get(0, os.Symlink(elsewhere, filepath.Join(dir, "link")))
	t.Chdir(top)
	for want, place := range map[string][]byte{
		"../weights": outside("../weights"), elsewhere: outside(elsewhere), "link": outside("link"), `"weights"`: outside("weights"),
		"has 4 bytes": outside("short", "length", "8"), "from byte -1": outside("short", "offset", "-1"),
		"512 MiB": outside("huge"), "not a plain file": outside("."),
	} {
		inGraph, inNode := linear(metro, env.Moves), linear(metro, env.Moves)
		inGraph.keepWeights(place)
		constant := append(node("Constant", "c"), proto(5, proto(1, "value", 20, 4, 5, append(matrix("c", 1, 1), place...)))...)
		inNode.nodes = append(inNode.nodes, append(node("If", "unused", "mask"), proto(5, proto(1, "then_branch", 20, 5, 6, proto(1, constant)))...))
		for _, s := range []*sketch{inGraph, inNode} {
			_, _, err := load(metro, write(dir, "model.onnx", s.encode()))
			wantRefusal(t, err, "own folder", want)
		}
	}
}

func TestFilesThatAreNoModel(t *testing.T) {
	dir, whole := t.TempDir(), linear(metro, env.Moves).encode()
	huge := write(dir, "huge.onnx", nil)
	must.Get(0, os.Truncate(huge, 513<<20))
	nested := proto(2, "g")
	for range 40 {
		nested = proto(1, proto(5, proto(6, nested)))
	}
	for path, want := range map[string]string{
		write(dir, "empty.onnx", nil): "0 bytes",
		write(dir, "lfs.onnx", []byte("version https://git-lfs.github.com/spec/v1\n")): `begin "version https://git-lfs`,
		write(dir, "zip.onnx", []byte("PK\x03\x04data")):                               `begin "PK`,
		write(dir, "half.onnx", whole[:len(whole)/2]):                                  "want a whole ONNX model",
		write(dir, "nested.onnx", proto(1, 8, 7, nested)):                              "100 deep",
		filepath.Join(dir, "none.onnx"):                                                "no such file",
		huge:                                                                           "512 MiB",
		dir:                                                                            "not a plain file",
	} {
		_, _, err := load(metro, path)
		wantRefusal(t, err, path, want)
	}
}

func TestModelsThatDoNotFit(t *testing.T) {
	for want, change := range map[string]func(*sketch){
		`"obs" (float32, rows × 9)`:         func(s *sketch) { s.inputs[0] = declare("obs", float32Type, 0, 9) },
		`"observation" (uint8, rows × 9)`:   func(s *sketch) { s.inputs[0] = declare("observation", uint8Type, 0, 9) },
		`"observation" (float32, no shape)`: func(s *sketch) { s.inputs[0] = declare("observation", float32Type) },
		`"mask" (float32`:                   func(s *sketch) { s.inputs[1] = declare("mask", float32Type, 0, 4) },
		"rows × 6), want a mask of":         func(s *sketch) { s.inputs[1] = declare("mask", boolType, 0, 6) },
		`"memory"`:                          func(s *sketch) { s.inputs = append(s.inputs, declare("memory", float32Type, 0, 8)) },
		`"actions" (uint8, rows); want`:     func(s *sketch) { s.outputs = [][]byte{declare("actions", uint8Type, 0)} },
		"at most 4096":                      func(s *sketch) { s.takeRows(1 << 40) },
		"(cells) or rows × ":                func(s *sketch) { *s = *linear(klondike, env.Moves) },
		`encoding "metro-moves-v9"`:         func(s *sketch) { s.metadata = map[string]string{"encoding": "metro-moves-v9"} },
		`action_set "other-v1"`:             func(s *sketch) { s.metadata = map[string]string{"action_set": "other-v1"} },
	} {
		s := linear(metro, env.Moves)
		change(s)
		_, _, err := load(metro, s.save(t))
		wantRefusal(t, err, "model.onnx does not fit", want)
	}
}

func TestModelsThatRunWrongly(t *testing.T) {
	needRuntime(t)
	for want, change := range map[string]func(*sketch){
		"NaN as the logit": func(s *sketch) { s.endWith(node("Sqrt", "logits", "product")) },
		"Inf as a value": func(s *sketch) {
			s.nodes = append(s.nodes, node("Sub", "zero", "sum", "sum"), node("Div", "value", "sum", "zero"))
			s.nodes[1] = node("MatMul", "sum", "flat", "v")
		},
		"logits of 64 × 1, wa": func(s *sketch) { s.endWith(node("Identity", "logits", "value")) },
		"a value of 64 × ":     func(s *sketch) { s.nodes[1] = node("Identity", "value", "flat") },
		"in two ways":          func(s *sketch) { s.endWith(node("RandomUniformLike", "logits", "product")) },
		"Shuffle":              func(s *sketch) { s.endWith(node("Shuffle", "logits", "product")) },
		"computes in bfloat16": func(s *sketch) {
			cast := func(output, input string, element int) []byte {
				return append(node("Cast", output, input), proto(5, proto(1, "to", 20, 2, 3, element))...)
			}
			s.endWith(cast("half", "product", 16), node("Tanh", "bent", "half"), cast("logits", "bent", float32Type))
		},
		"with opset 18": func(s *sketch) { s.opset = 99 },
	} {
		s := linear(metro, env.Moves)
		change(s)
		_, _, err := load(metro, s.save(t))
		wantRefusal(t, err, "model.onnx", want)
	}
}

func TestOtherRulesGetANote(t *testing.T) {
	needRuntime(t)
	s := linear(klondike, env.Cells)
	s.metadata = map[string]string{"game": s.spec.ID, "game_name": s.spec.Name, "encoding": s.spec.Encoding}
	for name, wantNote := range map[string]bool{"klondike-draw3:observation=planes": false, "klondike-draw1": true} {
		notes := ""
		if _, err := catalog.Parse(must.Get(games.Parse(name)), s.save(t), func(note string) { notes += note }); err != nil || strings.Contains(notes, "differ") != wantNote {
			t.Errorf("%s: got %q and %v", name, notes, err)
		}
	}
}

// FuzzLoad starts from a model of another game, so that it tries the reader and not the runtime.
func FuzzLoad(f *testing.F) {
	f.Add(linear(metro, env.Moves).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := load(klondike, write(t.TempDir(), "model.onnx", data)); err != nil && !usage.Is(err) && !errors.Is(err, onnx.ErrNoRuntime) {
			t.Fatalf("%v is not marked as bad input", err)
		}
	})
}
