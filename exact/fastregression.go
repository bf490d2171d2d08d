package exact

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// A refitter fits a linear model on one multiset of a population's rows after another.
type refitter struct {
	*solver
	list         *listing
	counts       []int       // the rows taken so far
	products     []system    // what each row adds to the normal equations
	columns      [][]integer // the design's columns at each input; all are 0 in one more place, but the last, which is not
	out          []integer   // the prediction at each input, and last their denominator
	wordProducts bool        // the normal equations of every sample to come fit words
	safeFit      uint64      // coefficients below this give predictions that fit words
}

// largest returns the greatest magnitude in z, but at least 1. That of a long value is 2⁶³.
func largest(z []integer) uint64 {
	size := uint64(1)
	for i := range z {
		size = max(size, magnitude(z[i].word))
	}
	return size
}

func newRefitter(l *listing, basis func(x []*big.Rat) []*big.Rat, penalty *big.Rat) *refitter {
	rows, origin := make([]Row, len(l.rows)), basis(l.inputs[len(l.inputs)/2])
	for k, row := range l.rows { // a shift changes no prediction, and keeps the numbers small
		rows[k] = Row{slices.Clone(basis(row.X)), row.Y}
		for j, v := range origin {
			rows[k].X[j] = ratSub(rows[k].X[j], v)
		}
	}
	s, inputs := newSolver(newDesign(rows, LinearOptions{Ridge: penalty})), len(l.inputs)
	r := &refitter{
		solver: s, list: l, counts: make([]int, len(rows)), products: make([]system, len(rows)),
		columns: newGrid(s.q+1, inputs+1), out: make([]integer, inputs+1),
	}
	for k, row := range s.rows {
		r.products[k] = newSystem(s.q)
		s.addRow(r.products[k], row)
		for j := range s.q {
			r.columns[j][l.input[k]].set(&row[j])
		}
	}
	r.columns[s.q][inputs].setBig(s.scale[s.q])
	r.safeFit = math.MaxInt64 / uint64(s.q) / largest(slices.Concat(r.columns...))
	return r
}

// take brings the normal equations to the given counts, of which few differ from the last.
func (r *refitter) take(counts []int) {
	for k, count := range counts {
		if change := int64(count - r.counts[k]); change != 0 {
			r.counts[k] = count
			cells, products := r.normal.cells, r.products[k].cells
			if !r.wordProducts {
				r.addScaled(cells, &integer{word: change}, products)
				continue
			}
			for i := range products {
				cells[i].word += change * products[i].word
			}
		}
	}
}

// evaluateWords is evaluate straight into out, for a fit that is too small to overflow. It reports whether this one is.
func (r *refitter) evaluateWords(out *Predictions) bool {
	if largest(r.fit) >= r.safeFit {
		return false
	}
	values := out.Values
	for i := range values {
		values[i] = r.fit[0].word
	}
	for j := 1; j < r.q; j++ {
		slope, column := r.fit[j].word, r.columns[j][:len(values)]
		for i := range values {
			values[i] += slope * column[i].word
		}
	}
	out.Den = r.fit[r.q].word * r.columns[r.q][len(values)].word
	return true
}

// evaluate sets out from the fit.
func (r *refitter) evaluate() {
	inputs := len(r.out) - 1
	for i := range inputs {
		r.out[i].set(&r.fit[0])
	}
	for j := 1; j < r.q; j++ {
		r.addScaled(r.out, &r.fit[j], r.columns[j][:inputs])
	}
	r.out[inputs].word = 0
	r.addScaled(r.out[inputs:], &r.fit[r.q], r.columns[r.q][inputs:])
}

// predict is a FastFit.
func (r *refitter) predict(counts []int, out *Predictions) bool {
	r.take(counts)
	if !r.solve() {
		r.reduce(r.fit)
	}
	if !r.evaluateWords(out) {
		r.evaluate()
		for i, v := range out.Big {
			v.Set(r.out[i].big(v))
		}
		out.BigDen.Set(r.out[len(out.Big)].big(out.BigDen))
		out.narrow()
	}
	return true
}

// smoother sets hat, row by row, to the matrix that takes the sum of the labels at each input, in the design's units,
// to the prediction at each input. The last entry is the denominator. Only the counts' sums by input matter.
func (r *refitter) smoother(counts []int, hat []integer) {
	r.take(counts)
	inputs := len(r.out) - 1
	swap := func(with []integer) {
		for j, equation := range r.normal.at {
			equation[r.q], with[j] = with[j], equation[r.q]
		}
	}
	setZero(hat)
	side, done := make([]integer, r.q), -1
	for k, input := range r.list.input {
		if counts[k] == 0 || input == done {
			continue
		}
		done = input
		setAll(side, r.rows[k][:r.q])
		swap(side)
		r.solve()
		swap(side)
		r.evaluate()
		for i := range inputs {
			hat[i*inputs+input].set(&r.out[i])
		}
		hat[inputs*inputs].set(&r.out[inputs])
	}
	r.reduce(hat)
}

