package exact

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// With no signal every model has risk 1/2, yet the best of three looks better on its validation rows.
func ExampleSelection() {
	population, _ := NoSignal(2)
	selection := Selection{Population: population, N: 2, M: 2}
	for _, name := range []string{"majority", "histogram", "best-predictor"} {
		learner, _ := ParseLearner(name)
		selection.Learners = append(selection.Learners, learner)
	}
	winner, _ := selection.Run(context.Background())
	fmt.Println("score", winner.Score, "risk", winner.Risk, "optimism", winner.Optimism)
	// Output: score 303/1024 risk 1/2 optimism 209/1024
}

// winnerByDefinition goes through every sequence of training and validation rows. It returns nil if all are refused.
func winnerByDefinition(s Selection) *Winner {
	rows, probabilities, loss := s.Population.Rows(), s.Population.Probabilities(), s.Learners[0].Loss
	var e expectation
	eachTuple(len(rows), s.N+s.M, func(picks []int) {
		sample, probability := make([]Row, len(picks)), arith.Rat(1)
		for i, k := range picks {
			sample[i], probability = rows[k], arith.Mul(probability, probabilities[k])
		}
		var values []*big.Rat
		for i, learner := range s.Learners {
			model, err := learner.Fit(sample[:s.N], s.Population.Classes())
			if err != nil {
				return
			}
			if score := loss.Mean(model, sample[s.N:]); i == 0 || score.Cmp(values[0]) < 0 {
				values = append([]*big.Rat{score, must(s.Population.Risk(model, loss))},
					slices.Repeat([]*big.Rat{arith.Rat(0)}, len(s.Learners))...)
				values[2+i] = arith.Rat(1)
			}
		}
		e.add(probability, values...)
	})
	means, refused := e.means()
	if means == nil {
		return nil
	}
	return &Winner{
		Score: means[0], Risk: means[1], Optimism: means[1].Minus(means[0]), Chosen: means[2:], Refused: refused,
	}
}

func TestSelectionFollowsTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		study := drawStudy(t, []string{"majority"}, 3, 2)
		s := Selection{Population: study.Population, N: study.N, M: rapid.IntRange(1, 2).Draw(t, "m"), Workers: study.Workers}
		names := rapid.SampledFrom([][]string{
			{"majority", "histogram", "knn:1", "lda"}, {"polynomial:0", "polynomial:1", "ridge:1/2"},
		})
		shuffled := rapid.Permutation(names.Draw(t, "learners")).Draw(t, "order")
		for _, name := range shuffled[:rapid.IntRange(1, 3).Draw(t, "count")] {
			if study.Learner = mustLearner(name); rapid.IntRange(0, 3).Draw(t, "order-dependent") == 3 {
				study.Learner = orderDependent(study.Learner)
			}
			s.Learners = append(s.Learners, study.Learner)
		}
		maybeRefuse(t, &study)
		s.Learners[len(s.Learners)-1] = study.Learner
		got, err := s.Run(background)
		if diff := cmp.Diff(winnerByDefinition(s), got, equalRats); diff != "" || got == nil && !errors.Is(err, ErrRefused) {
			t.Fatalf("error %v (-want +got):\n%s", err, diff)
		}
	})
}

func TestSelectionRefusesBadInput(t *testing.T) {
	p, vote := must(NoSignal(2)), []Learner{mustLearner("majority")}
	for want, s := range map[string]Selection{
		"no learners":           {Population: p, N: 1, M: 1},
		"no population":         {Learners: vote, N: 1, M: 1},
		"n must be":             {Population: p, Learners: vote, M: 1},
		"m must be":             {Population: p, Learners: vote, N: 1},
		"learner 2 takes":       {Population: p, Learners: append(vote, mustLearner("ridge:1")), N: 1, M: 1},
		"too many rows to list": {Population: must(NoSignal(99)), Learners: vote, N: 1, M: 1},
		"largest n that fits":   {Population: p, Learners: vote, N: 1000, M: 5},
		"no n fits":             {Population: p, Learners: vote, N: 2, M: 1000},
	} {
		wantError(t, errorOf(s.Run(background)), want)
	}
}
