package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/big"

	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/simplex"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

// A Polynomial gives a figure for every weighting of a population's rows at once. Its variables are the probabilities
// of [Population.Rows], in that order. Get one from [Study.Polynomials] or [Population.Expectation].
//
// The methods that take two polynomials panic unless both are over as many rows.
type Polynomial struct {
	terms  *simplex.Polynomial
	square bool // the figure is a mean square, so it is not negative whatever the signs of its terms
}

// Expectation returns the mean of f over n independent rows, as a polynomial in their probabilities.
// It calls f on each of the Kⁿ sequences of the K rows, in a slice that it reuses.
func (p *Population) Expectation(n int, f func(draws []Row) *big.Rat) (Polynomial, error) {
	if err := p.checkListed(); err != nil {
		return Polynomial{}, err
	}
	rows := p.Rows()
	if n < 1 || n > maxDraws || space.Count(true, len(rows), n)*float64(len(rows)) > maxSequenceCounts {
		return Polynomial{}, fmt.Errorf("an expectation over %d draws from %d rows is out of range", n, len(rows))
	}
	mean, draws := simplex.New(len(rows), n), make([]Row, n)
	for c := range space.New(true, len(rows), n).All(n) {
		for i, k := range c.Order {
			draws[i] = rows[k]
		}
		mean.AddTerm(f(draws), c.Counts)
	}
	return Polynomial{terms: mean}, nil
}

// The limits of [Population.Expectation], on n and on K·Kⁿ.
const (
	maxDraws          = 1000
	maxSequenceCounts = 1 << 28
)

// Terms yields the exponents and the coefficient of each term. The exponents have the same sum in every term.
func (p Polynomial) Terms() iter.Seq2[[]int, *big.Rat] { return p.terms.Terms() }

// At returns the figure for the population that draws each row in proportion to its weight.
func (p Polynomial) At(weights []*big.Rat) (*big.Rat, error) {
	if err := checkWeights(weights, p.terms.K); err != nil {
		return nil, err
	}
	return p.terms.At(weights), nil
}

// Plus returns p + q.
func (p Polynomial) Plus(q Polynomial) Polynomial {
	if p.terms.K != q.terms.K {
		panic("exact: the polynomials are over different rows")
	}
	return Polynomial{terms: p.terms.Plus(q.terms)}
}

// Minus returns p − q.
func (p Polynomial) Minus(q Polynomial) Polynomial { return p.Plus(q.Times(arith.Rat(-1))) }

// Times returns c·p.
func (p Polynomial) Times(c *big.Rat) Polynomial { return Polynomial{terms: p.terms.Times(c)} }

// Equal reports whether p and q agree on every population. It compares coefficients, and the degrees may differ.
func (p Polynomial) Equal(q Polynomial) bool { return p.Minus(q).terms.IsZero() }

// An Extreme brackets the least or the greatest value of a figure over all populations. Its method Within(gap) reports
// whether the bound is within gap of the value. It has these fields:
//
//	Weights  []*big.Rat  the witness: a probability for each row
//	Value    *big.Rat    the figure at the witness
//	Bound    *big.Rat    no population takes the figure past this
type Extreme = simplex.Extreme

// A Search says how closely to bracket the extremes. A zero field takes its default.
type Search struct {
	Gap  *big.Rat // from a value to its bound; 1/1000 by default
	Work float64  // the most steps to take, as in [Cost]; 10¹¹ by default

	// Progress is told how much of Work is spent, as a [Study]'s is. Most searches end long before that.
	Progress func(done, total int64)
}

// Extremes brackets the least and the greatest value, each to within the gap. If the work runs out first, the brackets
// are wider, and still proven. So they are if the gap is below about 10⁻¹² of the figure's range.
func (p Polynomial) Extremes(ctx context.Context, s Search) (least, greatest Extreme, err error) {
	gap, work := cmp.Or(s.Gap, big.NewRat(1, 1000)), min(cmp.Or(s.Work, 1e11), maxWork)
	if gap.Sign() <= 0 || !(work > 0) {
		return least, greatest, errors.New("the gap and the work of a search must be positive")
	}
	meter := space.NewMeter(work, s.Progress)
	up := simplex.Goal{Gap: gap, Work: work / 2, Spent: meter.Add}
	down := up // the least of f is minus the greatest of −f
	if p.square {
		down.Ceiling = new(big.Rat)
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		greatest, err = p.terms.Max(ctx, up)
		return err
	})
	if least, err = p.terms.Times(arith.Rat(-1)).Max(ctx, down); err == nil {
		least.Value, least.Bound = new(big.Rat).Neg(least.Value), new(big.Rat).Neg(least.Bound)
	}
	defer meter.Finish()
	err = cmp.Or(group.Wait(), err)
	return least, greatest, err
}
