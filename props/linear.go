package props

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact"
)

// fitTolerance bounds a fit's mean squared distance from the exact one, as a share of var(y).
// Sound float64 code stays below 1e-12 on most designs, and a dropped column costs about 1/2.
const fitTolerance = 1e-6

// linearModel is one member of the linear learners: what it claims, and the subject's way to fit it.
type linearModel struct {
	name    string // in a family, which member it is
	columns int    // the leading features used, or the degree
	powers  bool
	penalty *big.Rat // nil for least squares
	fit     Fit
}

// maxDegree is the last member of a polynomial family that is tried.
const maxDegree = 7

// linearModels returns the one model of a learner, or the members of a family in order.
func linearModels(s Subject, c Case) []linearModel {
	m := linearModel{columns: c.features(), powers: s.kind() == "polynomial"}
	if s.Role == RoleLearner {
		m.fit = s.Func.(Fit)
		if s.kind() == "ridge" {
			m.penalty, _ = exact.ParseNumber(s.Claim[len("ridge:"):]) // Validate has read it
		} else if s.number() >= 0 {
			m.columns = s.number()
		}
		return []linearModel{m}
	}
	last := c.features()
	if m.powers {
		last = min(maxDegree, len(distinct(column(c.X, 0))))
	}
	var models []linearModel
	for k := 1; k <= last; k++ {
		m.name, m.columns = fmt.Sprintf(" at k = %d", k), k
		m.fit = func(X [][]float64, y []float64) (Predict, error) { return s.Func.(FamilyFunc)(X, y, k) }
		models = append(models, m)
	}
	return models
}

// design returns the columns that the model regresses on, for one row.
func (m linearModel) design(x []float64) []*big.Rat {
	if !m.powers {
		return rats(x[:m.columns])
	}
	powers, power := make([]*big.Rat, m.columns), whole(1)
	for j := range powers {
		power = mul(power, rat(x[0]))
		powers[j] = power
	}
	return powers
}

// solution is the exact fit of a linear model to a case.
type solution struct {
	predict       func(x []float64) *big.Rat
	trainingError *big.Rat
	unique        bool    // predictions are fixed at every x, and not only on the sample
	slack         float64 // the mean squared distance from it that rounding can explain
}

// solve fits exactly. It skips a case that careful float64 code need not solve.
func (m linearModel) solve(c Case) (solution, error) {
	if len(c.X) < 2 || !m.powers && m.columns > c.features() {
		return solution{}, ErrSkip
	}
	rows := make([]exact.Row, len(c.X))
	for i, x := range c.X {
		rows[i] = exact.Row{X: m.design(x), Y: rat(c.Y[i])}
	}
	var options exact.LinearOptions
	if m.penalty != nil { // r copies of each row weigh as one does under 1/r of the penalty
		options.Ridge = quo(m.penalty, whole(max(c.Repeat, 1)))
	}
	fit, err := exact.FitLinear(rows, options)
	if err != nil || !m.wellPosed(c.X, fit.Rank-1) {
		return solution{}, ErrSkip
	}
	floor := 1e-11*floats.Norm(c.Y, math.Inf(1)) + 1e-100
	if len(distinct(c.Y)) == 1 {
		floor = 1e-6*math.Abs(c.Y[0]) + 1e-9
	}
	return solution{
		predict:       func(x []float64) *big.Rat { return fit.Predict(m.design(x)) },
		trainingError: fit.MSE,
		unique:        fit.Rank == m.columns+1 || m.penalty != nil && m.penalty.Sign() > 0,
		slack:         fitTolerance*stat.PopVariance(c.Y, nil) + floor*floor,
	}, nil
}

// wellPosed reports whether centring, scaling and a rank-revealing factorisation in float64
// solve a design of the given exact rank, with digits to spare.
func (m linearModel) wellPosed(X [][]float64, rank int) bool {
	if rank == 0 {
		return true
	}
	scaled, centred := mat.NewDense(len(X), m.columns, nil), mat.NewDense(len(X), m.columns, nil)
	offset := 1.0 // the most spreads by which a column lies from zero
	for j := range m.columns {
		var v []float64
		if m.powers {
			v = column(X, 0)
		} else {
			v = column(X, j)
		}
		width := slices.Max(v) - slices.Min(v)
		if width == 0 {
			continue
		}
		offset = max(offset, floats.Norm(v, math.Inf(1))/width)
		floats.AddConst(-stat.Mean(v, nil), v)
		if m.powers {
			for i := range v {
				v[i] = math.Pow(2*v[i]/width, float64(j+1))
			}
			floats.AddConst(-stat.Mean(v, nil), v)
		}
		centred.SetCol(j, v)
		if norm := floats.Norm(v, 2); norm > 0 {
			scaled.SetCol(j, floats.ScaleTo(v, 1/norm, v))
		}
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
