package leak

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

// A script computes a score from the columns a, b and y.
type script func(a, b, y []float64) float64

// judge holds a script to no-signal, on 1,000 rows whose b is an area and whose label is made by label.
func judge(t *testing.T, name string, label func(a, b float64, r *rand.Rand) float64, f script) Result {
	r, columns := rand.New(rand.NewPCG(1, 1)), make([][]float64, 3)
	for range 1000 {
		a, b := r.NormFloat64(), 30+170*r.Float64()
		columns = [][]float64{append(columns[0], a), append(columns[1], b), append(columns[2], label(a, b, r))}
	}
	s := Shuffles{Metric: parse(t, name), Rand: r, Table: &Table{
		Names: []string{"a", "b", "y"}, Features: []int{0, 1}, Label: 2, Labels: columns[2],
		Column: func(j int) Column { return Numbers(columns[j]) }, Classes: len(Levels(columns[2])) == 2,
	}}
	s.Study = func(edits ...Edit) (records []Record) {
		for _, e := range edits {
			score := f(e.Apply(0, columns[0]), e.Apply(1, columns[1]), e.Apply(2, columns[2]))
			records = append(records, scored(score, 0))
		}
		return records
	}
	err := s.Prepare()
	result, problem := s.Judge(f(columns[0], columns[1], columns[2]), Budget{Runs: 59, Batch: 4})
	if err = errors.Join(err, problem); err != nil {
		t.Fatal(err)
	}
	return result
}

// line fits the first three quarters of the rows, and returns the labels and predictions of the rest.
func line(x, y []float64) (truth, predicted []float64) {
	n := 3 * len(y) / 4
	alpha, beta := stat.LinearRegression(x[:n], y[:n], nil, false)
	for _, v := range x[n:] {
		predicted = append(predicted, alpha+beta*v)
	}
	return y[n:], predicted
}

// nearest predicts every fourth row by its nearest neighbour among the others, or among all if the test rows leak.
func nearest(x, y []float64, leak bool) (truth, predicted []float64) {
	for i := 0; i < len(y); i += 4 {
		best := 1
		for k := range y {
			if (leak || k%4 > 0) && math.Abs(x[k]-x[i]) < math.Abs(x[best]-x[i]) {
				best = k
			}
		}
		truth, predicted = append(truth, y[i]), append(predicted, y[best])
	}
	return truth, predicted
}

func mse(y, p []float64) (sum float64) {
	for i := range y {
		sum += square(y[i] - p[i])
	}
	return sum / float64(len(y))
}

func r2(y, p []float64) float64 { return 1 - mse(y, p)/stat.PopVariance(y, nil) }

func zip(u, v []float64, f func(u, v float64) float64) (w []float64) {
	for i := range u {
		w = append(w, f(u[i], v[i]))
	}
	return w
}

func TestAChangedLabelIsNoLeak(t *testing.T) {
	price := func(a, b float64, r *rand.Rand) float64 { return b * 2000 * math.Exp(0.3*a+0.6*r.NormFloat64()) }
	sentinel := func(a, _ float64, r *rand.Rand) float64 {
		return []float64{-999, 50 + 5*a + r.NormFloat64()}[min(r.IntN(20), 1)]
	}
	sum := func(a, b float64, r *rand.Rand) float64 { return b + 20*a + r.NormFloat64() }
	coin := func(a, _ float64, r *rand.Rand) float64 { return float64(cmp.Compare(a, r.NormFloat64())+1) / 2 }
	rare := func(_, _ float64, r *rand.Rand) float64 { return float64(r.IntN(20) / 19) }
	dropping := func(keep func(y float64) bool) script {
		return func(a, _, y []float64) float64 {
			var x, kept []float64
			for i := range y {
				if keep(y[i]) {
					x, kept = append(x, a[i]), append(kept, y[i])
				}
			}
			return math.Sqrt(mse(line(x, kept)))
		}
	}
	for _, c := range []struct {
		name, metric string
		label        func(a, b float64, r *rand.Rand) float64
		script       script
		want         verdict.Verdict
	}{
		{"plain", "r2", sum, func(_, b, y []float64) float64 { return r2(line(b, y)) }, verdict.Pass},
		{"fits its test rows", "r2", sum, func(a, _, y []float64) float64 { return r2(nearest(a, y, true)) }, verdict.Fail},
		{"fits its test rows", "accuracy", coin, func(a, _, y []float64) float64 {
			return 1 - mse(nearest(a, y, true))
		}, verdict.Fail},
		{"drops sentinels", "rmse", sentinel, dropping(func(y float64) bool { return y > 0 }), verdict.Undecided},
		{"trims outliers", "rmse", price, dropping(func(y float64) bool { return y < 4e5 }), verdict.Undecided},
		{"predicts a ratio", "r2", price, func(_, b, y []float64) float64 {
			return r2(line(b, zip(y, b, func(y, b float64) float64 { return y / b })))
		}, verdict.Undecided},
		{"predicts a difference", "r2", sum, func(_, b, y []float64) float64 {
			return r2(line(b, zip(y, b, func(y, b float64) float64 { return y - b })))
		}, verdict.Undecided},
		{"predicts a change", "r2", sum, func(_, _, y []float64) float64 {
			change := zip(y[1:], y, func(now, before float64) float64 { return now - before })
			return r2(line(change[:len(change)-1], change[1:]))
		}, verdict.Undecided},
		{"has a second label", "accuracy", coin, func(a, _, y []float64) float64 {
			return (1 - mse(nearest(a, y, false)) + 1) / 2 // the second is always right
		}, verdict.Undecided},
		{"guesses by its seeds", "accuracy", coin, func(_, _, y []float64) float64 {
			return []float64{0.7, math.NaN()}[2-max(len(Levels(y)), 1)]
		}, verdict.Undecided},
		{"oversamples a rare class", "accuracy", rare, func(a, _, y []float64) float64 {
			for i := range y {
				a, y = append(a, slices.Repeat(a[i:i+1], 18*int(y[i]))...), append(y, slices.Repeat(y[i:i+1], 18*int(y[i]))...)
			}
			return 1 - mse(nearest(a, y, false))
		}, verdict.Undecided},
	} {
		if r := judge(t, c.metric, c.label, c.script); r.Verdict != c.want {
			t.Errorf("a script that %s: got %+v, want %s", c.name, r, c.want)
		}
	}
}

