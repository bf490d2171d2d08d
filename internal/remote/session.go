// Package remote turns the functions of another process into subjects.
//
// The laws stay in Go. An adapter in the other process only carries calls, by
// the protocol of docs/protocol.md; package adapters has those for Python and R.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
)

// Options says what to run, and for how long.
type Options struct {
	Command      []string
	Timeout      time.Duration // for each call
	StartTimeout time.Duration // until the subjects are declared
	Echo         io.Writer     // if not nil, gets all that the process prints

	// Parent, if not nil, leads to an adapter that has started this program. It stands in place of all else.
	Parent *Streams

	// Sole promises that the program starts no other process while the session
	// lasts. Close can then also end daemons that the command has left behind.
	Sole bool
}

// Streams lead from and to an adapter.
type Streams struct {
	From io.Reader
	To   io.Writer
}

// Session is a command's subjects. It keeps one process, and starts another
// when a subject has brought that down. Its methods may be called concurrently.
type Session struct {
	ctx      context.Context
	options  Options
	dir      string // holds the adapters
	env      []string
	declared []declaration
	sweep    func() // ends orphans, if not nil

	mu       sync.Mutex // held for a whole exchange
	process  *process   // nil if the adapter is this program's parent
	from     *reader    // nil after a failure
	to       io.Writer  // if the adapter no longer reads, from finds out why
	raw      bool       // the adapter takes arrays as bytes
	broken   map[string]error
	versions map[string]string

	handles atomic.Int64 // of models
	queueMu sync.Mutex
	queue   []request // they need no reply, and go with the next request that does
}

// Start runs the command and reads its subjects. The caller must close the session.
func Start(ctx context.Context, options Options) (*Session, error) {
	s := &Session{ctx: ctx, options: options, broken: map[string]error{}, versions: map[string]string{}}
	if options.Parent != nil {
		return s, s.greet(options.Parent.From, options.Parent.To, io.Discard)
	}
	var err error
	if s.dir, err = os.MkdirTemp("", "fitcheck-"); err != nil {
		return nil, err
	}
	if options.Sole {
		s.sweep = adoptOrphans()
	}
	if s.env, err = install(s.dir); err == nil {
		err = s.start()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the process and all that it started.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		s.process.stop(timeToExit)
	}
	if s.sweep != nil {
		s.sweep()
	}
	os.RemoveAll(s.dir)
}

// Versions returns those of the language and of the libraries loaded so far, by name.
func (s *Session) Versions() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.versions)
}

// Seed sets the process's global random generators before the next call, so
// that code which draws from them gives the same findings when replayed.
func (s *Session) Seed(seed uint64) {
	s.enqueue(request{Op: "seed", Seed: uint32(seed%(1<<31-1)) + 1}) // R's integers have 31 bits
}

func (s *Session) enqueue(r request) {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	s.queue = append(s.queue, r)
}

func (s *Session) dequeue() []request {
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	queue := s.queue
	s.queue = nil
	return queue
}

func (s *Session) start() error {
	if s.options.Parent != nil {
		return call.Fault("the adapter has failed, and cannot be started again")
	}
	p, err := launch(s.ctx, s.options.Command, s.env, s.options.Echo)
	if err != nil {
		return call.Fault(err.Error())
	}
	s.process = p
	return s.greet(p.stdout, p.stdin, p.output)
}

// greet reads the adapter's hello.
func (s *Session) greet(from io.Reader, to, noise io.Writer) error {
	defer s.limit(s.options.StartTimeout, "--start-timeout").Stop()
	s.from, s.to = newReader(from, noise), to
	hello, err := s.from.next()
	if err == nil {
		err = s.accept(hello)
	}
	if err != nil {
		if err = s.fail(err); hello == nil && s.process != nil && s.process.cmd.ProcessState.Success() {
			return fmt.Errorf("no subjects: the file must end by calling serve(), but %w", err)
		}
		return err
	}
	maps.Copy(s.versions, hello.Versions)
	s.declared, s.raw = hello.Subjects, hello.Raw
	return nil
}

// limit ends the process unless the timer is stopped within d.
// A parent has no limit, which also lets a subject wait in a debugger.
func (s *Session) limit(d time.Duration, flag string) *time.Timer {
	p := s.process
	return time.AfterFunc(d, func() {
		if p != nil {
			p.interrupt(fmt.Errorf("gave no answer within %v (%s raises the limit)", d, flag))
		}
	})
}

// fail gives up the adapter, and says what happened.
func (s *Session) fail(err error) error {
	s.from = nil
	if s.process != nil {
		return s.process.explain(err)
	} else if errors.Is(err, io.EOF) {
		return call.Fault("the adapter closed standard input")
	}
	return call.Fault("the adapter " + err.Error())
}

func (s *Session) accept(hello *message) error {
	switch {
	case hello.Op != "hello":
		return fmt.Errorf("broke the protocol: it began with %q, not hello", hello.Op)
	case hello.Protocol != version:
		return fmt.Errorf("speaks protocol %d, and this fitcheck speaks %d", hello.Protocol, version)
	case len(hello.Subjects) == 0:
		return errors.New("declared no subjects")
	case s.declared != nil && !reflect.DeepEqual(s.declared, hello.Subjects):
		return errors.New("declared other subjects when it was started again")
	}
	seen := map[string]bool{}
	for _, d := range hello.Subjects {
		if d.Name == "" || seen[d.Name] {
			return fmt.Errorf("declared the name %q, but each subject needs one of its own", d.Name)
		}
		seen[d.Name] = true
	}
	return nil
}

// do sends one of a subject's requests, and returns the values of the reply. An error is a [refusal], or else wraps
// [call.ErrProcess] and is then the answer to all that the subject is asked: a hang costs its time once.
func (s *Session) do(subject string, r request) ([][]float64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.broken[subject]; err != nil {
		return nil, err
	}
	values, err := s.exchange(r)
	if errors.Is(err, call.ErrProcess) {
		s.broken[subject] = err
	}
	return values, err
}

func (s *Session) exchange(r request) ([][]float64, error) {
	if s.from == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	defer s.limit(s.options.Timeout, "--timeout").Stop()
	_, _ = s.to.Write(encodeBatch(append(s.dequeue(), r), s.raw))
	reply, err := r.await(s.from, s.to)
	if err != nil {
		return nil, s.fail(err)
	}
	maps.Copy(s.versions, reply.Versions)
	for i, arg := range r.Args {
		if a, ok := arg.(*array); ok && reply.Changed[i] != nil {
			a.overwrite(reply.Changed[i].unpack())
		}
	}
	switch reason := fmt.Sprintf("%.1500s", reply.Reason); reply.Op {
	case "invalid":
		return nil, call.Fault(reason)
	case "refuse":
		return nil, refusal(reason)
	}
	return data.Map(reply.Values, floats.unpack), nil
}

// await serves the probe until r's reply comes.
func (r request) await(from *reader, to io.Writer) (*message, error) {
	for {
		m, err := from.next()
		switch {
		case err != nil:
			return nil, err
		case m.Op == "fit" && r.probe != nil:
			r.probe.fit(m)
		case m.Op == "predict" && r.probe != nil:
			_, _ = to.Write(encodeLine(r.probe.predict(m)))
		case m.Op == "return" || m.Op == "refuse" || m.Op == "invalid":
			return m, nil
		default:
			return nil, fmt.Errorf("broke the protocol: %q came in place of a reply", m.Op)
		}
	}
}
