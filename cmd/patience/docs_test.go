package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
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

func manual(t *testing.T) map[string]string { return readAll(t, "README.md", "docs/*.md") }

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
	for _, code := range readAll(t, "datasets/example_test.go", "env/example_test.go", "env/solver/example_test.go", "docs/ladders/*.go") {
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
