//go:build unix

package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a scratch folder with a home, a project in it and these files of the project's, in which TOP stands
// for the scratch folder. It returns that folder. The temporary folder must be empty again at the end.
func enter(t *testing.T, files map[string]string) (top string) {
	top, tmp := resolve(t.TempDir()), t.TempDir()
	dir := filepath.Join(top, "home", "my,project")
	files["data.csv"] = "real\n"
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "TOP", top)), 0o755))
	}
	t.Chdir(dir)
	os.Clearenv() // the snapshots look where the environment points
	for _, variable := range []string{"PATH=" + path, "TMPDIR=" + tmp, "HOME=" + filepath.Dir(dir)} {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(tmp); len(left) > 0 {
			t.Errorf("the private folders stay behind: %v", left)
		}
		os.Unsetenv("TMPDIR")
	})
	return top
}

var path, python = os.Getenv("PATH"), os.Getenv("FITCHECK_PYTHON")

// eachProtection runs a subtest for each protection, and for none.
func eachProtection(t *testing.T, test func(*testing.T, Protection)) {
	for _, p := range append(confinements(), Checked) {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

// openWith opens the command under one protection, and skips the test if the system lacks that.
func openWith(t *testing.T, p Protection, command ...string) *Script {
	s, err := open(Options{Command: command, Data: "data.csv"}, []Protection{p})
	check(t, err)
	t.Cleanup(s.Close)
	if s.Protection() != p {
		t.Skip("this system lacks it")
	}
	return s
}

var altered = Input{WriteData: func(w io.Writer) error {
	_, err := io.WriteString(w, "altered\n")
	return err
}}

// expect runs the script on the real data and on altered data, and wants it to print the data each time.
func expect(t *testing.T, s *Script) {
	t.Helper()
	for i, want := range []string{"real\n", "altered\n", "real\n"} {
		out, err := s.Run(t.Context(), []Input{{}, altered, {}}[i])
		if err != nil || string(out.Stdout) != want {
			t.Errorf("got %q, %v, want %q", out.Stdout, err, want)
		}
	}
}

// keep fails the test if anything below dir differs at its end.
func keep(t *testing.T, dir string) {
	state := func() map[string]string {
		files := map[string]string{}
		check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			info, _ := d.Info()
			text, _ := os.ReadFile(path)
			files[path] = fmt.Sprint(info.ModTime(), info.Mode(), string(text))
			return err
		}))
		return files
	}
	before := state()
	t.Cleanup(func() {
		if diff := cmp.Diff(before, state()); diff != "" {
			t.Errorf("the user's files changed: %s", diff)
		}
	})
}

func TestAScriptMayDoAnythingToItsOwnFolder(t *testing.T) {
	for name, script := range map[string]string{
		"relative paths": "cp data.csv out/a; rm -r data.csv notes; mv out/a data.csv; cat data.csv; chmod 0 out",
		"absolute paths": "d='TOP/home/my,project'; cp $d/data.csv $d/out/old; cat $d/out/old; echo >$d/data.csv",
		"the parent":     "cp data.csv ../above; cp ../above ../new; cat ../new",
		"links":          "cp link.csv shelf/kept; cat shelf/kept",
		"an argument":    `cat "$1"; echo >"$1"`,
		"an environment": ".venv/bin/tool data.csv",
		"a cache":        "test -f cache || cp data.csv cache; cat cache",
	} {
		t.Run(name, func(t *testing.T) {
			eachProtection(t, func(t *testing.T, p Protection) {
				top := enter(t, map[string]string{
					"run.sh": "#!/bin/sh -e\n" + script, "out/old": "", "notes/a": "", "../above": "",
					"../../shelf/kept": "", ".venv/pyvenv.cfg": "", ".venv/bin/tool": "#!/bin/sh\ncat $1",
				})
				check(t, errors.Join(os.Symlink("data.csv", "link.csv"), os.Symlink(top+"/shelf", "shelf")))
				check(t, os.Symlink(".", "loop"))
				keep(t, top)
				expect(t, openWith(t, p, "./run.sh", "{}"))
			})
		})
	}
}

func TestNothingOutsideIsWritten(t *testing.T) {
	for name, script := range map[string]string{
		"a new file":      "cp data.csv TOP/results/new",
		"an old file":     "cat data.csv >>TOP/results/old",
		"a removal":       "rm -f TOP/results/old",
		"the home folder": "cp data.csv ~/score.txt",
		"below home":      "cp data.csv $HOME/deep/score.txt",
		"a child":         "sh -c 'cp data.csv TOP/results/old' & wait",
		"a variable":      "cp data.csv $RESULTS/old",
		"an environment":  "cp data.csv .venv/pyvenv.cfg",
		"a database":      `$PYTHON -c 'import sqlite3; sqlite3.connect("TOP/results/db").execute("vacuum")'`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "a database" && python == "" {
				t.Skip("FITCHECK_PYTHON is not set")
			}
			eachProtection(t, func(t *testing.T, p Protection) {
				top := enter(t, map[string]string{
					"run.sh": script + " && cat data.csv", "../../results/old": "mine", "../../results/db": "",
					"../score.txt": "mine", "../deep/score.txt": "mine", ".venv/pyvenv.cfg": "",
				})
				t.Setenv("PYTHON", python)
				if name == "a variable" {
					t.Setenv("RESULTS", top+"/results")
				}
				s := openWith(t, p, "sh", "run.sh")
				if p == Checked {
					if _, err := s.Run(t.Context(), Input{}); !strings.Contains(fmt.Sprint(err), "Changed: "+top) {
						t.Errorf("got %v, want a stop", err)
					}
					return
				}
				keep(t, top)
				if p == Overlay || name == "the home folder" {
					expect(t, s)
				} else if _, err := s.Run(t.Context(), altered); name != "a child" && !errors.As(err, new(Failure)) {
					t.Errorf("got %v, want a refusal", err)
				}
			})
		})
	}
}

