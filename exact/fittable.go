package exact

import (
	"context"
	"math/big"
)

// A fitTable keeps the predictions of the fit on every sample of one size, by rank. Resampling estimators need only
// fits on other samples, so they read them here, and the learner is asked once about each.
type fitTable struct {
	width int
	words []int64      // for each sample, its Values and Den
	long  [][]*big.Int // for a sample whose Den is 0, its Big and BigDen
}

// refusedDen stands in a fitTable for the denominator of a refused sample.
const refusedDen = -1

func (e *engine) newFitTable(ctx context.Context, n int) (*fitTable, error) {
	t := &fitTable{width: len(e.inputs) + 1}
	t.words = make([]int64, e.space.size(n)*t.width)
	if e.Learner.Loss == Squared {
		t.long = make([][]*big.Int, e.space.size(n))
	}
	newWorker := func() *fitter { return e.fitter(!e.space.ordered) }
	_, err := visit(ctx, e.Study, pass{e.space, n, nil, e.progress}, newWorker, func(f *fitter, c *cursor) (int64, error) {
		predictions, err := f.fit(c.counts, c.order)
		t.put(c.rank, predictions)
		return int64(e.steps.fit), err
	})
	return t, err
}

// put stores a fit, or a refusal if p is nil.
func (t *fitTable) put(rank int, p *Predictions) {
	words := t.words[rank*t.width:][:t.width]
	if p == nil {
		words[t.width-1] = refusedDen
		return
	}
	copy(words, p.Values)
	if t.long == nil {
		return
	}
	if words[t.width-1] = p.Den; p.Den == 0 {
		t.long[rank] = newInts(t.width)
		addInts(t.long[rank], p.Big)
		t.long[rank][t.width-1].Set(p.BigDen)
	}
}

// get loads a fit into p, ready for a scorer, and returns p. It returns nil if the sample was refused.
func (t *fitTable) get(rank int, p *Predictions) *Predictions {
	words := t.words[rank*t.width:][:t.width]
	if p.Den = words[t.width-1]; p.Den == refusedDen {
		return nil
	}
	copy(p.Values, words)
	switch {
	case t.long == nil:
	case p.Den != 0:
		p.widen()
	default:
		for i, v := range p.Big {
			v.Set(t.long[rank][i])
		}
		p.BigDen.Set(t.long[rank][t.width-1])
	}
	return p
}

// A lossUnit is one denominator for the losses of all the fits in a study's tables, so that estimates add up as
// integers. If the least such denominator is too long, it is a power of two, and losses are rounded down.
type lossUnit struct {
	den     *big.Int
	rounded bool
	common  *big.Int           // the least common multiple of the fits' denominators
	factors map[int64]*big.Int // (common/d)², for each denominator d that is a word
	scale   *big.Int           // of the labels
}

func (e *engine) newLossUnit() *lossUnit {
	u := &lossUnit{common: intOf(1), factors: map[int64]*big.Int{}, scale: newScorer(e.Study).scale}
	for _, t := range e.fits {
		if !u.include(t, e.steps) {
			return &lossUnit{den: new(big.Int).Lsh(intOf(1), uint(boundPlaces+2*u.scale.BitLen())), rounded: true, scale: u.scale}
		}
	}
	for d, factor := range u.factors {
		factor.Exp(factor.Quo(u.common, big.NewInt(d)), intOf(2), nil)
	}
	u.den = intPower(intProduct(u.common, u.scale), 2)
	return u
}

// include makes common a multiple of a table's denominators, and reports whether the study can afford its length.
func (u *lossUnit) include(t *fitTable, steps *steps) bool {
	var rest, quotient big.Int
	for rank, long := range t.long {
		var den *big.Int
		switch word := t.words[(rank+1)*t.width-1]; {
		case word == 0:
			den = long[t.width-1]
		case word == refusedDen || u.factors[word] != nil:
			continue
		default:
			den, u.factors[word] = big.NewInt(word), new(big.Int)
		}
		if quotient.QuoRem(u.common, den, &rest); rest.Sign() != 0 {
			u.common.Mul(u.common, quotient.Quo(den, quotient.GCD(nil, nil, &rest, den)))
			if !steps.affords(2 * u.common.BitLen()) {
				return false
			}
		}
	}
	return true
}

// convert takes z from a scorer's denominator for the fit p to the unit's, and returns it. It overwrites t.
func (u *lossUnit) convert(z *big.Int, p *Predictions, t *big.Int) *big.Int {
	switch {
	case u.rounded:
		t.Mul(p.BigDen, u.scale)
		return z.Quo(z.Lsh(z, uint(u.den.BitLen()-1)), t.Mul(t, t))
	case u.common.BitLen() == 1:
		return z
	case p.Den != 0:
		return z.Set(t.Mul(z, u.factors[p.Den]))
	}
	t.Quo(u.common, p.BigDen)
	return z.Mul(z, t.Mul(t, t))
}

// slack returns a bound on what rounding does to an estimate less the risk, or nil if there is no rounding. Each mean
// loss moves by under one unit, and no estimator moves by as much as five times the means from which it is made.
func (u *lossUnit) slack() *big.Rat {
	if !u.rounded {
		return nil
	}
	return ratFrac(intOf(8), u.den)
}
