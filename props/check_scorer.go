package props

import (
	"fmt"
	"math"
	"math/big"
	"sync/atomic"

	"pgregory.net/rapid"
)

// firstFeature names the fixed model of the scorer laws. A case then shows the predictions beside the labels.
const firstFeature = "the model predicts x[0]"

// scored draws rows whose first feature is a prediction of the label.
func (s Subject) scored(t *rapid.T, n int) Case {
	r := even(t)
	both := s.targets(t, r, 2*n)
	r.Shuffle(2*n, func(i, j int) { both[i], both[j] = both[j], both[i] })
	c := Case{X: matrix(n, s.Shape.features(span{1, 2}).draw(t), spread(r, 9)), Y: both[:n], Rule: firstFeature}
	parts := 1.0
	if s.Loss == Squared {
		parts = pick(t, 2.0, 1, 0.125)
	}
	for i, x := range c.X {
		x[0] = both[n+i] / parts
	}
	return c
}

func testSets(s Subject) Inputs {
	set := func(rows span, grow int) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			c := s.scored(t, s.Shape.rows(rows).draw(t))
			c.Repeat = min(grow, limit(s.Shape.MaxRows)) / len(c.X)
			return c
		}
	}
	offset := func(t *rapid.T) Case {
		c := set(span{2, 9}, 0)(t)
		c.rewrite(0, func(v float64) float64 { return v + 1e8 })
		c.rewrite(c.features(), func(v float64) float64 { return v + 1e8 })
		return c
	}
	tiny, some := set(span{1, 5}, 0), set(span{6, 40}, 0)
	return kinds(tiny, some, offset, tiny, some, set(span{5, 9}, 300), set(span{5, 9}, 5000), set(span{5, 9}, 70_000))
}

// testPopulations have so few rows that every test set of M draws can be listed.
func testPopulations(s Subject) Inputs {
	if s.Shape.MinRows > 4 {
		return nil
	}
	return kinds(func(t *rapid.T) Case {
		c := s.scored(t, s.Shape.rows(span{2, 4}).draw(t))
		c.M = s.Shape.rows(span{1, 3}).draw(t)
		return c
	})
}

// rowLosses skips a case whose classes are not whole numbers.
func rowLosses(s Subject, c Case) ([]*big.Rat, error) {
	if s.Loss == ZeroOne && !(multiples(c.Y, 1) && multiples(column(c.X, 0), 1)) {
		return nil, ErrSkip
	}
	losses := make([]*big.Rat, len(c.X))
	for i, x := range c.X {
		losses[i] = rat(s.Loss.of(x[0], c.Y[i]))
	}
	return losses, nil
}

func score(s Subject, X [][]float64, y []float64) (Score, error) {
	var used atomic.Bool
	got, err := s.Func.(ScorerFunc)(func(X [][]float64) ([]float64, error) {
		used.Store(true)
		return column(X, 0), nil
	}, X, y)
	if err == nil && !used.Load() {
		err = errNoProbe
	}
	return got, err
}

func testErrorValue(s Subject, c Case) ([]string, error) {
	losses, err := rowLosses(s, c)
	if err != nil {
		return nil, err
	}
	X, y := c.Sample()
	got, err := score(s, X, y)
	if err != nil {
		return nil, err
	}
	mean, variance := moments(losses)
	if _, err := matching(got.Mean, []candidate{{"", mean}}, s.Loss); err != nil {
		return nil, err
	}
	switch {
	case len(y) == 1: // one row leaves the variance of the losses undefined under the divisor m − 1
		return nil, nil
	case got.StdErr == nil:
		return []string{"no standard error"}, nil
	}
	return standardError(*got.StdErr, mean, variance, len(y))
}

// standardError accepts either divisor for the variance of the losses.
func standardError(got float64, mean, variance *big.Rat, m int) ([]string, error) {
	var matched []string
	for less, name := range []string{"standard error with divisor m", "standard error with divisor m − 1"} {
		want := float(variance) / float64(m-less)
		// A variance from the mean square is good to rounding in that square.
		if got >= 0 && math.Abs(got*got-want) <= 1e-9*want+1e-12*float(square(mean))/float64(m) {
			matched = append(matched, name)
		}
	}
	if matched == nil {
		want := quo(variance, whole(m))
		return nil, &Finding{
			Got:   "standard error " + decimal(got),
			Want:  fmt.Sprintf("√(%s) = %s, or the like with divisor m − 1", want.RatString(), decimal(math.Sqrt(float(want)))),
			Cause: "the standard error is not √(Var(loss)/m)",
		}
	}
	return matched, nil
}

// testErrorUnbiased scores every test set of M draws. All are equally likely.
func testErrorUnbiased(s Subject, c Case) error {
	losses, err := rowLosses(s, c)
	if err != nil {
		return err
	}
	if c.M < s.Shape.MinRows {
		return ErrSkip
	}
	var answers []*big.Rat
	for _, rows := range samples(upTo(len(c.X)), c.M) {
		var set Case
		for _, row := range rows {
			set.X, set.Y = append(set.X, c.X[row]), append(set.Y, c.Y[row])
		}
		got, err := score(s, set.X, set.Y)
		if err != nil {
			return err
		}
		answers = append(answers, rat(got.Mean))
	}
	risk, spread := moments(losses)
	mean, variance := moments(answers)
	switch want := quo(spread, whole(c.M)); {
	case !near(float(mean), float(risk)):
		return &Finding{Got: "mean " + decimal(float(mean)) + " over all test sets", Want: "the risk, " + fraction(risk), Cause: "the test error is biased"}
	case !near(float(variance), float(want)):
		return &Finding{Got: "variance " + decimal(float(variance)) + " over all test sets", Want: fraction(want), Cause: "the test error does not weigh its m rows equally"}
	}
	return nil
}
