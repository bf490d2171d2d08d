package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/script"
)

// visits is a table of 300 rows with a class, a quantity, a text column and gaps.
func visits() string {
	random := rand.New(rand.NewPCG(1, 2))
	text := "id,ward,age,bmi,dose,cost,ill\n"
	for id := range 300 {
		age, dose := 20+random.IntN(60), 5*random.Float64()
		bmi := strconv.FormatFloat(25+4*random.NormFloat64(), 'f', 1, 64)
		if random.IntN(8) == 0 {
			bmi = ""
		}
		cost, ill := float64(age)+9*dose+8*random.NormFloat64(), 0
		if float64(age)/20+dose+random.NormFloat64() > 5.5 {
			ill = 1
		}
		text += fmt.Sprintf("%d,%c,%d,%s,%.3f,%.2f,%d\n", id, 'a'+random.IntN(6), age, bmi, dose, cost, ill)
	}
	return text
}

// writeScripts writes the scripts of one language, the files that they need and their table into a new folder.
func writeScripts(t *testing.T, language string) (dir string, scripts []txtar.File) {
	needPeers(t)
	archive, err := txtar.ParseFile("testdata/" + language + "/shapes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	scripts = slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
		return strings.Contains(f.Name, "/") || f.Name == ".Rprofile"
	})
	archive.Files = append(archive.Files, txtar.File{Name: "visits.csv", Data: []byte(visits())},
		txtar.File{Name: "outcomes.csv", Data: []byte("stay\n" + strings.Repeat("3\n1\n4\n1.5\n9\n2\n", 50))})
	dir = t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir, scripts
}

func TestLeaksInPython(t *testing.T) { testMarkedLeaks(t, "python") }

func TestLeaksInR(t *testing.T) { testMarkedLeaks(t, "r") }

// testMarkedLeaks wants a finding on each line of a script that ends in "# FAIL LAW", and no other.
func testMarkedLeaks(t *testing.T, language string) {
	dir, scripts := writeScripts(t, language)
	for _, file := range scripts {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			want, args := []string{"pass"}, []string{"leaks", "--format", "json", file.Name}
			for i, line := range strings.Split(string(file.Data), "\n") {
				if _, law, ok := strings.Cut(line, "# FAIL "); ok {
					want = append(want, fmt.Sprintf("%s:%d: %s", file.Name, i+1, law))
					want[0] = "fail"
				}
				_, flags, _ := strings.Cut(line, "# FLAGS ")
				args = append(args, strings.Fields(flags)...)
			}
			cmd := exec.Command("fitcheck", args...)
			cmd.Dir, cmd.Stderr = dir, os.Stderr
			bin := filepath.Dir(os.Getenv("FITCHECK_PYTHON"))
			if file.Name == "tidymodels.R" { // Debian lacks it, so it has an R of its own
				bin = filepath.Join(bin, "../../tidymodels/bin")
			}
			cmd.Env = append(cmd.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
			output, _ := cmd.Output()
			var report struct {
				Verdict  string
				Runs     int
				Findings []struct {
					Law, File string
					Line      int
				}
			}
			if err := json.Unmarshal(output, &report); err != nil {
				t.Fatal(err)
			}
			got := []string{report.Verdict}
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Law))
			}
			slices.Sort(got[1:])
			slices.Sort(want[1:])
			maxRuns := 4
			if strings.Contains(string(file.Data), "held-out-labels") {
				maxRuns += 2 // one on the real data again, and one for the score without the leak
			} else if slices.Contains(args, "--time") {
				maxRuns++ // lagged labels move the features, so only a further run shows that the script repeats
			}
			if diff := cmp.Diff(want, got); diff != "" || report.Runs > maxRuns {
				t.Errorf("after %d runs (-want +got):\n%s\n%s", report.Runs, diff, output)
			}
		})
	}
}

// TestWatchingLeavesRAlone compares what the scripts print with and without the observer. The profile seeds both.
func TestWatchingLeavesRAlone(t *testing.T) {
	dir, scripts := writeScripts(t, "r")
	t.Chdir(dir)
	for _, file := range scripts {
		if filepath.Ext(file.Name) != ".R" || file.Name == "tidymodels.R" {
			continue
		}
		want, err := exec.Command("Rscript", file.Name).Output()
		if err != nil {
			t.Fatal(file.Name, err)
		}
		s, err := script.Open(script.Options{Command: observe.Command(file.Name), Jobs: 1})
		if err != nil {
			t.Fatal(err)
		}
		record, got, err := observe.Run(t.Context(), s, script.Input{}, observe.Plan{Trace: 1e6})
		if err != nil || len(record.Events) == 0 || string(got.Stdout) != string(want) {
			t.Errorf("%s: watched, it ends with %v and prints\n%s\nwant\n%s", file.Name, err, got.Stdout, want)
		}
		s.Close()
	}
}
