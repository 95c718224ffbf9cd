package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// TestMain lets a test start this program again as a stand-in for Patience, which asks a shell script once.
func TestMain(m *testing.M) {
	script := os.Getenv("ASK_SCRIPT")
	if script == "" {
		os.Exit(m.Run())
	}
	if _, err := must.Get(start([]string{"sh", "-c", script})).exchange(context.Background(), []byte("request\n"), time.Second); err != nil {
		fmt.Print(err)
	}
}

// startAsker returns once the script has written a number to the file pid.
func startAsker(t *testing.T, script string) (asker *exec.Cmd, pid int) {
	asker = exec.CommandContext(t.Context(), must.Get(os.Executable()))
	asker.Dir, asker.Env, asker.Stdout = t.TempDir(), append(os.Environ(), "ASK_SCRIPT="+script), new(bytes.Buffer)
	must.Get(0, asker.Start())
	waitUntil(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(asker.Dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return asker, pid
}

func waitUntil(t *testing.T, isSo func() bool) {
	t.Helper()
	for began := time.Now(); !isSo(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			t.Fatal("waited in vain")
		}
	}
}

func TestAPauseIsNoHang(t *testing.T) {
	t.Parallel()
	asker, _ := startAsker(t, "read request; echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo {}")
	must.Get(0, asker.Process.Signal(syscall.SIGSTOP))
	time.Sleep(1200 * time.Millisecond)
	must.Get(0, asker.Process.Signal(syscall.SIGCONT))
	time.Sleep(50 * time.Millisecond)
	must.Get(0, os.WriteFile(filepath.Join(asker.Dir, "go"), nil, 0o666))
	if err := asker.Wait(); err != nil || fmt.Sprint(asker.Stdout) != "" {
		t.Errorf("it ended with %v: %s", err, asker.Stdout)
	}
}

func TestAProgramsChildEndsWhenWeAreKilled(t *testing.T) {
	t.Parallel()
	asker, child := startAsker(t, "read request; sleep 60 & echo $! >pid; wait")
	must.Get(0, asker.Process.Kill())
	_ = asker.Wait()
	waitUntil(t, func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", child))
		return err != nil || bytes.Contains(status, []byte("zombie"))
	})
}

func TestAnExitIsNamedThoughAChildHoldsThePipe(t *testing.T) {
	t.Parallel()
	// The child leaves the group, and lives until its input ends.
	err := playScript(t, "exec 3<&0; setsid sh -c 'cat <&3 >/dev/null; :' & sleep 0.2; exit 3")
	if err == nil || !strings.Contains(err.Error(), "it exited before it answered (exit status 3)") {
		t.Errorf("got %v", err)
	}
}

func TestASecondAnswerIsNamed(t *testing.T) {
	t.Parallel()
	const first, illegal = `echo '{"actions":[FIRST]}'; `, `echo '{"actions":[999]}'; `
	for script, isTwice := range map[string]bool{
		first + illegal + "cat >/dev/null; " + first:                 true,
		first + "sleep 0.3; " + illegal + "cat >/dev/null; " + first: true,
		first + "sleep 0.3; " + illegal + "cat >/dev/null; echo bye": false,
	} {
		if err := playScript(t, "read greeting; "+script); err == nil || errors.Is(err, errAnsweredTwice) != isTwice {
			t.Errorf("%s gave %v", script, err)
		}
	}
}

// playScript puts an opening position to a shell script twice. FIRST stands for its first legal action.
func playScript(t *testing.T, script string) error {
	game := must.Get(games.Parse("metro"))
	state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
	env.Train.Fill(deal, 0)
	must.Get(0, state.Reset(deal))
	state.ViewInto(view)
	script = strings.ReplaceAll(script, "FIRST", fmt.Sprint(int(view.Legal(nil)[0])))
	program := must.Get(New(game, shellquote.Join("sh", "-c", script), 20*time.Second))
	t.Cleanup(program.Close)
	if err := new(agents.Decision).Ask(agent{program}, view, nil); err != nil {
		return err
	}
	return new(agents.Decision).Ask(agent{program}, view, nil)
}
