package study

import (
	"math/bits"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

// maxSmootherWords limits the memory of the matrices that are kept.
const maxSmootherWords = 1 << 23

// bySmoothers speeds up a linear learner's integer form, which solves each sample anew. If many samples share their
// counts of the inputs, it finds the matrix for each count once. On 8 rows with 4 inputs, that makes the study of a
// line about twice as fast, and that of a quintic over 10 times.
func (s *Study) bySmoothers(solve FastFit) FastFit {
	inputs, width := len(s.Inputs), bits.Len(uint(s.N))
	columns := space.Multisets(inputs, s.N) * float64(inputs)
	if 2*columns > space.Multisets(s.Rows(), s.N) || columns*float64(inputs) > maxSmootherWords || width*inputs > 64 {
		return solve
	}
	smooth, labels, known := s.NewSmoother(), s.NewScorer().Labels, map[uint64][]int64{}
	none := make([]int64, inputs*inputs+1)
	c := &smootherCache{values: make([]int64, inputs), matrix: none}
	for k, input := range s.Input {
		c.rows = append(c.rows, smootherRow{0, input, labels[k].Word(), 1 << (width * input)})
	}
	return func(counts []int, out *Predictions) bool {
		if key := c.key; c.take(counts) != key {
			if known[c.key] == nil {
				known[c.key] = none
				hat, err := smooth(s.Design(counts)) // solve meets any error again
				if err == nil && arith.Longest(hat)+arith.Longest(labels)+width < 64 {
					known[c.key] = arith.Map(hat, arith.Integer.Word)
				}
			}
			c.use(known[c.key])
		}
		copy(out.Values, c.values)
		out.Den = c.matrix[inputs*inputs]
		return out.Den != 0 || solve(counts, out)
	}
}

// A smootherCache holds the predictions from the latest sample.
type smootherCache struct {
	rows   []smootherRow
	key    uint64  // the count of each input, in a lane of its own
	matrix []int64 // as from a [Smoother], but all 0 if its predictions could overflow
	values []int64
}

type smootherRow struct {
	count, input int
	label        int64
	key          uint64 // 1 in the lane of the input
}

// take turns to a sample, and returns its key. It only moves the predictions by the labels that changed, which is right
// if the key stays the same. An overflow on the way does no harm, because the end result fits.
func (c *smootherCache) take(counts []int) uint64 {
	for k, count := range counts[:len(c.rows)] {
		if row := &c.rows[k]; count != row.count {
			c.key += uint64(count-row.count) * row.key
			c.move(row, count-row.count)
			row.count = count
		}
	}
	return c.key
}

// use changes to another matrix.
func (c *smootherCache) use(matrix []int64) {
	c.matrix = matrix
	clear(c.values)
	for k, row := range c.rows {
		c.move(&c.rows[k], row.count)
	}
}

// move adds to the predictions what they gain from more copies of a row.
func (c *smootherCache) move(row *smootherRow, copies int) {
	values, change := c.values, int64(copies)*row.label
	for i, h := range c.matrix[row.input*len(values):][:len(values)] {
		values[i] += h * change
	}
}
