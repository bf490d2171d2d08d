package exact

import (
	"cmp"
	"math"
	"math/big"
	"runtime"
	"slices"
)

// steps estimates what enumerating a study's samples takes. The constants are rough fits to the benchmarks.
type steps struct {
	*Study
	ordered   bool
	k, inputs float64
	sizes     []int   // of the samples that are fitted
	fit       float64 // the work of one fit
	sample    int64   // of the last pass, for one sample
	point     int64   // of the bootstraps, for one multiset
}

// usualLimbs is the length of a loss that costs assume, under squared loss. The real one is known only after the fits.
const usualLimbs = 12

func (s *Study) steps(ordered bool) *steps {
	p, n := s.Population, float64(s.N)
	st := &steps{Study: s, ordered: ordered, k: p.size(), inputs: p.inputCount(), sizes: []int{s.N}}
	for _, e := range s.Estimators {
		for _, size := range e.folds(s.N) {
			if !slices.Contains(st.sizes, s.N-size.rows) {
				st.sizes = append(st.sizes, s.N-size.rows)
			}
		}
	}
	fast, features := s.Learner.Fast != nil && !ordered, float64(p.features+1)
	if st.fit = 3 * st.k; !fast {
		st.fit = cmp.Or(s.Learner.FitWork, 1000+200*n*features+st.inputs*(500+50*n*features))
	}
	if s.Learner.moreWork != nil {
		st.fit += s.Learner.moreWork(p, s.N, fast)
	}
	st.fit = math.Ceil(st.fit)
	st.sample = int64(min(st.sampleWork(st.lossLimbs()), 1<<62)) + 1
	st.point = int64(min(st.bootstrapWork(st.lossLimbs())/max(st.points(), 1), 1<<62)) + 1
	return st
}

// count returns the number of samples of n rows, from k.
func (s *steps) count(k float64, n int) float64 {
	if s.ordered {
		return math.Pow(k, float64(n))
	}
	return multisetCount(k, n)
}

// weightLimbs returns the length of a sample's weight.
func (s *Study) weightLimbs() float64 {
	bits := s.Population.features + 1
	if !s.Population.noSignal {
		bits = new(big.Int).Sub(s.Population.list().total, intOf(1)).BitLen()
	}
	return 1 + float64(s.N)*float64(bits)/64
}

func (s *steps) lossLimbs() float64 {
	if s.Learner.Loss == Squared {
		return usualLimbs
	}
	return 1
}

// columns returns the number of a tally's sums.
func (s *steps) columns() float64 {
	if s.Learner.Loss == Squared {
		return 2*s.inputs + 1
	}
	return 2
}

// sampleWork returns the work of the last pass for one sample, if losses have the given length.
func (s *steps) sampleWork(limbs float64) float64 {
	weight, n := s.weightLimbs(), float64(s.N)
	work := 200 + 10*weight + 20*s.k + s.columns()*(40+weight)
	if s.Joint {
		work += 1000
	}
	if len(s.Estimators) == 0 {
		if !s.ordered && s.innerRows() > 1 && (s.Learner.Loss == ZeroOne || s.Population.bits <= 16) { // it fits words
			work = s.k + s.columns()*weight
		}
		return work + s.fit
	}
	product, fold := 40+limbs*limbs, 60+3*s.k+5*s.inputs+2*limbs
	for _, e := range s.Estimators {
		work += 300 + 2*product + 8*limbs*weight
		switch sizes := e.folds(s.N); {
		case e.kind == kindTest:
			work += s.k * product
		case e.kind == kind632Plus:
			work += 2000 + 30*product + 1000*limbs
		case sizes == nil:
		case s.ordered:
			work += fold * min(n, float64(cmp.Or(e.size, s.N)))
		case sizes[0].count == s.N:
			work += fold * min(n, s.k)
		default:
			work += s.dealWork(sizes, (fold+2*product)*weight, (60+limbs)*weight)
		}
	}
	return work
}

// dealWork returns the mean work of dealing a multiset into folds, given that of one fold and of one pair.
func (s *steps) dealWork(sizes []foldSize, fold, pair float64) (work float64) {
	all := s.count(s.k, s.N)
	if all > hopeless {
		return 0
	}
	for a, one := range sizes {
		folds := s.count(s.k, one.rows) / all
		work += fold * folds * s.count(s.k, s.N-one.rows)
		for b, other := range sizes {
			if b > a || b == a && one.count > 1 {
				work += pair * folds * s.count(s.k, other.rows) * s.count(s.k, s.N-one.rows-other.rows)
			}
		}
	}
	return work
}

// hopeless is a number of samples past which the details of a cost do not matter, and would take long to add up.
const hopeless = 1e30

// pointSizes returns the sizes of the multisets at which the bootstraps' polynomials are evaluated.
func (s *steps) pointSizes() (sizes []int) {
	if slices.ContainsFunc(s.Estimators, Estimator.needsGap) {
		sizes = append(sizes, s.N)
	}
	if slices.ContainsFunc(s.Estimators, Estimator.needsErr1) {
		sizes = append(sizes, s.N-1)
	}
	return sizes
}

func (s *steps) points() (points float64) {
	for _, size := range s.pointSizes() {
		points += min(multisetCount(s.k, size), hopeless)
	}
	return points
}

// hornerLimbs returns the length of a value of those polynomials.
func (s *steps) hornerLimbs(limbs float64) float64 {
	n := float64(s.N)
	return limbs + math.Floor(n*math.Log2(n*min(n, s.k))/64)
}

