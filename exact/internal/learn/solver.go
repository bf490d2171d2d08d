package learn

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A system is a set of linear equations whose matrix is symmetric and positive semidefinite.
type system struct {
	cells []arith.Integer   // the upper triangle, packed, with the right side at the end of each row
	at    [][]arith.Integer // at[i][j] is a cell, for j ≥ i
}

func newSystem(q int) system {
	s := system{make([]arith.Integer, q*(q+3)/2), make([][]arith.Integer, q)}
	for i, start := 0, 0; i < q; i, start = i+1, start+q-i {
		s.at[i] = s.cells[start : start+q+1]
	}
	return s
}

// eliminate is fraction-free Gauss-Jordan elimination (Bareiss), in which every division is exact. A zero on the
// diagonal of a semidefinite matrix means a zero row, so no rows need swapping. It appends a largest set of independent
// rows to pivots. If that is all of them, each right side ends as its unknown times the determinant.
func (s system) eliminate(pivots []int) (_ []int, determinant arith.Integer) {
	determinant = arith.One
	for k, pivot := range s.at {
		if pivot[k] == arith.Zero {
			continue
		}
		for i, row := range s.at {
			factor := s.at[min(i, k)][max(i, k)]
			for j := max(i, k+1); i != k && j < len(row); j++ {
				row[j] = arith.Cross(pivot[k], row[j], factor, pivot[j]).Over(determinant)
			}
		}
		pivots, determinant = append(pivots, k), pivot[k]
	}
	return pivots, determinant
}

// A solver fits the rows of a design, each taken any number of times. It makes the design whole by multiplying each of
// q columns, and last the labels, by a scale of its own.
type solver struct {
	q     int
	free  int // 1 if the first column is the intercept's, else 0
	rows  [][]arith.Integer
	scale []arith.Integer

	penalties []arith.Integer // by column, times stretch; nil without a penalty
	stretch   arith.Integer
	metric    []arith.Integer // by column, proportional to 1/scale²

	normal, work system          // the normal equations of the rows taken, without the penalty, and scratch space
	fit          []arith.Integer // after solve: the coefficient of each column, and last their positive denominator
	pivots       []int
}

func newSolver(X [][]*big.Rat, y []*big.Rat, options Options) *solver {
	s, columns := &solver{}, arith.Transpose(X)
	if !options.NoIntercept {
		s.free, columns = 1, slices.Insert(columns, 0, slices.Repeat([]*big.Rat{one}, len(y)))
	}
	s.q = len(columns)
	s.rows, s.fit = arith.Matrix(len(X), s.q+1), make([]arith.Integer, s.q+1)
	s.normal, s.work = newSystem(s.q), newSystem(s.q)
	for j, column := range append(columns, y) {
		nums, scale := arith.CommonDenominator(column)
		s.scale = append(s.scale, scale)
		for k, num := range nums {
			s.rows[k][j] = num
		}
	}
	squares := arith.Map(s.scale[:s.q], arith.Integer.Squared)
	s.metric, _ = arith.Cofactors(squares)
	if options.Ridge != nil && options.Ridge.Sign() > 0 { // a slope is its column's scale times its coefficient
		ridge, stretch := arith.Parts(options.Ridge)
		s.stretch = stretch
		s.penalties = arith.Map(squares, ridge.Times)
		clear(s.penalties[:s.free])
	}
	return s
}

var one = arith.Rat(1)

// take adds so many copies of a row to the normal equations.
func (s *solver) take(row []arith.Integer, copies int) {
	for i, equation := range s.normal.at {
		arith.AddScaled(equation[i:], row[i].Times(arith.Int(copies)), row[i:])
	}
}

// solve sets fit, and reports whether it is the only solution.
func (s *solver) solve() (unique bool) {
	copy(s.work.cells, s.normal.cells)
	if s.penalties != nil {
		clear(s.work.cells)
		for j, row := range s.work.at {
			row[j] = s.penalties[j]
		}
		arith.AddScaled(s.work.cells, s.stretch, s.normal.cells)
	}
	s.pivots, s.fit[s.q] = s.work.eliminate(s.pivots[:0])
	if len(s.pivots) < s.q {
		s.leastNorm(s.pivots[s.free:])
		return false
	}
	for j, row := range s.work.at {
		s.fit[j] = row[s.q]
	}
	return true
}

// leastNorm solves singular equations. With the intercept eliminated, let A be the independent rows and b their right
// sides. The solution of least Σ (scale·coefficient)² is T·Aᵀz, where T is the diagonal metric and A·T·Aᵀz = b.
func (s *solver) leastNorm(independent []int) {
	q, rank, normal := s.q, len(independent), s.normal.at
	a, scaled, reduced := arith.Matrix(rank, q+1), arith.Matrix(rank, q), newSystem(rank)
	for r, i := range independent {
		for j := range a[r] {
			if a[r][j] = normal[min(i, j)][max(i, j)]; s.free > 0 { // n·Σuv − Σu·Σv, for columns u and v
				a[r][j] = arith.Cross(normal[0][0], a[r][j], normal[0][i], normal[0][j])
			}
		}
		for j, weight := range s.metric {
			scaled[r][j] = weight.Times(a[r][j])
		}
		for t := range r + 1 {
			reduced.at[t][r] = arith.Dot(scaled[t], a[r])
		}
		reduced.at[r][rank] = a[r][q]
	}
	clear(s.fit)
	_, s.fit[q] = reduced.eliminate(nil)
	for r, equation := range reduced.at {
		arith.AddScaled(s.fit, equation[rank], scaled[r])
	}
	if s.free > 0 { // the first equation gives n times the intercept
		intercept := s.fit[q].Times(normal[0][q]).Minus(arith.Dot(s.fit[:q], normal[0]))
		arith.Scale(s.fit, normal[0][0])
		s.fit[0] = intercept
	}
}
