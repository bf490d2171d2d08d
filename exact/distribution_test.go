package exact

import (
	"errors"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

func (d Distribution) mean(f func(Point) *big.Rat) string {
	mean := new(big.Rat)
	for _, p := range d.Points {
		mean.Add(mean, arith.Mul(p.Probability, f(p)))
	}
	return mean.RatString()
}

func TestDistributionsAreThoseOfSequencesAndHaveTheStudysMoments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 5)
		s.Estimators, s.Method = drawEstimators(t, s.N), "multisets"
		maybeRefuse(t, &s)
		result, err := s.Run(background)
		if errors.Is(err, ErrRefused) {
			return
		}
		got := must(s.Distributions(background))
		s.Method = "sequences"
		wantText(t, fmt.Sprint(must(s.Distributions(background))), got)
		for i, d := range got {
			if e := result.Estimates[i]; e.MSE.Exact() {
				wantText(t, fmt.Sprint("1 ", e.Mean, e.MSE),
					d.mean(func(Point) *big.Rat { return arith.Rat(1) }),
					d.mean(func(p Point) *big.Rat { return p.Estimate }),
					d.mean(func(p Point) *big.Rat { return Squared.Of(p.Estimate, p.Risk) }))
			}
		}
	})
}

func majorityOnAFairCoin(n int, estimator string) Distribution {
	s := Study{
		Population: withBothLabels(1), Learner: mustLearner("majority"), N: n, Estimators: mustEstimators(estimator),
	}
	return must(s.Distributions(background))[0]
}

// When the classes tie, leaving a row out hands the vote to the other class.
func TestLeaveOneOutIsAlwaysWrongOnATie(t *testing.T) {
	points := majorityOnAFairCoin(10, "loo").Points
	wantText(t, "{1/1 1/2 63/256}", points[len(points)-1])
}

func TestCoverageOfTheRisk(t *testing.T) {
	wald := must(ParseInterval("wald", big.NewRat(95, 100)))
	wantText(t, "165/256", must(majorityOnAFairCoin(10, "loo").Coverage(wald)))
	wantText(t, "205105/262144", must(majorityOnAFairCoin(20, "loo").Coverage(wald)))

	// Rows that no fit has seen are independent trials.
	for _, name := range IntervalNames() {
		interval := must(ParseInterval(name, big.NewRat(9, 10)))
		want := must(Coverage(interval, 7, big.NewRat(1, 2))).String()
		wantText(t, want, must(majorityOnAFairCoin(3, "test:7").Coverage(interval)))
		wantText(t, want, must(majorityOnAFairCoin(10, "holdout:7").Coverage(interval)))
	}
	wantError(t, errorOf(majorityOnAFairCoin(4, "632").Coverage(wald)), "held-out errors")
	wantError(t, errorOf(ParseInterval("wald", arith.Rat(95))), "at most 0.999999999")
	wantError(t, errorOf(ParseInterval("score", big.NewRat(1, 2))), "unknown interval")
}
