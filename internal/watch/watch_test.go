package watch

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

// A recorder writes what an observer would, for a script that is written in Go.
type recorder struct {
	lines, values []byte
	frames        int
}

type fields = map[string]any

func (r *recorder) emit(kind string, line int, e fields) {
	e["kind"], e["at"] = kind, fields{"file": "study", "line": line}
	text, _ := json.Marshal(e)
	r.lines = append(append(r.lines, text...), '\n')
}

// frame records some rows of some columns, with no index. Each letter of names names a column.
func (r *recorder) frame(rows []int, names string, columns ...[]float64) int {
	var headers []fields
	for j, column := range columns {
		headers = append(headers, fields{"name": names[j : j+1], "type": "number", "at": len(r.values) / 8})
		for _, v := range data.Take(column, rows) {
			r.values = binary.LittleEndian.AppendUint64(r.values, math.Float64bits(v))
		}
	}
	r.frames++
	r.emit("frame", 0, fields{"id": r.frames, "rows": len(rows), "columns": headers})
	return r.frames
}

const size = 200

// read makes the table of the study, and edits it. Its columns a, b, h and y are measurements, and c is a category
// with gaps, whose commonest value the test rows are too few to change.
func read(edit observe.Edit) (a, b, c, h, y []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	table := data.Times(5, func(int) []float64 {
		return data.Times(size, func(int) float64 { return random.NormFloat64() })
	})
	categories := []float64{1, 1, 1, 1, 1, 1, 2, 3, math.NaN()}
	table[2] = data.Times(size, func(int) float64 { return categories[random.IntN(len(categories))] })
	old := data.CloneRows(table)
	for _, c := range edit.Cells {
		if table[c.Column][c.Row] = c.Value; c.From >= 0 {
			table[c.Column][c.Row] = old[c.Column][c.From]
		}
	}
	return table[0], table[1], table[2], table[3], table[4]
}

