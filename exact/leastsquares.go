package exact

import (
	"errors"
	"math/big"
)

// LinearOptions vary [FitLinear]. The zero value is least squares with an intercept.
type LinearOptions struct {
	Ridge       *big.Rat // the penalty L on ‖slopes‖²; nil is 0
	NoIntercept bool
}

// A LinearFit is the function Intercept + Σ Slopes[j]·x[j].
type LinearFit struct {
	Intercept *big.Rat
	Slopes    []*big.Rat
	Rank      int // of the design matrix, the intercept's column included, whatever the penalty
}

// FitLinear minimises Σ residual² + L·‖slopes‖². Where that leaves the slopes open, they are those of least norm.
func FitLinear(rows []Row, options LinearOptions) (*LinearFit, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if options.Ridge != nil && options.Ridge.Sign() < 0 {
		return nil, errors.New("the ridge penalty is negative")
	}
	d := newDesign(rows, options)
	counts := make([]int, len(rows))
	for k := range counts {
		counts[k] = 1
	}
	s := newSolver(d)
	s.accumulate(counts)
	fit := &LinearFit{Slopes: make([]*big.Rat, d.p), Rank: s.rank()}
	s.solve()
	den := new(big.Int).Mul(s.den, d.scale[d.p])
	fit.Intercept = ratFrac(s.intercept, den)
	for j, slope := range s.slopes {
		fit.Slopes[j] = ratFrac(slope.Mul(slope, d.scale[j]), den)
	}
	return fit, nil
}

// Predict returns the fitted value at x. It is a [Model].
func (f *LinearFit) Predict(x []*big.Rat) *big.Rat {
	coefficients, den := integers(append([]*big.Rat{f.Intercept}, f.Slopes...))
	values, scale := integers(x)
	total := new(big.Int).Mul(coefficients[0], scale)
	for j, c := range coefficients[1:] {
		total.Add(total, c.Mul(c, values[j]))
	}
	return ratFrac(total, den.Mul(den, scale))
}

// A design is a regression problem in integers: each of p feature columns, and last the labels, times its own scale.
type design struct {
	p       int
	columns [][]*big.Int
	scale   []*big.Int
	options LinearOptions
}

func newDesign(rows []Row, options LinearOptions) *design {
	p := len(rows[0].X)
	d := &design{p: p, columns: make([][]*big.Int, p+1), scale: make([]*big.Int, p+1), options: options}
	column := make([]*big.Rat, len(rows))
	for j := range d.columns {
		for k, row := range rows {
			if column[k] = row.Y; j < p {
				column[k] = row.X[j]
			}
		}
		d.columns[j], d.scale[j] = integers(column)
	}
	return d
}

func (d *design) penalised() bool { return d.options.Ridge != nil && d.options.Ridge.Sign() > 0 }

// A solver fits a design's rows, each repeated any number of times, without fractions.
type solver struct {
	*design
	n      *big.Int     // the number of rows, or 1 without an intercept
	sums   []*big.Int   // of each column, or 0 without an intercept
	gram   [][]*big.Int // n·Σuv − Σu·Σv for columns u and v: the normal equations, with the right side last
	system *system

	// The fit, in the design's units, is (intercept + Σ slopes[j]·column j)/den.
	intercept, den *big.Int
	slopes         []*big.Int

	t, u big.Int
}

func newSolver(d *design) *solver {
	return &solver{
		design: d, n: new(big.Int), sums: newInts(d.p + 1), gram: newMatrix(d.p, d.p+1), system: newSystem(d.p),
		intercept: new(big.Int), den: new(big.Int), slopes: newInts(d.p),
	}
}

func newMatrix(rows, columns int) [][]*big.Int {
	cells, matrix := newInts(rows*columns), make([][]*big.Int, rows)
	for i := range matrix {
		matrix[i] = cells[i*columns : (i+1)*columns]
	}
	return matrix
}

// accumulate forms the normal equations of the sample that holds row k counts[k] times.
func (s *solver) accumulate(counts []int) {
	n := 0
	for i, column := range s.columns {
		s.sums[i].SetInt64(0)
		for j := i; j <= s.p && i < s.p; j++ {
			s.gram[i][j].SetInt64(0)
		}
		n = 0
		for k, count := range counts {
			if count == 0 {
				continue
			}
			n += count
			s.u.Mul(column[k], s.t.SetInt64(int64(count)))
			s.sums[i].Add(s.sums[i], &s.u)
			for j := i; j <= s.p && i < s.p; j++ {
				s.gram[i][j].Add(s.gram[i][j], s.t.Mul(&s.u, s.columns[j][k]))
			}
		}
		if s.options.NoIntercept {
			s.sums[i].SetInt64(0)
			n = 1
		}
	}
	s.n.SetInt64(int64(n))
	for i, row := range s.gram {
		for j := i; j <= s.p; j++ {
			row[j].Sub(s.t.Mul(row[j], s.n), s.u.Mul(s.sums[i], s.sums[j]))
			if j < s.p {
				s.gram[j][i].Set(row[j])
			}
		}
	}
}

