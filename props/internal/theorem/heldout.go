package theorem

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// testErrorMoments fixes the fit, and scores it on every test set of M rows. If the case has test rows, those are the
// population that the test sets are drawn from.
func testErrorMoments(s setting) {
	model := s.fixModel()
	if len(s.TestY) > 0 {
		s = s.over(frac.Rows(s.TestX, s.TestY))
	}
	risk, losses := s.oracleRisk(model), s.losses(model, s.rows...)
	lossVariance := variance(losses)
	if s.learner.Loss == exact.ZeroOne {
		lossVariance = frac.Mul(risk, frac.Sub(one, risk))
	}
	scores := data.Map(data.Sequences(losses, s.M), mean)
	equal(mean(scores), risk, "the mean over all test sets is not the risk")
	equal(variance(scores), divided(lossVariance, s.M), "the variance over all test sets is not Var(loss)/m")
	test := s.ask(s.design(1, fmt.Sprint("test:", s.M))).Estimates[0]
	reports(test.Mean, risk, "the study's mean is not that over all test sets")
	reports(test.Variance, variance(scores), "the study's variance is not that over all test sets")
}

// testErrorTotalVariance lets the training sample vary too.
func testErrorTotalVariance(s setting) {
	test := s.study(fmt.Sprint("test:", s.M)).Estimates[0]
	losses := data.Map(s.models(), func(g exact.Model) vector { return s.losses(g, s.rows...) })
	within, between := divided(expected(losses, variance), s.M), variance(data.Map(losses, mean))
	reports(test.Bias, zero, "the test error is biased")
	reports(test.MSE, within, "the mean squared error is not E[Var(loss)]/m")
	reports(test.Variance, frac.Add(between, within), "the variance is not Var(risk) + E[Var(loss)]/m")
}

// winnerOptimism chooses between the learner and a constant. The lesser of their risks lies between the winner's
// score and its risk.
func winnerOptimism(s setting) {
	constant := "polynomial:0"
	if s.learner.Loss == exact.ZeroOne {
		constant = "majority"
	}
	rival := s.under(constant)
	winner := must(s.choose(exact.Selection{
		Population: s.population, Learners: []exact.Learner{s.learner, rival.learner}, N: s.N, M: s.M,
	}, context.Background()))
	best := expected(data.Sequences(s.rows, s.N), func(sample []row) fraction {
		return slices.MinFunc(vector{s.risk(s.fit(sample)), s.risk(rival.fit(sample))}, fraction.Cmp)
	})
	score, risk := winner.Score.Rat(), winner.Risk.Rat()
	atMost(score, best, "the winning score is above the risk of the best candidate")
	atMost(best, risk, "the risk of the best candidate is above the winner's")
	reports(winner.Optimism, frac.Sub(risk, score), "the optimism is not the risk less the score")
}
