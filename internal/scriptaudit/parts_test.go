package scriptaudit

import (
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/table"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

func TestReadScore(t *testing.T) {
	for _, c := range []struct {
		metric, output, pattern string
		value, step             float64 // a step of 0 for an error
	}{
		{"accuracy", "fold 1: 0.7\nmean 0.85\n", "", 0.85, 0.01},
		{"accuracy", "Accuracy: 85.3 %\r\n", "", 0.853, 0.001},
		{"rmse", "RMSE: $60,477", "", 60477, 1},
		{"rmse", "1,234,567.5", "", 1234567.5, 0.1},
		{"roc-auc", "AUC 0,853", "", 0.853, 0.001},
		{"r2", "[1] -1.5e-03\n", "", -0.0015, 0.0001},
		{"r2", "np.float64(0.5)\ndtype: float64", "", 0.5, 0.1},
		{"r2", "\x1b[32m.75\x1b[0m", "", 0.75, 0.01},
		{"roc-auc", "AUC 0.6\nAUC 0.81 +/- 0.02 in 3s", `AUC (\S+)`, 0.81, 0.01},
		{"accuracy", "acc=91% n=200", `acc=(\d+)`, 0.91, 0.01},

		{"rmse", "RMSE: 3.021 (+/- 0.113)", "", 3.021, 0.001},
		{"rmse", "5-fold RMSE: 3.02 ± 0.11, in 2.5 s", "", 3.02, 0.01},
		{"rmse", "RMSE 3.02 (mean of 5 folds, sd 0.11)", "", 3.02, 0.01},
		{"roc-auc", "AUC: 0.812 (95% CI 0.742 to 0.882)", "", 0.812, 0.001},
		{"roc-auc", "AUC (95% CI): 0.812 (0.742-0.882)", "", 0.812, 0.001},
		{"roc-auc", "AUC 0.9 on 200 rows", "", 0.9, 0.1},
		{"roc-auc", "Test AUC: 0.683\nAccuracy: 69.3%", "", 0.683, 0.001},
		{"roc-auc", "AUC=0.68 accuracy=0.71", "", 0.68, 0.01},
		{"accuracy", "Test accuracy: 0.74\nTrain accuracy: 1.0", "", 0.74, 0.01},
		{"accuracy", "Accuracy: 0.74\nAccuracy 0.99 on the training set", "", 0.74, 0.01},
		{"accuracy", "Accuracy: train 0.99, test 0.80", "", 0.80, 0.01},
		{"accuracy", "Accuracy: 0.74\nBaseline accuracy: 0.51\nBalanced accuracy: 0.70", "", 0.74, 0.01},
		{"accuracy", "Accuracy: 0.74\n[1]\n0.3", "", 0.74, 0.01},
		{"accuracy", "Fold 1 accuracy 0.7\nFold 2 accuracy 0.9\nMean accuracy 0.8", "", 0.8, 0.1},
		{"accuracy", "Train accuracy: 1.0\nTest accuracy: 1", "", 1, 0.1},

		{"accuracy", "Forest accuracy: 0.74\nTree accuracy: 0.70", "", 0, 0},
		{"accuracy", "0.81,0.853", "", 0, 0},
		{"accuracy", "AUC: 0.81", "", 0, 0},
		{"roc-auc", "5 folds\nAUC: nan", "", 0, 0},
		{"roc-auc", "5 folds\nAUC: NA", "", 0, 0},
		{"roc-auc", "done", "", 0, 0},
		{"roc-auc", "0.8", "AUC", 0, 0},
	} {
		var pattern *regexp.Regexp
		if c.pattern != "" {
			pattern = regexp.MustCompile(c.pattern)
		}
		m, _ := leak.ParseMetric(c.metric)
		r, err := readScore([]byte(c.output), pattern, m)
		if (err != nil) != (c.step == 0) || err == nil && (r.value != c.value || 2*r.rounding != c.step) {
			t.Errorf("%q: got %+v, %v", c.output, r, err)
		}
	}
}

func TestReadTimes(t *testing.T) {
	for column, want := range map[string]string{
		"3|10|2": "2 0 1",
		"2024-02-01|2024-01-31 23:00|2024-01-31T08:00:00Z": "2 1 0",
		"1/2/2024|13/1/2024|2/1/2024":                      "2 1 0",
		"1/2/2024|1/13/2024|2/1/2024":                      "0 1 2",
		"2/1/2024|3/1/2024|1/2/2024":                       "0 1 2",
		"3/1/2024|2/1/2024|1/2/2024|5/5/2025":              "the day or the month first",
		"2024-01-01|soon":                                  "line 3",
	} {
		enter(t, map[string]string{"t.csv": "time,y\n" + strings.ReplaceAll(column, "|", ",0\n") + ",1\n"})
		t0, err := table.Open("t.csv", table.Spec{Label: "y"})
		check(t, err)
		times, err := cells{Table: t0}.times(0)
		var order []string
		for _, time := range slices.Sorted(slices.Values(times)) {
			order = append(order, strconv.Itoa(slices.Index(times, time)))
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(order, " ") != want {
			t.Errorf("%s: got %v, %v, want %s", column, order, err, want)
		}
	}
}

func TestAmountsMoveAsTheFileSpellsThem(t *testing.T) {
	text := "charges,readmitted\n"
	for i := range 30 {
		text += `"$` + strconv.Itoa(1+i) + `,142.51",` + strconv.Itoa(i%2) + "\n"
	}
	enter(t, map[string]string{"data.csv": text})
	f, err := openFile(study(t, ""))
	check(t, err)
	var b strings.Builder
	e := f.data.Borrow([]int{3}, []int{29}, 1, 10, []leak.Kind{leak.Amount}, rand.New(rand.NewPCG(1, 1)))
	check(t, f.writer(e)(&b))
	if want := strings.Replace(text, "$4,", "$30,", 1); b.String() != want {
		t.Error(cmp.Diff(want, b.String()))
	}
}

func TestPredictionsAreReadAsPeopleSaveThem(t *testing.T) {
	enter(t, map[string]string{"data.csv": "visit_id,readmitted\n101,0\n102,1\n103,0\n104,1\n"})
	o := study(t, "")
	o.ID = []string{"visit_id"}
	f, err := openFile(o)
	check(t, err)
	for writer, text := range map[string]string{
		"pandas":                 "visit_id,p|104,0.25|102,0.75",
		"pandas, with its index": ",visit_id,p|3,104,0.25|1,102,0.75",
		"write.csv":              `"","visit.id","p"|"4",104,0.25|"2",102,0.75`,
		"write.csv2":             `"";"visit.id";"p"|"4";104;0,25|"2";102;0,75`,
		"write.table":            `"visit.id" "p"|"4" 104 0.25|"2" 102 0.75`,
		"write.table, commas":    `"visit_id","p"|"4",104,0.25|"2",102,0.75`,
		"unquoted, commas":       "visit_id,p|4,104,0.25|2,102,0.75",
		"unquoted, tabs":         "visit_id\tp|4\t104\t0.25|2\t102\t0.75",
		"unquoted, spaces":       "visit_id p|4 104 0.25|2 102 0.75",
	} {
		check(t, os.WriteFile("out.csv", []byte(strings.ReplaceAll(text+"|", "|", "\n")), 0o600))
		r, err := (&predictions{file: f, path: "out.csv"}).read(script.Output{Collected: "out.csv"})
		if err != nil || len(r.HeldOut) != 1 ||
			!slices.Equal(r.HeldOut[0].Rows, []int{1, 3}) || !slices.Equal(r.HeldOut[0].Values, []float64{0.75, 0.25}) {
			t.Errorf("%s: got %+v, %v", writer, r, err)
		}
	}
}

// shell audits a shell script on a file of 300 rows, whose last column is the label.
func shell(t *testing.T, metric, commands string, labels ...string) (*Result, error) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	text := "x,readmitted\n"
	for i := range 300 {
		text += strconv.Itoa(i) + "," + labels[i%len(labels)] + "\n"
	}
	enter(t, map[string]string{"data.csv": text, "run.sh": "#!/bin/sh\n" + commands,
		".venv/pyvenv.cfg": "", ".venv/bin/tool": "#!/bin/sh\nexec awk -F, \"$@\""})
	o := study(t, "")
	o.Command = []string{"./run.sh"}
	o.Metric, _ = leak.ParseMetric(metric)
	return Audit(t.Context(), o)
}

// TestAScoreOfSomethingElseIsNoLeak has honest scripts that beat the chance level of the metric as it is named.
// They run from an environment.
func TestAScoreOfSomethingElseIsNoLeak(t *testing.T) {
	for _, c := range []struct {
		metric, program, want string
		labels                []string
	}{
		{"rmse", `{ s += (log($2) - 5)^2 } END { print sqrt(s / n) }`,
			"drop, merge or transform", []string{"100", "200", "900"}},
		{"accuracy", `{ s += $2 < 5 } END { print s / n }`, "drop, merge or transform", []string{"1", "2", "3", "4", "5"}},
		{"f1", `{ s += $2 == 0 } END { print 2 * s / (s + n) }`, "score another class", []string{"0", "0", "0", "0", "1"}},
		{"roc-auc", `{ s += $2 } END { print s / n / 10 }`, "far below a guess", []string{"0", "1"}},
	} {
		r, err := shell(t, c.metric, ".venv/bin/tool 'NR <= 100 { next } { n++ } "+c.program+"' data.csv", c.labels...)
		if err != nil || r.Verdict != verdict.Undecided || !strings.Contains(r.Laws[0].Reason, c.want) {
			t.Errorf("%s: got %+v, %v", c.metric, r, err)
		}
	}
}

// TestAConstantScoreMayBeHonest has a majority rule, whose accuracy is the same on every shuffle.
func TestAConstantScoreMayBeHonest(t *testing.T) {
	r, err := shell(t, "accuracy", `awk -F, 'NR > 1 { s += $2 == "no" } END { print s / (NR - 1) }' data.csv`,
		"no", "no", "no", "yes")
	if err != nil || r.Verdict != verdict.Pass {
		t.Errorf("got %+v, %v", r, err)
	}
}
