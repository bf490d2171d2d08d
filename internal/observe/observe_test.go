package observe

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fitcheck/fitcheck/internal/script"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open prepares one of the scripts of testdata/python.txtar.
func open(t *testing.T, file string) *script.Script {
	python := os.Getenv("FITCHECK_PYTHON")
	if python == "" {
		t.Skip("needs Python: run make peers")
	}
	archive, err := txtar.ParseFile("testdata/python.txtar")
	check(t, err)
	dir := t.TempDir()
	check(t, txtar.Write(archive, dir))
	t.Chdir(dir)
	t.Setenv("PATH", filepath.Dir(python)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("PYTHONPATH", filepath.Join(dir, "site"))
	s, err := script.Open(script.Options{Command: Command(file), Jobs: 2})
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func watch(t *testing.T, s *script.Script, p Plan) (*Record, string) {
	r, out, err := Run(t.Context(), s, script.Input{}, p)
	check(t, err)
	return r, string(out.Stdout)
}

func TestWatchingRecordsEachCallAndChangesNothing(t *testing.T) {
	s := open(t, "libraries.py")
	plain, err := s.Run(t.Context(), script.Input{})
	check(t, err)
	r, printed := watch(t, s, Plan{Trace: 1e6})
	if diff := cmp.Diff(string(plain.Stdout), printed); diff != "" {
		t.Error(diff)
	}
	got, want := map[int]string{}, map[int]string{}
	for _, e := range r.Events {
		if e.Kind != Step {
			got[e.At.Line] = strings.TrimPrefix(fmt.Sprintf("%s, %s %s%s", got[e.At.Line], e.Kind, e.Name, e.Message), ", ")
		}
		if e.Kind == Predict && (e.Model == 0 || e.X.Rows != 30 || e.Out.Rows != 30) || e.Kind == CV && len(e.Folds) != 3 {
			t.Errorf("incomplete: %+v", e)
		}
	}
	text, err := os.ReadFile("libraries.py")
	check(t, err)
	for i, line := range strings.Split(string(text), "\n") {
		if _, events, ok := strings.Cut(line, "# => "); ok {
			want[i+1] = events
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheSeedDecidesWhatIsUnseeded(t *testing.T) {
	s := open(t, "unseeded.py")
	_, first := watch(t, s, Plan{Seed: 1})
	_, again := watch(t, s, Plan{Seed: 1})
	_, other := watch(t, s, Plan{Seed: 2})
	if first != again || first == other {
		t.Errorf("got %s, then %s, and with another seed %s", first, again, other)
	}
}

func TestAnEditKeepsTypesAndSparesWhatTheRunWrote(t *testing.T) {
	s := open(t, "edited.py")
	r, _ := watch(t, s, Plan{})
	cells := []Cell{{0, -1, 3, 0}, {3, -1, 0, 0}, {1, 0, 2, 0}, {1, 2, -1, 100}, {2, 3, 1, 0}, {2, 4, -1, 1}}
	edited, got := watch(t, s, Plan{Edit: Edit{r.Events[0], cells}})
	const want = `id,ward,day,age,dose,ill
10,,2024-01-04,64,3.5,1
11,a,2024-01-02,100,,1
12,a,2024-01-03,53,,1
13,a,2024-01-01,31,0.5,0
 OMifi
248
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	before, after := r.Events[0].X.Columns, edited.Events[0].X.Columns
	if before[0].Codes()[2] != after[0].Codes()[1] || after[1].Values()[3] != 1704067200 || !edited.Events[1].Written {
		t.Errorf("got %+v and %+v", after[0], after[1])
	}
}

func TestAReplayedSplitIgnoresEditedLabels(t *testing.T) {
	s := open(t, "stratified.py")
	r, want := watch(t, s, Plan{})
	edit := Edit{r.Events[0], []Cell{{Row: 0, Column: 5, From: 1}}}
	_, moved := watch(t, s, Plan{Edit: edit})
	if _, got := watch(t, s, Plan{Edit: edit, Replay: r}); got != want || moved == want {
		t.Errorf("got %s, want %s, and without the replay %s", got, want, moved)
	}
}

func TestStepsAreTheStatementsThatChangeATable(t *testing.T) {
	s := open(t, "steps.py")
	for limit, want := range map[int]string{
		23: "",
		24: "4 self['table'] 9500, 5 self['table'] 9500, 9 return 7103, 10 table 7103, 13 table 161175, 15 ages 161325",
	} {
		r, _ := watch(t, s, Plan{Trace: limit})
		var got []string
		for i, e := range r.Events {
			if e.Kind == Step && (i+1 == len(r.Events) || r.Events[i+1].At != e.At) {
				sum := 0.0
				for _, age := range e.X.Columns[min(3, len(e.X.Columns)-1)].Values() {
					sum += age
				}
				got = append(got, fmt.Sprint(e.At.Line, " ", e.Name, " ", sum))
			}
		}
		if diff := cmp.Diff(want, strings.Join(got, ", ")); diff != "" || len(r.Events) > 120 {
			t.Errorf("%d events: %s", len(r.Events), diff)
		}
	}
}

func TestANotebookRunsUntilACellRaises(t *testing.T) {
	r, out, err := Run(t.Context(), open(t, "book/cells.ipynb"), script.Input{}, Plan{})
	if !errors.As(err, new(script.Failure)) || string(out.Stdout) != "3\n['3']\nhello\n" || len(r.Events) != 2 {
		t.Fatalf("got %q, %v, %v", out.Stdout, r, err)
	}
	read, stop := r.Events[0], r.Events[1]
	if read.Source != "table.csv" || stop.Name != "AttributeError" || stop.At != (Place{"book/cells.ipynb", 3, 5}) {
		t.Errorf("got %+v and %+v", read, stop)
	}
}
