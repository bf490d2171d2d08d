package estimators_test

import (
	"errors"
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	e "github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

var samples = flag.Int("samples", 600, "how many samples measure each interval's coverage")

// A source draws rows, and knows the risk of any model that was fitted to some.
type source struct {
	draw func(r *rand.Rand) (x, y float64)
	risk func(model e.Predict, loss e.Loss) float64
}

func (s source) rows(r *rand.Rand, n int) (X [][]float64, y []float64) {
	for range n {
		x, label := s.draw(r)
		X, y = append(X, []float64{x}), append(y, label)
	}
	return X, y
}

// discrete has the rows (x[k], y[k]), each so many times.
func discrete(x, y []float64, times ...int) source {
	var xs, ys []float64
	for k, n := range times {
		xs, ys = append(xs, slices.Repeat(x[k:k+1], n)...), append(ys, slices.Repeat(y[k:k+1], n)...)
	}
	return source{
		func(r *rand.Rand) (float64, float64) { i := r.IntN(len(xs)); return xs[i], ys[i] },
		func(model e.Predict, loss e.Loss) float64 {
			return must(e.TestError(model, loss, column(xs...), ys)).Mean
		},
	}
}

// twoInputs has labels that are 1 with the probabilities a/10 and b/10.
func twoInputs(a, b int) source {
	return discrete([]float64{0, 0, 1, 1}, []float64{0, 1, 0, 1}, 10-a, a, 10-b, b)
}

// line has y = x + noise, where x is standard normal and the noise has the given mean and variance.
func line(noise func(r *rand.Rand) float64, mean, variance float64) source {
	return source{
		func(r *rand.Rand) (float64, float64) { x := r.NormFloat64(); return x, x + noise(r) },
		func(model e.Predict, _ e.Loss) float64 {
			p := must(model(column(0, 1)))
			a, b := p[0]-mean, p[1]-p[0]-1
			return variance + a*a + b*b
		},
	}
}

func lognormal(sigma float64) source {
	w := math.Exp(sigma * sigma)
	return line(func(r *rand.Rand) float64 { return math.Exp(sigma * r.NormFloat64()) }, math.Sqrt(w), w*(w-1))
}

// These are the figures of docs/estimate.md, which come from -samples 4000 -v.
func TestIntervalsCover(t *testing.T) {
	few, ls, cells := []int{10, 20, 40}, e.LeastSquares(), e.Histogram().WithClasses(0, 1)
	steps := []float64{-2, -1, 0, 1, 2}
	for _, c := range []struct {
		name string
		source
		learner e.Learner
		sizes   []int
	}{
		{"0.1 and 0.9", twoInputs(1, 9), cells, few},
		{"0.3 and 0.6", twoInputs(3, 6), cells, few},
		{"0.5 and 0.5", twoInputs(5, 5), cells, []int{10, 20, 40, 100}},
		{"coin", discrete([]float64{0, 0}, []float64{0, 1}, 1, 1), cells, []int{10, 15, 20, 40, 100}},
		{"bell", discrete(make([]float64, 5), steps, 1, 4, 6, 4, 1), ls, few},
		{"parabola", discrete(steps, []float64{4, 1, 0, 1, 4}, 1, 1, 1, 1, 1), ls, few},
		{"skewed", discrete(make([]float64, 4), []float64{0, 1, 2, 5}, 10, 6, 3, 1), ls, []int{10, 15, 20, 100}},
		{"normal", line((*rand.Rand).NormFloat64, 0, 1), ls, []int{20, 100}},
		{"exponential", line((*rand.Rand).ExpFloat64, 1, 1), ls, []int{20, 100}},
		{"lognormal 0.7", lognormal(0.7), ls, []int{20, 50, 100, 400}},
	} {
		for _, n := range c.sizes {
			r, covered := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, 4)
			for seed := range uint64(*samples) {
				X, y := c.rows(r, n)
				model := must(c.learner.Fit(X, y))
				results := must(e.Evaluate(t.Context(), c.learner, X, y, e.Options{Seed: seed}, 0.95,
					e.KFold(5), e.KFold(10), e.LeaveOneOut()))
				X, y = c.rows(r, max(10, n/2))
				low, high, _ := must(e.TestError(model, c.learner.Loss(), X, y)).Interval(e.Wilson, 0.95)
				risk := c.risk(model, c.learner.Loss())
				for k, in := range append(results, e.Result{Low: low, High: high}) {
					if in.Low <= risk && risk <= in.High {
						covered[k] += 1 / float64(*samples)
					}
				}
			}
			report := t.Logf
			if slices.Min(covered) < 0.9 {
				report = t.Errorf
			}
			report("%s, n = %d: kfold:5, kfold:10, loo and a test file cover %.3f", c.name, n, covered)
		}
	}
}

