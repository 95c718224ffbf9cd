package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patience-rl/patience/train/torch"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"patience": main, "agent": sampleAgent})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/script"))
}

// needTorch skips a test without libtorch. With it, `make test` picks tests by their names.
func needTorch(t *testing.T) {
	if !strings.Contains(t.Name(), "Training") {
		t.Fatal("a test that needs libtorch must have Training in its name")
	}
	if !torch.Built {
		t.Skip("needs libtorch: run make test")
	}
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "unterminate": unterminate},
		Setup: func(e *testscript.Env) error {
			shipped, err := filepath.Abs("../../agents/policy/shipped")
			e.Setenv("SHIPPED", shipped)
			return err
		},
	}
}

// unterminate takes the last line break off a file.
func unterminate(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.TrimSuffix(ts.ReadFile(args[0]), "\n")), 0o666))
}

// exits runs "exits STATUS PROGRAM ARG…" and demands that exact status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
