package exact

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// The method "linear". Given the count m_j of each input, the prediction at input i is g_i = Σ H_ij·S_j, where the sums
// of labels S_j are independent, with means m_j·μ_j and variances m_j·σ_j². So only the inputs are enumerated:
//
//	E[g_i] = Σ H_ij·m_j·μ_j        E[g_i²] = E[g_i]² + Σ H_ij²·m_j·σ_j²
//	E[training loss] = Σ m_i·(μ_i² + σ_i² + E[g_i²] − 2·μ_i·E[g_i] − 2·H_ii·σ_i²)

func linearApplies(s *Study) error {
	if !s.Learner.Linear || s.Learner.Loss != Squared {
		return errors.New("the learner is not a regressor that is linear in the labels")
	}
	return s.byMoments()
}

func (l *Learner) hasForm() bool { return l.form != nil && l.Fast != nil }

func linearCost(s *Study) Cost {
	st, p := s.steps(true), s.Population
	designs, seen, weight := multisetCount(st.inputs, s.N), min(st.inputs, float64(s.N)), s.weightLimbs()
	fit, words := 2*st.fit, 4*st.inputs*st.inputs // for a column of the smoother, and for a worker
	entry := 200.0                                // to reduce and apply an entry of the smoother, in a column that is not zero
	if form := s.Learner.form; s.Learner.hasForm() {
		q, limbs := form.columns(p), form.limbs(p, s.N)
		fit, entry, words = form.solveWork(p, s.N), 30, words+st.k*q*q
		if limbs > 0.5 { // the products of two entries pass a word
			entry += 200*limbs + 10*limbs*limbs
		}
	}
	fit += entry * st.inputs
	buckets := min(designs, sumsCapacity(st.columns(), s.maxBits()))
	return Cost{
		Fits:   designs * seen,
		Work:   designs*(200+seen*fit+5*st.inputs*st.inputs+st.columns()*(50+2*weight)) + st.finalWork(),
		Memory: 8*(st.inputs+1)*float64(s.N+1) + float64(s.workers())*(8*words+buckets*st.columns()*(60+8*weight)),
	}
}

// labelMoments holds the mean and the variance of the label at each input, as integers over unit and unit². Labels are
// measured in steps of 1/scale, as a refitter's are.
type labelMoments struct {
	weights          []*big.Int // by input
	means, variances []integer
	unit, scale      *big.Int
	square           *big.Rat // E[y²]
}

func newLabelMoments(s *Study) *labelMoments {
	sc := newScorer(s)
	inputs := len(sc.inputs)
	m := &labelMoments{weights: newInts(inputs), means: make([]integer, inputs), variances: make([]integer, inputs), scale: sc.scale}
	firsts, seconds := newInts(inputs), newInts(inputs)
	for k, i := range sc.input {
		m.weights[i].Add(m.weights[i], sc.weights[k])
		firsts[i].Add(firsts[i], intProduct(sc.weights[k], sc.labels[k]))
		seconds[i].Add(seconds[i], intProduct(sc.weights[k], sc.labels[k], sc.labels[k]))
	}
	moments := make([]*big.Rat, 2*inputs)
	for i, weight := range m.weights {
		moments[i], moments[inputs+i] = ratFrac(firsts[i], weight), ratFrac(seconds[i], weight)
	}
	nums, unit := integers(moments)
	for i, mean := range nums[:inputs] {
		m.means[i].setBig(mean)
		m.variances[i].setBig(new(big.Int).Sub(intProduct(nums[inputs+i], unit), intProduct(mean, mean)))
	}
	m.unit, m.square = unit, ratFrac(intSum(seconds), intProduct(sc.total, sc.scale, sc.scale))
	return m
}

// A smoother sets hat as [refitter.smoother] does, from the count of each input.
type smoother func(counts []int, hat []integer) error

func (s *Study) smoother(scale *big.Int) smoother {
	l := s.Population.list()
	if !s.Learner.hasForm() {
		return func(counts []int, hat []integer) error { return s.probe(counts, ratFrac(intOf(1), scale), hat) }
	}
	r := newRefitter(l, s.Learner.form.basis, s.Learner.form.penalty)
	byRow, rowAt := make([]int, len(l.rows)), make([]int, len(l.inputs))
	for k, i := range l.input {
		rowAt[i] = k
	}
	return func(counts []int, hat []integer) error {
		for i, count := range counts {
			byRow[rowAt[i]] = count
		}
		r.smoother(byRow, hat)
		return nil
	}
}

// probe finds the smoother of any linear learner. Column j is the fit to labels that are all zero, but for one step on
// one row at input j.
func (s *Study) probe(counts []int, step *big.Rat, hat []integer) error {
	l, zero := s.Population.list(), new(big.Rat)
	blank, entries := make([]Row, 0, s.N), slices.Repeat([]*big.Rat{zero}, len(hat)-1)
	for j, count := range counts {
		blank = append(blank, slices.Repeat([]Row{{l.inputs[j], zero}}, count)...)
	}
	end := 0
	for j, count := range counts {
		if end += count; count == 0 {
			continue
		}
		sample := slices.Clone(blank)
		sample[end-1].Y = step
		model, err := s.Learner.Fit(sample, s.Population.classes)
		if errors.Is(err, ErrRefused) {
			return errPromiseBroken
		}
		var column []*big.Rat
		if err == nil {
			column, err = l.predict(model)
		}
		if err != nil {
			return fmt.Errorf("fitting %d rows: %w", s.N, err)
		}
		for i, v := range column {
			entries[i*len(counts)+j] = v
		}
	}
	nums, den := integers(entries)
	for i, num := range append(nums, den) {
		hat[i].setBig(num)
	}
	return nil
}

