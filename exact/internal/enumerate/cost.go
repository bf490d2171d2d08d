package enumerate

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Cost returns what [Run] needs.
func Cost(s *study.Study, ordered bool) study.Cost { return costAt(s, ordered, usualLimbs(s)) }

// WalkCost returns what it takes to make [Fits] and then have an [Evaluator] give every estimate on every sample.
func WalkCost(s *study.Study, ordered bool) study.Cost {
	cost, limbs := Cost(s, ordered), usualLimbs(s)
	for _, e := range s.Estimators {
		if !deals(e, s.N, ordered) {
			continue
		}
		dealt, n := 0, float64(s.N)
		for _, size := range e.Folds(s.N) {
			cost.Memory += n * float64(size.Rows+1) * (48 + n/8) // Pascal's triangle
			for i := 0; i < size.Count && cost.Work < math.MaxInt64; i++ {
				ways := space.Multisets(s.Rows(), dealt) * space.Multisets(s.Rows(), size.Rows) * space.Multisets(s.Rows(), s.N-dealt-size.Rows)
				cost.Work += ways * (100 + limbs*limbs) * s.WeightLimbs()
				dealt += size.Rows
			}
		}
	}
	return cost
}

// usualLimbs is the length of a loss that costs assume. The real one is known only after the fits.
func usualLimbs(s *study.Study) float64 {
	if s.Loss.Tuning == study.ZeroOne {
		return 1
	}
	return 12
}

// costAt returns the cost if losses have the given length.
func costAt(s *study.Study, ordered bool, limbs float64) (cost study.Cost) {
	k, n, weight, columns := float64(s.Counts()), float64(s.N), s.WeightLimbs(), float64(len(s.Powers()))
	count := func(n int) float64 { return min(space.Count(ordered, s.Counts(), n), math.MaxFloat64) }
	for _, size := range FitSizes(s) {
		cost.Fits += count(size)
	}
	samples, each := count(s.N), k+columns*weight
	if ordered || innerRows(s) < 2 {
		each += 200 + 20*k + 40*columns + 10*weight
	}
	cost.Visits, cost.Work = cost.Fits, cost.Fits*s.FitWork(!ordered)+samples*each
	cost.Memory = 8*(k+9)*(n+4) + 64*columns*weight
	if s.Joint { // an outcome is a model's risk, and its errors on the sample
		outcomes := samples
		if s.Loss.Tuning == study.ZeroOne {
			outcomes = min(samples, (n+1)*math.Pow(float64(len(s.Classes)), float64(len(s.Inputs))), (n+1)*math.Exp2(float64(s.Total.BitLen())))
		}
		cost.Memory += outcomes * (600 + 16*weight)
	}
	if len(s.Estimators) == 0 {
		return cost
	}
	cost.Visits += samples
	cost.Memory += cost.Fits * 8 * float64(len(s.Inputs)+4)
	for _, e := range s.Estimators {
		cost.Work += samples * (400 + 50*k + 2*limbs*limbs + 8*limbs*weight)
		if e.Kind == study.Own {
			cost.Fits += samples * float64(e.Size)
			cost.Work += samples * float64(e.Size) * s.FitWork(false)
		}
		if deals(e, s.N, ordered) { // see foldMoments
			fold := e.Folds(s.N)[0].Rows
			entries := (samples + k*count(s.N-fold)) * min(float64(fold), 1+n/k)
			cost.Visits += 4 * samples
			cost.Work += k * (entries*(40+2*limbs*weight) + k*count(max(s.N-2*fold, 0))*limbs*limbs)
			cost.Memory += 2 * (samples + k*count(s.N-fold)) * (48 + 8*(limbs+weight*float64(fold)/n))
		}
	}
	if slices.ContainsFunc(s.Estimators, study.Estimator.Resamples) { // see bootstrap
		entries := space.Multisets(s.Counts()+1, s.N)
		words := entries * float64(s.Rows()+2) * math.Ceil(limbs-1+(n+1)*math.Log2(n+1)/64)
		cost.Visits += samples + 2*space.Multisets(s.Counts()+1, s.N-1)
		cost.Work += 3 * n * words
		cost.Memory += 8 * words
	}
	return cost
}

// affords reports whether the estimators can be worked out over a denominator of so many bits. Exact fractions may slow
// a study to a few seconds, or to twelve times its stated cost. That allowance grows with MaxBits.
func affords(s *study.Study, ordered bool, bits int) bool {
	limbs := float64(arith.LimbsFor(bits))
	if bits > s.MaxBits/2 || limbs <= usualLimbs(s) {
		return bits <= s.MaxBits/2
	}
	cost, allowance := costAt(s, ordered, limbs), max(1e10, 12*Cost(s, ordered).Work)*float64(s.MaxBits)/(1<<18)
	return cost.Work <= min(allowance, s.MaxWork) && cost.Memory <= s.MaxMemory
}
