// Package linear gives the right answers for linear and logistic fits, and the error to allow for rounding.
package linear

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Model is a linear fit with a free intercept.
type Model struct {
	Columns int      // the leading features used, or the degree; or All
	Powers  bool     // the columns are powers of the first feature
	Penalty *big.Rat // nil for least squares
}

// All stands for every feature.
const All = -1

// design returns the columns that the model regresses on, for one row.
func (m Model) design(x []float64) []*big.Rat {
	if !m.Powers {
		return frac.Each(x[:m.Columns])
	}
	powers, power := make([]*big.Rat, m.Columns), frac.Int(1)
	for j := range powers {
		power = frac.Mul(power, frac.Of(x[0]))
		powers[j] = power
	}
	return powers
}

// Solution is the exact fit of a model to a case.
type Solution struct {
	TrainingError *big.Rat
	Unique        bool    // predictions are fixed at every x, and not only on the sample
	Slack         float64 // the mean squared distance from it that rounding can explain

	model Model
	fit   *exact.LinearFit
	c     data.Case
	share float64 // of the labels' variance, in Slack
}

// Solve fits exactly. It skips a case that careful code of the given precision need not solve.
func (m Model) Solve(c data.Case, digits check.Digits) (Solution, error) {
	if m.Columns == All {
		m.Columns = c.Width()
	}
	if len(c.Y) < 2 || !m.Powers && m.Columns > c.Width() {
		return Solution{}, check.ErrSkip
	}
	rows := data.Times(len(c.X), func(i int) exact.Row { return exact.Row{X: m.design(c.X[i]), Y: frac.Of(c.Y[i])} })
	var options exact.LinearOptions
	if m.Penalty != nil { // r copies of each row weigh as one does under 1/r of the penalty
		options.Ridge = frac.Quo(m.Penalty, frac.Int(max(c.Repeat, 1)))
	}
	fit, err := exact.FitLinear(rows, options)
	if err != nil || !m.wellPosed(c.X, fit.Rank-1, digits) {
		return Solution{}, check.ErrSkip
	}
	// Sound float64 code stays below 1e-12 of var(y) on most designs, and a dropped column costs about 1/2.
	share := max(1e-6, 10*math.Pow(digits.Margin(0), 2))
	floor := digits.Margin(1e-11)*data.Largest(c.Y) + 1e-100
	if data.Levels(c.Y) == 1 {
		floor = digits.Margin(1e-6)*math.Abs(c.Y[0]) + digits.Margin(1e-9)
	}
	return Solution{
		TrainingError: fit.MSE,
		Unique:        fit.Rank == m.Columns+1 || m.Penalty != nil,
		Slack:         share*stat.PopVariance(c.Y, nil) + floor*floor,
		model:         m, fit: fit, c: c, share: share,
	}, nil
}

func (s Solution) predict(x []float64) *big.Rat { return s.fit.Predict(s.model.design(x)) }

// predictions are the exact ones for the rows of X, rounded.
func (s Solution) predictions(X [][]float64) []float64 {
	return data.Map(data.Map(X, s.predict), frac.Float)
}

// MeanSquare is the mean of (a − b)².
func MeanSquare(a, b []float64) float64 {
	return math.Pow(floats.Distance(a, b, 2), 2) / float64(len(a))
}

// Fitted compares fitted values, one for each row of the expanded sample. For least squares,
// their mean squared distance from the exact ones is the excess of the training error over its minimum.
func (s Solution) Fitted(got []float64) error {
	copies := data.Times(s.c.Rows(), func(i int) int { return i / max(s.c.Repeat, 1) })
	want, y := data.Take(s.predictions(s.c.X), copies), data.Take(s.c.Y, copies)
	distance := MeanSquare(got, want)
	if distance <= s.Slack {
		return nil
	}
	miss := &check.Finding{
		Got:   "training error " + frac.Decimal(MeanSquare(got, y)),
		Want:  frac.String(s.TrainingError),
		Miss:  fmt.Sprintf("%.2g in the fitted values, as a root mean square", math.Sqrt(distance)),
		Cause: "the fitted values are not those of the exact minimum",
	}
	if spread := stat.PopStdDev(y, nil); spread > 0 {
		miss.Miss += ", or " + check.Percent(math.Sqrt(distance)/spread) + " of the labels' spread"
	}
	note := func(seen bool, slip string) {
		if seen {
			miss.Slips = append(miss.Slips, slip)
		}
	}
	note(s.fitsWithout(len(y)-1, got), "the fitted values are those of a fit without the last row")
	note(s.fitsWithout(0, got), "the fitted values are those of a fit without the first row")
	note(data.Multiples(got, 1) && floats.Distance(got, want, math.Inf(1)) <= 1,
		"the fitted values are cut to whole numbers")
	note(s.penalisesIntercept(got), "the intercept is penalised too")
	return miss
}