// A linearWorker sums, over designs: the training loss less Σ y², the prediction at each input, and its square.
type linearWorker struct {
	*labelMoments
	arithmetic
	smooth smoother
	sums   *sums

	hat, terms []integer
	totals     []integer // the mean of each input's sum of labels, then the variances
	work       [3]integer
	step       integer // scale
	nums       []*big.Int
	spare      []*big.Int
}

func (s *Study) newLinearWorker(m *labelMoments) *linearWorker {
	inputs := len(m.weights)
	powers := slices.Concat([]int{2}, slices.Repeat([]int{1}, inputs), slices.Repeat([]int{2}, inputs))
	w := &linearWorker{
		labelMoments: m, smooth: s.smoother(m.scale),
		sums: newSums(powers, s.maxBits(), boundPlaces+2*uint(m.scale.BitLen())),
		hat:  make([]integer, inputs*inputs+1), terms: make([]integer, len(powers)), totals: make([]integer, 2*inputs),
		nums: make([]*big.Int, len(powers)), spare: newInts(len(powers) + 1),
	}
	w.step.setBig(m.scale)
	return w
}

// add takes the design with the given count of each input. With d the smoother's denominator, the predictions are over
// d·unit, their squares over (d·unit)², and the loss over (d·unit)²·scale.
func (w *linearWorker) add(counts []int, weight *big.Int) error {
	if err := w.smooth(counts, w.hat); err != nil {
		return err
	}
	inputs := len(counts)
	loss, first, second := w.terms[:1], w.terms[1:][:inputs], w.terms[1+inputs:]
	means, variances, den := w.totals[:inputs], w.totals[inputs:], w.hat[inputs*inputs:]
	scaled, fitted, twiceDen := w.work[0:1], w.work[1:2], w.work[2:3]
	setZero(w.terms)
	setZero(w.totals)
	setZero(w.work[:])
	for j, count := range counts {
		times := integer{word: int64(count)}
		w.addScaled(means[j:], &times, w.means[j:j+1])
		w.addScaled(variances[j:], &times, w.variances[j:j+1])
	}
	for i, count := range counts {
		row := w.hat[i*inputs:][:inputs]
		for j := range row {
			if row[j].word != 0 {
				setZero(scaled)
				w.addScaled(first[i:], &row[j], means[j:j+1])
				w.addScaled(scaled, &row[j], variances[j:j+1])
				w.addScaled(second[i:], &row[j], scaled)
			}
		}
		w.addScaled(second[i:], &first[i], first[i:i+1])
		w.addScaled(loss, &integer{word: int64(count)}, second[i:i+1])
		w.addScaled(fitted, &first[i], means[i:i+1])
		w.addScaled(fitted, &row[i], variances[i:i+1])
	}
	w.addScaled(twiceDen, &integer{word: 2}, den)
	w.cross(loss, &w.step, &twiceDen[0], fitted, &integerOne)
	for i := range w.terms {
		w.nums[i] = w.terms[i].big(w.spare[i])
	}
	w.sums.add(den[0].big(w.spare[len(w.terms)]), weight, w.nums)
	return nil
}

func runLinear(ctx context.Context, s *Study) (*Result, error) {
	if linearCost(s).Work > 1<<62 {
		return nil, errTooManySamples
	}
	l, m := s.Population.list(), newLabelMoments(s)
	inputs := len(l.inputs)
	space := newSpace(false, inputs, s.N)
	progress := s.meter(int64(space.size(s.N))*linearStep + 1)
	newWorker := func() *linearWorker { return s.newLinearWorker(m) }
	workers, err := visit(ctx, s, pass{space, s.N, m.weights, progress}, newWorker, func(w *linearWorker, c *cursor) (int64, error) {
		return linearStep, w.add(c.counts, c.weight)
	})
	if err != nil {
		return nil, err
	}
	for _, w := range workers[1:] {
		workers[0].sums.merge(w.sums)
	}
	once := intProduct(intPower(l.total, s.N), m.unit)
	twice := intProduct(once, m.unit)
	figures := workers[0].sums.figures(slices.Concat(
		[]*big.Int{intProduct(twice, m.scale, intOf(s.N))}, slices.Repeat([]*big.Int{once}, inputs), slices.Repeat([]*big.Int{twice}, inputs)))
	first, second := figures[1:][:inputs], figures[1+inputs:]
	result := &Result{
		Apparent: figures[0].plus(exactly(m.square)).nonNegative(),
		Risk:     l.squaredRisk(first, second), Decomposition: l.decompose(first, second),
	}
	progress.add(1)
	return result, nil
}

// linearStep is the work that progress counts for one design.
const linearStep = 1000
