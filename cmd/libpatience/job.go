//go:build cgo

package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/patience-rl/patience/internal/usage"
)

// A job is long work on a goroutine of its own. A request named start_… begins
// one, and the caller repeats the request continue until the result comes. So
// the caller never has to be called back, and is soon free to notice a Ctrl-C.
// The first byte of each reply says what the rest is.
const (
	replyPending  = 'P' // nothing
	replyQuestion = 'Q' // a request of package wire, which the next continue answers in Answer
	replyResult   = 'R'
)

const longestWait = 50 * time.Millisecond

type job struct {
	cancel    context.CancelFunc
	questions chan []byte
	answers   chan []byte
	// question is used again once it has been answered, as it may be megabytes.
	question []byte
	asking   sync.Mutex
	// done is closed once result and err are set.
	done   chan struct{}
	result []byte
	err    error
}

// asJob suits a handler that uses none of the caller's memory.
func asJob(work handler) handler {
	return func(s *session, r request) (any, error) {
		_, _ = s.stopJob(r)
		j := &job{questions: make(chan []byte), answers: make(chan []byte, 1), done: make(chan struct{})}
		r.ctx, j.cancel = context.WithCancel(r.ctx)
		s.job = j
		go func() {
			defer close(j.done)
			j.result, j.err = encoded(func() (any, error) { return work(s, r) })
		}()
		return s.continueJob(request{})
	}
}

func (s *session) continueJob(r request) (any, error) {
	j := s.job
	if j == nil || r.Answer != nil && len(j.answers) > 0 {
		return nil, usage.Errorf("no job is under way, or it has asked nothing")
	}
	if r.Answer != nil {
		j.answers <- r.Answer
	}
	select {
	case question := <-j.questions:
		return question, nil
	case <-j.done:
		_, _ = s.stopJob(r)
		return append([]byte{replyResult}, j.result...), j.err
	case <-time.After(longestWait):
		return []byte{replyPending}, nil
	}
}

// stopJob returns once any job has ended, and an export has kept its finished games.
func (s *session) stopJob(request) (any, error) {
	if s.job != nil {
		s.job.cancel()
		<-s.job.done
		s.job = nil
	}
	return nil, nil
}

// ask hands the caller a question for one of its policies, and waits for the answer.
func (j *job) ask(ctx context.Context, policy int, question []byte) ([]byte, error) {
	j.asking.Lock()
	defer j.asking.Unlock()
	j.question = append(fmt.Appendf(j.question[:0], "%c%d\n", replyQuestion, policy), question...)
	select {
	case j.questions <- j.question:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	select {
	case answer := <-j.answers:
		return answer, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
