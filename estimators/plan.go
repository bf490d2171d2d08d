package estimators

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Split divides rows, by index, into those to fit on and those to score.
type Split struct{ Train, Test []int }

// plan is a list of splits. Training sets are built on demand, since those of
// leave-one-out would take n² words.
type plan struct {
	tests   [][]int
	train   func(k int) []int // nil if each test trains on all other rows
	repeats int               // then the tests come in so many equal runs, or one if 0, and those of a run are disjoint
}

// planner draws a plan for the rows of s, looking only at their labels and groups.
type planner func(s sample, seed uint64) (plan, error)

// trainingRows returns those of split k, among n rows.
func (p plan) trainingRows(n, k int) []int {
	if p.train != nil {
		return p.train(k)
	}
	return without(n, p.tests[k])
}

// without returns the rows below n, but for some.
func without(n int, rows []int) []int { return linalg.Counted(n, linalg.Without(n, rows)) }

// stream returns one of a seed's independent streams. Stream 0 shuffles for the
// estimators, b+1 draws resample b, and −1 sets aside the final test rows. From −2 on they seed the repeats.
func stream(seed uint64, number int) *rand.PCG {
	// PCG's nearby states are correlated, so scramble both words first.
	scramble := func(v uint64) uint64 { return rand.NewPCG(v, v).Uint64() }
	return rand.NewPCG(scramble(seed), scramble(^uint64(number)))
}

// shuffled returns 0, …, n−1 in random order.
func shuffled(n int, seed uint64) []int { return rand.New(stream(seed, 0)).Perm(n) }

// inTurn hands all the rows out to k folds in turn.
func inTurn(rows []int, k int) (plan, error) {
	if len(rows) < k {
		return plan{}, fmt.Errorf("%s cannot fill %d folds", count(len(rows), "row"), k)
	}
	foldOf := make([]int, len(rows))
	for turn, i := range rows {
		foldOf[i] = turn % k
	}
	folds := make([][]int, k)
	for i, f := range foldOf {
		folds[f] = append(folds[f], i)
	}
	return plan{tests: folds}, nil
}

// byValue gathers the rows that share a value, in order of first appearance.
func byValue(rows []int, values []float64) [][]int {
	var sets [][]int
	place := map[float64]int{}
	for _, i := range rows {
		k, ok := place[values[i]]
		if !ok {
			k, place[values[i]] = len(sets), len(sets)
			sets = append(sets, nil)
		}
		sets[k] = append(sets[k], i)
	}
	return sets
}

func singletons(rows []int) [][]int {
	return slices.AppendSeq(make([][]int, 0, len(rows)), slices.Chunk(rows, 1))
}

// drawn lists each row as often as it is counted.
func drawn(counts []int) []int {
	rows := make([]int, 0, len(counts))
	for i, c := range counts {
		for range c {
			rows = append(rows, i)
		}
	}
	return rows
}

// withoutCopies returns the first row of each set of copies, and the sets.
func (s sample) withoutCopies() (sample, [][]int) {
	sets := byValue(s.rows(), s.copies)
	var firsts []int
	for _, set := range sets {
		firsts = append(firsts, set[0])
	}
	s.copies = nil
	return s.subset(firsts), sets
}

// over turns a plan for some sets of rows into one for their rows.
func (p plan) over(sets [][]int) plan {
	all := plan{repeats: p.repeats}
	rows := func(some []int) []int { return slices.Concat(linalg.Pick(sets, some)...) }
	for _, test := range p.tests {
		all.tests = append(all.tests, rows(test))
	}
	if p.train != nil {
		all.train = func(k int) []int { return rows(p.train(k)) }
	}
	return all
}

// resampler returns the function that tells how often each row is drawn into resample b. Copies are drawn together.
func (s sample) resampler(seed uint64) func(b int) []int {
	places, sets := linalg.Ranks(s.copies)
	return func(b int) []int {
		counts, r := make([]int, cmp.Or(len(sets), len(s.y))), stream(seed, b+1)
		for range counts {
			i, _ := bits.Mul64(r.Uint64(), uint64(len(counts))) // the bias of this scaling is under n/2⁶⁴
			counts[i]++
		}
		if s.copies == nil {
			return counts
		}
		return linalg.Pick(counts, places)
	}
}