// penalisesIntercept reports whether got minimises Σ r² + L·(b² + ‖slopes‖²), for the residuals r and the intercept b.
// There the gradient is zero, so each coefficient is Σ r·x / L over its column, and got = (1 + XXᵀ)·r / L.
func (s Solution) penalisesIntercept(got []float64) bool {
	if s.model.Penalty == nil || len(got) != len(s.c.X) {
		return false
	}
	for i, x := range s.c.X {
		gap, size := got[i], math.Abs(got[i])
		for j, other := range s.c.X {
			weight := (1 + floats.Dot(x, other)) / frac.Float(s.model.Penalty)
			gap, size = gap-weight*(s.c.Y[j]-got[j]), size+math.Abs(weight)*(math.Abs(s.c.Y[j])+math.Abs(got[j]))
		}
		if math.Abs(gap) > 1e-8*size {
			return false
		}
	}
	return true
}

// fitsWithout reports whether got are the fitted values of a small sample that lacks one row.
func (s Solution) fitsWithout(row int, got []float64) bool {
	if len(got) > 100 || len(got) != len(s.c.X) {
		return false
	}
	fewer, err := s.model.Solve(s.c.Take(slices.Delete(data.UpTo(len(got)), row, row+1)), 0)
	return err == nil && MeanSquare(got, fewer.predictions(s.c.X)) <= s.Slack*1e-6
}

// Predicted compares predictions for the test rows.
func (s Solution) Predicted(got []float64) error {
	for i, want := range s.predictions(s.c.TestX) {
		// Extrapolation magnifies the error of the coefficients, as it does the prediction.
		gap, fromMean := got[i]-want, want-stat.Mean(s.c.Y, nil)
		if gap*gap > 100*(s.Slack+s.share*fromMean*fromMean) {
			return &check.Finding{
				Got:  fmt.Sprintf("the prediction %s for new row %d", frac.Decimal(got[i]), i),
				Want: frac.String(s.predict(s.c.TestX[i])),
				Miss: check.Distance(got[i], want), Cause: "the prediction at a new input is not that of the exact fit",
			}
		}
	}
	return nil
}

// wellPosed reports whether centring, scaling and a rank-revealing factorisation solve a design
// of the given exact rank, with digits to spare. Declared digits must suffice without those.
func (m Model) wellPosed(X [][]float64, rank int, digits check.Digits) bool {
	if rank == 0 {
		return true
	}
	scaled, centred := mat.NewDense(len(X), m.Columns, nil), mat.NewDense(len(X), m.Columns, nil)
	offset := 1.0 // the most spreads by which a column lies from zero
	for j := range m.Columns {
		v := data.Column(X, 0)
		if !m.Powers {
			v = data.Column(X, j)
		}
		width := slices.Max(v) - slices.Min(v)
		if width == 0 {
			continue
		}
		offset = max(offset, data.Largest(v)/width)
		floats.AddConst(-stat.Mean(v, nil), v)
		if m.Powers {
			v = data.Map(v, func(v float64) float64 { return math.Pow(2*v/width, float64(j+1)) })
			floats.AddConst(-stat.Mean(v, nil), v)
		}
		centred.SetCol(j, v)
		scaled.SetCol(j, floats.ScaleTo(v, 1/cmp.Or(floats.Norm(v, 2), 1), v))
	}
	if digits > 0 {
		return condition(centred, rank)*offset <= max(30, math.Pow10(int(digits)-7))
	}
	kappa := condition(scaled, rank)
	return kappa <= 5e7 && kappa*offset <= 1e10 && condition(centred, rank) <= 1e12
}

// condition is the ratio of the largest singular value to the last one within the rank.
func condition(a *mat.Dense, rank int) float64 {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDNone) {
		return math.Inf(1)
	}
	values := svd.Values(nil)
	return values[0] / values[rank-1]
}
