package enumerate

import (
	"cmp"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Cost returns what [Run] needs.
func Cost(s *study.Study, ordered bool) study.Cost { return costAt(s, ordered, usualLimbs(s)) }

// SplittingWork returns the work of splitting every multiset into the folds of the study's estimators, in every way.
// Each step splits a sample into the earlier folds, the present one and the rest.
func SplittingWork(s *study.Study, ordered bool) (work float64) {
	for _, e := range s.Estimators {
		if !splitsVary(e, s.N, ordered) {
			continue
		}
		k, size := s.Rows(), e.Folds(s.N)[0].Rows
		for done := 0; done < e.HeldOut(s.N) && work < math.MaxInt64; done += size {
			steps := space.Multisets(k, done) * space.Multisets(k, size) * space.Multisets(k, s.N-done-size)
			work += steps * (100 + usualLimbs(s)*usualLimbs(s)) * s.WeightLimbs()
		}
	}
	return work
}

// usualLimbs is the length of a loss, in machine words, that [Cost] assumes. The true length is known only after
// the fits.
func usualLimbs(s *study.Study) float64 {
	if s.Loss == study.ZeroOne {
		return 1
	}
	return 12
}

// costAt returns the cost if each loss takes so many machine words. Beside the fits, it counts the tables of long
// numbers that the estimators need.
func costAt(s *study.Study, ordered bool, limbs float64) (cost study.Cost) {
	k, n, weight := float64(s.Counts()), float64(s.N), s.WeightLimbs()
	count := func(n int) float64 { return min(space.Count(ordered, s.Counts(), n), math.MaxFloat64) }
	for _, size := range study.FitSizes(s.N, s.Estimators) {
		cost.Fits += count(size)
	}
	samples, each := count(s.N), k+float64(len(s.Powers()))*weight
	if ordered || innerRows(s) < 2 {
		each += 200 + 70*k
	}
	cost.Visits = cost.Fits
	perFit := s.Learner.FastWork
	if ordered { // a sequence cannot use the integer form
		perFit = s.Learner.FitWork
	}
	cost.Work = cost.Fits*perFit + samples*each
	cost.Memory = 8 * (k + 9) * (n + 4)
	if s.Joint && s.Loss != study.ZeroOne { // nearly every sample gives a point of its own
		cost.Memory += 600 * samples
	}
	if len(s.Estimators) > 0 {
		cost.Visits += samples
		cost.Memory += cost.Fits * 8 * float64(len(s.Inputs)+4)
	}
	for _, e := range s.Estimators {
		cost.Work += samples * (400 + 50*k + 2*limbs*limbs + 8*limbs*weight)
		if e.IsOwn() {
			fits := samples * float64(cmp.Or(e.Size, s.N))
			cost.Fits += fits
			cost.Work += fits * s.Learner.FitWork
		}
		if splitsVary(e, s.N, ordered) { // see foldMoments
			fold := e.Folds(s.N)[0].Rows
			entries := samples + k*count(s.N-fold)
			cost.Visits += 4 * samples
			cost.Work += k * entries * min(float64(fold), 1+n/k) * (40 + 2*limbs*weight)
			cost.Work += k * k * count(max(s.N-2*fold, 0)) * limbs * limbs
			cost.Memory += 16 * entries * (6 + limbs + weight*float64(fold)/n)
		}
	}
	if slices.ContainsFunc(s.Estimators, study.Estimator.Resamples) { // see bootstrap
		entries := space.Multisets(s.Counts()+1, s.N)
		words := entries * (k + 2) * math.Ceil(limbs-1+(n+1)*math.Log2(n+1)/64)
		cost.Visits += 2 * entries
		cost.Work += 3 * n * words
		cost.Memory += 8 * words
	}
	return cost
}

// affords reports whether the estimators can be worked out over a denominator of so many bits. Exact fractions may slow
// a study to a few seconds, or to twelve times its stated cost. That allowance grows with the limit on bits.
func affords(s *study.Study, ordered bool, bits int) bool {
	limbs := float64(arith.LimbsFor(bits))
	cost := costAt(s, ordered, limbs)
	allowance := max(1e10, 12*Cost(s, ordered).Work) * float64(s.Limits.Bits) / (1 << 18)
	return bits <= s.Limits.Bits/2 &&
		(limbs <= usualLimbs(s) || cost.Work <= min(allowance, s.Limits.Work) && cost.Memory <= s.Limits.Memory)
}
