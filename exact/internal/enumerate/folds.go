package enumerate

import (
	"context"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A split is how an estimator holds rows out. Its estimate is Σ S/held over the folds, where S is the total loss on a
// fold of the fit on all other rows.
type split struct {
	folds  []int         // the number of rows in each; nil if the estimator has no folds
	held   int           // the rows in all the folds
	varies bool          // see splitsVary
	ways   arith.Integer // the equally likely ways in which a sample can turn out; see [Value]
}

func (f *Fits) newSplit(e study.Estimator) split {
	s := split{held: e.HeldOut(f.N), varies: splitsVary(e, f.N, f.Space.Ordered), ways: arith.One}
	for _, size := range e.Folds(f.N) {
		s.folds = append(s.folds, slices.Repeat([]int{size.Rows}, size.Count)...)
	}
	if e.Kind == study.Test {
		s.ways = arith.Int(e.Size)
	} else if s.varies { // each row is given a fold, or none
		s.ways = (&space.Cursor{Draws: f.N, Counts: append([]int{f.N - s.held}, s.folds...)}).Weight(nil)
	}
	return s
}

// holdOut returns the estimate of a split, which is undefined if the fit for any fold is refused.
func (e *Evaluator) holdOut(ctx context.Context, s split) Value {
	if s.varies {
		v := overSplits(ctx, e, s, Value{Ways: arith.One}, func(v *Value, later Value, loss, ways arith.Integer) {
			first := later.Ways.Times(loss).Plus(later.First)
			v.Ways.AddProduct(ways, later.Ways)
			v.First.AddProduct(ways, first)
			v.Second.AddProduct(ways, first.Plus(later.First).Times(loss).Plus(later.Second))
		})
		v.Den = arith.Int(s.held)
		return v
	}
	if e.order == nil {
		return e.leaveOneOut()
	}
	from, total := e.N-s.held, arith.Zero
	for _, rows := range s.folds {
		fit := e.fitAt(e.N-rows, e.Space.Extend(e.Space.Extend(0, e.order[:from]), e.order[from+rows:]))
		if fit == nil {
			return Value{}
		}
		for _, k := range e.order[from:][:rows] {
			total = total.Plus(e.loss(fit, k))
		}
		from += rows
	}
	return decided(total, arith.Int(s.held))
}

// leaveOneOut returns the estimate on a multiset, where the copies of a row share a fit.
func (e *Evaluator) leaveOneOut() Value {
	var total arith.Integer
	for k, count := range e.counts[:e.Rows()] {
		if count == 0 {
			continue
		}
		fit := e.fitAt(e.N-1, e.Space.RankWith(e.counts, e.N, k, -1))
		if fit == nil {
			return Value{}
		}
		total.AddProduct(arith.Int(count), e.loss(fit, k))
	}
	return decided(total, arith.Int(e.N))
}

// overSplits summarises the total loss on the folds, over every way to split the loaded multiset into them in which
// no fit is refused. The summary of no folds is none. Given a summary of the later folds, extend adds to sum what it
// becomes with one more fold, which has the given loss and can be chosen in so many ways.
//
// What the later folds can add depends only on the rows that are left, so it is computed once for each such multiset.
func overSplits[S any](
	ctx context.Context, e *Evaluator, s split, none S, extend func(sum *S, later S, loss, ways arith.Integer),
) S {
	n, rest := e.N, slices.Clone(e.counts)
	losses := map[[2]int]arith.Integer{} // by a fold's size and rank; missing if its fit is refused
	for _, size := range slices.Compact(slices.Clone(s.folds)) {
		e.Space.Take(rest, n, size, func(fold []int, _ arith.Integer) {
			if fit := e.fitAt(n-size, e.Space.Rank(rest, n-size)); fit != nil {
				losses[[2]int{size, e.Space.Rank(fold, size)}] = e.SampleLoss(fit, fold)
			}
		})
	}
	known := map[[2]int]*S{} // by the number and the rank of the rows that are left
	var from func(folds []int, left int) S
	from = func(folds []int, left int) S {
		if len(folds) == 0 || ctx.Err() != nil {
			return none
		}
		key, size := [2]int{left, e.Space.Rank(rest, left)}, folds[0]
		if known[key] == nil {
			sum := new(S)
			known[key] = sum
			e.Space.Take(rest, left, size, func(fold []int, ways arith.Integer) {
				if loss, ok := losses[[2]int{size, e.Space.Rank(fold, size)}]; ok {
					extend(sum, from(folds[1:], left-size), loss, ways)
				}
			})
		}
		return *known[key]
	}
	return from(s.folds, n)
}
