package exact

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
)

// A Selection fits several learners on the same N rows, scores each on the same M further rows, and chooses the one
// with the least mean loss there, the first on a tie. The fields after M are optional, and as in a [Study].
type Selection struct {
	Population *Population
	Learners   []Learner // all with the same loss
	N, M       int

	Workers  int
	Limits   Limits
	Progress func(done, total int64)
}

// A Winner describes the model that a [Selection] chooses. Expectations are over both samples.
type Winner struct {
	Score    Figure   // the expected mean loss on the validation rows
	Risk     Figure   // the expected loss on a fresh row
	Optimism Figure   // Risk − Score, which is never negative
	Chosen   []Figure // the probability that each learner wins

	// Refused is the probability of a sample that some learner refuses. The other figures are conditional on none.
	Refused *big.Rat
}

// Run weighs every pair of samples. A selection that is past its limits gets a [*LimitError] before any work is done.
func (s Selection) Run(ctx context.Context) (*Winner, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	study, l := s.study(0), s.Population.list()
	training := newSpace(s.ordered(), len(l.rows), max(s.N, s.M))
	work := int64(s.cost().Work)/int64(training.size(s.N)) + 1
	newWorker := func() *judge { return s.newJudge(training.multisets()) }
	judges, err := visit(ctx, study, pass{training, s.N, l.weights, study.meter(work * int64(training.size(s.N)))}, newWorker,
		func(j *judge, c *cursor) (int64, error) { return work, j.add(ctx, c) })
	if err != nil {
		return nil, err
	}
	j := judges[0]
	for _, other := range judges[1:] {
		j.sums.merge(other.sums)
		j.refused.Add(&j.refused, &other.refused)
	}
	all := intPower(l.total, s.N)
	accepted := intProduct(new(big.Int).Sub(all, &j.refused), intPower(l.total, s.M))
	if accepted.Sign() == 0 {
		return nil, fmt.Errorf("no sample of %d rows could be fitted: %w", s.N, ErrRefused)
	}
	figures := j.sums.figures(append(slices.Repeat([]*big.Int{accepted}, len(s.Learners)),
		intProduct(accepted, j.scale, j.scale, intOf(s.M)), intProduct(accepted, j.scale, j.scale, l.total)))
	chosen, score, risk := figures[:len(s.Learners)], figures[len(s.Learners)], figures[len(s.Learners)+1]
	return &Winner{score, risk, risk.minus(score).nonNegative(), chosen, ratFrac(&j.refused, all)}, nil
}

// study returns the study of one of the learners on the training rows.
func (s *Selection) study(learner int) *Study {
	return &Study{
		Population: s.Population, Learner: s.Learners[learner], N: s.N,
		Workers: s.Workers, Limits: s.Limits, Progress: s.Progress,
	}
}

func (s *Selection) ordered() bool {
	return slices.ContainsFunc(s.Learners, func(l Learner) bool { return !l.Symmetric })
}

func (s *Selection) check() error {
	if len(s.Learners) == 0 {
		return errors.New("the selection has no learners")
	}
	if s.M < 1 {
		return fmt.Errorf("the number of validation rows m must be at least 1, not %d", s.M)
	}
	for i, learner := range s.Learners {
		if err := s.study(i).check(); err != nil {
			return err
		}
		if learner.Loss != s.Learners[0].Loss {
			return fmt.Errorf("learner 1 takes %s loss, but learner %d takes %s loss", s.Learners[0].Loss, i+1, learner.Loss)
		}
	}
	if err := s.Population.checkListed(); err != nil {
		return err
	}
	cost := s.cost()
	if past := s.Limits.refuse(cost); past != nil {
		smaller := *s
		past.MaxN = sort.Search(s.N, func(i int) bool {
			smaller.N = i + 1
			return s.Limits.refuse(smaller.cost()) != nil
		})
		return past
	}
	if cost.Work > 1<<62 {
		return errTooManySamples
	}
	return nil
}

