package exact

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"
)

// The method "cells". A cell is the rows that share a prediction: those at one input for a Local learner, and all of
// them for a Blind one. The training loss, the risk and the leave-one-out loss are then sums over the cells of terms
// that each depend on one cell's counts. This file takes the moments of those terms in each cell, for each number of
// draws that may fall in it. cellmoments.go puts the cells together.

func cellsApply(s *Study) error {
	if !s.Learner.Local && !s.Learner.Blind {
		return errors.New("the prediction at x may depend on more than the labels seen at x")
	}
	return s.byMoments(kindApparent, kindTest, kindLOO)
}

// A cell is a study of the learner on a population with a single input. Its weights are those of the whole population.
type cell struct {
	Study
	unseen *Predictions // of a sample with no row in the cell

	// moments[m] holds, for each column, its sum over the sequences of m draws from the cell, each times its weight.
	// It is nil if that many draws cannot be the cell's share.
	moments [][]Figure
}

// cellSpans returns where each cell's rows begin and end among the population's.
func (s *Study) cellSpans() (spans [][2]int) {
	input, from := s.Population.list().input, 0
	for k := 1; k <= len(input); k++ {
		if k == len(input) || input[k] != input[from] && !s.Learner.Blind {
			spans, from = append(spans, [2]int{from, k}), k
		}
	}
	return spans
}

func (s *Study) newCell(span [2]int) *cell {
	l := s.Population.list()
	rows, weights := slices.Clone(l.rows[span[0]:span[1]]), l.weights[span[0]:span[1]]
	for k := range rows {
		rows[k].X = rows[0].X
	}
	part := newListing(rows, weights, s.Population.classes)
	divisor := new(big.Int).Quo(intSum(weights), part.total) // which newListing took out
	for _, w := range append(slices.Clip(part.weights), part.total) {
		w.Mul(w, divisor)
	}
	c := &cell{Study: *s}
	population := *s.Population
	c.Population = &population
	c.Population.noSignal, c.Population.list = false, func() *listing { return part }
	return c
}

// A statistic is the sum of some of a sample's losses. It is held times n and the population's total weight.
type statistic int

const (
	onSample statistic = 1 << iota
	onPopulation
	leftOut
)

// cellColumns says what is summed in a cell: each statistic; with estimators, the square of each, and the weighted
// squares of the losses on the population; and for a regressor, the prediction and its square.
type cellColumns struct {
	statistics []statistic
	squares    bool
	powers     []int // of the denominator, by column
}

func (s *Study) cellColumns() *cellColumns {
	c := &cellColumns{statistics: []statistic{onSample, onPopulation}, squares: len(s.Estimators) > 0}
	for _, e := range s.Estimators {
		if t, ok := cellEstimators[e.kind]; ok {
			for _, need := range []statistic{t, t | onPopulation} {
				if !slices.Contains(c.statistics, need) {
					c.statistics = append(c.statistics, need)
				}
			}
		}
	}
	c.powers = slices.Repeat([]int{1}, len(c.statistics))
	if c.squares {
		c.powers = append(c.powers, slices.Repeat([]int{2}, len(c.statistics)+1)...)
	}
	if s.Learner.Loss == Squared {
		c.powers = append(c.powers, 1, 1)
	}
	return c
}

var cellEstimators = map[estimatorKind]statistic{kindApparent: onSample, kindLOO: leftOut}

// refits returns how many fits each count of a cell's rows takes.
func (c *cellColumns) refits(rows int) int {
	if slices.Contains(c.statistics, leftOut) {
		return 1 + rows
	}
	return 1
}

func cellsCost(s *Study) (cost Cost) {
	cells, c, n := s.cellSpans(), s.cellColumns(), float64(s.N)
	columns, bits := float64(len(c.powers)), 64*s.weightLimbs()
	levels, spare := n+1, 1.0
	if len(cells) == 1 {
		levels, spare = 1, 0
	}
	alike := map[int]float64{} // the number of cells with so many rows; the first stands for them all
	for _, span := range cells {
		alike[span[1]-span[0]]++
	}
	for _, span := range cells {
		number := alike[span[1]-span[0]]
		if number == 0 {
			continue
		}
		delete(alike, span[1]-span[0])
		cell := s.newCell(span)
		l, fit := cell.Population.list(), cell.steps(false).fit+20
		if s.Learner.Loss == Squared {
			fit += 1000
		}
		rows, refits := float64(len(l.rows)), float64(c.refits(len(l.rows)))
		counts := number * multisetCount(rows+spare, s.N)
		words := n * float64(l.total.BitLen()) / 96 // of a typical weight
		cost.Fits += counts * refits
		cost.Work += counts * (refits*fit + 150 + 50*rows + 4*words + columns*(30+words))
	}
	tables := float64(len(cells)) * levels * columns
	cost.Work += tables*(2000+productWork(bits/2)) + columns*(200*n+10*reductionWork(bits))
	if c.squares {
		cost.Work += spare * float64(len(cells)*len(c.statistics)) * n * n * (30 + bits/64)
	}
	cost.Memory = tables*(300+bits/4) + 8*(s.Population.size()+20)*(n+1)
	return cost
}

