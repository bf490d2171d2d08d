// Upgrade rewrites the fuzz corpus entries of format 1 in the current package, so that each stays the same case.
//
//	go run github.com/fitcheck/fitcheck/fuzz/upgrade [CLONE]
//
// Such an entry names its law by position, and its case is what the generators of release de0d2f7 draw from its bytes.
// So upgrade builds the package's tests against that release, which it takes from a git clone of fitcheck:
// CLONE, or else the one that the module uses. The release's fuzz.Target is replaced by one that writes each case out.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	module  = "github.com/fitcheck/fitcheck"
	release = "de0d2f7"
)

//go:embed testdata/rewrite.go
var rewrite []byte

func main() {
	if err := upgrade(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "upgrade:", err)
		os.Exit(1)
	}
}

func output(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func upgrade(args []string) error {
	modFile, err1 := output("go", "env", "GOMOD")
	current, err2 := output("go", "list", "-m", "-f", "{{.Dir}}", module)
	temp, err3 := os.MkdirTemp("", "fitcheck-upgrade-")
	defer os.RemoveAll(temp)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	old, tempMod := filepath.Join(temp, "release"), filepath.Join(temp, "go.mod")
	_, err1 = output("git", "clone", "--quiet", "--shared", "--no-checkout", append(args, current)[0], old)
	_, err2 = output("git", "-C", old, "checkout", "--quiet", release)
	if err := cmp.Or(err1, err2); err != nil {
		return fmt.Errorf("cannot take release %s from a clone of fitcheck; name one as the argument: %w", release, err)
	}
	// With today's requirements, the release needs no module that is not here already.
	if err := errors.Join(
		os.WriteFile(filepath.Join(old, "fuzz", "fuzz.go"), rewrite, 0o600),
		copyFile(filepath.Join(current, "go.mod"), filepath.Join(old, "go.mod")),
		copyFile(modFile, tempMod),
		copyFile(strings.TrimSuffix(modFile, "mod")+"sum", filepath.Join(temp, "go.sum")),
	); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"mod", "edit", "-go=1.26.0", filepath.Join(old, "go.mod")},
		{"mod", "edit", "-replace", module + "=" + old, tempMod},
		{"test", "-modfile", tempMod, "-mod=mod", "-count=1", "-run", "^Fuzz"},
	} {
		cmd := exec.Command("go", args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o600)
}
