package main

import (
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/internal/must"
)

// readAll returns the files that match the patterns, by path.
func readAll(t *testing.T, patterns ...string) map[string]string {
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("../..", pattern))
		if len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[path] = string(text)
		}
	}
	return files
}

func manual(t *testing.T) map[string]string { return readAll(t, "*.md", "docs/*.md") }

func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func codeBlocks(language, page string) []string {
	return submatches("(?s)```"+language+"\n(.*?)```", page)
}

func TestTheManualShowsOnlyRealFlags(t *testing.T) {
	for _, page := range manual(t) {
		for line := range strings.Lines(strings.Join(codeBlocks("sh", page), "")) {
			checkExampleFlags(t, strings.TrimPrefix(line, "bin/"))
		}
	}
}

func TestTheManualsGoCodeComesFromExamples(t *testing.T) {
	flatten := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var tested string
	for _, code := range readAll(t, "datasets/example_test.go", "env/example_test.go", "env/solver/example_test.go",
		"docs/*.go", "examples/*/*.go", "train/autograd/model.go", "train/autograd/value.go") {
		tested += flatten(code)
	}
	for path, page := range manual(t) {
		for _, block := range codeBlocks("go", page) {
			if !strings.Contains(tested, flatten(block)) {
				t.Errorf("%s shows code that no test runs:\n%s", path, block)
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, notInAnchors := manual(t), regexp.MustCompile(`[^\w -]`)
	for path, page := range pages {
		for _, link := range submatches(`\]\(([^):]+)\)`, page) {
			target := path
			file, anchor, _ := strings.Cut(link, "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			isAnchor := func(heading string) bool {
				return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(submatches(`(?m)^#+ (.*)`, pages[target]), isAnchor) {
				t.Errorf("%s links to %s, which is missing", path, link)
			}
		}
	}
}

func readPage(name string) string {
	return string(must.Get(os.ReadFile(filepath.Join("../../docs", name))))
}

// shownCommands returns the lines of a page's shell blocks that hold some text.
func shownCommands(page, text string) []string {
	lines := strings.Split(strings.Join(codeBlocks("sh", page), ""), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, text) })
}

// runShown runs a command of the manual in dir, and returns its standard output.
func runShown(t *testing.T, dir, line string) string {
	t.Helper()
	words := must.Get(shellquote.Split(line))
	command := exec.Command(words[0], words[1:]...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, &stderr)
	}
	return string(stdout)
}

// saveFiles returns a new folder with each file that a page tells its reader to save.
func saveFiles(t *testing.T, page string) string {
	dir := t.TempDir()
	for _, match := range regexp.MustCompile("(?s)Save (?:this|it) as `(.*?)`.\n\n```.*?\n(.*?)```").FindAllStringSubmatch(page, -1) {
		must.Get(0, os.WriteFile(filepath.Join(dir, match[1]), []byte(match[2]), 0o666))
	}
	return dir
}

func needPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not on PATH")
	}
}

// A page's commands build on one another. Python's tests run those that stand beside its code.
func TestTheManualsCommandsRunTrainingIncluded(t *testing.T) {
	needTorch(t)
	needPython(t)
	for path, page := range readAll(t, "README.md", "docs/*.md") {
		var script string
		for section := range strings.SplitSeq(page, "\n## ") {
			for _, block := range codeBlocks("sh", section) {
				if !strings.Contains(section, "import patience_rl") && strings.Contains(block, "patience ") && !notOnlyTheProgram.MatchString(block) {
					script += shrunk(block)
				}
			}
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			shell := exec.Command("sh", "-ec", script)
			shell.Dir = saveFiles(t, page)
			if printed, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s\n%s", err, script, printed)
			}
		})
	}
}

var notOnlyTheProgram = regexp.MustCompile(`(?m)^(make|pip|cd|go) |patience-`)

// shrunk returns commands that take a moment.
func shrunk(commands string) string {
	commands = regexp.MustCompile(`--episodes \d{3,}`).ReplaceAllString(commands, "--episodes 100")
	commands = regexp.MustCompile(`(--agent search.*--episodes) \d+`).ReplaceAllString(commands, "$1 1")
	return regexp.MustCompile(`--(steps|time) \w+`).ReplaceAllString(commands, "--steps 500 --games 16 --eval-episodes 4")
}

func TestTheFirstPagesComparisonPrintsWhatItShows(t *testing.T) {
	page := readPage("start.md")
	got := runShown(t, t.TempDir(), shownCommands(page, "--agent advice")[0])
	if want := codeBlocks("text", page)[0]; !strings.HasSuffix(got, want) {
		t.Errorf("it prints:\n%s\nbut the page shows:\n%s", got, want)
	}
}

func TestTheManualStaysShort(t *testing.T) {
	words := 0
	for _, page := range readAll(t, "README.md", "docs/*.md") {
		words += len(strings.Fields(page))
	}
	if words > 23_000 {
		t.Errorf("the manual has %d words; make room for what is new", words)
	}
}

func TestTheProtocolsAgentTakesTheActionsInTurn(t *testing.T) {
	needPython(t)
	dir := saveFiles(t, readPage("protocol.md"))
	// There are more games than slots, so that some take over another's.
	runShown(t, dir, "patience export --game metro:observation=planes --agent 'exec:python3 turns.py' --episodes 1200 --out data")
	for step, err := range must.Get(datasets.Open(filepath.Join(dir, "data"))).Steps() {
		if err != nil || step.Action != step.Legal[step.Number%len(step.Legal)] {
			t.Fatalf("got %+v, %v", step, err)
		}
	}
}

// The checksums are of what the first release wrote. The manual promises these rows for ever.
func TestTheStandardDatasetsKeepTheirRows(t *testing.T) {
	want := map[string]uint32{
		"metro/random": 0xc5b8eec2, "metro/medium": 0x4f4bd239, "metro/expert": 0x0b7fd2fe,
		"draw3/random": 0xcc21406d, "draw3/medium": 0xd42c4171, "draw3/expert": 0x1d7fc3b9,
	}
	dir, page := t.TempDir(), readPage("datasets.md")
	for name, checksum := range want {
		runShown(t, dir, shownCommands(page, "--out "+name)[0]+" --episodes 50")
		rows := crc32.NewIEEE()
		for step, err := range must.Get(datasets.Open(filepath.Join(dir, name))).Steps() {
			if err != nil {
				t.Fatal(err)
			}
			must.Get(rows.Write(slices.Concat(step.Observation, step.Move)))
		}
		if rows.Sum32() != checksum {
			t.Errorf("%s has other rows; keep the old agent under a version, and name that in docs/datasets.md", name)
		}
	}
}