// The samples are drawn from a population of 4,000 rows. These are figures of docs/estimate.md too.
func TestIntervalsOfTheMetricsCover(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	X, _ := synthetic(e.LeastSquares(), 4000, 3)
	labels := func(label func(x []float64) float64) (y []float64) {
		for _, x := range X {
			y = append(y, label(x))
		}
		return y
	}
	classes := func(level, slope float64) []float64 {
		return labels(func(x []float64) float64 { return math.Ceil(1/(1+math.Exp(-level-slope*x[0]))-r.Float64()) + 0 })
	}
	skewed := func(slope float64) []float64 {
		return labels(func(x []float64) float64 { return slope*x[0] + math.Exp(0.7*r.NormFloat64()) })
	}
	scores, errs := []e.Loss{e.AUC, e.BalancedAccuracy, e.Brier, e.LogLoss}, []e.Loss{e.R2, e.Absolute}
	for _, c := range []struct {
		name    string
		y       []float64
		learner e.Learner
		losses  []e.Loss
	}{
		{"no signal", classes(0, 0), e.Logistic(1), scores},
		{"a strong signal", classes(0, 3), e.Logistic(1), scores},
		{"a rare class", classes(-2.5, 1), e.Logistic(1), scores},
		{"skewed noise alone", skewed(0), e.LeastSquares(), errs},
		{"skewed noise", skewed(1), e.LeastSquares(), errs},
		{"little skewed noise", skewed(5), e.LeastSquares(), errs},
	} {
		for _, loss := range c.losses {
			for _, n := range []int{50, 200} {
				l, covered, used := c.learner.ScoredBy(loss), make([]float64, 3), 0.0
				for seed := range uint64(*samples / 4) {
					rows := make([]int, n+n/2)
					for i := range rows {
						rows[i] = r.IntN(len(X))
					}
					x, y := pick(X, rows), pick(c.y, rows)
					folds := loss.DefaultFolds(y[:n], e.Options{})
					once, err1 := e.Evaluate(t.Context(), l, x[:n], y[:n], e.Options{Seed: seed}, 0.95, folds)
					often, err2 := e.Evaluate(t.Context(), l, x[:n], y[:n], e.Options{Seed: seed, Repeats: 3}, 0.95, e.KFold(5))
					model, _ := l.Fit(x[:n], y[:n])
					test, err3 := e.TestError(model, loss, x[n:], y[n:])
					if errors.Is(errors.Join(err1, err2, err3), e.ErrUndefined) {
						continue // the sample has too few rows of the rare class for any figure
					}
					low, high, _ := test.Interval(e.Wilson, 0.95)
					risk := must(e.TestError(model, loss, X, c.y)).Mean
					for k, in := range []e.Result{once[0], often[0], {Low: low, High: high}} {
						if in.Low <= risk && risk <= in.High {
							covered[k]++
						}
					}
					used++
				}
				floats.Scale(1/used, covered)
				report := t.Logf
				if !(slices.Min(covered) >= 0.9) {
					report = t.Errorf
				}
				report("%s, %s, n = %d: the default folds, repeats and a test file cover %.3f", c.name, loss, n, covered)
			}
		}
	}
}

// The oracle visits every sample, so these figures have no sampling error.
func TestExactCoverageOfFolds(t *testing.T) {
	// Evaluate's interval for k errors in m rows.
	contains := func(k, m int, p *big.Rat) bool {
		y := append(slices.Repeat([]float64{1}, k), make([]float64, m-k)...)
		always0 := e.NewLearner("0", e.ZeroOne, func([][]float64, []float64) (e.Predict, error) { return zero, nil })
		in := must(e.Evaluate(t.Context(), always0, make([][]float64, m), y, e.Options{}, 0.95, e.KFold(5)))[0]
		risk, _ := p.Float64()
		return in.Low <= risk && risk <= in.High
	}
	for _, tenths := range [][2]int{{1, 9}, {3, 6}, {5, 5}} {
		var rows []exact.Row
		var weights []*big.Rat
		for x, ones := range tenths {
			for y, weight := range []int{10 - ones, ones} {
				rows, weights = append(rows, exact.Row{X: []*big.Rat{integer(x)}, Y: integer(y)}), append(weights, integer(weight))
			}
		}
		study := exact.Study{
			Population: must(exact.NewPopulation(rows, weights)), Learner: must(exact.ParseLearner("histogram")), N: 10,
			Estimators: []exact.Estimator{must(exact.ParseEstimator("kfold:5"))},
		}
		coverage, _ := must(must(study.Distributions(t.Context()))[0].Coverage(contains)).Float64()
		if t.Logf("%v: %.4f", tenths, coverage); coverage < 0.95 {
			t.Fail()
		}
	}
}

// Any interval covers if it is wide enough, so the width needs a test of its own.
func TestIntervalsAreNarrowOnManyRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	X, y := line((*rand.Rand).NormFloat64, 0, 1).rows(r, 1000)
	if in := must(e.Evaluate(t.Context(), e.LeastSquares(), X, y, e.Options{}, 0.95,
		e.KFold(10)))[0]; in.High > 1.4*in.Low {
		t.Errorf("squared loss: %+v", in)
	}
	X, y = twoInputs(1, 9).rows(r, 1000)
	if in := must(e.Evaluate(t.Context(), e.Histogram(), X, y, e.Options{}, 0.95,
		e.LeaveOneOut()))[0]; in.High > in.Low+0.06 {
		t.Errorf("error rate: %+v", in)
	}
}