func (s *steps) bootstrapWork(limbs float64) (work float64) {
	if s.count(s.k, s.N) > hopeless {
		return 0
	}
	for _, size := range s.pointSizes() {
		work += s.count(s.k, s.N) * s.k * (100 + 5*limbs)
		for rows := 1; rows <= size && float64(rows) <= s.k; rows++ {
			r, columns := float64(rows), s.k+2
			if size == s.N {
				columns = r + 2
			}
			products := float64(size-rows+1) * multisetCount(r, s.N) * float64(s.N) / r
			for j := 2; j <= rows; j++ {
				products += multisetCount(float64(min(j, rows-1)+1), size-rows) * multisetCount(float64(rows-j+2), s.N)
			}
			supports := multisetCount(s.k-r+1, rows)
			work += supports * columns * (multisetCount(r, s.N)*(50+2*limbs) + 1.5*products*s.hornerLimbs(limbs))
		}
	}
	return work
}

// hornerBytes returns the memory of one worker on the bootstraps.
func (s *steps) hornerBytes(limbs float64) float64 {
	if s.pointSizes() == nil {
		return 0
	}
	return multisetCount(min(s.k, float64(s.N)), s.N) * (s.k + 2) * (16 + 40*s.hornerLimbs(limbs))
}

func (s *steps) hornersThatFit(bits int) int {
	spare := s.Limits.memory() - s.costAt(float64(limbsFor(bits))).Memory
	return 1 + int(min(max(spare/s.hornerBytes(float64(limbsFor(bits))), 0), maxCount))
}

func (s *steps) cost() Cost { return s.costAt(s.lossLimbs()) }

// costAt returns the cost if losses have the given length.
func (s *steps) costAt(limbs float64) (cost Cost) {
	samples, weight, n := s.count(s.k, s.N), s.weightLimbs(), float64(s.N)
	for _, size := range s.sizes {
		cost.Fits += s.count(s.k, size)
	}
	cost.Work = samples*s.sampleWork(limbs) + 10*s.columns()*weight*weight + s.bootstrapWork(limbs)
	cost.Memory = 8*(s.k+1)*(n+4) + 64*n + 64*s.columns()*weight
	if s.Learner.Loss == Squared {
		buckets := min(samples, float64(s.workers())*sumsCapacity(s.columns(), s.maxBits()))
		cost.Memory += buckets * s.columns() * 24 * (2 + weight)
		cost.Work += s.finalWork()
	}
	if s.Joint {
		outcomes := samples
		if s.Learner.Loss == ZeroOne { // a model's risk, and the errors on the sample
			outcomes = min(samples, math.Pow(float64(len(s.Population.classes)), s.inputs)*(n+1), (n+1)*math.Exp2(64*(weight-1)/n))
		}
		cost.Memory += outcomes * (600 + 16*weight)
	}
	if len(s.Estimators) == 0 {
		return cost
	}
	cost.Work += cost.Fits * (s.fit + 150)
	cost.Memory += cost.Fits*8*(s.inputs+4) + s.hornerBytes(limbs)
	if s.pointSizes() != nil {
		value := 48 + 8*s.hornerLimbs(limbs)
		cost.Memory += value * ((s.k+6)*multisetCount(s.k, s.N) + (s.k+2)*multisetCount(s.k, s.N-1))
	}
	for _, e := range s.Estimators {
		if sizes := e.folds(s.N); sizes != nil && !s.ordered && sizes[0].count < s.N {
			cost.Memory += (n+1)*float64(sizes[0].rows+1)*(48+n/8) + 2*s.count(s.k, sizes[0].rows)*(80+8*limbs)
		}
	}
	return cost
}

// finalWork returns the work of reducing a regressor's figures, whose length grows with the multisets of inputs.
func (s *steps) finalWork() float64 {
	bits := min(float64(s.maxBits()), 32*math.Sqrt(multisetCount(s.inputs, s.N))) + 64*s.weightLimbs()
	return 10 * min(s.columns(), 25) * reductionWork(bits)
}

// affords reports whether the estimators can be worked out over a denominator of so many bits. Exact fractions may
// slow a study to a few seconds, or to eight times its stated cost (less for the bootstraps, whose cost is high already).
// That allowance grows with Limits.Bits.
func (s *steps) affords(bits int) bool {
	limbs := float64(limbsFor(bits))
	if bits > s.maxBits()/2 || limbs <= usualLimbs {
		return bits <= s.maxBits()/2
	}
	alone, study := *s, *s.Study // so that the answer does not depend on the workers
	alone.Study, study.Workers = &study, 1
	bootstraps := s.bootstrapWork(usualLimbs)
	allowance := max(1e10, 8*(s.cost().Work-bootstraps)+1.5*bootstraps) * float64(s.maxBits()) / DefaultBits
	cost := alone.costAt(limbs)
	return cost.Work <= allowance && s.Limits.refuse(cost) == nil
}

// total returns all the work that the passes will report.
func (s *steps) total(space *space) int64 {
	total := int64(space.size(s.N)) * s.sample
	for _, size := range s.pointSizes() {
		total += int64(space.multisets().size(size)) * s.point
	}
	for i := 0; len(s.Estimators) > 0 && i < len(s.sizes); i++ {
		total += int64(space.size(s.sizes[i])) * int64(s.fit)
	}
	return total
}

// computing returns the study with no more workers than cores, for work that never waits on the learner.
func (s *Study) computing() *Study {
	study := *s
	study.Workers = min(s.workers(), runtime.GOMAXPROCS(0))
	return &study
}
