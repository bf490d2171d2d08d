package estimators_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	e "github.com/fitcheck/fitcheck/estimators"
)

// population has the rows (x[k], y[k]), with probabilities in proportion to weights.
type population struct{ x, y, weights []float64 }

// coverage is the probability that each interval from n rows holds the risk of the model fitted on them:
// Evaluate's for leave-one-out, and the mean ± 1.96 standard errors. It visits every multiset.
func (p population) coverage(t *testing.T, l e.Learner, n int) (ours, normal float64) {
	total := floats.Sum(p.weights)
	for bars := combin.NewCombinationGenerator(n+len(p.x)-1, len(p.x)-1); bars.Next(); {
		var x, y []float64
		chance, last := math.Gamma(float64(n+1)), -1
		for k, bar := range append(bars.Combination(nil), n+len(p.x)-1) {
			count := bar - last - 1
			x, y = append(x, slices.Repeat(p.x[k:k+1], count)...), append(y, slices.Repeat(p.y[k:k+1], count)...)
			chance, last = chance*math.Pow(p.weights[k]/total, float64(count))/math.Gamma(float64(count+1)), bar
		}
		model, risk := must(l.Fit(column(x...), y)), 0.0
		for k, w := range p.weights {
			risk += w / total * must(e.TestError(model, l.Loss(), column(p.x[k]), p.y[k:k+1])).Mean
		}
		if r := must(e.Evaluate(t.Context(), l, column(x...), y, e.Options{}, 0.95, e.LeaveOneOut()))[0]; r.Low <= risk && risk <= r.High {
			ours += chance
		}
		heldOut := func([][]float64) ([]float64, error) { return e.LeaveOneOutPredictions(l, column(x...), y) }
		if s := must(e.TestError(heldOut, l.Loss(), column(x...), y)); math.Abs(s.Mean-risk) <= 1.959964*s.StdErr {
			normal += chance
		}
	}
	return ours, normal
}