// maxSmootherWords limits the memory of a smootherCache.
const maxSmootherWords = 1 << 23

// smoothersPay reports whether enough samples share their counts of the inputs to work out each smoother matrix once.
func smoothersPay(p *Population, n int) bool {
	inputs := p.inputCount()
	smoothers := multisetCount(inputs, n)
	return 2*smoothers*inputs <= multisetCount(p.size(), n) && smoothers*inputs*inputs <= maxSmootherWords &&
		float64(bits.Len(uint(n)))*inputs <= 64
}

// regressionWork estimates the work of a linear fit.
func regressionWork(p *Population, n int, form *linearForm, fast bool) float64 {
	q, inputs, work := form.columns(p), p.inputCount(), form.solveWork(p, n)
	switch {
	case !fast:
		return work + 300*q*(inputs+float64(n))
	case smoothersPay(p, n):
		return inputs*inputs + work*inputs*multisetCount(inputs, n)/multisetCount(p.size(), n)
	}
	return work
}

// maxProducts limits the memory of a refitter.
const maxProducts = 1 << 24

// fastRegression returns the integer form of a linear fit.
func fastRegression(p *Population, n int, basis func(x []*big.Rat) []*big.Rat, penalty *big.Rat) FastFit {
	l, width := p.list(), bits.Len(uint(n))
	if q := len(basis(l.inputs[0])) + 1; len(l.rows)*q*q > 2*maxProducts {
		return nil
	}
	r, inputs := newRefitter(l, basis, penalty), len(l.inputs)
	r.wordProducts = !slices.ContainsFunc(r.products, func(s system) bool { return largest(s.cells) > math.MaxInt64/uint64(n) })
	if !smoothersPay(p, n) {
		return r.predict
	}
	c := &smootherCache{refitter: r, known: map[uint64][]int64{}, hat: make([]integer, inputs*inputs+1)}
	label := uint64(1)
	for k, row := range r.rows {
		c.entries = append(c.entries, smootherEntry{0, 1 << (width * l.input[k]), row[r.q].word, l.input[k]})
		label = max(label, largest(row[r.q:]))
	}
	c.matrix, c.values, c.most = make([]int64, len(c.hat)), make([]int64, inputs), math.MaxInt64/label/uint64(n)
	return c.predict
}

// A smootherCache keeps the smoother matrix for each count of the inputs.
type smootherCache struct {
	*refitter
	entries []smootherEntry // by row
	hat     []integer

	// A matrix is kept column by column, and then its denominator, or 0 if its predictions could overflow.
	known map[uint64][]int64
	most  uint64 // the largest safe entry

	// Of the last sample:
	key            uint64
	matrix, values []int64
	den            int64
}

type smootherEntry struct {
	count int    // in the last sample
	key   uint64 // one in the lane that counts this row's input
	label int64
	input int
}

// predict is a FastFit. While the counts of the inputs stay the same, it only moves the predictions by the labels that
// changed. Wrapping on the way does no harm, as the end result fits.
func (c *smootherCache) predict(counts []int, out *Predictions) bool {
	key, entries := c.key, c.entries[:len(counts)]
	for k := len(counts) - 1; k >= 0; k-- {
		if e := &entries[k]; counts[k] != e.count {
			change := int64(counts[k] - e.count)
			e.count, key = counts[k], key+uint64(change)*e.key
			c.move(e.input, change*e.label)
		}
	}
	if key != c.key {
		c.use(key, counts)
	}
	if c.den == 0 {
		return c.refitter.predict(counts, out)
	}
	copy(out.Values, c.values)
	out.Den = c.den
	return true
}

// move adds to the predictions what they gain from a change in the sum of the labels at an input.
func (c *smootherCache) move(input int, change int64) {
	values := c.values
	for i, h := range c.matrix[input*len(values):][:len(values)] {
		values[i] += h * change
	}
}

// use changes to the matrix for a key.
func (c *smootherCache) use(key uint64, counts []int) {
	if c.key, c.matrix = key, c.known[key]; c.matrix == nil {
		c.smoother(counts, c.hat)
		c.matrix = make([]int64, len(c.hat))
		inputs := len(c.values)
		for i, h := range c.hat[:inputs*inputs] {
			c.matrix[i%inputs*inputs+i/inputs] = h.word
		}
		if den := c.hat[inputs*inputs].word; largest(c.hat[:inputs*inputs]) <= c.most && den != isLong {
			c.matrix[inputs*inputs] = den
		}
		c.known[key] = c.matrix
	}
	c.den = c.matrix[len(c.matrix)-1]
	clear(c.values)
	for _, e := range c.entries {
		c.move(e.input, int64(e.count)*e.label)
	}
}
