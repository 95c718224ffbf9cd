package external

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const (
	// timeToFinish is how long a program may take to end once its input has.
	timeToFinish = 5 * time.Second
	// maxLineBytes holds probabilities and values for the legal actions of every slot.
	maxLineBytes = 16 << 20
	keptStderr   = 2000
)

// process is a running program, with a goroutine on each of its pipes.
type process struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	stderr        tail
	// lines is closed at the end of the output, once readErr is set.
	lines   chan []byte
	readErr error
	// exited is closed when the program and all that it started have ended.
	exited chan struct{}
}

func start(words []string) (_ *process, err error) {
	p := &process{cmd: exec.Command(words[0], words[1:]...), lines: make(chan []byte), exited: make(chan struct{})}
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer closeAll(childIn, childOut)
	p.stdin, p.stdout = stdin, stdout
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, &p.stderr
	// A process that the program started may hold its standard error open.
	p.cmd.WaitDelay = 100 * time.Millisecond
	isolate(p.cmd)

	if err = errors.Join(inErr, outErr); err == nil {
		widen(childIn)
		started := make(chan error)
		go p.run(started)
		err = <-started
	}
	if err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	go p.readLines()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (p *process) run(started chan<- error) {
	// Linux kills the program when the thread that started it ends, so that thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	_ = p.cmd.Wait() // ProcessState says how it ended
	killAll(p.cmd.Process)
	close(p.exited)
}

func (p *process) readLines() {
	defer close(p.lines)
	lines := bufio.NewScanner(p.stdout)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		p.lines <- []byte(lines.Text())
	}
	p.readErr = lines.Err()
}

// exchange sends a request, and returns the next line that the program prints.
func (p *process) exchange(ctx context.Context, request []byte, timeout time.Duration) ([]byte, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf(
			"it hung: no answer came within %v; flush standard output after each answer, or give a longer `exec-timeout`", timeout))
		defer cancel()
	}
	// The program may print, or exit, before it has read the request.
	written := make(chan struct{})
	go func() {
		_, _ = p.stdin.Write(request) // a program that has stopped reading is found out below
		close(written)
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case line, more := <-p.lines:
		if !more {
			return nil, p.whyOutputEnded()
		}
		select {
		case <-written:
			return line, nil
		case <-time.After(time.Second):
			return nil, fmt.Errorf("it printed %.200q before it had read the request; print anything but answers to standard error", line)
		}
	}
}

func (p *process) whyOutputEnded() error {
	if p.readErr != nil {
		return fmt.Errorf("it printed a line of more than %d MiB, want a line of JSON for each request", maxLineBytes>>20)
	}
	select {
	case <-p.exited:
		return fmt.Errorf("it exited before it answered (%v)", p.cmd.ProcessState)
	case <-time.After(timeToFinish):
		return errors.New("it closed its standard output before it answered")
	}
}

// stop ends the program's input, and kills it if it is still there after grace.
func (p *process) stop(grace time.Duration) {
	_ = p.stdin.Close()
	go func() {
		for range p.lines {
			// What it prints now is no answer, but must not block it.
		}
	}()
	select {
	case <-p.exited:
	case <-time.After(grace):
		killAll(p.cmd.Process)
		<-p.exited
	}
	_ = p.stdout.Close()
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(len(*t)-keptStderr, 0):]
	return len(data), nil
}

// quote returns the text as the end of an error's message.
func (t tail) quote() string {
	text := strings.TrimSpace(string(t))
	if text == "" {
		return ""
	}
	return "\nIts standard error ended with:\n" + text
}
