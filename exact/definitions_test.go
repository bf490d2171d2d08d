package exact

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// eachTuple visits every list of n numbers below k.
func eachTuple(k, n int, visit func([]int)) {
	for tuple := make([]int, n); ; {
		visit(tuple)
		i := 0
		for ; i < n && tuple[i] == k-1; i++ {
			tuple[i] = 0
		}
		if i == n {
			return
		}
		tuple[i]++
	}
}

// byDefinition works in plain fractions, straight from the definitions. A nil value is one left undefined by refusals.
type byDefinition struct {
	*Study
	rows  []Row
	input []int
	fits  map[string][]*big.Rat
	err   error
}

func (b *byDefinition) predictions(sample []int) []*big.Rat {
	key := fmt.Sprint(sample)
	if known, ok := b.fits[key]; ok {
		return known
	}
	rows := make([]Row, len(sample))
	for i, k := range sample {
		rows[i] = b.rows[k]
	}
	model, err := b.Learner.Fit(rows, b.Population.Classes())
	if b.fits[key] = nil; err == nil {
		b.fits[key] = make([]*big.Rat, len(b.Population.Inputs()))
		err = model.PredictAll(b.fits[key], b.Population.Inputs())
	}
	if !errors.Is(err, ErrRefused) {
		b.err = cmp.Or(b.err, err)
	}
	return b.fits[key]
}

func (b *byDefinition) meanLoss(train, test []int) *big.Rat {
	predictions, total := b.predictions(train), new(big.Rat)
	if predictions == nil {
		return nil
	}
	for _, k := range test {
		total.Add(total, b.Learner.Loss.Of(b.rows[k].Y, predictions[b.input[k]]))
	}
	return total.Quo(total, arith.Rat(len(test)))
}

func meanOf(values []*big.Rat) *big.Rat {
	total := new(big.Rat)
	if len(values) == 0 || slices.Contains(values, nil) {
		return nil
	}
	for _, v := range values {
		total.Add(total, v)
	}
	return total.Quo(total, arith.Rat(len(values)))
}

func (b *byDefinition) estimate(e Estimator, sample []int) *big.Rat {
	n, err := len(sample), b.meanLoss(sample, sample)
	switch e.Kind {
	case study.Apparent:
		return err
	case study.Holdout:
		return b.meanLoss(sample[:n-e.Size], sample[n-e.Size:])
	case study.KFold, study.LOO:
		var losses []*big.Rat
		for fold, folds, from := 0, cmp.Or(e.Size, n), 0; fold < folds; fold++ {
			to := from + (n+folds-1-fold)/folds
			for i := from; i < to; i++ {
				losses = append(losses, b.meanLoss(slices.Concat(sample[:from], sample[to:]), sample[i:i+1]))
			}
			from = to
		}
		return meanOf(losses)
	}
	var gaps, perRow, pairs []*big.Rat
	leftOut := make([][]*big.Rat, n)
	eachTuple(n, n, func(picks []int) {
		resample := make([]int, n)
		for i, pick := range picks {
			resample[i] = sample[pick]
		}
		if b.predictions(resample) == nil {
			return
		}
		if e.Kind == study.OptimismBootstrap {
			gaps = append(gaps, arith.Sub(b.meanLoss(resample, sample), b.meanLoss(resample, resample)))
			return
		}
		for i := range n {
			if !slices.Contains(picks, i) {
				leftOut[i] = append(leftOut[i], b.meanLoss(resample, sample[i:i+1]))
			}
		}
	})
	if e.Kind == study.OptimismBootstrap {
		return arith.Add(err, meanOf(gaps))
	}
	for i, k := range sample {
		if leftOut[i] != nil {
			perRow = append(perRow, meanOf(leftOut[i]))
		}
		for _, other := range sample {
			pairs = append(pairs, b.Learner.Loss.Of(b.rows[k].Y, b.predictions(sample)[b.input[other]]))
		}
	}
	err1 := meanOf(perRow)
	switch {
	case err1 == nil || e.Kind == study.LOOBootstrap:
		return err1
	case e.Kind == study.Point632:
		return Point632(big.NewRat(632, 1000), err, err1)
	}
	return Point632Plus(big.NewRat(632, 1000), err, err1, meanOf(pairs))
}

