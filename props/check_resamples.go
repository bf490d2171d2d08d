package props

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

// A fair resample of n ≥ 40 rows lacks a given row with probability (1 − 1/n)ⁿ, between 0.363
// and 1/e. The band also admits resampling within classes, and redrawing useless resamples.
const leastLeftOut, mostLeftOut = 0.35, 0.38

// surprise is −log of the tail bound at which resamples count as biased. Chernoff's bound
// needs only 24 for 1e-9 over all tests; the rest is room for a subject whose
// fixed seed makes resamples of different sizes share random numbers.
const surprise = 40

// mostPairs ends the test of a subject that may visit every pair of rows for each resample.
const mostPairs = 1_500_000

// seeded is the one kind of input for a law that draws samples of its own.
func seeded(rule string) *rapid.Generator[Case] {
	return rapid.Map(rapid.Uint64(), func(seed uint64) Case { return Case{Seed: seed, Rule: rule} })
}

func resampleSeeds(s Subject) Inputs {
	if !s.resamples() || limit(s.Shape.MaxRows) < beyondChance {
		return nil
	}
	return Inputs{seeded("samples of 40 to 1280 rows")}
}

// leftOut counts, for a range of rows, how often they were left out of resamples.
type leftOut struct {
	name        string
	rows        func(n int) span
	out, trials float64
}

// fairResamples pools distinct resamples over sizes and calls, since a seeded subject repeats itself.
// At these sizes two fair resamples are never equal, so dropping repeats biases nothing.
func fairResamples(s Subject, c Case) error {
	counts := []leftOut{
		{name: "the first row", rows: func(int) span { return span{0, 0} }},
		{name: "the last row", rows: func(n int) span { return span{n - 1, n - 1} }},
		{name: "the first half of the rows", rows: func(n int) span { return span{0, n/2 - 1} }},
		{name: "the last half of the rows", rows: func(n int) span { return span{n / 2, n - 1} }},
	}
	r, seen := rand.New(rand.NewPCG(c.Seed, 0)), map[uint64]bool{}
	for call, pairs := 0, 0; call < 120 && len(seen) < 600 && pairs < mostPairs; call++ {
		n := s.Shape.rows(span{beyondChance << (call % 6), beyondChance << (call % 6)}).lo
		resamples, err := resamplesOf(s, r, n)
		if err != nil {
			return err
		}
		if s.quadratic() {
			pairs += len(resamples) * n * n
		}
		before, here := len(seen), map[uint64]bool{}
		for _, f := range resamples {
			here[f.hash] = true
			if !seen[f.hash] {
				seen[f.hash] = true
				for i := range counts {
					counts[i].add(f)
				}
			}
		}
		if len(resamples) > 2 && len(here) == 1 {
			return &Finding{Got: fmt.Sprintf("%d equal resamples of %d rows", len(resamples), n), Want: "independent ones", Cause: "every resample is the same; is the seed reset in the loop?"}
		}
		if call >= 6 && len(seen) == before {
			break
		}
	}
	for _, count := range counts {
		if err := count.fair(); err != nil {
			return err
		}
	}
	return nil
}

func (l *leftOut) add(f *probeFit) {
	rows := l.rows(len(f.counts))
	for _, count := range f.counts[rows.lo : rows.hi+1] {
		l.trials++
		if count == 0 {
			l.out++
		}
	}
}

// fair applies Chernoff's bound, which holds as the rows of one resample are negatively associated.
func (l *leftOut) fair() error {
	share := l.out / math.Max(l.trials, 1)
	nearest := min(max(share, leastLeftOut), mostLeftOut)
	if l.trials*stat.KullbackLeibler([]float64{share, 1 - share}, []float64{nearest, 1 - nearest}) < surprise {
		return nil
	}
	return &Finding{
		Got:   fmt.Sprintf("%s left out %.0f times in %.0f, a share of %.3f", l.name, l.out, l.trials, share),
		Want:  "about (1 − 1/n)ⁿ, which is 0.36 to 0.37",
		Cause: "rows are not drawn evenly and with replacement",
	}
}

// resamplesOf calls a splitter or an estimator on n rows of two equal classes.
func resamplesOf(s Subject, r *rand.Rand, n int) ([]*probeFit, error) {
	c := Case{X: matrix(n, s.Shape.features(span{1, 1}).lo, spread(r, 99)), Y: fixedLabels(r, n, n/2, 0)}
	for i := range c.X {
		c.X[i][0] = float64(i)
	}
	if s.Role == RoleEstimator {
		_, _, fits, err := observe(s, c)
		return parts(fits), err
	}
	splits, err := splitSample(s, c.X, c.Y)
	var resamples []*probeFit
	for _, split := range splits {
		resamples = append(resamples, newProbeFit(tally(n, split.Train)))
	}
	return resamples, err
}
