package exact

import "math/big"

// A design is a regression problem in integers. Each of q columns, and last the labels, is multiplied by its own scale.
type design struct {
	q     int
	free  int // 1 if the first column is the intercept's, else 0
	rows  [][]integer
	scale []*big.Int
	ridge *big.Rat // nil without a penalty
}

func newDesign(rows []Row, options LinearOptions) *design {
	d := &design{free: 1}
	if options.NoIntercept {
		d.free = 0
	}
	if options.Ridge != nil && options.Ridge.Sign() > 0 {
		d.ridge = options.Ridge
	}
	d.q = d.free + len(rows[0].X)
	d.rows, d.scale = newGrid(len(rows), d.q+1), make([]*big.Int, d.q+1)
	column, one := make([]*big.Rat, len(rows)), ratInt(1)
	for j := range d.scale {
		for k, row := range rows {
			switch {
			case j < d.free:
				column[k] = one
			case j < d.q:
				column[k] = row.X[j-d.free]
			default:
				column[k] = row.Y
			}
		}
		var nums []*big.Int
		nums, d.scale[j] = integers(column)
		for k, num := range nums {
			d.rows[k][j].setBig(num)
		}
	}
	return d
}

func newGrid(rows, columns int) [][]integer {
	cells, grid := make([]integer, rows*columns), make([][]integer, rows)
	for i := range grid {
		grid[i] = cells[i*columns : (i+1)*columns]
	}
	return grid
}

// A system is a set of linear equations whose matrix is symmetric and positive semidefinite.
type system struct {
	cells []integer   // the upper triangle, packed, with the right side at the end of each row
	at    [][]integer // at[i][j] is a cell, for j ≥ i
}

func newSystem(q int) system {
	s := system{make([]integer, q*(q+3)/2), make([][]integer, q)}
	for i, start := 0, 0; i < q; i, start = i+1, start+q-i {
		s.at[i] = s.cells[start : start+q+1]
	}
	return s
}

// addRow adds a row of a design to the normal equations s.
func (m *arithmetic) addRow(s system, row []integer) {
	for i, equation := range s.at {
		m.addScaled(equation[i:], &row[i], row[i:])
	}
}

// eliminate is fraction-free Gauss-Jordan elimination (Bareiss), in which every division is exact. A zero on the
// diagonal of a semidefinite matrix means a zero row, so no rows need swapping. It appends a largest set of independent
// rows to pivots. If that is all of them, each right side ends as its unknown times the determinant.
func (m *arithmetic) eliminate(s system, pivots []int) (_ []int, determinant *integer) {
	determinant = &integerOne
	for k, pivot := range s.at {
		if pivot[k].word == 0 {
			continue
		}
		for i, row := range s.at {
			if i < k {
				m.cross(row[k+1:], &pivot[k], &row[k], pivot[k+1:], determinant)
			} else if i > k {
				m.cross(row[i:], &pivot[k], &pivot[i], pivot[i:], determinant)
			}
		}
		pivots, determinant = append(pivots, k), &pivot[k]
	}
	return pivots, determinant
}

// A solver fits a design's rows, each taken any number of times.
type solver struct {
	*design
	arithmetic
	normal system    // the normal equations of the rows taken, without the penalty
	fit    []integer // after solve: the coefficient of each column, and last their positive denominator
	pivots []int

	work      system
	stretch   integer   // the penalty's denominator
	penalties []integer // by column, times stretch

	// For leastNorm:
	metric          []integer // by column, proportional to 1/scale²
	centred, scaled [][]integer
	reduced         []system // by size
}

func newSolver(d *design) *solver {
	s := &solver{design: d, normal: newSystem(d.q), work: newSystem(d.q), fit: make([]integer, d.q+1)}
	if d.ridge != nil { // the slope on a feature is its scale times the coefficient of its column
		s.stretch.setBig(d.ridge.Denom())
		s.penalties = make([]integer, d.q)
		for j := d.free; j < d.q; j++ {
			s.penalties[j].setBig(intProduct(d.ridge.Num(), d.scale[j], d.scale[j]))
		}
	}
	return s
}

// rank returns the rank of the rows taken.
func (s *solver) rank() int {
	setAll(s.work.cells, s.normal.cells)
	s.pivots, _ = s.eliminate(s.work, s.pivots[:0])
	return len(s.pivots)
}

// solve sets fit, and reports whether it is the only solution. Its denominator does not depend on the right sides.
func (s *solver) solve() (unique bool) {
	if s.ridge == nil {
		setAll(s.work.cells, s.normal.cells)
	} else {
		setZero(s.work.cells)
		for j, row := range s.work.at {
			row[j].set(&s.penalties[j])
		}
		s.addScaled(s.work.cells, &s.stretch, s.normal.cells)
	}
	var determinant *integer
	if s.pivots, determinant = s.eliminate(s.work, s.pivots[:0]); len(s.pivots) < s.q {
		s.leastNorm(s.pivots[s.free:])
		return false
	}
	for j, row := range s.work.at {
		s.fit[j].set(&row[s.q])
	}
	s.fit[s.q].set(determinant)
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
		setZero(s.scaled[r])
		for j := range q {
			s.addScaled(s.scaled[r][j:], &s.metric[j], row[j:j+1])
		}
	}
	reduced := s.reduced[rank]
	setZero(reduced.cells)
	for r, equation := range reduced.at {
		for t := r; t < rank; t++ {
			for j := s.free; j < q; j++ {
				s.addScaled(equation[t:], &s.scaled[r][j], s.centred[t][j:j+1])
			}
		}
		equation[rank].set(&s.centred[r][q])
	}
	_, determinant := s.eliminate(reduced, make([]int, 0, rank))
	setZero(s.fit)
	for r, equation := range reduced.at {
		s.addScaled(s.fit, &equation[rank], s.scaled[r])
	}
	s.fit[q].set(determinant)
	if s.free > 0 { // the first equation gives n times the intercept
		for j := 1; j < q; j++ {
			s.addScaled(s.fit, &s.fit[j], normal[0][j:j+1])
		}
		s.cross(s.fit[:1], &integer{word: -1}, &integer{}, s.fit[:1], &integerOne)
		s.addScaled(s.fit, determinant, normal[0][q:])
		s.cross(s.fit[1:], &normal[0][0], &integer{}, s.fit[1:], &integerOne)
	}
}

// centre sets row to the whole of equation i with any intercept eliminated: n·Σuv − Σu·Σv, for columns u and v.
func (s *solver) centre(row []integer, i int) {
	normal := s.normal.at
	for j := range row {
		row[j].set(&normal[min(i, j)][max(i, j)])
	}
	if s.free > 0 {
		s.cross(row, &normal[0][0], &normal[0][i], normal[0], &integerOne)
	}
}

func (s *solver) prepareLeastNorm() {
	inverses := make([]*big.Rat, s.q)
	for j := range inverses {
		inverses[j] = ratFrac(intOf(1), intPower(s.scale[j], 2))
	}
	nums, _ := integers(inverses)
	s.metric = make([]integer, s.q)
	for j, num := range nums {
		s.metric[j].setBig(num)
	}
	s.centred, s.scaled, s.reduced = newGrid(s.q, s.q+1), newGrid(s.q, s.q), make([]system, s.q)
}
