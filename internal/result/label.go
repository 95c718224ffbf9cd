package result

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/patience-rl/patience/internal/output"
)

var (
	// modelPath matches a model's file, as an agent or as the option of one.
	modelPath = regexp.MustCompile(`^(\w+:(?:.*,)?policy="?)?(.*?\.(?:safetensors|onnx))`)
	script    = regexp.MustCompile(`^[^-=][^=]*\.(py|js|mjs|ts|sh|rb|pl|lua|jl|R|jar)$`)
	// numbered matches what tells an agent from an earlier one with the same label.
	numbered = regexp.MustCompile(` \(\d+\)$`)
)

// Label returns an agent's name as results may show it to others. An exec: agent keeps only
// its script's or its program's name, and a model outside the working folder only its own.
func Label(name string) string {
	if command, isProgram := strings.CutPrefix(name, "exec:"); isProgram {
		return "exec:" + programName(command) + numbered.FindString(name)
	}
	match := modelPath.FindStringSubmatch(name)
	if match == nil || filepath.IsLocal(match[2]) {
		return name
	}
	dir, file := filepath.Split(match[2])
	// Every run's policy has the same name.
	if output.Exists(filepath.Join(dir, "run.json")) {
		file = filepath.Base(dir) + "/" + file
	}
	return match[1] + file + name[len(match[0]):]
}

func programName(command string) string {
	words, _ := shellquote.Split(command)
	for _, word := range words {
		if script.MatchString(word) {
			return filepath.Base(word)
		}
	}
	if len(words) == 0 {
		return ""
	}
	return filepath.Base(words[0])
}