// These are figures of docs/estimate.md.
func TestExactCoverage(t *testing.T) {
	line := e.LeastSquares()
	for name, c := range map[string]struct {
		population
		learner e.Learner
		want    string // ours and the normal interval's, at 10 rows and at 20
	}{
		"coin":     {population{[]float64{0, 0}, []float64{0, 1}, []float64{1, 1}}, e.Majority(), "0.73 0.64 0.78 0.78"},
		"bell":     {population{make([]float64, 5), []float64{-2, -1, 0, 1, 2}, []float64{1, 4, 6, 4, 1}}, line, "0.97 0.82 0.97 0.87"},
		"parabola": {population{[]float64{-2, -1, 0, 1, 2}, []float64{4, 1, 0, 1, 4}, []float64{1, 1, 1, 1, 1}}, line, "0.94 0.63 0.98 0.88"},
		"skewed":   {population{make([]float64, 4), []float64{0, 1, 2, 5}, []float64{10, 6, 3, 1}}, line, "0.84 0.40 0.69 0.64"},
		"outlier":  {population{make([]float64, 3), []float64{-1, 1, 20}, []float64{49, 49, 2}}, line, "0.00 0.18 0.27 0.33"},
	} {
		ours10, normal10 := c.coverage(t, c.learner, 10)
		ours20, normal20 := c.coverage(t, c.learner, 20)
		if got := fmt.Sprintf("%.2f %.2f %.2f %.2f", ours10, normal10, ours20, normal20); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Ten copies of each row tell no more than one does.
func TestGroupsWidenTheInterval(t *testing.T) {
	for _, l := range []e.Learner{e.LeastSquares(), e.LDA()} {
		X, y := synthetic(l, 60, 2)
		groups := floats.Span(make([]float64, 60), 0, 59)
		once := must(e.Evaluate(t.Context(), l, X, y, e.Options{Groups: groups}, 0.95, e.GroupKFold(5)))[0]
		opt := e.Options{Groups: slices.Repeat(groups, 10)}
		copied := must(e.Evaluate(t.Context(), l, slices.Repeat(X, 10), slices.Repeat(y, 10), opt, 0.95, e.GroupKFold(5)))[0]
		if ratio := (copied.High - copied.Low) / (once.High - once.Low); !(0.8 < ratio && ratio < 1.1) {
			t.Errorf("%s: %+v from the rows, and %+v from their copies", l.Name(), once, copied)
		}
	}
}

func TestIntervalsScaleWithTheLabels(t *testing.T) {
	X, y := synthetic(e.LeastSquares(), 30, 2)
	want := must(e.Evaluate(t.Context(), e.LeastSquares(), X, y, e.Options{}, 0.9, e.KFold(3)))[0]
	floats.Scale(1e99, y)
	got := must(e.Evaluate(t.Context(), e.LeastSquares(), X, y, e.Options{}, 0.9, e.KFold(3)))[0]
	if !allNear([]float64{got.Low / 1e198, got.High / 1e198}, []float64{want.Low, want.High}, 1e-9) {
		t.Errorf("got %+v, want 1e198 times %+v", got, want)
	}
}

// On fresh labels at the same inputs, which here are the same labels, the error is the apparent one.
func TestCpMissesWhereTheMeanIsWrong(t *testing.T) {
	got := estimate(e.Polynomial(1), column(-2, -1, 0, 1, 2), []float64{4, 1, 0, 1, 4}, e.Options{}, "cp", "apparent")
	if !allNear(got, []float64{98.0 / 15, 2.8}, 1e-12) {
		t.Errorf("got %v", got)
	}
}

func TestGapsAreFilledFromTheTrainingRowsAlone(t *testing.T) {
	gap := math.NaN()
	var fitted [][]float64
	spy := e.NewLearner("spy", e.Squared, func(X [][]float64, _ []float64) (e.Predict, error) {
		fitted = X
		return func(X [][]float64) ([]float64, error) { return []float64{X[0][0], X[1][0]}, nil }, nil
	})
	X, split := [][]float64{{1, gap}, {gap, gap}, {5, gap}, {100, 9}, {gap, 9}}, e.OnSplits([]e.Split{{Train: []int{0, 1, 2}, Test: []int{3, 4}}})
	got := must(e.Estimate(t.Context(), e.Imputed(spy), X, []float64{0, 0, 0, 100, 3}, e.Options{}, split))
	if got[0] != 0 || fmt.Sprint(fitted) != "[[1 0] [3 0] [5 0]]" {
		t.Errorf("the error is %v, after a fit on %v", got, fitted)
	}
}

func TestCheckRankNamesTheCause(t *testing.T) {
	for want, spoil := range map[string]func(x []float64, class float64){
		"<nil>":                           func(x []float64, _ float64) { x[0], x[3] = 7, x[1]+x[2] },
		"column 2 is constant in class 1": func(x []float64, class float64) { x[0], x[2] = 7, x[2]*(1-class) },
		"the other features determine column 1 in class 0": func(x []float64, class float64) {
			x[1] = x[2]/10 + class*x[1]
		},
	} {
		X, y := synthetic(e.QDA(), 90, 4)
		for i, x := range X {
			spoil(x, y[i])
		}
		if got := fmt.Sprint(e.QDA().CheckRank(t.Context(), X, y)); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	var singular *e.SingularError
	if err := e.QDA().CheckRank(t.Context(), column(1, 2, 3), []float64{5, 5, 8}); !errors.As(err, &singular) || *singular != (e.SingularError{Class: 8, Rows: 1, Column: -1}) {
		t.Errorf("a class of one row: got %v", err)
	}
}

func TestDefaults(t *testing.T) {
	for _, c := range []struct {
		rows, groups int
		beside       e.Estimator
		want         string
	}{
		{300, 0, e.Apparent(), "[apparent optimism-bootstrap 632plus kfold:10]"},
		{300, 9, e.StratifiedKFold(2), "[apparent group-kfold:4]"},
		{300, 9, e.Forward(2), "[apparent forward:5]"},
		{30, 0, e.Apparent(), "[apparent kfold:10]"},
		{24, 0, e.Apparent(), "[apparent loo]"},
		{9000, 0, e.StratifiedKFold(2), "[apparent stratified-kfold:10]"},
	} {
		defaults, _ := e.Defaults([]e.Learner{e.LDA()}, e.Shape{Rows: c.rows, Features: 20, Classes: 2}, e.DefaultFolds(c.rows, c.groups, c.beside))
		var names []string
		for _, d := range defaults {
			names = append(names, d.Name())
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("%d rows in %d groups, beside %s: got %s, want %s", c.rows, c.groups, c.beside.Name(), got, c.want)
		}
	}
}