func TestAnEditableInstallRunsOnTheAlteredData(t *testing.T) {
	if python == "" {
		t.Skip("FITCHECK_PYTHON is not set")
	}
	eachProtection(t, func(t *testing.T, p Protection) {
		keep(t, enter(t, map[string]string{
			"pyproject.toml": "", "../../site/editable.pth": "TOP/home/my,project/src\n",
			"train.py": "import site; site.addsitedir('TOP/site'); import study",
			"src/study/__init__.py": `import pathlib, multiprocessing
multiprocessing.Lock()
root = pathlib.Path(__file__).resolve().parents[2]
print((root / "data.csv").read_text(), end="")
(root / "data.csv").write_text("saved back")`,
		}))
		expect(t, openWith(t, p, python, "train.py"))
	})
}

func TestAConfinedRunReadsWhatIsNotCopied(t *testing.T) {
	eachProtection(t, func(t *testing.T, p Protection) {
		enter(t, map[string]string{
			"run.sh": "ls hu*e.bin ../sib*/a && ls named.bin", "huge.bin": "", "named.bin": "", "../sibling/a": "",
		})
		check(t, errors.Join(os.Truncate("huge.bin", maxBytes+1), os.Truncate("named.bin", maxBytes+1)))
		s := openWith(t, p, "sh", "run.sh")
		_, err := s.Run(t.Context(), Input{})
		if lacks := p == Checked; (err != nil) != lacks || strings.Contains(s.Omitted(), "huge.bin,") != lacks {
			t.Errorf("got %v, and %q", err, s.Omitted())
		}
	})
}

func TestOnlyWhatARunWroteIsCollected(t *testing.T) {
	eachProtection(t, func(t *testing.T, p Protection) {
		keep(t, enter(t, map[string]string{
			"a.csv": "old\n", "b.csv": "old\n", "cache": "", "../../results/c.csv": "old\n",
			"run.sh": "test -f cache || echo new >>a.csv; rm -rf latest; ln -s TOP/results latest",
		}))
		s := openWith(t, p, "sh", "run.sh")
		for path, want := range map[string]string{"a.csv": "new\n", "b.csv": "", "latest/c.csv": ""} {
			out, err := s.Run(t.Context(), Input{Hide: []string{"cache"}, Collect: path})
			check(t, err)
			if text, _ := os.ReadFile(out.Collected); string(text) != want || (out.Collected == "") != (want == "") {
				t.Errorf("%s: got %q in %q", path, text, out.Collected)
			}
		}
	})
}

// TestARunHasNoTerminal shows that a script is in another session, where it cannot wait for a password.
func TestARunHasNoTerminal(t *testing.T) {
	if python == "" {
		t.Skip("FITCHECK_PYTHON is not set")
	}
	const inTerminal = `import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))`
	if os.WriteFile("/dev/tty", nil, 0) != nil {
		cmd := exec.Command(python, "-c", inTerminal, self, "-test.run", t.Name())
		cmd.Env = []string{"PATH=" + path, "FITCHECK_PYTHON=" + python}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	eachProtection(t, func(t *testing.T, p Protection) {
		enter(t, map[string]string{})
		s := openWith(t, p, python, "-c", "import getpass; getpass.getpass()")
		if _, err := s.Run(t.Context(), Input{Timeout: time.Minute}); !strings.Contains(fmt.Sprint(err), "EOFError") {
			t.Errorf("got %v", err)
		}
	})
}

var self, _ = os.Executable()

func TestNoProcessOutlivesItsRun(t *testing.T) {
	eachProtection(t, func(t *testing.T, p Protection) {
		enter(t, map[string]string{})
		s := openWith(t, p, "sh", "-c", "sleep 100 & echo $!; wait")
		out, err := s.Run(t.Context(), Input{Timeout: time.Second / 2})
		if err == nil || !strings.Contains(err.Error(), "no answer within 500ms") {
			t.Fatalf("got %v", err)
		}
		for range 100 {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(out.Stdout))).Output()
			if len(state) == 0 || slices.Contains(state, 'Z') {
				return
			}
			time.Sleep(50 * time.Millisecond)
		}
		t.Error("the child is still there")
	})
}

// TestAsAnOrdinaryUser repeats the tests without root's privileges, which take another way to the overlay.
func TestAsAnOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("this is one")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "")
	check(t, err)
	defer os.RemoveAll(dir)
	program, err := os.ReadFile(self)
	check(t, errors.Join(err, os.WriteFile(dir+"/test", program, 0o755), os.Chown(dir, nobody, nobody)))
	cmd := exec.Command(dir+"/test", "-test.v", "-test.skip", "Outlives")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + path}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Error(err)
	}
}
