package enumerate

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Point is one value of an estimate and of the risk.
type Point struct{ Estimate, Risk, Probability *big.Rat }

// pointBytes is about the memory that a point takes, from its making to its report.
const pointBytes = 2000

// Laws returns the joint law of each estimator and the risk, given that both are defined. Losses must not be rounded.
func (f *Fits) Laws(ctx context.Context) ([][]Point, error) {
	s := f.study
	newWorker := func() *lawWorker {
		return &lawWorker{Evaluator: f.NewEvaluator(), weigher: space.Weigher{Weights: s.Weights}, points: map[string]*weightedPoint{}}
	}
	workers, err := space.Walk(ctx, f.Pool(), f.Space, s.N, newWorker, func(w *lawWorker, c *space.Cursor) error {
		if err := w.add(ctx, c); err != nil {
			return err
		}
		if most := s.MaxMemory / pointBytes; float64(len(w.points)) > most {
			return fmt.Errorf("the distributions have over %.0f points, which is past the limit on memory", most)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	byEstimator := make([][]*weightedPoint, len(s.Estimators))
	for _, w := range workers {
		for _, p := range w.points {
			byEstimator[p.estimator] = append(byEstimator[p.estimator], p)
		}
	}
	laws := make([][]Point, len(byEstimator))
	for i, points := range byEstimator {
		laws[i] = normalize(points)
	}
	return laws, nil
}

type weightedPoint struct {
	estimator      int
	estimate, risk *big.Rat
	weight         big.Int
}

// normalize sorts the points, merges equal ones, and turns their weights into probabilities.
func normalize(points []*weightedPoint) (law []Point) {
	order := func(a, b *weightedPoint) int {
		return cmp.Or(arith.Cmp(a.estimate, b.estimate), arith.Cmp(a.risk, b.risk))
	}
	slices.SortFunc(points, order)
	total, weight := new(big.Int), new(big.Int)
	for _, p := range points {
		total.Add(total, &p.weight)
	}
	for i, p := range points {
		weight.Add(weight, &p.weight)
		if i+1 == len(points) || order(p, points[i+1]) != 0 {
			law = append(law, Point{p.estimate, p.risk, arith.Frac(weight, total)})
			weight.SetInt64(0)
		}
	}
	return law
}

// A lawWorker gathers one worker's share of the laws.
type lawWorker struct {
	*Evaluator
	weigher space.Weigher
	points  map[string]*weightedPoint
	key     []byte
	risk    big.Int
}

func (w *lawWorker) add(ctx context.Context, c *space.Cursor) error {
	weight := w.weigher.Weight(c)
	if fit, err := w.Load(c.Counts, c.Order); fit == nil {
		return err
	}
	w.Risk(&w.risk)
	for i := range w.study.Estimators {
		values, den, err := w.values(ctx, i)
		if err != nil {
			return err
		}
		for _, v := range values {
			w.key = binary.AppendUvarint(w.key[:0], uint64(i))
			for _, z := range []*big.Int{v.total, den, &w.risk} {
				w.key = append(z.Append(w.key, 16), ' ')
			}
			p := w.points[string(w.key)]
			if p == nil {
				p = &weightedPoint{
					estimator: i, estimate: arith.Frac(v.total, arith.Product(den, w.Unit)),
					risk: arith.Frac(&w.risk, arith.Product(w.study.Total, w.Unit)),
				}
				w.points[string(w.key)] = p
			}
			p.weight.Add(&p.weight, w.t.Mul(weight, v.ways))
		}
	}
	return nil
}

// A histogram lists the values of a total loss in increasing order, each with the ways in which it comes about.
type histogram []bar

type bar struct{ total, ways *big.Int }

func single(total *big.Int) histogram { return histogram{{total, one}} }

// add returns h with more ways for a total. It keeps neither argument.
func (h histogram) add(total, ways *big.Int) histogram {
	i, found := slices.BinarySearchFunc(h, total, func(b bar, total *big.Int) int { return b.total.Cmp(total) })
	if !found {
		h = slices.Insert(h, i, bar{new(big.Int).Set(total), new(big.Int)})
	}
	h[i].ways.Add(h[i].ways, ways)
	return h
}

// values returns all that estimator i can be on the loaded sample, as numerators over den·Unit.
// Every sample has as many ways, but for those that a refusal leaves undefined.
func (e *Evaluator) values(ctx context.Context, i int) (_ histogram, den *big.Int, err error) {
	estimator, s := e.study.Estimators[i], e.splits[i]
	switch {
	case estimator.Kind == study.Test:
		return e.testTotals(estimator.Size), arith.Int(estimator.Size), nil
	case s != nil && s.choose != nil:
		return e.dealTotals(ctx, s), s.held, nil
	}
	v, err := e.Estimate(ctx, i)
	if err != nil || v.Ways.Sign() == 0 {
		return nil, nil, err
	}
	return single(&v.First), &v.Den, nil
}

// testTotals returns the total loss on m fresh rows.
func (e *Evaluator) testTotals(m int) (totals histogram) {
	var losses histogram
	for k, loss := range e.Losses() {
		losses = losses.add(loss, e.study.Weights[k])
	}
	var weigher space.Weigher
	for _, loss := range losses {
		weigher.Weights = append(weigher.Weights, loss.ways)
	}
	for c := range space.New(false, len(losses), m).All(m) {
		total := e.u.SetInt64(0)
		for j, count := range c.Counts {
			total.Add(total, e.t.Mul(losses[j].total, arith.Int(count)))
		}
		totals = totals.add(total, weigher.Weight(c))
	}
	return totals
}

// dealTotals returns the total loss on the folds, over the ways to deal the multiset into them.
// What the later folds can add depends only on the rows that are left, so it is worked out once for each.
func (e *Evaluator) dealTotals(ctx context.Context, s *split) histogram {
	n := e.study.N
	e.held.rest = append(e.held.rest[:0], e.counts...)
	e.scoreFolds(s)
	known, nothing := map[[2]int]histogram{}, single(new(big.Int))
	var from func(fold, left int) histogram
	from = func(fold, left int) histogram {
		if fold == len(s.folds) || ctx.Err() != nil {
			return nothing
		}
		key := [2]int{fold, e.Space.Rank(e.held.rest, left)}
		totals, ok := known[key]
		if ok {
			return totals
		}
		size := s.sizes[s.folds[fold]].Rows
		losses := e.foldLosses(size)
		e.dealer(fold).each(s, left, size, func(rank int, ways *big.Int) {
			if losses[rank].refused {
				return
			}
			for _, later := range from(fold+1, left-size) {
				totals = totals.add(e.t.Add(later.total, &losses[rank].Int), e.u.Mul(later.ways, ways))
			}
		})
		known[key] = totals
		return totals
	}
	return from(0, n)
}

// HeldOut returns the number of rows that an estimator scores with a fit that has not seen them, each once.
func HeldOut(e study.Estimator, n int) (rows int) {
	if e.Kind == study.Test {
		return e.Size
	}
	for _, size := range e.Folds(n) {
		rows += size.Rows * size.Count
	}
	return rows
}

// LawsCost returns what [Fits.Laws] needs beyond the [Cost] of the study, if losses have the given length.
func LawsCost(s *study.Study, ordered bool, limbs float64) (work, memory float64) {
	k, samples := s.Rows(), space.Count(ordered, s.Rows(), s.N)
	losses := k // the distinct losses of one fit
	if s.Loss.Tuning == study.ZeroOne {
		losses = 2
	}
	step := 100 + 10*limbs*s.WeightLimbs()
	for _, e := range s.Estimators {
		held, sizes := HeldOut(e, s.N), e.Folds(s.N)
		totals := space.Multisets(losses, held)
		switch {
		case e.Kind == study.Test:
			work += samples * totals * (3*step + float64(held)*s.WeightLimbs())
		case ordered || sizes == nil || e.Kind == study.LOO:
			work += samples * 3 * step
		default: // a step of dealTotals parts a sample into the earlier folds, this one and the rest
			done := 0
			for _, size := range sizes {
				for range min(size.Count, maxCostedFolds) {
					later := space.Multisets(losses, held-done-size.Rows)
					work += space.Multisets(k, done) * space.Multisets(k, size.Rows) * space.Multisets(k, s.N-done-size.Rows) * min(later, float64(held*losses)) * step
					done += size.Rows
				}
			}
		}
	}
	return work, 0
}

// maxCostedFolds keeps a cost quick to find. So many folds are far past any limit on two rows or more.
const maxCostedFolds = 10_000
