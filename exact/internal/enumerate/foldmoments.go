package enumerate

import (
	"cmp"
	"context"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// With the probabilities known and no fit refused, an estimator that holds rows out needs no list of splits. It is
// the mean of the held-out losses ℓ, and rows are exchangeable, so its first two moments need only a few means of
// products:
//
//	E[ℓ] = E[R(train)]      E[ℓ·ℓ′] = E[R(train)²], for two rows of one fold
//	E[ℓ·ℓ′] = E[M_j(rest + k)·M′_k(rest + j)], for rows j and k of two folds
//
// The rest is the rows in neither fold, and M_j(c) is the mean loss on row j of the fit on c and as many fresh draws as
// complete its training set. E[ℓ·R] likewise averages the whole fit's risk over the other rows of ℓ's fold.

// A table holds width numerators over den for each multiset of one size.
type table struct {
	size, width int
	values      []arith.Integer
	den         arith.Integer
}

func (g *table) at(rank int) []arith.Integer { return g.values[rank*g.width:][:g.width] }

// An averager takes means over multisets. After an error, which it keeps, what it returns is meaningless.
type averager struct {
	*Fits
	ctx context.Context
	err error
}

// A walker is one worker's state during a pass over multisets.
type walker struct {
	*Evaluator
	*space.Cursor
	sum arith.Integer
}

// Merge adds another worker's sum.
func (w *walker) Merge(other *walker) { w.sum = w.sum.Plus(other.sum) }

// fit returns the fit on the worker's multiset.
func (w *walker) fit() study.Fit { return w.fitAt(w.Draws, w.Rank) }

// withOneMore returns the rank of the worker's multiset with one more draw of each row.
func (w *walker) withOneMore() []int {
	ranks := make([]int, w.Rows())
	for k := range ranks {
		ranks[k] = w.Space.RankWith(w.Counts, w.Draws, k, 1)
	}
	return ranks
}

// walk visits every multiset of a size, and returns the total of the workers' sums.
func (a *averager) walk(size int, visit func(*walker)) arith.Integer {
	newWorker := func() *walker { return &walker{Evaluator: a.NewEvaluator()} }
	all, err := space.Gather(a.ctx, a.Pool.Computing(), a.Space, size, newWorker,
		func(w *walker, c *space.Cursor) error {
			w.Cursor = c
			visit(w)
			return nil
		})
	a.err = cmp.Or(a.err, err)
	return all.sum
}

// tabulate returns the table whose entries fill sets. They are over den times the total weight.
func (a *averager) tabulate(size, width int, den arith.Integer, fill func(w *walker, entry []arith.Integer)) *table {
	g := &table{size, width, make([]arith.Integer, a.Space.Size(size)*width), den.Times(a.Total)}
	a.walk(size, func(w *walker) { fill(w, g.at(w.Rank)) })
	return g
}

// mean returns the expectation of a term over samples of a size, divided by the product of dens.
func (a *averager) mean(size int, term func(*walker) arith.Integer, dens ...arith.Integer) *big.Rat {
	sum := a.walk(size, func(w *walker) { w.sum.AddProduct(term(w), w.Weight(a.Weights)) })
	return arith.Frac(sum, append(dens, a.Total.Pow(size))...)
}

// average returns the means of a table over some of its draws.
func (a *averager) average(g *table, draws int) *table {
	for range draws {
		g = a.tabulate(g.size-1, g.width, g.den, func(w *walker, entry []arith.Integer) {
			for k, rank := range w.withOneMore() {
				arith.AddScaled(entry, a.Weights[k], g.at(rank))
			}
		})
	}
	return g
}

// risks returns the risk of the fits of one size, and the means of the risk and of its square.
func (a *averager) risks(size int) (g *table, first, second *big.Rat) {
	g = a.tabulate(size, 1, a.Unit, func(w *walker, entry []arith.Integer) { entry[0] = a.Risk(w.fit()) })
	return g, a.mean(size, func(w *walker) arith.Integer { return g.values[w.Rank] }, g.den),
		a.mean(size, func(w *walker) arith.Integer { return g.values[w.Rank].Squared() }, g.den, g.den)
}

// acrossFolds returns E[ℓ·ℓ′] for rows of two folds, given the weighted losses of the fits that lack each.
func (a *averager) acrossFolds(losses, others *table) *big.Rat {
	m := a.average(losses, a.N-others.size-1)
	other := m
	if others != losses {
		other = a.average(others, a.N-losses.size-1)
	}
	return a.mean(m.size-1, func(w *walker) (sum arith.Integer) {
		ranks := w.withOneMore()
		for j, withJ := range ranks {
			for k, withK := range ranks {
				sum.AddProduct(m.at(withK)[j], other.at(withJ)[k])
			}
		}
		return sum
	}, m.den, other.den)
}

// foldMoments describes an estimator that holds out folds of the given sizes.
func (f *Fits) foldMoments(ctx context.Context, sizes []study.FoldSize) (study.Estimate, error) {
	a, held := &averager{Fits: f, ctx: ctx}, 0
	wholeRisks, risk, riskSquared := a.risks(f.N)
	var total, square, withRisk big.Rat // the means of Σ ℓ, of its square, and of its product with the risk
	var earlier *table                  // there are at most two sizes
	for _, fold := range sizes {
		rows, trained := fold.Rows*fold.Count, f.N-fold.Rows
		add := func(sum, mean *big.Rat, timesPerRow int) {
			sum.Add(sum, arith.Mul(mean, big.NewRat(int64(rows)*int64(timesPerRow), 1)))
		}
		// This is each row's loss, times its probability.
		losses := a.tabulate(trained, f.Rows(), f.Unit, func(w *walker, entry []arith.Integer) {
			for k, loss := range w.Losses(w.fit()) {
				entry[k] = loss.Times(f.Weights[k])
			}
		})
		_, first, second := a.risks(trained)
		add(&total, first, 1)
		add(&square, second, fold.Rows-1)
		add(&square, a.mean(trained, func(w *walker) arith.Integer { return w.SquareRisk(w.fit()) },
			losses.den, f.Unit), 1)
		if fold.Count > 1 {
			add(&square, a.acrossFolds(losses, losses), rows-fold.Rows)
		}
		if earlier != nil {
			add(&square, a.acrossFolds(earlier, losses), 2*held)
		}
		risks := a.average(wholeRisks, fold.Rows-1)
		add(&withRisk, a.mean(trained, func(w *walker) (sum arith.Integer) {
			for k, rank := range w.withOneMore() {
				sum.AddProduct(losses.at(w.Rank)[k], risks.values[rank])
			}
			return sum
		}, losses.den, risks.den), 1)
		earlier, held = losses, held+rows
	}
	perRow := big.NewRat(1, int64(held))
	first, second := arith.Mul(&total, perRow), arith.Mul(&square, arith.Mul(perRow, perRow))
	mse := arith.Sub(arith.Add(second, riskSquared), arith.Mul(&withRisk, arith.Add(perRow, perRow)))
	return Describe(arith.Map([]*big.Rat{first, second, arith.Sub(first, risk), mse}, arith.Exactly), f.Slack), a.err
}