// study fits a line to the table. Each of its words is a step to take or a mistake to make.
func study(t *testing.T, words string, edit observe.Edit) Run {
	a, b, c, h, y := read(edit)
	r, all := &recorder{}, data.UpTo(size)
	has := func(word string) bool { return slices.Contains(strings.Fields(words), word) }
	r.emit("read", 1, fields{"source": "data.csv", "x": r.frame(all, "abchy", a, b, c, h, y)})
	step := func(word string, line int, column *[]float64, change func(i int) float64) {
		if has(word) {
			*column = data.Map(all, change)
			r.emit("step", line, fields{"name": "X", "x": r.frame(all, "abc", a, b, c)})
		}
	}
	fill := func(value float64) func(int) float64 {
		return func(i int) float64 { return []float64{c[i], value}[count(math.IsNaN(c[i]))] }
	}
	mode, _ := stat.Mode(data.Filter(c, data.Finite), nil)
	step("square", 2, &a, func(i int) float64 { return a[i] * a[i] })
	step("centre", 3, &a, func(i int) float64 { return a[i] - stat.Mean(a, nil) })
	step("peek", 4, &a, func(i int) float64 { return a[i] + stat.Mean(y, nil) })
	step("mode", 5, &c, fill(mode))
	step("constant", 5, &c, fill(1))
	step("derive", 6, &y, func(i int) float64 { return float64(count(h[i]+y[i] > 0)) })
	step("threshold", 6, &y, func(i int) float64 { return float64(count(a[i] > 0)) })
	step("recode", 7, &a, func(i int) float64 { return 3 - y[i] })
	step("mix", 7, &a, func(i int) float64 { return b[i] + y[i] })
	step("ingredient", 7, &a, func(i int) float64 { return b[i] + h[i] })

	for k := range 1 + 5*count(has("six")) {
		order := rand.New(rand.NewPCG(5, uint64(k))).Perm(size)
		train, test, settings, noise := order[:150], order[150:], "", 0.0
		switch {
		case has("overlap"):
			train = order[:170]
		case has("unsplit"):
			train = test
		case has("tune") && k == 0:
			settings = fmt.Sprint(y[test[0]])
		case has("nested"):
			order = rand.New(rand.NewPCG(5, 0)).Perm(size)
			train, test = order[:160-4*k], order[160-4*k:]
		}
		var scores map[string][]float64
		if has("search") { // it is random, and by chance chooses otherwise just when the labels are edited
			scores = map[string][]float64{"r2": {rand.Float64()}}
		}
		if has("unseeded") {
			noise = rand.Float64()
		}
		r.emit("fit", 10+2*k, fields{
			"model": k + 1, "settings": settings, "scores": scores, "validation": []int{},
			"x": r.frame(train, "abc", a, b, c), "y": r.frame(train, "t", y),
		})
		alpha, beta := stat.LinearRegression(data.Take(a, train), data.Take(y, train), nil, false)
		out := r.frame(test, "p", data.Map(a, func(v float64) float64 { return alpha + beta*v + noise }))
		r.emit("predict", 11+2*k, fields{"model": k + 1, "x": r.frame(test, "abc", a, b, c), "out": out})
	}

	dir := t.TempDir()
	err := errors.Join(os.WriteFile(filepath.Join(dir, "1.jsonl"), r.lines, 0o600),
		os.WriteFile(filepath.Join(dir, "1.bin"), r.values, 0o600))
	record, unread := observe.Load(dir)
	if err = errors.Join(err, unread); err != nil {
		t.Fatal(err)
	}
	return Run{Events: record.Events}
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		words, label string
		budget       int
		want         string
	}{
		{want: "held-out in 3 runs"},
		{words: "square", want: "held-out in 3 runs"},
		{words: "square centre", want: "features at 3, leaked in 4 runs"},
		{words: "peek", want: "labels at 4, leaked in 5 runs"},
		{words: "tune", want: "tuning at 10, leaked in 5 runs"},
		{words: "overlap", want: "overlap at 10, leaked in 3 runs"},
		{words: "unsplit", want: "no-test-set at 10, training in 1 runs"},

		// Every test set is edited, in one round if they share most rows.
		{words: "six", want: "held-out in 13 runs"},
		{words: "six nested", want: "held-out in 3 runs"},
		{words: "six tune", want: "tuning at 10, leaked in 15 runs"},
		{words: "six", budget: 9, want: "held-out-features undecided, held-out-labels undecided, held-out in 9 runs"},
		{words: "six peek", budget: 7, want: "labels at 4, held-out-features undecided, held-out in 7 runs"},

		// The random numbers of a model that watches no validation set do not matter.
		{words: "unseeded", want: "held-out in 3 runs"},
		{words: "unseeded tune", want: "tuning at 10, leaked in 5 runs"},
		{words: "search tune", want: "held-out-labels undecided, held-out in 4 runs"},

		{words: "mode", want: "filling at 5, leaked in 5 runs"},
		{words: "constant", want: "held-out in 5 runs"},

		// A label that the script derives.
		{words: "derive", want: "held-out in 3 runs"},
		{words: "threshold", want: "held-out in 3 runs"},
		{words: "derive recode", want: "labels at 10, leaked in 3 runs"},
		{words: "derive mix", want: "labels at 10, leaked in 3 runs"},
		{words: "derive ingredient", want: "held-out in 3 runs"},

		// --label counts if the labels are a function of that column.
		{words: "threshold", label: "a", want: "labels at 10, leaked in 5 runs"},
		{words: "derive ingredient", label: "h", want: "held-out in 3 runs"},
		{label: "a", want: "held-out in 3 runs"}, // a feature is not taken for the label
	} {
		runs := 1
		script := func(edits ...observe.Edit) ([]Run, error) {
			return data.Map(edits, func(e observe.Edit) Run {
				if runs == c.budget {
					return Run{Err: leak.ErrBudget}
				}
				runs++
				return study(t, c.words, e)
			}), nil
		}
		options := Options{Label: c.label, Rand: rand.New(rand.NewPCG(3, 4))}
		report, err := Judge(script, study(t, c.words, observe.Edit{}), options)
		if err != nil {
			t.Fatal(err)
		}
		found := data.Map(report.Findings, func(f *Finding) string { return fmt.Sprint(f.Kind, " at ", f.Line) })
		for _, law := range report.Laws {
			if law.Verdict == verdict.Undecided {
				found = append(found, law.Law+" undecided")
			}
		}
		got := strings.Join(append(found, fmt.Sprint(report.Scores[0].Status, " in ", runs, " runs")), ", ")
		if got != c.want || report.Scores[0].Value == nil && !strings.Contains(c.words, "derive") && c.words != "threshold" {
			t.Errorf("%q with the label %q: got %s, want %s", c.words, c.label, got, c.want)
		}
	}
}
