package theorem

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// trainingError is the learner's error on the whole table, taken as a sample.
func (s setting) trainingError() fraction { return s.risk(s.fit(s.rows)) }

// nestedMinimum compares a member of a family with the one before.
func nestedMinimum(larger setting) {
	family, member, _ := strings.Cut(larger.Rule, ":")
	k, _ := strconv.Atoi(member)
	assume(k >= 1)
	smaller := larger.under(fmt.Sprintf("%s:%d", family, k-1))
	atMost(larger.trainingError(), smaller.trainingError(), "the larger model has the higher training error")
	atMost(larger.study().Apparent.Rat(), smaller.study().Apparent.Rat(),
		"the larger model has the higher expected training error")
}

// leastSquares returns the fit to the rows, and its residuals.
func (s setting) leastSquares(rows []row) (*exact.LinearFit, vector) {
	fit := must(s.fitLinear(rows, exact.LinearOptions{}))
	return fit, data.Map(rows, func(z row) fraction { return frac.Sub(z.Y, fit.Predict(z.X)) })
}

// meanProduct is u·v/n.
func meanProduct(u, v vector) fraction {
	return expected(data.UpTo(len(u)), func(i int) fraction { return frac.Mul(u[i], v[i]) })
}

func meanSquare(v vector) fraction { return expected(v, frac.Square) }

func withoutLastFeature(z row) row { return row{X: z.X[:len(z.X)-1], Y: z.Y} }

// appendedColumn takes the last feature z to be the new one. With r and e the residuals
// of y and z on the other features, the training error falls by (r·e)²/(n·e·e).
func appendedColumn(s setting) {
	last := s.Width() - 1
	_, r := s.leastSquares(data.Map(s.rows, withoutLastFeature))
	_, e := s.leastSquares(data.Map(s.rows, func(z row) row { return row{X: z.X[:last], Y: z.X[last]} }))
	_, after := s.leastSquares(s.rows)
	want := meanSquare(r)
	if meanSquare(e).Sign() > 0 {
		want = frac.Sub(want, frac.Quo(frac.Square(meanProduct(r, e)), meanSquare(e)))
	}
	equal(meanSquare(after), want, "the training error does not fall by what the new column explains")
}

// redundantColumn appends 1 + 2·x[0] + 3·x[1] + ….
func redundantColumn(s setting) {
	fit, before := s.leastSquares(s.rows)
	wider, after := s.leastSquares(data.Map(s.rows, func(z row) row {
		sum := frac.Int(1)
		for j, v := range z.X {
			sum = frac.Add(sum, frac.Mul(frac.Int(j+2), v))
		}
		z.X = append(slices.Clip(z.X), sum)
		return z
	}))
	equal(meanSquare(after), meanSquare(before), "a redundant column changes the training error")
	equal(frac.Int(wider.Rank), frac.Int(fit.Rank), "a redundant column changes the rank")
}

// evenNoise reports whether the noise has mean 0 and covariance σ²·I. Its values are halves, so the sums are exact.
func evenNoise(s setting) bool {
	moment := func(i, j int) float64 { return floats.Dot(data.Column(s.Noise, i), data.Column(s.Noise, j)) }
	return len(s.Noise) > 0 && len(s.Noise[0]) == len(s.X) && !data.Any(len(s.X), func(i int) bool {
		return floats.Sum(data.Column(s.Noise, i)) != 0 || moment(i, i) != moment(0, 0) ||
			data.Any(i, func(j int) bool { return moment(i, j) != 0 })
	})
}

// fixedInputsOptimism takes Y for the mean labels, fits on each noisy copy of the rows, and scores on all of them.
func fixedInputsOptimism(s setting) {
	copies := data.Map(s.Noise, func(noise []float64) []row {
		rows := slices.Clone(s.rows)
		for i, e := range noise {
			rows[i].Y = frac.Add(rows[i].Y, frac.Of(e))
		}
		return rows
	})
	optimism := expected(copies, func(rows []row) fraction {
		fit, residuals := s.leastSquares(rows)
		return frac.Sub(mean(s.losses(fit.Predict, slices.Concat(copies...)...)), meanSquare(residuals))
	})
	fit, _ := s.leastSquares(s.rows)
	sigma2 := meanSquare(frac.Each(slices.Concat(s.Noise...)))
	equal(optimism, divided(frac.Mul(sigma2, frac.Int(2*fit.Rank)), len(s.X)), "the optimism is not 2σ²·rank/n")
}
