package props

import (
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
)

// candidate is the right value of an estimate under one accepted convention.
type candidate struct {
	convention string
	value      *big.Rat
}

// losses gives the loss of a fit at a row of the sample.
type losses func(f *probeFit, row int) float64

// total sums a fit's losses over rows, which may repeat.
func (loss losses) total(f *probeFit, rows []int) *big.Rat {
	sum := 0.0
	for _, row := range rows {
		sum += loss(f, row)
	}
	return rat(sum)
}

func (loss losses) mean(f *probeFit, rows []int) *big.Rat {
	return quo(loss.total(f, rows), whole(len(rows)))
}

// heldOut returns four means of the losses on the rows that each fit lacks, or nil if none lacks any.
// Rows never left out, and fits that leave none out, are dropped.
func (loss losses) heldOut(fits []*probeFit) (perRow, perFit, weighted, pooled *big.Rat) {
	n := len(fits[0].counts)
	sums, times := make([]float64, n), make([]int, n)
	splits := splitsOf(fits)
	for b, split := range splits {
		for _, row := range split.Test {
			sums[row] += loss(fits[b], row)
			times[row]++
		}
	}
	var rows, each, shared, all average
	for row, sum := range sums {
		if times[row] > 0 {
			mean := quo(rat(sum), whole(times[row]))
			rows.add(mean)
			all.addWeighted(mean, whole(times[row]))
		}
	}
	if rows.empty() {
		return nil, nil, nil, nil
	}
	for b, split := range splits {
		if len(split.Test) == 0 {
			continue
		}
		// Each row shares a weight of 1 among the fits that lack it. The weights alone
		// are rounded, since their common denominator grows with the number of fits.
		weight := 0.0
		for _, row := range split.Test {
			weight += 1 / float64(times[row])
		}
		mean := loss.mean(fits[b], split.Test)
		each.add(mean)
		shared.addWeighted(mean, rat(weight))
	}
	return rows.value(), each.value(), shared.value(), all.value()
}

// err1 gives the leave-one-out bootstrap.
func (loss losses) err1(resamples []*probeFit) []candidate {
	perRow, perResample, weighted, pooled := loss.heldOut(resamples)
	if perRow == nil {
		return nil
	}
	return []candidate{{"Err1 per row", perRow}, {"Err1 per resample", perResample}, {"Err1 pooled", pooled}, {"Err1 weighted per resample", weighted}}
}

// optimism is the mean over resamples of (error on the sample − error on the resample).
func (loss losses) optimism(resamples []*probeFit) *big.Rat {
	var gap average
	for _, f := range resamples {
		gap.add(sub(loss.mean(f, upTo(len(f.counts))), loss.mean(f, f.split().Train)))
	}
	return gap.value()
}

var weights632 = []candidate{{"weight 0.632", big.NewRat(632, 1000)}, {"weight 1 − 1/e", rat(1 - 1/math.E)}}

// blends gives the .632 estimates, or the .632+ estimates if there is a no-information rate gamma.
func blends(err *big.Rat, err1s []candidate, gamma *big.Rat) []candidate {
	var all []candidate
	for _, w := range weights632 {
		for _, e := range err1s {
			name := e.convention + ", " + w.convention
			if gamma == nil {
				all = append(all, candidate{name, exact.Point632(w.value, err, e.value)})
				continue
			}
			capped := slices.MinFunc([]*big.Rat{e.value, gamma}, (*big.Rat).Cmp)
			all = append(all,
				candidate{name, exact.Point632Plus(w.value, err, e.value, gamma)},
				candidate{name + ", Err1 capped at γ throughout", exact.Point632Plus(w.value, err, capped, gamma)})
		}
	}
	return all
}

// noInformation is γ, the mean loss over all pairs of a label and a prediction.
func (p *probe) noInformation(f *probeFit) *big.Rat {
	sum := 0.0
	for row := range p.c.Y {
		prediction := p.prediction(f, row)
		for _, label := range p.c.Y {
			sum += p.subject.Loss.of(prediction, label)
		}
	}
	return quo(rat(sum), whole(len(p.c.Y)*len(p.c.Y)))
}

// beyondChance is a sample size from which no fair resample is a permutation of
// the sample: that has probability n!/nⁿ < 1e-16.
const beyondChance = 40

// readings lists the sets of fits that may have been the resamples. A fit on the whole
// sample may be for the training error or, in a small sample, a resample like any other.
func readings(fits []*probeFit) [][]*probeFit {
	resamples := parts(fits)
	var all [][]*probeFit
	if len(resamples) > 0 {
		all = append(all, resamples)
	}
	for _, f := range fits {
		if f.whole() && len(f.counts) < beyondChance {
			resamples = append(slices.Clip(resamples), f)
			all = append(all, resamples)
		}
	}
	return all
}

// candidates recomputes the claimed estimate from a record. The first is the textbook's.
// There are none if the estimate needs held-out rows and no fit left any out.
func (p *probe) candidates(fits []*probeFit) []candidate {
	n, loss := len(p.c.X), losses(p.loss)
	full := newProbeFit(slices.Repeat([]int{1}, n))
	err := loss.mean(full, upTo(n))
	switch p.subject.kind() {
	case "apparent":
		return []candidate{{"", err}}
	case "loo", "holdout", "kfold":
		_, perFold, _, pooled := loss.heldOut(fits)
		if pooled == nil {
			return nil
		}
		if p.subject.kind() != "kfold" {
			return []candidate{{"", pooled}}
		}
		return []candidate{{"pooled over rows", pooled}, {"mean of fold means", perFold}}
	case "optimism-bootstrap":
		var all []candidate
		for _, resamples := range readings(fits) {
			all = append(all, candidate{"", add(err, loss.optimism(resamples))})
		}
		return all
	case "loo-bootstrap":
		return loss.err1(fits)
	case "632":
		return blends(err, loss.err1(fits), nil)
	}
	return blends(err, loss.err1(fits), p.noInformation(full))
}
