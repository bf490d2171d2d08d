package props

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ordinarySamples are well-scaled, so that rounding cannot explain a changed prediction.
func ordinarySamples(s Subject) Inputs {
	if s.Loss == ZeroOne {
		return classifications(s)[:2]
	}
	g := regression{s.withFeatures()}
	if s.kind() == "polynomial" {
		return kinds(g.curve(0.25, 0, span{max(s.number(), 2) + 4, max(s.number(), 2) + 12}))
	}
	return kinds(g.fractions, g.many)
}

// experiment fits the subject, and returns two sets of predictions for the test rows that must agree.
type experiment = func(fit Fit, c Case) (first, second []float64, err error)

// unchanged makes a check of an experiment. Rows on which a classifier's claim allows a tie are left out.
func unchanged(cause string, run experiment) func(Subject, Case) ([]string, error) {
	return plain(func(s Subject, c Case) error {
		if s.Loss == ZeroOne && !classifiable(s, c) || s.kind() == "least-squares" && s.number() > c.features() {
			return ErrSkip
		}
		fit, ok := s.Func.(Fit)
		if !ok {
			fit = func(X [][]float64, y []float64) (Predict, error) {
				return s.Func.(FamilyFunc)(X, y, min(2, len(X[0])))
			}
		}
		first, second, err := run(fit, c)
		if err != nil || slices.Equal(first, second) {
			return err
		}
		if s.Loss == ZeroOne && s.Claim != "classifier" {
			allowed, err := rulings(s, c)
			if err != nil {
				return err
			}
			for i, x := range c.TestX {
				if slices.ContainsFunc(allowed, func(r ruling) bool { return len(r.right(x)) > 1 }) {
					second[i] = first[i]
				}
			}
		}
		return sameAnswers(first, second, c, cause)
	})
}

// sameAnswers compares two sets of predictions for c's test rows, and reports the largest difference.
// The bound is above rounding in float32, in which many a model computes.
func sameAnswers(first, second []float64, c Case, cause string) error {
	gaps := floats.SubTo(make([]float64, len(first)), second, first)
	i := floats.MaxIdx(gaps)
	if j := floats.MinIdx(gaps); -gaps[j] > gaps[i] {
		i = j
	}
	if math.Abs(gaps[i]) <= 1e-5*(floats.Norm(c.Y, math.Inf(1))+math.Abs(first[i]))+1e-12 {
		return nil
	}
	return &Finding{
		Got:   fmt.Sprintf("%s at x = %s", decimal(second[i]), showAll(c.TestX[i])),
		Want:  decimal(first[i]) + ", as before",
		Cause: cause,
		sign:  fmt.Sprint(i, gaps[i] > 0),
	}
}

// other is a sample of the same shape as c's that calls for another model.
func other(c Case) Case {
	c = c.clone()
	slices.Reverse(c.X)
	c.Y = append(c.Y[1:], c.Y[0])
	for j := range c.features() {
		c.rewrite(j, func(v float64) float64 { return -v })
	}
	return c
}

// predictAfter fits c and predicts its test rows.
func predictAfter(fit Fit, c Case) (Predict, []float64, error) {
	model, err := fit(c.Sample())
	if err != nil {
		return nil, nil, err
	}
	predictions, err := model(c.TestX)
	return model, predictions, err
}

// laterFit asks one model twice, with a fit on other data in between.
func laterFit(fit Fit, c Case) (first, second []float64, err error) {
	model, first, err := predictAfter(fit, c)
	if err != nil {
		return nil, nil, err
	}
	if _, _, err := predictAfter(fit, other(c)); err != nil {
		return nil, nil, err
	}
	second, err = model(c.TestX)
	return first, second, err
}

// earlierFit fits one sample twice, with a fit on other data in between.
func earlierFit(fit Fit, c Case) (first, second []float64, err error) {
	if first, _, err = laterFit(fit, c); err != nil {
		return nil, nil, err
	}
	_, second, err = predictAfter(fit, c)
	return first, second, err
}

// oneAtATime asks for the test rows together, and then for the first few alone.
func oneAtATime(fit Fit, c Case) (together, alone []float64, err error) {
	model, together, err := predictAfter(fit, c)
	if err != nil {
		return nil, nil, err
	}
	alone = slices.Clone(together)
	for i := range min(len(alone), 6) {
		one, err := model(c.TestX[i : i+1])
		if err != nil {
			return nil, nil, err
		}
		alone[i] = one[0]
	}
	return together, alone, nil
}

// inABigBatch asks for the test rows together, and then at the end of a batch longer than usual chunks.
func inABigBatch(fit Fit, c Case) (together, last []float64, err error) {
	model, together, err := predictAfter(fit, c)
	if err != nil {
		return nil, nil, err
	}
	batch := slices.Concat(slices.Repeat(c.X[:1], 4099), c.TestX)
	all, err := model(batch)
	if err != nil {
		return nil, nil, err
	}
	return together, all[len(all)-len(together):], nil
}
