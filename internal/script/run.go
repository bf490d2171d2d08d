package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A run is one start of a command. Its private folder holds files under their whole paths, so that ".." leads to
// no file of the user's. Under an overlay these are the files that differ from the user's; otherwise they are a copy.
type run struct {
	*Script
	Input
	folder string   // the private one
	hidden []string // the user's files that the run must not find
}

// The parts of the private folder. The second is the TMPDIR, and has the same path inside the run and outside.
const filesDir, scratchDir = "files", "tmp"

// run makes a private folder, runs the command in it and removes it again.
func (s *Script) run(ctx context.Context, command []string, in Input) (out Output, err error) {
	r := &run{Script: s, Input: in}
	if r.folder, err = os.MkdirTemp(s.root, ""); err != nil {
		return out, err
	}
	defer remove(r.folder)
	scratch := filepath.Join(r.folder, scratchDir)
	shared, env := filepath.Join(scratch, ".fitcheck"), r.environment(scratch)
	if err = errors.Join(os.MkdirAll(shared, 0o700), r.prepare()); err == nil && in.Setup != nil {
		var more []string
		more, err = in.Setup(shared, func(name string) string { return lookup(env, name) })
		env = append(env, more...)
	}
	if err != nil {
		return out, fmt.Errorf("cannot prepare a private folder for the run: %w", err)
	}
	out.Stdout, err = r.execute(ctx, command, env)
	if in.Setup != nil {
		out.Shared = r.folder + "-shared"
		err = cmp.Or(os.Rename(shared, out.Shared), err)
	}
	// A link that the script made may lead to a file of the user's.
	if written := r.private(in.Collect); in.Collect != "" && resolve(written) == written && mode(written).IsRegular() {
		out.Collected = r.folder + "-collected"
		err = cmp.Or(os.Rename(written, out.Collected), err)
	}
	return out, err
}

// mirror is the place of an absolute path in the private folder.
func (r *run) mirror(path string) string {
	return filepath.Join(r.folder, filesDir, strings.TrimPrefix(path, filepath.VolumeName(path)))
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
func (r *run) prepare() (err error) {
	if path := r.data; r.WriteData != nil {
		if r.protection == Overlay {
			path = resolve(path)
		}
		err = create(r.mirror(path), 0o600, r.WriteData)
	}
	for _, path := range append([]string{r.Collect}, r.Hide...) {
		if path != "" {
			r.hidden = append(r.hidden, r.absolute(path))
			err = errors.Join(err, os.MkdirAll(filepath.Dir(r.private(path)), 0o700))
		}
	}
	if r.protection != Overlay {
		return errors.Join(err, r.copyProject())
	}
	// In a user namespace an overlay cannot copy a folder of another user's, such as /home, to write below it.
	for _, path := range append([]string{r.dir, r.home, os.TempDir()}, r.named...) {
		if !mode(path).IsDir() {
			path = filepath.Dir(path)
		}
		if mode(path).IsDir() {
			err = errors.Join(err, os.MkdirAll(r.mirror(resolve(path)), 0o755))
		}
	}
	return err
}

// environment is the user's, turned to the private folder. Of two values for one name, the later counts.
// Runs share the cores unless the user has chosen, and neither open windows for plots nor leave bytecode.
func (r *run) environment(scratch string) []string {
	env := []string{fmt.Sprint("OMP_NUM_THREADS=", max(runtime.GOMAXPROCS(0)/max(r.Jobs, 1), 1))}
	env = append(env, data.Map(os.Environ(), r.redirect)...)
	if r.protection != Checked && r.home != "" { // a confined run can write only to the copy of the home folder
		env = append(env, "HOME="+r.visible(r.home))
	}
	// The copy and its src folder join Python's path, since an editable install would import the originals.
	imports := filepath.SplitList(lookup(env, "PYTHONPATH"))
	if r.protection != Overlay && (exists(r.dir, "pyproject.toml") || exists(r.dir, "setup.py")) {
		imports = append(imports, r.mirror(r.dir+"/src"), r.mirror(r.dir))
	}
	return append(env, "PYTHONPATH="+strings.Join(imports, string(filepath.ListSeparator)),
		"PWD="+r.visible(r.dir), "TMPDIR="+scratch, "PYTHONDONTWRITEBYTECODE=1", "MPLBACKEND=Agg")
}

// lookup returns the value of a variable in an environment.
func lookup(env []string, name string) (value string) {
	for _, variable := range env {
		if rest, ok := strings.CutPrefix(variable, name+"="); ok {
			value = rest
		}
	}
	return value
}

// denied matches the errors of a write that the protection refused.
var denied = regexp.MustCompile(`(?i)permission denied|not permitted|read-?only|too large for defined data type`)

// execute runs the command to its end, and returns what it printed.
func (r *run) execute(ctx context.Context, command, env []string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, math.MaxInt64))
	defer cancel()
	words := data.Map(command, func(word string) string {
		return strings.ReplaceAll(r.redirect(word), "{}", r.visible(r.data))
	})
	var stdout, stderr tail
	cmd := exec.CommandContext(limited, words[0], words[1:]...)
	cmd.Dir, cmd.Env = r.visible(r.dir), env
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second/2
	_, err := exec.LookPath(command[0])
	if err == nil {
		err = runAlone(cmd, r.confine)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cmd.ProcessState == nil:
		return nil, fmt.Errorf("cannot start the command: %w", err)
	case cmd.ProcessState.Success():
		return stdout, nil
	case limited.Err() != nil:
		return stdout, Failure{fmt.Errorf("it gave no answer within %v; --timeout raises the limit", r.Timeout)}
	}
	last := cmp.Or(LastLines(stderr), LastLines(stdout))
	if r.protection != Checked && denied.MatchString(last) {
		last += "\nA run may write only to its private folder. --copy PATH adds to that, for a script that " +
			"reaches PATH from its own folder or from ~."
	}
	return stdout, Failure{fmt.Errorf("it ended with %w%s", err, strings.ReplaceAll(last, r.mirror(""), ""))}
}

// A tail keeps the last megabyte of what is written to it.
type tail []byte

func (t *tail) Write(b []byte) (int, error) {
	*t = append(*t, b...)
	*t = (*t)[max(len(*t)-1<<20, 0):]
	return len(b), nil
}

// LastLines is a clause that ends a message with a script's last output, if it had any.
func LastLines(output []byte) string {
	text := strings.TrimSpace(string(output[max(len(output)-2000, 0):]))
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	return "; its last output:\n| " + strings.Join(lines[max(len(lines)-8, 0):], "\n| ")
}
