package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fitcheck/fitcheck/internal/call"
)

const (
	grace      = 500 * time.Millisecond // for a process to end after a signal, and for its pipes to drain
	timeToExit = 2 * time.Second        // for a process to end by itself once its input has ended
)

// process is one run of the user's command.
type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.Reader
	output *tail

	interrupt context.CancelCauseFunc // ends the process; the cause says why
	ctx       context.Context
	exited    chan struct{} // closed once the process and all that it started are gone
}

func launch(ctx context.Context, command, env []string, echo io.Writer) (*process, error) {
	stdout, childOut, err := os.Pipe() // not StdoutPipe, which Wait closes with a last reply unread
	if err != nil {
		return nil, err
	}
	defer childOut.Close()

	p := &process{stdout: stdout, output: &tail{echo: echo}, exited: make(chan struct{})}
	p.ctx, p.interrupt = context.WithCancelCause(ctx)
	p.cmd = exec.CommandContext(p.ctx, command[0], command[1:]...)
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = env, childOut, p.output, grace
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) } // Python then says where it was

	var killGroup func()
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		killGroup, err = startGroup(p.cmd)
	}
	if err != nil {
		p.interrupt(err)
		stdout.Close()
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // explain reads the status
		killGroup()
		close(p.exited)
		time.AfterFunc(grace, func() { stdout.Close() }) // a daemon may still hold the other end
	}()
	return p, nil
}

// stop ends the process, which first gets some time to do so by itself.
func (p *process) stop(patience time.Duration) {
	p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(patience):
	}
	p.interrupt(errors.New("closed its standard output"))
	<-p.exited
}

// explain ends a process that failed with err, and says what happened and what it last printed.
func (p *process) explain(err error) error {
	if errors.Is(err, io.EOF) {
		timedOut := context.Cause(p.ctx)
		p.stop(timeToExit)
		err = cmp.Or(timedOut, fmt.Errorf("ended (%v)", p.cmd.ProcessState))
	}
	defer p.stop(0) // after the output is taken, which stopping adds to
	return call.Fault(fmt.Sprintf("the process %v%s", err, p.output))
}

// tail keeps the end of what a process prints.
type tail struct {
	mu   sync.Mutex
	text []byte
	echo io.Writer // may be nil
}

const tailBytes, tailLines = 2000, 15

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.echo != nil {
		_, _ = t.echo.Write(b)
	}
	t.text = last(append(t.text, b...), tailBytes)
	return len(b), nil
}

// String is a clause to end a message with, or empty if nothing was printed.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return ""
	}
	return "; its last output:\n| " + strings.Join(last(strings.Split(text, "\n"), tailLines), "\n| ")
}

func last[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }
