package estimators_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	e "github.com/fitcheck/fitcheck/estimators"
)

// twice has n rows of noise with coin flips for labels, and then the same rows again.
func twice(n int) (X [][]float64, y, copies []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		X, y, copies = append(X, []float64{r.Float64()}), append(y, float64(r.IntN(2))), append(copies, float64(i))
	}
	return slices.Repeat(X, 2), slices.Repeat(y, 2), slices.Repeat(copies, 2)
}

func TestCopiesStayTogether(t *testing.T) {
	X, y, copies := twice(300)
	opt := e.Options{Copies: copies, Resamples: 20}
	for _, name := range []string{"holdout:200", "kfold:5", "stratified-kfold:5", "forward:3", "loo", "loo-bootstrap"} {
		if got := estimate(e.KNN(1), X, y, opt, name)[0]; got < 0.4 {
			t.Errorf("%s: the error on coin flips is %v", name, got)
		}
	}
	if got := estimate(e.KNN(1), X, y, e.Options{}, "loo")[0]; got != 0 {
		t.Errorf("without Options.Copies, the error is %v", got)
	}
}

func TestCopiesJoinTheirGroups(t *testing.T) {
	opt := e.Options{Groups: []float64{0, 0, 1, 1, 2, 2}, Copies: []float64{0, 1, 1, 2, 3, 4}}
	for _, split := range must(e.GroupKFold(2).Splits(make([]float64, 6), opt)) {
		if !slices.Equal(split.Test, []int{0, 1, 2, 3}) && !slices.Equal(split.Test, []int{4, 5}) {
			t.Errorf("a fold holds the rows %v", split.Test)
		}
	}
}

// The second copy of a table adds nothing, so it changes no estimate.
func TestCopiesCountAsOneRow(t *testing.T) {
	X, y, copies := twice(40)
	names := []string{"kfold:4", "loo", "optimism-bootstrap", "632plus"}
	once := estimate(e.LeastSquares(), X[:40], y[:40], e.Options{}, names...)
	if got := estimate(e.LeastSquares(), X, y, e.Options{Copies: copies}, names...); !allNear(got, once, 1e-12) {
		t.Errorf("got %v, want %v", got, once)
	}
}
