package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fitcheck/fitcheck/adapters"
)

func needPeers(t *testing.T) {
	if os.Getenv("FITCHECK_PYTHON") == "" {
		t.Skip("needs Python and R: run make peers")
	}
}

// TestRolesInR holds each role and option to a pass where it is sound, and to a fail where it is faulty.
func TestRolesInR(t *testing.T) {
	needPeers(t)
	const roles = repository + "/adapters/testdata/roles.R"
	output, _ := exec.Command("fitcheck", "audit", "--format", "json", "--", "Rscript", roles).Output()
	var report struct {
		Subjects []struct{ Name, Verdict string }
	}
	if err := json.Unmarshal(output, &report); err != nil || len(report.Subjects) != 43 {
		t.Errorf("got %d subjects, want 43: %v", len(report.Subjects), err)
	}
	for _, s := range report.Subjects {
		want := "pass"
		if strings.HasPrefix(s.Name, "faulty_") {
			want = "fail"
		}
		if s.Verdict != want {
			t.Errorf("%s: %s, want %s", s.Name, s.Verdict, want)
		}
	}
}

// TestTestthatRecipe runs the recipe of docs/r.md on subjects and a script that are sound, and on ones that leak.
func TestTestthatRecipe(t *testing.T) {
	needPeers(t)
	read := func(name string) string {
		text, err := os.ReadFile(repository + "/docs/examples/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for sound, wants := range map[bool][]string{
		true:  {"FAIL 0 | WARN 0 | SKIP 0 | PASS 2"},
		false: {"FAIL prepare_and_fit: held-out-features", "train.R:2: FAIL held-out-features"},
	} {
		subjects, train := adapters.RStarter, read("train.R")
		if sound {
			train = strings.Replace(train, "mean(patients$glucose, na.rm = TRUE)", "100", 1)
		} else {
			subjects = strings.Replace(subjects, "quantile(X[train, ]", "quantile(X", 1)
		}
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"train.R":                        {Data: []byte(train)},
			"patients.csv":                   {Data: []byte(read("patients.csv"))},
			"tests/testthat/subjects.R":      {Data: []byte(subjects)},
			"tests/testthat/test-fitcheck.R": {Data: []byte(read("test-fitcheck.R"))},
		}); err != nil {
			t.Fatal(err)
		}
		run := `testthat::test_dir(commandArgs(TRUE), reporter = "check")`
		output, err := exec.Command("Rscript", "-e", run, filepath.Join(dir, "tests", "testthat")).CombinedOutput()
		for _, want := range wants {
			if sound != (err == nil) || !strings.Contains(string(output), want) {
				t.Errorf("want %q; got %v:\n%s", want, err, output)
			}
		}
	}
}