func runCells(ctx context.Context, s *Study) (*Result, error) {
	if cellsCost(s).Work > 1<<62 {
		return nil, errTooManySamples
	}
	var cells []*cell
	for _, span := range s.cellSpans() {
		cells = append(cells, s.newCell(span))
	}
	if err := s.predictUnseen(cells); err != nil {
		return nil, err
	}
	rows, total := 0, int64(0)
	for _, c := range cells {
		rows = max(rows, len(c.Population.Rows()))
	}
	space, columns := newSpace(false, rows, s.N), s.cellColumns()
	least := 0
	if len(cells) == 1 {
		least = s.N
	}
	for _, c := range cells {
		for m := least; m <= s.N; m++ {
			total += int64(space.of(len(c.Population.Rows())).size(m))
		}
	}
	// Putting the cells together counts as one more step.
	progress := s.meter(total + 1)
	for _, c := range cells {
		if err := c.sum(ctx, columns, s.Population.list().total, space.of(len(c.Population.Rows())), least, progress); err != nil {
			return nil, err
		}
	}
	result, err := (&cellMoments{s.computing(), cells, columns}).result(ctx)
	if err == nil {
		progress.add(1)
	}
	return result, err
}

// predictUnseen learns what is predicted in each cell from a sample that misses it.
func (s *Study) predictUnseen(cells []*cell) error {
	if len(cells) == 1 {
		return nil
	}
	// The first row lies outside every cell but the first, and the last row outside that.
	for _, row := range []int{0, len(s.Population.Rows()) - 1} {
		p, err := s.fitter(false).fit(nil, []int{row})
		if p == nil {
			return cmp.Or(err, errPromiseBroken)
		}
		for i, c := range cells {
			if (i == 0) != (row == 0) {
				c.unseen = newPredictions(1)
				c.unseen.copyAt(p, i)
			}
		}
	}
	return nil
}

// copyAt sets p, which has one input, to what other predicts at input i.
func (p *Predictions) copyAt(other *Predictions, i int) {
	if p.Values[0], p.Den = other.Values[i], other.Den; p.Den == 0 {
		p.Big[0].Set(other.Big[i])
		p.BigDen.Set(other.BigDen)
	}
}

// sum sets the cell's moments, from the least number of draws up to n.
func (c *cell) sum(ctx context.Context, columns *cellColumns, total *big.Int, space *space, least int, progress *meter) error {
	type task struct{ m, from, to int }
	var tasks []task
	for m := c.N; m >= least; m-- {
		size := space.size(m)
		length := size*(c.N-least+1)/max(64, 8*c.workers()) + 1
		for from := 0; from < size; from += length {
			tasks = append(tasks, task{m, from, min(from+length, size)})
		}
	}
	var mu sync.Mutex
	levels, workers := make([]*sums, c.N+1), make([]*cellWorker, min(c.workers(), len(tasks)))
	err := c.parallel(ctx, len(tasks), func(ctx context.Context, worker, i int) error {
		if workers[worker] == nil {
			workers[worker] = c.newWorker(columns, total)
		}
		w, t := workers[worker], tasks[i]
		part := newSums(columns.powers, c.maxBits(), boundPlaces+4*uint(w.scale.BitLen()))
		done := int64(0)
		for at, more := space.cursor(t.m, t.from, w.weights), true; more; more = at.rank+1 < t.to && at.next() {
			if err := cmp.Or(ctx.Err(), w.evaluate(at.counts, t.m)); err != nil {
				return err
			}
			part.add(&w.den, at.weight, w.terms)
			if done++; done == 1<<16 {
				progress.add(done)
				done = 0
			}
		}
		progress.add(done)
		mu.Lock()
		defer mu.Unlock()
		if levels[t.m] != nil {
			part.merge(levels[t.m])
		}
		levels[t.m] = part
		return nil
	})
	if err != nil {
		return err
	}
	c.moments = make([][]Figure, c.N+1)
	ones := slices.Repeat([]*big.Int{intOf(1)}, len(columns.powers))
	return c.parallel(ctx, c.N+1-least, func(_ context.Context, _, i int) error {
		c.moments[least+i] = levels[least+i].figures(ones)
		return nil
	})
}
