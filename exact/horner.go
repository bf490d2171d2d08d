package exact

import (
	"context"
	"math/big"
	"slices"
)

// A horner evaluates the bootstraps' polynomials at the multisets that hold exactly the rows of its support.
type horner struct {
	*engine
	coefficients [][]*big.Int
	store        storeValues

	counts  []int // the point
	support []int
	rows    []int // whose P_k is wanted
	limbs   int   // in each value

	// levels[j] holds the coefficients that are left once j variables have their values. It is indexed by the rank of
	// (the sum of the exponents of those variables, the other exponents), and levels[0] is indexed as levels[1].
	levels [][]uint64
	zeros  []uint64
	cells  []*big.Int
}

// A storeValues takes the polynomials' values at one multiset: P_k for each of rows, and then the two other sums.
type storeValues func(counts, rows []int, values []*big.Int)

// evaluate calls store, concurrently, for each multiset of the given size. The rows are those that the multiset holds if
// its size is n, and otherwise all.
func (e *engine) evaluate(ctx context.Context, coefficients [][]*big.Int, size int, store storeValues) error {
	newWorker := func() *horner {
		return &horner{
			engine: e, coefficients: coefficients, store: store,
			counts: make([]int, len(e.rows)), levels: make([][]uint64, len(e.rows)+1),
		}
	}
	study := e.computing()
	study.Workers = min(study.Workers, e.steps.hornersThatFit(e.unit.den.BitLen()))
	_, err := visit(ctx, study, pass{e.space.multisets(), size, nil, e.progress}, newWorker, func(h *horner, c *cursor) (int64, error) {
		h.support, h.rows = h.support[:0], h.rows[:0]
		for k, count := range c.counts {
			if count > 1 && len(h.support) > 0 {
				return 0, nil // each support is taken once, at the multiset that repeats only its first row
			}
			if count > 0 {
				h.support = append(h.support, k)
			}
			if count > 0 || size < e.N {
				h.rows = append(h.rows, k)
			}
		}
		h.gather()
		return 0, h.substitute(ctx, 1, size)
	})
	return err
}

// gather sets levels[0] to the coefficients of the resamples within the support.
func (h *horner) gather() {
	cells, longest := h.cells[:0], 0
	for c, more := h.space.multisets().of(len(h.support)).cursor(h.N, 0, nil), true; more; more = c.next() {
		for i, k := range h.support {
			h.counts[k] = c.counts[i]
		}
		row := h.coefficients[h.space.rank(h.counts, h.N)]
		for _, k := range h.rows {
			cells = append(cells, row[k])
		}
		cells = append(cells, row[len(h.counts):]...)
	}
	clear(h.counts)
	for _, cell := range cells {
		longest = max(longest, cell.BitLen())
	}
	h.cells = cells
	h.limbs = limbsFor(longest + intPower(intOf(h.N), h.N).BitLen()) // Σ_b Π c^b ≤ nⁿ
	for j := range len(h.support) + 1 {
		length := h.length(len(h.support)+1-max(j, 1), h.N)
		h.levels[j] = slices.Grow(h.levels[j][:0], length)[:length]
	}
	h.zeros = slices.Grow(h.zeros[:0], len(h.levels[0]))[:len(h.levels[0])]
	for i, cell := range cells {
		putLimbs(h.levels[0][i*h.limbs:][:h.limbs], cell)
	}
}

// length returns the limbs in the coefficients of the monomials of one degree.
func (h *horner) length(variables, degree int) int {
	return h.space.ways[variables][degree] * (len(h.rows) + 2) * h.limbs
}

// substitute gives variable j, and the later ones, all positive values with the given sum.
// No value outgrows its limbs, so a run of coefficients is multiplied as one long number.
func (h *horner) substitute(ctx context.Context, j, sum int) error {
	later, k, least := len(h.support)-j, h.support[j-1], 1
	if later == 0 {
		least = sum
	}
	for h.counts[k] = least; h.counts[k] <= sum-later; h.counts[k]++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		in, out, c := h.levels[j-1], h.levels[j], uint64(h.counts[k])
		copy(out, in)
		for in, degree := in[len(out):], h.N-1; degree >= 0; degree-- {
			tail := out[len(out)-h.length(later+1, degree):]
			if j > 1 {
				mulAddLimbs(tail, tail, c, in)
				in = in[len(tail):]
			} else if c > 1 {
				mulAddLimbs(tail, tail, c, h.zeros)
			}
		}
		if later > 0 {
			if err := h.substitute(ctx, j+1, sum-h.counts[k]); err != nil {
				return err
			}
			continue
		}
		values := newInts(len(h.rows) + 2)
		for i, value := range values {
			setLimbs(value, out[i*h.limbs:][:h.limbs])
		}
		h.store(h.counts, h.rows, values)
		h.progress.add(h.steps.point)
	}
	h.counts[k] = 0
	return nil
}
