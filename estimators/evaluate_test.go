package estimators_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	e "github.com/fitcheck/fitcheck/estimators"
)

// Ten copies of each row tell no more than one does.
func TestCopiesInAGroupDoNotNarrowTheInterval(t *testing.T) {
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

// A line is fitted to a parabola without noise, so its in-sample error is the apparent one. Cp takes the misfit for
// noise, and adds to that.
func TestCpOverstatesTheErrorOfAWrongModel(t *testing.T) {
	got := estimate(e.Polynomial(1), column(-2, -1, 0, 1, 2), []float64{4, 1, 0, 1, 4}, e.Options{}, "cp", "apparent")
	if !allNear(got, []float64{98.0 / 15, 2.8}, 1e-12) {
		t.Errorf("got %v", got)
	}
}

func TestImputationUsesTheTrainingRowsAlone(t *testing.T) {
	gap := math.NaN()
	var fitted [][]float64
	spy := e.NewLearner("spy", e.Squared, func(X [][]float64, _ []float64) (e.Predict, error) {
		fitted = X
		return func(X [][]float64) ([]float64, error) { return []float64{X[0][0], X[1][0]}, nil }, nil
	})
	X := [][]float64{{1, gap}, {gap, gap}, {5, gap}, {100, 9}, {gap, 9}}
	split := e.OnSplits([]e.Split{{Train: []int{0, 1, 2}, Test: []int{3, 4}}})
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
	if err := e.QDA().CheckRank(t.Context(), column(1, 2, 3), []float64{5, 5, 8}); !errors.As(err, &singular) ||
		*singular != (e.SingularError{Class: 8, Rows: 1, Column: -1}) {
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
		defaults, _ := e.Defaults([]e.Learner{e.LDA()}, e.Shape{Rows: c.rows, Features: 20, Classes: 2},
			e.DefaultFolds(c.rows, c.groups, c.beside))
		var names []string
		for _, d := range defaults {
			names = append(names, d.Name())
		}
		if got := fmt.Sprint(names); got != c.want {
			t.Errorf("%d rows in %d groups, beside %s: got %s, want %s", c.rows, c.groups, c.beside.Name(), got, c.want)
		}
	}
}
