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
	list     *listing
	counts   []int       // the rows taken so far
	products []system    // what each row adds to the normal equations
	columns  [][]integer // the design's columns at each input; all are 0 in one more place, but the last, which is not
	out      []integer   // the prediction at each input, and last their denominator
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
	return r
}

// take brings the normal equations to the given counts, of which few differ from the last.
func (r *refitter) take(counts []int) {
	for k, count := range counts {
		if change := count - r.counts[k]; change != 0 {
			r.addScaled(r.normal.cells, &integer{word: int64(change)}, r.products[k].cells)
			r.counts[k] = count
		}
	}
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
	r.evaluate()
	den := &r.out[len(out.Values)]
	sizes := magnitude(den.word)
	for i := range out.Values {
		out.Values[i] = r.out[i].word
		sizes |= magnitude(r.out[i].word)
	}
	if out.Den = den.word; sizes>>63 != 0 {
		out.Den = 0
		out.BigDen.Set(den.big(out.BigDen))
		for i, v := range out.Big {
			v.Set(r.out[i].big(v))
		}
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

// fastRegression returns the integer form of a linear fit. Where rows share inputs, many samples share a smoother
// matrix, which is then worked out once.
func fastRegression(l *listing, n int, basis func(x []*big.Rat) []*big.Rat, penalty *big.Rat) FastFit {
	r, inputs := newRefitter(l, basis, penalty), len(l.inputs)
	smoothers, width := multisetCount(float64(inputs), n), bits.Len(uint(n))
	if 2*smoothers*float64(inputs) > multisetCount(float64(len(l.rows)), n) ||
		smoothers*float64(inputs*inputs) > maxSmootherWords || width*inputs > 64 {
		return r.predict
	}
	c := &smootherCache{refitter: r, known: map[uint64][]int64{}, hat: make([]integer, inputs*inputs+1)}
	largest := uint64(1)
	for k, row := range r.rows {
		c.entries = append(c.entries, smootherEntry{1 << (width * l.input[k]), row[r.q].word, l.input[k]})
		largest = max(largest, magnitude(row[r.q].word))
	}
	c.labels, c.most = make([]int64, inputs), math.MaxInt64/largest/uint64(n)
	return c.predict
}

// A smootherCache keeps the smoother matrix for each count of the inputs.
type smootherCache struct {
	*refitter
	entries []smootherEntry    // by row
	known   map[uint64][]int64 // nil for a matrix with which predictions could overflow
	most    uint64             // the largest safe entry
	key     uint64             // of the last sample
	matrix  []int64            // known[key]
	labels  []int64
	hat     []integer
}

type smootherEntry struct {
	key   uint64 // one in the lane that counts this row's input
	label int64
	input int
}

// predict is a FastFit.
func (c *smootherCache) predict(counts []int, out *Predictions) bool {
	key, labels, entries := uint64(0), c.labels, c.entries[:len(counts)]
	clear(labels)
	for k, count := range counts {
		e := &entries[k]
		key += uint64(count) * e.key
		labels[e.input] += int64(count) * e.label
	}
	if key != c.key {
		c.key, c.matrix = key, c.lookup(key, counts)
	}
	matrix := c.matrix
	if matrix == nil {
		return c.refitter.predict(counts, out)
	}
	for i := range out.Values {
		total := int64(0)
		for j, h := range matrix[:len(labels)] {
			total += h * labels[j]
		}
		out.Values[i], matrix = total, matrix[len(labels):]
	}
	out.Den = matrix[0]
	return true
}

func (c *smootherCache) lookup(key uint64, counts []int) []int64 {
	matrix, ok := c.known[key]
	if ok {
		return matrix
	}
	c.smoother(counts, c.hat)
	matrix = make([]int64, len(c.hat))
	for i, h := range c.hat {
		if matrix[i] = h.word; magnitude(h.word) > c.most {
			matrix = nil
			break
		}
	}
	c.known[key] = matrix
	return matrix
}
