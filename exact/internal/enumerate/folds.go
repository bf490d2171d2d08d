package enumerate

import (
	"context"
	"math/big"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A split is how an estimator holds rows out. Its estimate is Σ S/held over the folds, where S is the total loss on a
// fold of the fit on all other rows.
type split struct {
	sizes []study.FoldSize
	folds []int    // for each fold in turn, its index in sizes
	held  *big.Int // the rows in all the folds

	// A multiset is dealt into the folds in so many equally likely ways. This is 1 where the sample decides the estimate.
	ways *big.Int

	choose func() [][]*big.Int // Pascal's triangle
}

// newSplit returns nil if there are no folds.
func newSplit(sizes []study.FoldSize, n int, ordered bool) *split {
	if sizes == nil {
		return nil
	}
	s, rows, rest := &split{sizes: sizes, ways: arith.Int(1)}, []int{}, n
	for a, size := range sizes {
		for range size.Count {
			s.folds, rows, rest = append(s.folds, a), append(rows, size.Rows), rest-size.Rows
		}
	}
	s.held = arith.Int(n - rest)
	if ordered || len(s.folds) == n {
		return s
	}
	s.ways = space.Multinomial(append(rows, rest)...)
	s.choose = sync.OnceValue(func() (triangle [][]*big.Int) {
		for i := range n + 1 {
			row := arith.Ints(sizes[0].Rows + 1)
			row[0].SetInt64(1)
			for j := 1; i > 0 && j < len(row); j++ {
				row[j].Add(triangle[i-1][j-1], triangle[i-1][j])
			}
			triangle = append(triangle, row)
		}
		return triangle
	})
	return s
}

// heldOut is a worker's room for dealing a sample into folds.
type heldOut struct {
	rest    []int
	dealers []*dealer
	losses  map[int][]foldLoss // by the fold's size and rank
}

type foldLoss struct {
	big.Int
	refused bool
}

// holdOut sets value for an estimator with a split. The estimate is undefined if the fit for any fold is refused.
func (e *Evaluator) holdOut(ctx context.Context, s *split) {
	e.held.rest = append(e.held.rest[:0], e.counts...)
	switch {
	case e.order != nil:
		e.holdOutInOrder(s, e.order)
	case len(s.folds) == e.study.N:
		e.leaveOneOut(s)
	default:
		e.deal(ctx, s)
	}
}

// foldLoss sets z to the total loss on a fold, of the fit on the rest, which has the given size and rank.
// It reports whether that fit was accepted.
func (e *Evaluator) foldLoss(z *big.Int, fold []int, size, rank int) bool {
	fit := e.tables[size].get(rank, e.part)
	if fit != nil {
		e.toUnit(e.scorer.SampleLoss(z, fit, fold), fit)
	}
	return fit != nil
}

func (e *Evaluator) holdOutInOrder(s *split, order []int) {
	from, fold, total := e.study.N-int(s.held.Int64()), e.held.rest, e.u.SetInt64(0)
	for _, a := range s.folds {
		to := from + s.sizes[a].Rows
		clear(fold)
		for _, row := range order[from:to] {
			fold[row]++
		}
		if !e.foldLoss(&e.t, fold, e.study.N-(to-from), e.Space.Extend(e.Space.Extend(0, order[:from]), order[to:])) {
			return
		}
		total.Add(total, &e.t)
		from = to
	}
	e.value.set(total, s.held)
}

func (e *Evaluator) leaveOneOut(s *split) {
	rest, fold, total := e.held.rest, e.dealer(0).fold, e.u.SetInt64(0)
	for k, count := range rest {
		if count == 0 {
			continue
		}
		rest[k], fold[k] = count-1, count // each copy of the row is left out in turn
		accepted := e.foldLoss(&e.t, fold, e.study.N-1, e.Space.Rank(rest, e.study.N-1))
		rest[k], fold[k] = count, 0
		if !accepted {
			return
		}
		total.Add(total, &e.t)
	}
	e.value.set(total, s.held)
}

// scoreFolds sets the loss of every fold that the sample can have.
func (e *Evaluator) scoreFolds(s *split) {
	for _, size := range s.sizes {
		losses, d, trained := e.foldLosses(size.Rows), e.dealer(0), e.study.N-size.Rows
		d.each(s, e.study.N, size.Rows, func(rank int, _ *big.Int) {
			losses[rank].refused = !e.foldLoss(&losses[rank].Int, d.fold, trained, e.Space.Rank(d.rest, trained))
		})
	}
}

// deal sets value from all the ways to deal a multiset into folds.
func (e *Evaluator) deal(ctx context.Context, s *split) {
	e.scoreFolds(s)
	all := e.dealAccepted(ctx, s, 0, e.study.N, map[[2]int]*Value{})
	e.value.Ways.Set(&all.Ways)
	e.value.First.Set(&all.First)
	e.value.Second.Set(&all.Second)
	e.value.Den.Set(s.held)
}

// dealAccepted sums over the ways to deal the n rows that are left into the folds from the given one on, in which no fit
// is refused.
func (e *Evaluator) dealAccepted(ctx context.Context, s *split, fold, n int, known map[[2]int]*Value) *Value {
	if fold == len(s.folds) || ctx.Err() != nil {
		return dealt
	}
	key := [2]int{fold, e.Space.Rank(e.held.rest, n)}
	if known[key] != nil {
		return known[key]
	}
	v := new(Value)
	known[key] = v
	size := s.sizes[s.folds[fold]].Rows
	losses := e.foldLosses(size)
	e.dealer(fold).each(s, n, size, func(rank int, ways *big.Int) {
		loss := &losses[rank]
		if loss.refused {
			return
		}
		later := e.dealAccepted(ctx, s, fold+1, n-size, known)
		first := e.u.Add(e.t.Mul(&later.Ways, &loss.Int), &later.First)
		second := e.spare.Mul(e.t.Add(first, &later.First), &loss.Int)
		v.Ways.Add(&v.Ways, e.t.Mul(ways, &later.Ways))
		v.First.Add(&v.First, e.t.Mul(ways, first))
		v.Second.Add(&v.Second, e.t.Mul(ways, second.Add(second, &later.Second)))
	})
	return v
}

// dealt is the one way to deal no more folds.
var dealt = &Value{Ways: *big.NewInt(1)}

func (e *Evaluator) foldLosses(size int) []foldLoss {
	if e.held.losses == nil {
		e.held.losses = map[int][]foldLoss{}
	}
	if e.held.losses[size] == nil {
		e.held.losses[size] = make([]foldLoss, e.Space.Size(size))
	}
	return e.held.losses[size]
}

// A dealer takes one fold from the rows that are left.
type dealer struct {
	space      *space.Space
	rest, fold []int
	ways       []*big.Int // by row: the ways to choose the fold's rows up to that one

	choose [][]*big.Int
	visit  func(rank int, ways *big.Int)
}

// dealer returns the worker's dealer for a depth of nesting. They all share held.rest.
func (e *Evaluator) dealer(depth int) *dealer {
	for k := e.Space.K; len(e.held.dealers) <= depth; {
		d := &dealer{space: e.Space, rest: e.held.rest, fold: make([]int, k), ways: arith.Ints(k)}
		e.held.dealers = append(e.held.dealers, d)
	}
	return e.held.dealers[depth]
}

// each moves every multiset of the given size from rest, which has n rows, to fold in turn.
// It calls visit with the fold's rank and the number of ways to choose its rows.
func (d *dealer) each(s *split, n, size int, visit func(rank int, ways *big.Int)) {
	d.choose, d.visit = s.choose(), visit
	d.from(0, n, size, 0, one)
}

// from takes size more draws out of the n that rest has of row k and later rows.
func (d *dealer) from(k, n, size, rank int, ways *big.Int) {
	if size == 0 {
		d.visit(rank, ways)
		return
	}
	for ; n >= size; k++ {
		count, ranks := d.rest[k], d.space.Ways[d.space.K-k]
		n -= count
		for take := max(1, size-n); take <= min(count, size); take++ {
			d.rest[k], d.fold[k] = count-take, take
			d.from(k+1, n, size-take, rank+ranks[size]-ranks[size-take], d.ways[k].Mul(ways, d.choose[count][take]))
		}
		d.rest[k], d.fold[k] = count, 0
	}
}
