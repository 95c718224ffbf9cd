package external

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// timeToFinish is how long a program may take to end once its input has.
	timeToFinish = 5 * time.Second
	// timeToDrain is how long its pipes are read once it has exited. A process that it started may hold them open.
	timeToDrain = 200 * time.Millisecond
	// timeoutTicks cuts the wait for an answer into parts, so that a pause of ours, as by Ctrl-Z, costs only one.
	timeoutTicks = 50
	// maxLineBytes holds probabilities and values for the legal actions of every slot.
	maxLineBytes = 16 << 20
	// maxRepliesBytes takes its place for an agent that reads text.
	maxRepliesBytes = 1 << 30
	keptStderr      = 2000
)

// process is a running program, with a goroutine on each of its pipes.
type process struct {
	cmd       *exec.Cmd
	killGroup func()
	stdin     io.WriteCloser
	stdout    *os.File
	stderr    tail
	// lines is closed at the end of the output, or at a line of more than maxLine bytes.
	lines     chan []byte
	maxLine   atomic.Int64
	isTooLong bool
	// exited is closed when the program and all that it started have ended.
	exited chan struct{}
}

func start(words []string) (_ *process, err error) {
	p := &process{cmd: exec.Command(words[0], words[1:]...), lines: make(chan []byte), exited: make(chan struct{})}
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	widen(p.cmd.Stdin.(*os.File))
	// The pipe of StdoutPipe would be closed at the program's exit, perhaps before its last answer is read.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childOut.Close() }()
	p.stdout, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = stdout, childOut, &p.stderr, timeToDrain
	if p.killGroup, err = startGroup(p.cmd); err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	p.maxLine.Store(maxLineBytes)
	go p.wait()
	go p.readLines()
	return p, nil
}

func (p *process) wait() {
	_ = p.cmd.Wait() // ProcessState says how it ended
	p.killGroup()
	close(p.exited)
	time.Sleep(timeToDrain)
	_ = p.stdout.Close()
}

func (p *process) readLines() {
	defer close(p.lines)
	var line []byte
	for output := bufio.NewReaderSize(p.stdout, 1<<16); ; {
		part, goesOn, err := output.ReadLine()
		line = append(line, part...)
		if p.isTooLong = int64(len(line)) > p.maxLine.Load(); p.isTooLong || err != nil {
			return
		}
		if !goesOn {
			p.lines <- line
			line = nil
		}
	}
}

// exchange sends a request, and returns the next line that the program prints.
func (p *process) exchange(ctx context.Context, request []byte, timeout time.Duration) ([]byte, error) {
	select {
	case line, more := <-p.lines:
		if more && json.Valid(line) {
			return nil, errAnsweredTwice
		} else if more {
			return nil, printedEarly(line)
		}
	default:
	}
	// The program may print, or exit, before it has read the request.
	written := make(chan struct{})
	go func() {
		_, _ = p.stdin.Write(request) // a program that has stopped reading is found out below
		close(written)
	}()
	line, err := p.nextLine(ctx, timeout)
	if err != nil {
		return nil, err
	}
	select {
	case <-written:
		return line, nil
	case <-time.After(time.Second):
		return nil, printedEarly(line)
	}
}

var errAnsweredTwice = errors.New("it answered one request twice; print one line for each request, and anything else to standard error")

func printedEarly(line []byte) error {
	return fmt.Errorf("it printed %.200q before it had read the request; print anything but answers to standard error", line)
}

// nextLine waits for a line, and for ever unless timeout is above 0.
func (p *process) nextLine(ctx context.Context, timeout time.Duration) ([]byte, error) {
	var ticks <-chan time.Time
	if timeout > 0 {
		ticks = time.Tick(max(timeout/timeoutTicks, time.Millisecond))
	}
	for range timeoutTicks {
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case line, more := <-p.lines:
			if !more {
				return nil, p.whyOutputEnded()
			}
			return line, nil
		}
	}
	return nil, fmt.Errorf("it hung: no answer came within %v; flush standard output after each answer, or give a longer `exec-timeout`", timeout)
}

// hasAnswerLeft ends the program's input, and reports whether it prints more answers than it had requests.
func (p *process) hasAnswerLeft(ctx context.Context) bool {
	_ = p.stdin.Close()
	line, _ := p.nextLine(ctx, timeToFinish)
	return json.Valid(line)
}

func (p *process) whyOutputEnded() error {
	if p.isTooLong {
		return fmt.Errorf("it printed a line of more than %d MiB, want a line of JSON for each request", p.maxLine.Load()>>20)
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
		p.killGroup()
		<-p.exited
	}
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
