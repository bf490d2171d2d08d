package exact

import (
	"context"
	"math/big"
)

// A split is how an estimator holds rows out. Its estimate is Σ S/held over the folds, where S is the total loss on a
// fold of the fit on all other rows.
type split struct {
	sizes []foldSize
	folds []int    // for each fold in turn, its index in sizes
	held  *big.Int // the rows in all the folds

	// A multiset is dealt into the folds in so many equally likely ways. This is 1 where the sample decides the estimate.
	ways *big.Int

	// The deals that put given rows in any one fold of sizes[a], and in any two of sizes[a] and sizes[b], for b ≥ a.
	alone    []*big.Int
	together [][]*big.Int
	choose   [][]*big.Int // Pascal's triangle
}

func (e *engine) newSplits() []*split {
	splits := make([]*split, len(e.Estimators))
	for i, estimator := range e.Estimators {
		if sizes := estimator.folds(e.N); sizes != nil {
			splits[i] = newSplit(sizes, e.N, e.space.ordered)
		}
	}
	return splits
}

func newSplit(sizes []foldSize, n int, ordered bool) *split {
	s, rows, rest := &split{sizes: sizes, ways: intOf(1)}, []int{}, n
	for a, size := range sizes {
		for range size.count {
			s.folds, rows, rest = append(s.folds, a), append(rows, size.rows), rest-size.rows
		}
	}
	if s.held = intOf(n - rest); ordered || len(s.folds) == n {
		return s
	}
	s.ways, s.together = multinomial(append(rows, rest)), newMatrix(len(sizes), len(sizes))
	for a, one := range sizes {
		deals := intProduct(s.ways, intOf(one.count))
		s.alone = append(s.alone, new(big.Int).Quo(deals, multinomial([]int{one.rows, n - one.rows})))
		for b := a; b < len(sizes); b++ {
			others := 2 * sizes[b].count
			if b == a {
				others = one.count - 1
			}
			if others > 0 {
				places := multinomial([]int{one.rows, sizes[b].rows, n - one.rows - sizes[b].rows})
				s.together[a][b].Quo(intProduct(deals, intOf(others)), places)
			}
		}
	}
	s.choose = newMatrix(n+1, sizes[0].rows+1)
	for i, row := range s.choose {
		row[0].SetInt64(1)
		for j := 1; i > 0 && j < len(row); j++ {
			row[j].Add(s.choose[i-1][j-1], s.choose[i-1][j])
		}
	}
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
func (w *estimateWorker) holdOut(ctx context.Context, s *split, c *cursor) {
	w.held.rest = append(w.held.rest[:0], c.counts...)
	switch {
	case c.order != nil:
		w.holdOutInOrder(s, c.order)
	case len(s.folds) == w.N:
		w.leaveOneOut(s)
	default:
		w.deal(ctx, s)
	}
}

// foldLoss sets z to the total loss on a fold, of the fit on the rest, which has the given size and rank.
// It reports whether that fit was accepted.
func (w *estimateWorker) foldLoss(z *big.Int, fold []int, size, rank int) bool {
	fit := w.fits[size].get(rank, w.part)
	if fit != nil {
		w.unit.convert(w.tally.sampleLoss(z, fit, fold), fit, &w.spare)
	}
	return fit != nil
}

func (w *estimateWorker) holdOutInOrder(s *split, order []int) {
	from, fold, total := w.N-int(s.held.Int64()), w.held.rest, w.u.SetInt64(0)
	for _, a := range s.folds {
		to := from + s.sizes[a].rows
		clear(fold)
		for _, row := range order[from:to] {
			fold[row]++
		}
		if !w.foldLoss(&w.t, fold, w.N-(to-from), w.space.extend(w.space.extend(0, order[:from]), order[to:])) {
			return
		}
		total.Add(total, &w.t)
		from = to
	}
	w.value.set(total, s.held)
}

func (w *estimateWorker) leaveOneOut(s *split) {
	rest, fold, total := w.held.rest, w.dealer(0).fold, w.u.SetInt64(0)
	for k, count := range rest {
		if count == 0 {
			continue
		}
		rest[k], fold[k] = count-1, count // each copy of the row is left out in turn
		accepted := w.foldLoss(&w.t, fold, w.N-1, w.space.rank(rest, w.N-1))
		if rest[k], fold[k] = count, 0; !accepted {
			return
		}
		total.Add(total, &w.t)
	}
	w.value.set(total, s.held)
}

// deal sets value from all the ways to deal a multiset into folds. The square of Σ S needs the folds only two at a time.
func (w *estimateWorker) deal(ctx context.Context, s *split) {
	v, d, refused := &w.value, w.dealer(0), false
	v.first.SetInt64(0)
	v.second.SetInt64(0)
	v.den.Set(s.held)
	for a, size := range s.sizes {
		losses, trained := w.foldLosses(size.rows), w.N-size.rows
		d.each(s, w.N, size.rows, func(rank int, ways *big.Int) {
			loss := &losses[rank]
			if loss.refused = !w.foldLoss(&loss.Int, d.fold, trained, w.space.rank(d.rest, trained)); loss.refused {
				refused = true
				return
			}
			w.t.Mul(w.u.Mul(ways, s.alone[a]), &loss.Int)
			v.ways.Add(&v.ways, &w.u)
			v.first.Add(&v.first, &w.t)
			v.second.Add(&v.second, w.u.Mul(&w.t, &loss.Int))
		})
	}
	if len(s.folds) == 1 {
		return
	}
	if refused {
		all := w.dealAccepted(ctx, s, 0, w.N, map[[2]int]*estimateTerms{})
		v.ways.Set(&all.ways)
		v.first.Set(&all.first)
		v.second.Set(&all.second)
		return
	}
	v.ways.Set(s.ways)
	for a, one := range s.sizes {
		for b := a; b < len(s.sizes); b++ {
			if s.together[a][b].Sign() > 0 {
				v.second.Add(&v.second, w.t.Mul(w.pairs(ctx, s, one.rows, s.sizes[b].rows), s.together[a][b]))
			}
		}
	}
}

// pairs returns the sum of S·S′ over all the ways to take two folds of the given sizes.
func (w *estimateWorker) pairs(ctx context.Context, s *split, size, otherSize int) *big.Int {
	var total, others big.Int
	losses, otherLosses := w.foldLosses(size), w.foldLosses(otherSize)
	addOther := func(rank int, ways *big.Int) { others.Add(&others, w.t.Mul(ways, &otherLosses[rank].Int)) }
	w.dealer(0).each(s, w.N, size, func(rank int, ways *big.Int) {
		if loss := &losses[rank].Int; loss.Sign() > 0 && ctx.Err() == nil {
			others.SetInt64(0)
			w.dealer(1).each(s, w.N-size, otherSize, addOther)
			total.Add(&total, w.t.Mul(w.u.Mul(ways, loss), &others))
		}
	})
	return &total
}

// dealAccepted sums over the ways to deal the n rows that are left into the folds from the given one on, in which no fit
// is refused. That ties all the folds together, so it takes longer than pairs.
func (w *estimateWorker) dealAccepted(ctx context.Context, s *split, fold, n int, known map[[2]int]*estimateTerms) *estimateTerms {
	key := [2]int{fold, w.space.rank(w.held.rest, n)}
	if known[key] != nil {
		return known[key]
	}
	v := new(estimateTerms)
	if known[key] = v; fold == len(s.folds) || ctx.Err() != nil {
		v.ways.SetInt64(1)
		return v
	}
	size := s.sizes[s.folds[fold]].rows
	w.dealer(fold).each(s, n, size, func(rank int, ways *big.Int) {
		loss := &w.foldLosses(size)[rank]
		if loss.refused {
			return
		}
		later := w.dealAccepted(ctx, s, fold+1, n-size, known)
		first := w.u.Add(w.t.Mul(&later.ways, &loss.Int), &later.first)
		second := w.spare.Mul(w.t.Add(first, &later.first), &loss.Int)
		v.ways.Add(&v.ways, w.t.Mul(ways, &later.ways))
		v.first.Add(&v.first, w.t.Mul(ways, first))
		v.second.Add(&v.second, w.t.Mul(ways, second.Add(second, &later.second)))
	})
	return v
}

func (w *estimateWorker) foldLosses(size int) []foldLoss {
	if w.held.losses == nil {
		w.held.losses = map[int][]foldLoss{}
	}
	if w.held.losses[size] == nil {
		w.held.losses[size] = make([]foldLoss, w.space.size(size))
	}
	return w.held.losses[size]
}

// A dealer takes one fold from the rows that are left.
type dealer struct {
	space      *space
	rest, fold []int
	ways       []*big.Int // by row: the ways to choose the fold's rows up to that one
	one        *big.Int

	choose [][]*big.Int
	visit  func(rank int, ways *big.Int)
}

// dealer returns the worker's dealer for a depth of nesting. They all share held.rest.
func (w *estimateWorker) dealer(depth int) *dealer {
	for k := len(w.rows); len(w.held.dealers) <= depth; {
		d := &dealer{space: w.space, rest: w.held.rest, fold: make([]int, k), ways: newInts(k), one: intOf(1)}
		w.held.dealers = append(w.held.dealers, d)
	}
	return w.held.dealers[depth]
}

// each moves every multiset of the given size from rest, which has n rows, to fold in turn.
// It calls visit with the fold's rank and the number of ways to choose its rows.
func (d *dealer) each(s *split, n, size int, visit func(rank int, ways *big.Int)) {
	d.choose, d.visit = s.choose, visit
	d.from(0, n, size, 0, d.one)
}

// from takes size more draws out of the n that rest has of row k and later rows.
func (d *dealer) from(k, n, size, rank int, ways *big.Int) {
	if size == 0 {
		d.visit(rank, ways)
		return
	}
	for ; n >= size; k++ {
		count, ranks := d.rest[k], d.space.ways[d.space.k-k]
		n -= count
		for take := max(1, size-n); take <= min(count, size); take++ {
			d.rest[k], d.fold[k] = count-take, take
			d.from(k+1, n, size-take, rank+ranks[size]-ranks[size-take], d.ways[k].Mul(ways, d.choose[count][take]))
		}
		d.rest[k], d.fold[k] = count, 0
	}
}