// An expectation gathers weighted lists of values. Its first entry is the total weight.
type expectation []*big.Rat

func (e *expectation) add(probability *big.Rat, values ...*big.Rat) {
	for i, v := range append([]*big.Rat{arith.Rat(1)}, values...) {
		if i == len(*e) {
			*e = append(*e, new(big.Rat))
		}
		(*e)[i].Add((*e)[i], arith.Mul(probability, v))
	}
}

func (e expectation) means() (means []arith.Bounds, refused *big.Rat) {
	if e == nil {
		return nil, arith.Rat(1)
	}
	for _, total := range e[1:] {
		means = append(means, arith.Exactly(arith.Quo(total, e[0])))
	}
	return means, arith.Sub(arith.Rat(1), e[0])
}

// runByDefinition is the reference for the methods. It lists every sequence and every resample, in plain fractions.
func runByDefinition(s *Study) (*Result, error) {
	b := &byDefinition{Study: s, rows: s.Population.Rows(), input: s.Population.table.Input, fits: map[string][]*big.Rat{}}
	probabilities, joint := s.Population.Probabilities(), map[string]Outcome{}
	var errs, first, second expectation
	estimates := make([]expectation, len(s.Estimators))
	square := func(v *big.Rat) *big.Rat { return arith.Mul(v, v) }
	eachTuple(len(b.rows), s.N, func(sample []int) {
		if b.err != nil || b.predictions(sample) == nil {
			return
		}
		p, apparent, risk, lossSquared := arith.Rat(1), b.meanLoss(sample, sample), new(big.Rat), new(big.Rat)
		for _, k := range sample {
			p.Mul(p, probabilities[k])
		}
		for k, q := range probabilities {
			loss := b.meanLoss(sample, []int{k})
			risk.Add(risk, arith.Mul(q, loss))
			lossSquared.Add(lossSquared, arith.Mul(q, square(loss)))
		}
		errs.add(p, apparent, risk)
		var squares []*big.Rat
		for _, v := range b.predictions(sample) {
			squares = append(squares, square(v))
		}
		first.add(p, b.predictions(sample)...)
		second.add(p, squares...)
		if key := fmt.Sprint(apparent, risk); s.Joint {
			joint[key] = Outcome{apparent, risk, arith.Add(p, cmp.Or(joint[key].Probability, new(big.Rat)))}
		}
		for i, e := range s.Estimators {
			if e.Kind == study.Test {
				spread := arith.Quo(arith.Sub(lossSquared, square(risk)), arith.Rat(e.Size))
				estimates[i].add(p, risk, new(big.Rat), arith.Add(square(risk), spread), spread)
			} else if t := b.estimate(e, sample); t != nil {
				estimates[i].add(p, t, arith.Sub(t, risk), square(t), square(arith.Sub(t, risk)))
			}
		}
	})
	if b.err != nil {
		return nil, b.err
	}
	means, refused := errs.means()
	if means == nil {
		return nil, fmt.Errorf("every sample: %w", ErrRefused)
	}
	result := &Result{Apparent: means[0], Risk: means[1], Optimism: means[1].Minus(means[0]), Refused: refused}
	if s.Learner.Loss == Squared {
		firsts, _ := first.means()
		seconds, _ := second.means()
		_, result.Decomposition = s.Population.decompose(firsts, seconds)
	}
	for i, e := range s.Estimators {
		m, refused := estimates[i].means()
		result.Estimates = append(result.Estimates, Estimate{Estimator: e.Name, Refused: refused})
		if m != nil {
			result.Estimates[i] = Estimate{
				Estimator: e.Name, Refused: refused,
				Mean: m[0], Bias: m[1], Variance: m[2].Minus(m[0].Squared()), MSE: m[3],
			}
		}
	}
	for _, o := range joint {
		result.Joint = append(result.Joint, Outcome{o.Apparent, o.Risk, arith.Quo(o.Probability, errs[0])})
	}
	slices.SortFunc(result.Joint, func(a, b Outcome) int { return cmp.Or(a.Apparent.Cmp(b.Apparent), a.Risk.Cmp(b.Risk)) })
	return result, nil
}
