package theorem

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// testErrorMoments fixes the fit, and scores it on every test set of M rows.
func testErrorMoments(s setting) error {
	model, s, err := s.frozen()
	if err != nil {
		return err
	}
	return s.scoredOnEveryTestSet(model)
}

// shiftedTestSet fits on rows of one population, and draws the test sets from another.
func shiftedTestSet(s setting) error {
	model, s, err1 := s.frozen()
	shifted, err2 := s.over(frac.Rows(s.TestX, s.TestY))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return shifted.scoredOnEveryTestSet(model)
}

// scoredOnEveryTestSet takes a setting that is frozen at the model.
func (s setting) scoredOnEveryTestSet(model exact.Model) error {
	risk, err1 := s.riskOf(s.population, model, s.learner.Loss)
	result, err2 := s.study(1, fmt.Sprint("test:", s.M))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	losses := data.Map(s.rows, s.lossOf(model))
	_, lossVariance := frac.Moments(losses)
	if s.learner.Loss == exact.ZeroOne {
		lossVariance = frac.Mul(risk, frac.Sub(frac.Int(1), risk))
	}
	mean, variance := frac.Moments(data.Map(data.Sequences(losses, s.M), func(test []*big.Rat) *big.Rat {
		return expected(test, func(loss *big.Rat) *big.Rat { return loss })
	}))
	return errors.Join(
		equal(mean, risk, "the mean over all test sets is not the risk"),
		equal(variance, frac.Quo(lossVariance, frac.Int(s.M)), "the variance over all test sets is not Var(loss)/m"),
		equal(result.Estimates[0].Mean.Rat(), mean, "the study's mean is not that over all test sets"),
		equal(result.Estimates[0].Variance.Rat(), variance, "the study's variance is not that over all test sets"))
}

// testErrorTotalVariance lets the training sample vary too.
func testErrorTotalVariance(s setting) error {
	result, err1 := s.study(s.N, fmt.Sprint("test:", s.M))
	trainings, err2 := s.trainings()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	var risks []*big.Rat
	var within frac.Average
	for _, t := range trainings {
		risk, lossVariance := frac.Moments(data.Map(s.rows, s.lossOf(t.model)))
		risks = append(risks, risk)
		within.Add(frac.Quo(lossVariance, frac.Int(s.M)))
	}
	_, between := frac.Moments(risks)
	test := result.Estimates[0]
	return errors.Join(
		equal(test.Bias.Rat(), new(big.Rat), "the test error is biased"),
		equal(test.MSE.Rat(), within.Value(), "the mean squared error is not E[Var(loss)]/m"),
		equal(test.Variance.Rat(), frac.Add(between, within.Value()), "the variance is not Var(risk) + E[Var(loss)]/m"))
}

// winnerOptimism sets the learner against the constant one. Their best risk on a sample parts the score from the risk.
func winnerOptimism(s setting) error {
	constant := "polynomial:0"
	if s.learner.Loss == exact.ZeroOne {
		constant = "majority"
	}
	rival, err := s.under(constant)
	if err != nil {
		return err
	}
	selection := exact.Selection{Population: s.population, Learners: []exact.Learner{s.learner, rival.learner}, N: s.N, M: s.M}
	winner, err1 := s.choose(selection, context.Background())
	ours, err2 := s.trainings()
	theirs, err3 := rival.trainings()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	best := expected(data.UpTo(len(ours)), func(i int) *big.Rat {
		risks := []*big.Rat{expected(s.rows, s.lossOf(ours[i].model)), expected(s.rows, s.lossOf(theirs[i].model))}
		return slices.MinFunc(risks, (*big.Rat).Cmp)
	})
	return errors.Join(
		atMost(winner.Score.Rat(), best, "the winning score is above the risk of the best candidate"),
		atMost(best, winner.Risk.Rat(), "the risk of the best candidate is above the winner's"),
		equal(winner.Optimism.Rat(), frac.Sub(winner.Risk.Rat(), winner.Score.Rat()), "the optimism is not the risk less the score"))
}
