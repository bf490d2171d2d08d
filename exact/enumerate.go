package exact

import (
	"context"
	"errors"
	"math/big"
	"slices"
)

// The methods "sequences" and "multisets" fit every sample in a space. They differ only in the space.

func sequencesApply(s *Study) error { return s.Population.checkListed() }
func sequencesCost(s *Study) Cost   { return s.steps(true).cost() }

func runSequences(ctx context.Context, s *Study) (*Result, error) { return enumerate(ctx, s, true) }

func multisetsApply(s *Study) error {
	if !s.Learner.Symmetric {
		return errors.New("the learner may depend on the order of the rows")
	}
	return s.Population.checkListed()
}

func multisetsCost(s *Study) Cost { return s.steps(false).cost() }

func runMultisets(ctx context.Context, s *Study) (*Result, error) { return enumerate(ctx, s, false) }

// An engine holds what the workers on a study share.
type engine struct {
	*Study
	*listing
	space    *space
	steps    *steps
	progress *meter

	// With estimators:
	fits      map[int]*fitTable // by sample size
	unit      *lossUnit
	gap, err1 []quotient // by multiset
}

var errTooManySamples = errors.New("the study is too large to enumerate, whatever its limits")

func enumerate(ctx context.Context, s *Study, ordered bool) (*Result, error) {
	e := &engine{Study: s, listing: s.Population.list(), steps: s.steps(ordered)}
	if e.steps.cost().Work > 1<<62 || s.N > maxCount {
		return nil, errTooManySamples
	}
	e.space = newSpace(ordered, len(e.rows), s.N)
	e.progress = s.meter(e.steps.total(e.space))
	if len(s.Estimators) > 0 {
		return e.runEstimators(ctx)
	}
	if inner := s.innerRows(); inner > 0 && !ordered {
		return e.runBlocks(ctx, inner)
	}
	type worker struct {
		*fitter
		tally *tally
	}
	newWorker := func() worker { return worker{s.fitter(!ordered), newTally(s)} }
	workers, err := visit(ctx, s, pass{e.space, s.N, e.weights, e.progress}, newWorker, func(w worker, c *cursor) (int64, error) {
		predictions, err := w.fit(c.counts, c.order)
		if err == nil {
			w.tally.add(c.counts, c.weight, predictions)
		}
		return e.steps.sample, err
	})
	if err != nil {
		return nil, err
	}
	for _, w := range workers[1:] {
		workers[0].tally.merge(w.tally)
	}
	return workers[0].tally.result(nil)
}

// A pass is one walk through the samples of n rows, drawn with the given weights.
type pass struct {
	space    *space
	n        int
	weights  []*big.Int
	progress *meter
}

// visit shares a pass among workers by ranges of rank, and returns those that took part. do returns the work it did.
func visit[W any](ctx context.Context, s *Study, p pass, newWorker func() W, do func(W, *cursor) (int64, error)) ([]W, error) {
	size := p.space.size(p.n)
	length := size/max(1024, 8*s.workers()) + p.n/16 + 1 // placing a cursor takes longer as n grows
	tasks := (size + length - 1) / length
	slots := make([]*W, min(s.workers(), tasks))
	err := s.parallel(ctx, tasks, func(ctx context.Context, worker, task int) error {
		if slots[worker] == nil {
			w := newWorker()
			slots[worker] = &w
		}
		done := int64(0)
		for c, more := p.space.cursor(p.n, task*length, p.weights), true; more; more = c.rank+1 < (task+1)*length && c.next() {
			if err := ctx.Err(); err != nil {
				return err
			}
			work, err := do(*slots[worker], c)
			if err != nil {
				return err
			}
			if done += work; done > progressStep {
				p.progress.add(done)
				done = 0
			}
		}
		p.progress.add(done)
		return nil
	})
	var workers []W
	for _, slot := range slices.DeleteFunc(slots, func(slot *W) bool { return slot == nil }) {
		workers = append(workers, *slot)
	}
	return workers, err
}

// progressStep is the work after which a long task reports progress.
const progressStep = 1e8