func (s *Selection) cost() Cost {
	k, learners := s.Population.size(), float64(len(s.Learners))
	cost, fits, validation := Cost{Method: "multisets"}, 0.0, s.study(0)
	if s.ordered() {
		cost.Method = "sequences"
	}
	for i := range s.Learners {
		fits += s.study(i).steps(s.ordered()).fit
	}
	validation.N = s.M
	samples, weight := s.study(0).steps(s.ordered()).count(k, s.N), s.study(0).weightLimbs()+validation.weightLimbs()
	each := 150 + 10*validation.weightLimbs() + learners*(60+k)
	cost.Fits = samples * learners
	cost.Memory = 8*(k+4)*float64(max(s.N, s.M)+1) + 100*k*learners
	contests := samples
	if s.Learners[0].Loss == ZeroOne { // each worker holds one contest for each set of predictions
		predictions := learners * s.Population.inputCount()
		workers, distinct := float64(validation.workers()), math.Pow(float64(len(s.Population.classes)), predictions)
		if distinct <= maxContests {
			contests = min(samples, workers*distinct)
		}
		cost.Memory += min(contests, workers*maxContests) * (4*predictions + (learners+2)*(60+8*weight))
	}
	cost.Work = samples*(1000+fits+learners*(100*k+10*weight)) + contests*multisetCount(k, s.M)*each
	return cost
}

// A judge sums, over its share of the training samples: the weight of each learner's wins, the winner's total loss on
// the validation rows, and its risk.
type judge struct {
	*Selection
	*scorer
	validation *space
	fitters    []*fitter
	fits       []*Predictions
	losses     [][]*big.Int          // by learner and row
	known      map[string][]*big.Int // the contest between classifiers, by their predictions
	sums       *sums
	refused    big.Int
}

func (s *Selection) newJudge(validation *space) *judge {
	j := &judge{Selection: s, scorer: newScorer(s.study(0)), validation: validation, known: map[string][]*big.Int{}}
	for i := range s.Learners {
		f := s.study(i).fitter(!s.ordered())
		j.fitters, j.fits, j.losses = append(j.fitters, f), append(j.fits, f.Predictions), append(j.losses, newInts(len(j.rows)))
	}
	powers := append(make([]int, len(s.Learners)), 2, 2)
	j.sums = newSums(powers, s.study(0).maxBits(), boundPlaces+2*uint(j.scale.BitLen()))
	return j
}

func (j *judge) add(ctx context.Context, training *cursor) error {
	for _, f := range j.fitters {
		if p, err := f.fit(training.counts, training.order); p == nil {
			j.refused.Add(&j.refused, training.weight)
			return err
		}
	}
	if j.squared {
		shareDenominator(j.fits)
		j.sums.add(j.fits[0].BigDen, training.weight, j.contest(ctx))
		return ctx.Err()
	}
	var key []byte
	for _, p := range j.fits {
		for _, class := range p.Values {
			key = binary.AppendVarint(key, class)
		}
	}
	terms := j.known[string(key)]
	if terms == nil {
		if terms = j.contest(ctx); len(j.known) < maxContests {
			j.known[string(key)] = terms
		}
	}
	j.sums.add(intOf(1), training.weight, terms)
	return ctx.Err()
}

// maxContests limits how many contests a judge remembers.
const maxContests = 1 << 16

// contest returns the judge's columns for the present fits, summed over every multiset of validation rows.
func (j *judge) contest(ctx context.Context) []*big.Int {
	one := intOf(1)
	for i, p := range j.fits {
		for k, loss := range j.losses[i] {
			j.addLoss(loss.SetInt64(0), one, p, k, k)
		}
	}
	terms, scores, counts := newInts(len(j.fits)+2), newInts(len(j.fits)), make([]int, len(j.rows))
	wins, score, risk := terms[:len(j.fits)], terms[len(j.fits)], terms[len(j.fits)+1]
	var change, t big.Int
	for c, more := j.validation.cursor(j.M, 0, j.weights), true; more && ctx.Err() == nil; more = c.next() {
		for k, count := range c.counts {
			if count != counts[k] {
				change.SetInt64(int64(count - counts[k]))
				for i, total := range scores {
					total.Add(total, t.Mul(&change, j.losses[i][k]))
				}
				counts[k] = count
			}
		}
		best := slices.Index(scores, slices.MinFunc(scores, (*big.Int).Cmp))
		wins[best].Add(wins[best], c.weight)
		score.Add(score, t.Mul(c.weight, scores[best]))
	}
	for i, p := range j.fits {
		risk.Add(risk, t.Mul(wins[i], j.risk(&change, p)))
	}
	return terms
}
