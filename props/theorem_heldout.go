package props

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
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
	shifted, err2 := s.over(exactRows(s.TestX, s.TestY))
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
	losses := mapped(s.rows, s.lossOf(model))
	_, lossVariance := moments(losses)
	if s.learner.Loss == exact.ZeroOne {
		lossVariance = mul(risk, sub(whole(1), risk))
	}
	mean, variance := moments(mapped(samples(losses, s.M), func(test []*big.Rat) *big.Rat {
		return expected(test, func(loss *big.Rat) *big.Rat { return loss })
	}))
	return errors.Join(
		equal(mean, risk, "the mean over all test sets is not the risk"),
		equal(variance, quo(lossVariance, whole(s.M)), "the variance over all test sets is not Var(loss)/m"),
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
	var within average
	for _, t := range trainings {
		risk, lossVariance := moments(mapped(s.rows, s.lossOf(t.model)))
		risks = append(risks, risk)
		within.add(quo(lossVariance, whole(s.M)))
	}
	_, between := moments(risks)
	test := result.Estimates[0]
	return errors.Join(
		equal(test.Bias.Rat(), new(big.Rat), "the test error is biased"),
		equal(test.MSE.Rat(), within.value(), "the mean squared error is not E[Var(loss)]/m"),
		equal(test.Variance.Rat(), add(between, within.value()), "the variance is not Var(risk) + E[Var(loss)]/m"))
}

// winnerOptimism sets the learner against the constant one. Their best risk on a sample parts the score from the risk.
func winnerOptimism(s setting) error {
	rival, err := s.under(map[exact.Loss]string{exact.Squared: "polynomial:0", exact.ZeroOne: "majority"}[s.learner.Loss])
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
	best := expected(upTo(len(ours)), func(i int) *big.Rat {
		risks := []*big.Rat{expected(s.rows, s.lossOf(ours[i].model)), expected(s.rows, s.lossOf(theirs[i].model))}
		return slices.MinFunc(risks, (*big.Rat).Cmp)
	})
	return errors.Join(
		atMost(winner.Score.Rat(), best, "the winning score is above the risk of the best candidate"),
		atMost(best, winner.Risk.Rat(), "the risk of the best candidate is above the winner's"),
		equal(winner.Optimism.Rat(), sub(winner.Risk.Rat(), winner.Score.Rat()), "the optimism is not the risk less the score"))
}

// unbiasedWithout holds an estimator's mean to the risks of samples that lack a fold, weighted by the folds' sizes.
func (s setting) unbiasedWithout(estimator string, folds ...int) error {
	result, err := s.study(s.N, estimator)
	if err != nil {
		return err
	}
	var risk average
	for _, size := range folds {
		smaller, err := s.study(s.N - size)
		if err != nil {
			return err
		}
		risk.addWeighted(smaller.Risk.Rat(), whole(size))
	}
	return equal(result.Estimates[0].Mean.Rat(), risk.value(), "the mean of the estimate is not the risk at the size of its training sets")
}

func looUnbiased(s setting) error {
	if s.N < 2 {
		return ErrSkip
	}
	return s.unbiasedWithout("loo", 1)
}

func holdoutUnbiased(s setting) error {
	if s.N <= s.M {
		return ErrSkip
	}
	return s.unbiasedWithout(fmt.Sprint("holdout:", s.M), s.M)
}

// kfoldUnbiased takes M for the number of folds.
func kfoldUnbiased(s setting) error {
	if s.M < 2 || s.N < s.M {
		return ErrSkip
	}
	folds := make([]int, s.M)
	for row := range s.N {
		folds[row%s.M]++
	}
	return s.unbiasedWithout(fmt.Sprint("kfold:", s.M), folds...)
}