// rank returns the rank of the design matrix.
func (s *solver) rank() int {
	s.system.load(s.gram)
	s.system.eliminate()
	if s.options.NoIntercept {
		return len(s.system.pivots)
	}
	return len(s.system.pivots) + 1
}

// solve sets the fit from the normal equations.
func (s *solver) solve() {
	s.system.load(s.gram)
	if s.penalised() { // the slope on feature j is scale[j] times that on column j
		for i, row := range s.system.a {
			for _, cell := range row[i:] {
				cell.Mul(cell, s.options.Ridge.Denom())
			}
			s.u.Mul(s.t.Mul(s.scale[i], s.scale[i]), s.n)
			row[i].Add(row[i], s.t.Mul(&s.u, s.options.Ridge.Num()))
		}
	}
	s.system.eliminate()
	if len(s.system.pivots) == s.p {
		s.system.substitute(s.slopes, s.den)
	} else {
		s.leastNorm()
	}
	s.intercept.Mul(s.den, s.sums[s.p])
	for j, slope := range s.slopes {
		s.intercept.Sub(s.intercept, s.t.Mul(slope, s.sums[j]))
		slope.Set(s.t.Mul(slope, s.n))
	}
	s.den.Set(s.t.Mul(s.den, s.n))
}

// leastNorm solves singular normal equations. With A their independent rows and b the right sides, the solution that
// minimises Σ (scale·slope)² is T·Aᵀz, where T is diagonal and proportional to 1/scale², and A·T·Aᵀz = b.
func (s *solver) leastNorm() {
	inverse := make([]*big.Rat, s.p)
	for j := range inverse {
		inverse[j] = ratFrac(big.NewInt(1), s.t.Mul(s.scale[j], s.scale[j]))
	}
	diagonal, _ := integers(inverse)
	pivots := s.system.pivots
	rank := len(pivots)
	scaled, reduced := newMatrix(rank, s.p), newSystem(rank)
	for i, row := range reduced.a {
		for j, cell := range scaled[i] {
			cell.Mul(s.gram[pivots[i]][j], diagonal[j])
			for k := i; k < rank; k++ {
				row[k].Add(row[k], s.t.Mul(cell, s.gram[pivots[k]][j]))
			}
		}
		row[rank].Set(s.gram[pivots[i]][s.p])
	}
	z := newInts(rank)
	reduced.eliminate()
	reduced.substitute(z, s.den)
	for j, slope := range s.slopes {
		slope.SetInt64(0)
		for i := range z {
			slope.Add(slope, s.t.Mul(scaled[i][j], z[i]))
		}
	}
}

// A system is a set of linear equations whose matrix is symmetric and positive semidefinite.
type system struct {
	a          [][]*big.Int // the upper triangle, and the right sides last
	pivots     []int
	t, u, rest big.Int
}

func newSystem(p int) *system { return &system{a: newMatrix(p, p+1)} }

func (s *system) load(a [][]*big.Int) {
	for i, row := range a {
		for j := i; j < len(row); j++ {
			s.a[i][j].Set(row[j])
		}
	}
}

// eliminate is Bareiss's elimination, in which every division is exact. A zero on the diagonal of a semidefinite
// matrix means a zero row, so no rows need swapping, and pivots lists a largest set of independent rows.
func (s *system) eliminate() {
	s.pivots = s.pivots[:0]
	previous := big.NewInt(1)
	for k, pivot := range s.a {
		if pivot[k].Sign() == 0 {
			continue
		}
		s.pivots = append(s.pivots, k)
		for i := k + 1; i < len(s.a); i++ {
			for j := i; j < len(pivot); j++ {
				s.t.Sub(s.t.Mul(s.a[i][j], pivot[k]), s.u.Mul(pivot[i], pivot[j]))
				s.a[i][j].QuoRem(&s.t, previous, &s.rest)
			}
		}
		previous = pivot[k]
	}
}

// substitute sets x/den to the solution of an eliminated system of full rank. den is its determinant.
func (s *system) substitute(x []*big.Int, den *big.Int) {
	p := len(s.a)
	if den.SetInt64(1); p > 0 {
		den.Set(s.a[p-1][p-1])
	}
	for i := p - 1; i >= 0; i-- {
		s.t.Mul(den, s.a[i][p])
		for j := i + 1; j < p; j++ {
			s.t.Sub(&s.t, s.u.Mul(s.a[i][j], x[j]))
		}
		x[i].QuoRem(&s.t, s.a[i][i], &s.rest)
	}
}
