package enumerate

import (
	"context"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Winner describes the model that has the least loss on some validation rows.
type Winner struct {
	Score, Risk arith.Bounds
	Chosen      []arith.Bounds // the probability that each learner wins
	Refused     *big.Rat
}

// SelectionCost returns what [Select] needs.
func SelectionCost(studies []*study.Study, m int, ordered bool) (cost study.Cost) {
	s, learners := studies[0], float64(len(studies))
	cost.Visits = space.Count(ordered, s.Rows(), s.N)
	for _, s := range studies {
		cost.Work += cost.Visits * (s.FitWork(!ordered) + 100*float64(s.Rows()))
	}
	contests, distinct := cost.Visits, math.Pow(float64(len(s.Classes)), learners*float64(len(s.Inputs)))
	if s.Loss.Tuning == study.ZeroOne && distinct <= maxContests {
		contests = min(contests, float64(s.Pool.Workers)*distinct)
	}
	cost.Work += contests * space.Multisets(s.Rows(), m) * (150 + float64(m) + learners*float64(60+s.Rows()))
	cost.Memory = 8 * float64(s.Rows()+4) * float64(max(s.N, m)+1)
	return cost
}

// Select weighs every training sample with every multiset of m validation rows. The studies differ only in the learner.
func Select(ctx context.Context, studies []*study.Study, m int, ordered bool) (*Winner, error) {
	s, learners := studies[0], len(studies)
	j, err := space.Gather(ctx, s.Pool, space.New(ordered, s.Rows(), s.N), s.N,
		func() *judge { return newJudge(studies, m, ordered) }, func(j *judge, c *space.Cursor) error { return j.add(ctx, c) })
	if err != nil {
		return nil, err
	}
	all := arith.Pow(s.Total, s.N)
	accepted := arith.Product(new(big.Int).Sub(all, &j.refused), arith.Pow(s.Total, m))
	if accepted.Sign() == 0 {
		return nil, noSample(s.N)
	}
	means := j.sums.Totals(append(slices.Repeat([]*big.Int{accepted}, learners),
		arith.Product(accepted, j.Scale, j.Scale, arith.Int(m)), arith.Product(accepted, j.Scale, j.Scale, s.Total)))
	return &Winner{means[learners], means[learners+1], means[:learners], arith.Frac(&j.refused, all)}, nil
}

// A judge sums, over its share of the training samples: the weight of each learner's wins, the winner's total loss on
// the validation rows, and its risk.
type judge struct {
	*study.Scorer
	m          int
	validation *space.Space
	weigher    space.Weigher
	fitters    []*study.Fitter
	fits       []*study.Predictions
	losses     [][]*big.Int          // by learner and row
	known      map[string][]*big.Int // the contest between classifiers, by their predictions
	sums       *arith.Sums
	refused    big.Int
}

func newJudge(studies []*study.Study, m int, ordered bool) *judge {
	j := &judge{Scorer: studies[0].NewScorer(), m: m, known: map[string][]*big.Int{}}
	j.validation, j.weigher.Weights = space.New(false, j.Rows(), m), j.Weights
	for _, s := range studies {
		f := s.NewFitter(!ordered)
		j.fitters, j.fits, j.losses = append(j.fitters, f), append(j.fits, f.Predictions), append(j.losses, arith.Ints(j.Rows()))
	}
	j.sums = j.NewSums(append(make([]int, len(studies)), 2, 2)...)
	return j
}

// Merge adds another judge's share.
func (j *judge) Merge(other *judge) {
	j.sums.Merge(other.sums, one)
	j.refused.Add(&j.refused, &other.refused)
}

func (j *judge) add(ctx context.Context, training *space.Cursor) error {
	weight := j.weigher.Weight(training)
	for _, f := range j.fitters {
		if p, err := f.Fit(training.Counts, training.Order); p == nil {
			j.refused.Add(&j.refused, weight)
			return err
		}
	}
	if j.Loss.Tuning != study.ZeroOne {
		dens := make([]*big.Int, len(j.fits))
		for i, p := range j.fits {
			dens[i] = p.BigDen
		}
		factors, den := arith.Cofactors(dens)
		for i, p := range j.fits {
			p.Expand(factors[i])
		}
		j.sums.Add(den, weight, j.contest(ctx))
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
		terms = j.contest(ctx)
		if len(j.known) < maxContests {
			j.known[string(key)] = terms
		}
	}
	j.sums.Add(one, weight, terms)
	return ctx.Err()
}

// maxContests limits how many contests a judge remembers.
const maxContests = 1 << 16

// contest returns the judge's columns for the present fits, summed over every multiset of validation rows.
func (j *judge) contest(ctx context.Context) []*big.Int {
	for i, p := range j.fits {
		for k, loss := range j.losses[i] {
			j.Score(loss, p, k, j.Input[k])
		}
	}
	terms, scores, counts := arith.Ints(len(j.fits)+2), arith.Ints(len(j.fits)), make([]int, j.Rows())
	wins, score, risk := terms[:len(j.fits)], terms[len(j.fits)], terms[len(j.fits)+1]
	var change, t big.Int
	weigher := space.Weigher{Weights: j.Weights}
	for c := range j.validation.All(j.m) {
		if ctx.Err() != nil {
			break
		}
		for k, count := range c.Counts {
			if count != counts[k] {
				change.SetInt64(int64(count - counts[k]))
				for i, total := range scores {
					total.Add(total, t.Mul(&change, j.losses[i][k]))
				}
				counts[k] = count
			}
		}
		best, weight := slices.Index(scores, slices.MinFunc(scores, (*big.Int).Cmp)), weigher.Weight(c)
		wins[best].Add(wins[best], weight)
		score.Add(score, t.Mul(weight, scores[best]))
	}
	for i, p := range j.fits {
		risk.Add(risk, t.Mul(wins[i], j.Risk(&change, p)))
	}
	return terms
}
