package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/output"
)

// background is the program, running in a folder.
type background struct {
	*exec.Cmd
	t      *testing.T
	stderr bytes.Buffer
}

func prepareLine(t *testing.T, dir, line string, more ...string) *background {
	b := &background{Cmd: exec.CommandContext(t.Context(), "patience", append(strings.Fields(line), more...)...), t: t}
	b.Dir, b.Stderr = dir, &b.stderr
	return b
}

func startLine(t *testing.T, dir, line string, more ...string) *background {
	b := prepareLine(t, dir, line, more...)
	must.Get(0, b.Start())
	return b
}

func (b *background) expect(status int, words string) {
	b.t.Helper()
	_ = b.Wait()
	if got := b.ProcessState.ExitCode(); got != status || !strings.Contains(b.stderr.String(), words) {
		b.t.Errorf("%v ended with %d and %q, want %d and %q", b.Args, got, &b.stderr, status, words)
	}
}

func waitUntil(t *testing.T, what string, isSo func() bool) {
	t.Helper()
	for began := time.Now(); !isSo(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func waitForFile(t *testing.T, pattern ...string) {
	t.Helper()
	waitUntil(t, fmt.Sprint(pattern, " is there"), func() bool { return len(must.Get(filepath.Glob(filepath.Join(pattern...)))) > 0 })
}

func TestAHangUpKeepsAnExportsGames(t *testing.T) {
	dir := t.TempDir()
	export := startLine(t, dir, "export --game metro --agent random --episodes 100000000 --out data")
	waitForFile(t, dir, "data", ".unfinished-0*", "steps-*")
	must.Get(0, export.Process.Signal(syscall.SIGHUP))
	export.expect(exitInterrupted, "--resume")
	startLine(t, dir, "export --game metro --agent random --episodes 100000000 --out data").expect(exitBadInput, "unfinished")
}

func TestOneEvaluationAtATime(t *testing.T) {
	checkOneWriter(t, "eval --game metro --agent random --episodes 100000000 --out r", ".unfinished-evaluation/games")
}

func TestOneTrainingAtATime(t *testing.T) {
	needTorch(t)
	checkOneWriter(t, "train ppo --game metro --steps 1000M --hidden 16 --eval-episodes 10 --out r", "checkpoint.safetensors")
}

// checkOneWriter starts a line twice more, once the first has written the file sign.
func checkOneWriter(t *testing.T, line, sign string) {
	dir := t.TempDir()
	first := startLine(t, dir, line)
	waitForFile(t, dir, "r", sign)
	for _, flag := range []string{"--resume", "--force"} {
		startLine(t, dir, line, flag).expect(exitBadInput, "is being written by another process")
	}
	must.Get(0, first.Process.Signal(syscall.SIGHUP))
	first.expect(exitInterrupted, "interrupted")
}

func TestAClosedPipeLosesNoResult(t *testing.T) {
	dir := t.TempDir()
	eval := prepareLine(t, dir, "eval --game metro --agent heuristic --agent random --out e --trace t.jsonl")
	reader, writer, err := os.Pipe()
	must.Get(0, err)
	must.Get(0, reader.Close())
	eval.Stdout, eval.Stderr = writer, writer
	must.Get(0, eval.Start())
	eval.expect(exitClosedPipe, "")
	if files := resultIn(dir, true); len(files) != 3 || strings.Count(files["t.jsonl"], "\n") != 2000 {
		t.Errorf("it left %d files", len(files))
	}
}

func TestAFileSystemWithoutLocksDrawsAWarning(t *testing.T) {
	if _, err := exec.LookPath("strace"); err != nil || exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("needs strace, to make flock fail")
	}
	dir := t.TempDir()
	export := prepareLine(t, dir, "")
	export.Path = must.Get(exec.LookPath("strace"))
	export.Args = strings.Fields("strace -f -o calls -e trace=flock,openat -e inject=flock:error=ENOLCK patience export --game metro --agent random --episodes 5 --out data")
	must.Get(0, export.Start())
	export.expect(0, "cannot lock")
	if !bytes.Contains(must.Get(os.ReadFile(filepath.Join(dir, "calls"))), []byte(`/lock", O_RDWR`)) || !output.Exists(filepath.Join(dir, "data", "README.md")) {
		t.Error("the lock's file was not opened for writing, or the export did not finish")
	}
}

func TestNoProcessOfAnAgentIsLeft(t *testing.T) {
	dir := t.TempDir()
	eval := startLine(t, dir, "eval --game metro --agent", "exec:agent hangs")
	var agent, child int
	waitUntil(t, "the agent hangs", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pids"))
		n, _ := fmt.Sscan(string(text), &agent, &child)
		return n == 2
	})
	must.Get(0, eval.Process.Signal(syscall.SIGTERM))
	eval.expect(exitInterrupted, "interrupted")
	for _, pid := range []int{agent, child} {
		waitUntil(t, "the agent's processes end", func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			return err != nil || bytes.Contains(status, []byte("zombie"))
		})
	}
}

func TestAHangUpRestoresTheTerminal(t *testing.T) {
	control := must.Get(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	defer func() { _ = control.Close() }()
	must.Get(0, unix.IoctlSetPointerInt(int(control.Fd()), unix.TIOCSPTLCK, 0))
	terminal := must.Get(os.OpenFile(fmt.Sprint("/dev/pts/", must.Get(unix.IoctlGetInt(int(control.Fd()), unix.TIOCGPTN))), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer func() { _ = terminal.Close() }()
	go func() { _, _ = io.Copy(io.Discard, control) }()
	echoes := func() bool {
		return must.Get(unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)).Lflag&unix.ECHO != 0
	}

	play := prepareLine(t, t.TempDir(), "play --game metro")
	play.Stdin, play.Stdout, play.Env = terminal, terminal, append(os.Environ(), "TERM=xterm")
	must.Get(0, play.Start())
	waitUntil(t, "the terminal is raw", func() bool { return !echoes() })
	must.Get(0, play.Process.Signal(syscall.SIGHUP))
	play.expect(exitInterrupted, "interrupted")
	if !echoes() {
		t.Error("the terminal is still raw")
	}
}