// binned scores the commoner class, and the share of class 1, in narrow bins of x. Every fourth row is held out.
func binned(x, y []float64) (accuracy, brier float64) {
	ones, all := map[float64]float64{}, map[float64]float64{}
	for i := range y {
		if bin := math.Floor(40 * x[i]); i%4 > 0 {
			ones[bin], all[bin] = ones[bin]+y[i], all[bin]+1
		}
	}
	var truth, shares []float64
	for i := 0; i < len(y); i += 4 {
		bin := math.Floor(40 * x[i])
		truth, shares = append(truth, y[i]), append(shares, ones[bin]/(all[bin]+1))
	}
	return 1 - mse(truth, data.Map(shares, math.Round)), mse(truth, shares)
}

// TestAPassNeedsATestSetLikeTheFile has leaky scripts that do not beat chance, each beside an honest twin.
func TestAPassNeedsATestSetLikeTheFile(t *testing.T) {
	above := func(limit float64) func(a, b float64, r *rand.Rand) float64 {
		return func(a, _ float64, r *rand.Rand) float64 { return float64(cmp.Compare(a+r.NormFloat64(), limit)+1) / 2 }
	}
	coin, rare := above(0), above(1.8)
	bins := func(metric, copies int) script {
		return func(a, _, y []float64) float64 {
			for i := range y {
				a = append(a, slices.Repeat(a[i:i+1], copies*int(y[i]))...)
				y = append(y, slices.Repeat(y[i:i+1], copies*int(y[i]))...)
			}
			accuracy, brier := binned(a, y)
			return []float64{accuracy, brier}[metric]
		}
	}
	classify := func(truth, predicted []float64) float64 { return 1 - mse(truth, data.Map(predicted, math.Round)) }
	heldOut := func(a, _, y []float64) float64 { return classify(line(a, y)) }
	training := func(a, _, y []float64) float64 {
		alpha, beta := stat.LinearRegression(a, y, nil, false)
		return classify(y, data.Map(a, func(v float64) float64 { return alpha + beta*v }))
	}
	byArea := func(a, b, y []float64) float64 { // its split ignores the order of the rows
		order := make([]int, len(b))
		floats.Argsort(slices.Clone(b), order)
		return heldOut(data.Take(a, order), nil, data.Take(y, order))
	}
	for i, c := range []struct {
		metric string
		label  func(a, b float64, r *rand.Rand) float64
		script script
		doubt  string // empty for a pass
	}{
		{"accuracy", rare, bins(0, 8), "oversampl"},
		{"accuracy", rare, bins(0, 0), ""},
		{"brier", rare, bins(1, 8), "oversampl"},
		{"brier", rare, bins(1, 0), ""},
		{"accuracy", coin, training, "no test set"},
		{"accuracy", above(0.8), training, "no test set"},
		{"accuracy", coin, heldOut, ""},
		{"accuracy", above(0.8), heldOut, ""},
		{"accuracy", coin, byArea, ""},
	} {
		r := judge(t, c.metric, c.label, c.script)
		if (r.Verdict == verdict.Pass) != (c.doubt == "") || !strings.Contains(r.Reason, c.doubt) {
			t.Errorf("case %d: got %+v, want the doubt %q", i, r, c.doubt)
		}
	}
}

func TestAShuffleMovesRowsAndBlankLabels(t *testing.T) {
	y := []float64{0, 1, math.NaN(), 1, 0, 1}
	rows := []float64{0, 1, 2, 3, 4, 5}
	s := Shuffles{Metric: parse(t, "roc-auc"), Rand: rand.New(rand.NewPCG(1, 1)), Table: &Table{
		Names: []string{"id", "x", "y"}, Label: 2, Labels: y,
	}}
	pairs := map[[2]int]bool{} // the places of the blank label and of row 0
	for range 500 {
		e := s.shuffle()
		if !slices.Equal(e.Apply(0, rows), e.Apply(1, rows)) {
			t.Fatal("a row comes apart")
		}
		pairs[[2]int{slices.IndexFunc(e.Apply(2, y), math.IsNaN), slices.Index(e.Apply(0, rows), 0)}] = true
	}
	if len(pairs) != 36 {
		t.Errorf("only %d of the 36 pairs of places occur", len(pairs))
	}
}
