package learn

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A design is a regression problem in integers. Each of q columns, and last the labels, is multiplied by its own scale.
type design struct {
	q     int
	free  int // 1 if the first column is the intercept's, else 0
	rows  [][]arith.Integer
	scale []*big.Int
	ridge *big.Rat // nil without a penalty
}

func newDesign(X [][]*big.Rat, y []*big.Rat, options Options) *design {
	d := &design{free: 1}
	if options.NoIntercept {
		d.free = 0
	}
	if options.Ridge != nil && options.Ridge.Sign() > 0 {
		d.ridge = options.Ridge
	}
	d.q = d.free + len(X[0])
	d.rows, d.scale = grid(len(X), d.q+1), make([]*big.Int, d.q+1)
	column, one := make([]*big.Rat, len(X)), arith.Rat(1)
	for j := range d.scale {
		for k, x := range X {
			switch {
			case j < d.free:
				column[k] = one
			case j < d.q:
				column[k] = x[j-d.free]
			default:
				column[k] = y[k]
			}
		}
		var nums []*big.Int
		nums, d.scale[j] = arith.CommonDenominator(column)
		for k, num := range nums {
			d.rows[k][j].SetBig(num)
		}
	}
	return d
}

func grid(rows, columns int) [][]arith.Integer {
	cells, grid := make([]arith.Integer, rows*columns), make([][]arith.Integer, rows)
	for i := range grid {
		grid[i] = cells[i*columns : (i+1)*columns]
	}
	return grid
}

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

// addRow adds a row of a design to the normal equations.
func (s *solver) addRow(normal system, row []arith.Integer) {
	for i, equation := range normal.at {
		s.AddScaled(equation[i:], &row[i], row[i:])
	}
}

// eliminate is fraction-free Gauss-Jordan elimination (Bareiss), in which every division is exact. A zero on the
// diagonal of a semidefinite matrix means a zero row, so no rows need swapping. It appends a largest set of independent
// rows to pivots. If that is all of them, each right side ends as its unknown times the determinant.
func (s *solver) eliminate(equations system, pivots []int) (_ []int, determinant *arith.Integer) {
	determinant = &arith.One
	for k, pivot := range equations.at {
		if pivot[k].Word == 0 {
			continue
		}
		for i, row := range equations.at {
			if i < k {
				s.Cross(row[k+1:], &pivot[k], &row[k], pivot[k+1:], determinant)
			} else if i > k {
				s.Cross(row[i:], &pivot[k], &pivot[i], pivot[i:], determinant)
			}
		}
		pivots, determinant = append(pivots, k), &pivot[k]
	}
	return pivots, determinant
}

// A solver fits a design's rows, each taken any number of times.
type solver struct {
	*design
	arith.Calculator
	normal system          // the normal equations of the rows taken, without the penalty
	fit    []arith.Integer // after solve: the coefficient of each column, and last their positive denominator
	pivots []int

	work      system
	stretch   arith.Integer   // the penalty's denominator
	penalties []arith.Integer // by column, times stretch

	// For leastNorm:
	metric          []arith.Integer // by column, proportional to 1/scale²
	centred, scaled [][]arith.Integer
	reduced         []system // by size
}

func newSolver(d *design) *solver {
	s := &solver{design: d, normal: newSystem(d.q), work: newSystem(d.q), fit: make([]arith.Integer, d.q+1)}
	if d.ridge != nil { // the slope on a feature is its scale times the coefficient of its column
		s.stretch.SetBig(d.ridge.Denom())
		s.penalties = make([]arith.Integer, d.q)
		for j := d.free; j < d.q; j++ {
			s.penalties[j].SetBig(arith.Product(d.ridge.Num(), d.scale[j], d.scale[j]))
		}
	}
	return s
}

// solve sets fit, and reports whether it is the only solution. Its denominator does not depend on the right sides.
func (s *solver) solve() (unique bool) {
	if s.ridge == nil {
		arith.SetAll(s.work.cells, s.normal.cells)
	} else {
		arith.SetZero(s.work.cells)
		for j, row := range s.work.at {
			row[j].Set(&s.penalties[j])
		}
		s.AddScaled(s.work.cells, &s.stretch, s.normal.cells)
	}
	var determinant *arith.Integer
	s.pivots, determinant = s.eliminate(s.work, s.pivots[:0])
	if len(s.pivots) < s.q {
		s.leastNorm(s.pivots[s.free:])
		return false
	}
	for j, row := range s.work.at {
		s.fit[j].Set(&row[s.q])
	}
	s.fit[s.q].Set(determinant)
	return true
}

// leastNorm solves singular equations. With the intercept eliminated, let A be the independent rows and b their right
// sides. The solution of least Σ (scale·coefficient)² is T·Aᵀz, where T is the diagonal metric and A·T·Aᵀz = b.
func (s *solver) leastNorm(independent []int) {
	q, rank, normal := s.q, len(independent), s.normal.at
	if s.metric == nil {
		s.prepareLeastNorm()
	}
	if s.reduced[rank].at == nil {
		s.reduced[rank] = newSystem(rank)
	}
	for r, i := range independent {
		row := s.centred[r]
		s.centre(row, i)
		arith.SetZero(s.scaled[r])
		for j := range q {
			s.AddScaled(s.scaled[r][j:], &s.metric[j], row[j:j+1])
		}
	}
	reduced := s.reduced[rank]
	arith.SetZero(reduced.cells)
	for r, equation := range reduced.at {
		for t := r; t < rank; t++ {
			for j := s.free; j < q; j++ {
				s.AddScaled(equation[t:], &s.scaled[r][j], s.centred[t][j:j+1])
			}
		}
		equation[rank].Set(&s.centred[r][q])
	}
	_, determinant := s.eliminate(reduced, make([]int, 0, rank))
	arith.SetZero(s.fit)
	for r, equation := range reduced.at {
		s.AddScaled(s.fit, &equation[rank], s.scaled[r])
	}
	s.fit[q].Set(determinant)
	if s.free > 0 { // the first equation gives n times the intercept
		for j := 1; j < q; j++ {
			s.AddScaled(s.fit, &s.fit[j], normal[0][j:j+1])
		}
		s.Scale(s.fit[:1], &arith.Integer{Word: -1})
		s.AddScaled(s.fit, determinant, normal[0][q:])
		s.Scale(s.fit[1:], &normal[0][0])
	}
}

// centre sets row to the whole of equation i with any intercept eliminated: n·Σuv − Σu·Σv, for columns u and v.
func (s *solver) centre(row []arith.Integer, i int) {
	normal := s.normal.at
	for j := range row {
		row[j].Set(&normal[min(i, j)][max(i, j)])
	}
	if s.free > 0 {
		s.Cross(row, &normal[0][0], &normal[0][i], normal[0], &arith.One)
	}
}

func (s *solver) prepareLeastNorm() {
	factors, _ := arith.Cofactors(s.scale[:s.q])
	s.metric = make([]arith.Integer, s.q)
	for j, factor := range factors {
		s.metric[j].SetBig(arith.Pow(factor, 2))
	}
	s.centred, s.scaled, s.reduced = grid(s.q, s.q+1), grid(s.q, s.q), make([]system, s.q)
}
