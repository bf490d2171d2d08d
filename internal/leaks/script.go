package leaks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fitcheck/fitcheck/internal/remote"
)

// rootPrefix starts the name of the temporary folder that holds all copies.
const rootPrefix = "fitcheck-leaks-"

var errBudget = errors.New("the runs are used up; --runs gives more")

// A failure is a run in which the script ended badly, or left nothing to read. Any other error ends the audit.
type failure struct{ error }

func failed(err error) bool { return errors.As(err, new(failure)) }

// A script runs the user's command in private copies of the working folder.
type script struct {
	Options
	dir, data string // the working folder and the file, as absolute paths
	alias     string // the working folder as the shell spells it, perhaps through a link
	dataInfo  os.FileInfo
	folder    *folder
	root      string
	close     func()
	slots     chan struct{} // one for each run under way

	mu             sync.Mutex
	started, ended int
}

func newScript(o Options) (s *script, err error) {
	s = &script{Options: o, slots: make(chan struct{}, o.Jobs)}
	if s.alias, err = os.Getwd(); err != nil {
		return nil, err
	}
	if s.dir, err = filepath.EvalSymlinks(s.alias); err != nil {
		return nil, err
	}
	s.data = s.absolute(o.File)
	if s.dataInfo, err = os.Stat(s.data); err != nil {
		return nil, err
	}
	var extra []string
	for _, path := range o.Copy {
		extra = append(extra, s.absolute(path))
	}
	if s.folder, err = survey(s.dir, o.Command, extra); err != nil {
		return nil, fmt.Errorf("--copy: %w", err)
	}
	s.folder.omitted = slices.DeleteFunc(s.folder.omitted, func(path string) bool { return path == s.data })
	if s.root, err = os.MkdirTemp(s.absolute(os.TempDir()), rootPrefix); err != nil {
		return nil, err
	}
	dismiss, err := janitor(s.root)
	if err != nil {
		remove(s.root)
		return nil, err
	}
	s.close = func() {
		remove(s.root)
		dismiss()
	}
	return s, nil
}

func (s *script) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.dir, path)
}

// left is the number of runs that the budget still allows.
func (s *script) left() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Runs - s.started
}

// run starts the script once, on the file that write makes. If it ends well, read gets
// what it printed and the place of its predictions, before the copy is removed.
func (s *script) run(ctx context.Context, write func(io.Writer) error, read func(stdout []byte, predictions string) error) error {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	s.mu.Lock()
	number := s.started + 1
	s.started = min(number, s.Runs)
	s.mu.Unlock()
	if number > s.Runs {
		return errBudget
	}
	root := filepath.Join(s.root, strconv.Itoa(number))
	defer remove(root)
	if err := s.prepare(root, write); err != nil {
		return fmt.Errorf("cannot copy the working folder: %w", err)
	}
	stdout, err := s.execute(ctx, root)
	s.mu.Lock()
	if s.ended++; s.Progress != nil {
		s.Progress(s.ended)
	}
	s.mu.Unlock()
	if err == nil {
		if err = read(stdout, mirror(root, s.absolute(s.Predictions))); err != nil {
			err = failure{err}
		}
	}
	return err
}

// prepare makes one run's copy. It leaves out the predictions of an earlier run, and alters the file under each of its names.
func (s *script) prepare(root string, write func(io.Writer) error) error {
	names := []string{s.data}
	err := s.folder.copyTo(root, func(e entry) bool {
		same := os.SameFile(e.info, s.dataInfo)
		if same && e.path != s.data {
			names = append(names, e.path)
		}
		return same || e.path == s.absolute(s.Predictions)
	})
	for _, name := range names {
		err = errors.Join(err, create(mirror(root, name), 0o600, write))
	}
	if s.Predictions != "" {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(mirror(root, s.absolute(s.Predictions))), 0o700))
	}
	return errors.Join(err, os.MkdirAll(filepath.Join(root, ".tmp"), 0o700))
}

// command is the user's, with {} and each absolute path of the file or the working folder turned to the copy.
func (s *script) command(root string) []string {
	const slash = string(filepath.Separator)
	pairs := []string{"{}", mirror(root, s.data), s.data, mirror(root, s.data)}
	for _, dir := range []string{s.dir, s.alias} {
		if dir != filepath.Dir(dir) {
			pairs = append(pairs, dir+slash, mirror(root, s.dir)+slash)
		}
	}
	words := slices.Clone(s.Command)
	for i, word := range words {
		if word == s.dir || word == s.alias || strings.HasSuffix(word, "="+s.dir) {
			word += slash
		}
		words[i] = strings.NewReplacer(pairs...).Replace(word)
	}
	// A program that is named by its path runs from the copy if it is there.
	if program := s.Command[0]; filepath.Base(program) != program {
		if words[0] = s.absolute(program); exists(mirror(root, words[0])) {
			words[0] = mirror(root, words[0])
		}
	}
	return words
}

func (s *script) execute(ctx context.Context, root string) ([]byte, error) {
	limited := ctx
	if s.Timeout > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, s.Timeout)
		defer cancel()
	}
	words := s.command(root)
	stdout, stderr := &tail{limit: 1 << 20}, &tail{limit: 2000}
	cmd := exec.CommandContext(limited, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = mirror(root, s.dir), stdout, stderr, time.Second/2
	// Runs side by side share the cores, unless the user has chosen. The rest keeps a run's windows, caches and scratch files its own.
	threads := "OMP_NUM_THREADS=" + strconv.Itoa(max(runtime.GOMAXPROCS(0)/s.Jobs, 1))
	cmd.Env = slices.Concat([]string{threads}, cmd.Environ(),
		[]string{"MPLBACKEND=Agg", "PYTHONDONTWRITEBYTECODE=1", "TMPDIR=" + filepath.Join(root, ".tmp")})
	kill, err := remote.StartGroup(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	err = cmd.Wait()
	kill()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState.Success():
		return stdout.bytes(), nil
	case limited.Err() != nil:
		return nil, failure{fmt.Errorf("it gave no answer within %v; --timeout raises the limit", s.Timeout)}
	}
	said := stderr.bytes()
	if len(said) == 0 {
		said = stdout.bytes()
	}
	return nil, failure{fmt.Errorf("it ended with %w%s", err, strings.ReplaceAll(lastLines(said), root, ""))}
}

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	text  []byte
}

func (t *tail) Write(b []byte) (int, error) {
	if t.text = append(t.text, b...); len(t.text) > 2*t.limit {
		t.text = append(t.text[:0], t.bytes()...)
	}
	return len(b), nil
}

func (t *tail) bytes() []byte { return t.text[max(len(t.text)-t.limit, 0):] }

// lastLines is a clause that ends a message with a script's last output, if it had any.
func lastLines(output []byte) string {
	text := strings.TrimSpace(string(output[max(len(output)-2000, 0):]))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "; its last output:\n| " + strings.Join(lines[max(len(lines)-8, 0):], "\n| ")
}
