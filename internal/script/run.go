package script

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A run is one start of a command. Its private folder holds files under their whole paths, so that ".." leads to
// no file of the user's. Under an overlay these are the files that differ from the user's; otherwise they are a copy.
type run struct {
	*project
	protection Protection
	jobs       int
	root       string   // the private folder
	hidden     []string // the user's files that the run must not find
	env        []string
}

// The parts of the private folder.
const filesDir, scratchDir = "files", "tmp"

// scratch is the run's TMPDIR, which has the same path inside the run and outside.
func (r *run) scratch() string { return filepath.Join(r.root, scratchDir) }

func (r *run) shared() string { return filepath.Join(r.scratch(), ".fitcheck") }

// mirror is the place of an absolute path in the private folder.
func (r *run) mirror(path string) string {
	return filepath.Join(r.root, filesDir, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// private is the place in the private folder of what the run writes to one of the user's paths.
func (r *run) private(path string) string {
	if path = r.absolute(path); r.protection == Overlay {
		path = filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
	}
	return r.mirror(path)
}

// visible is the path under which the run finds one of the user's.
func (r *run) visible(path string) string {
	if r.protection == Overlay {
		return path
	}
	return r.mirror(path)
}

// prepare fills the private folder.
func (r *run) prepare(in Input) error {
	err := os.Mkdir(r.scratch(), 0o700)
	if path := r.data; in.Data != nil {
		if r.protection == Overlay {
			path = resolve(path)
		}
		err = errors.Join(err, create(r.mirror(path), 0o600, in.Data))
	}
	if in.Collect != "" {
		in.Hide = append(slices.Clip(in.Hide), in.Collect)
	}
	for _, path := range in.Hide {
		r.hidden = append(r.hidden, r.absolute(path))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(r.private(path)), 0o700))
	}
	if r.protection != Overlay {
		return errors.Join(err, r.copyProject(in))
	}
	// In a user namespace an overlay cannot copy a folder of another user's, such as /home, to write below it.
	for _, path := range slices.Concat(r.named, []string{r.dir, r.home, os.TempDir()}) {
		if !isDir(path) {
			path = filepath.Dir(path)
		}
		if isDir(path) {
			err = errors.Join(err, os.MkdirAll(r.mirror(resolve(path)), 0o755))
		}
	}
	return err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// environment is the user's, turned to the private folder. Runs share the cores unless the user has chosen.
func (r *run) environment() []string {
	env := []string{"OMP_NUM_THREADS=" + strconv.Itoa(max(runtime.GOMAXPROCS(0)/max(r.jobs, 1), 1))}
	for _, variable := range os.Environ() {
		env = append(env, r.redirect(variable))
	}
	if r.protection != Checked && r.home != "" {
		env = append(env, "HOME="+r.visible(r.home))
	}
	return append(env, "PWD="+r.visible(r.dir), "TMPDIR="+r.scratch(), "PYTHONPATH="+r.importPath(),
		"PYTHONDONTWRITEBYTECODE=1", "MPLBACKEND=Agg")
}

// setup completes the environment.
func (r *run) setup(in Input) error {
	if r.env = r.environment(); in.Setup == nil {
		return nil
	}
	values := map[string]string{}
	for _, variable := range r.env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	if err := os.Mkdir(r.shared(), 0o700); err != nil {
		return err
	}
	more, err := in.Setup(r.shared(), func(name string) string { return values[name] })
	r.env = append(r.env, more...)
	return err
}

// denied matches the errors of a write that the protection refused.
var denied = regexp.MustCompile(`(?i)permission denied|not permitted|read-?only|too large for defined data type`)

// execute runs the command to its end, and returns what it printed.
func (r *run) execute(ctx context.Context, command []string, timeout time.Duration) ([]byte, error) {
	if _, err := exec.LookPath(command[0]); err != nil {
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	limited := ctx
	if timeout > 0 {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var words []string
	for _, word := range command {
		words = append(words, strings.ReplaceAll(r.redirect(word), "{}", r.visible(r.data)))
	}
	stdout, stderr := &tail{limit: 1 << 20}, &tail{limit: 2000}
	cmd := exec.CommandContext(limited, words[0], words[1:]...)
	cmd.Dir, cmd.Env = r.visible(r.dir), r.env
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, time.Second/2
	kill, err := start(cmd, r.confine)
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
		return stdout.bytes(), Failure{fmt.Errorf("it gave no answer within %v; --timeout raises the limit", timeout)}
	}
	last := LastLines(stderr.bytes())
	if last == "" {
		last = LastLines(stdout.bytes())
	}
	if r.protection != Checked && denied.MatchString(last) {
		last += "\nA run may write only to its private folder. --copy PATH adds to that, for a script that " +
			"reaches PATH from its own folder or from ~."
	}
	return stdout.bytes(), Failure{fmt.Errorf("it ended with %w%s", err, strings.ReplaceAll(last, r.mirror(""), ""))}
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

// LastLines is a clause that ends a message with a script's last output, if it had any.
func LastLines(output []byte) string {
	text := strings.TrimSpace(string(output[max(len(output)-2000, 0):]))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "; its last output:\n| " + strings.Join(lines[max(len(lines)-8, 0):], "\n| ")
}
