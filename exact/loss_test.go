package exact

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

func TestAbsoluteLossFollowsTheDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, []string{"polynomial:0", "polynomial:1", "ridge-origin:2", "knn:1", "histogram"}, 3, 3)
		s.Learner = s.Learner.WithLoss(Absolute)
		s.Joint, s.Estimators = true, drawEstimators(t, s.N)
		want := must(runByDefinition(&s))
		for _, s.Method = range []string{"sequences", "multisets"} {
			sameResult(t, mustRun(t, s), want)
		}
		s.Method, s.Joint, s.Estimators, want.Joint, want.Estimates = "auto", false, nil, nil, nil
		sameResult(t, mustRun(t, s), want)
	})
}

func TestLossesByName(t *testing.T) {
	wantText(t, "[squared zero-one absolute] absolute 5/2", LossNames(), must(ParseLoss("absolute")),
		Absolute.Of(big.NewRat(-1, 2), arith.Rat(2)))
	wantText(t, "squared zero-one", Squared, ZeroOne)
	wantError(t, errorOf(ParseLoss("hinge")), `unknown loss "hinge"; choose from squared, zero-one, absolute`)
	wantText(t, "Loss(0) <nil> false true", Loss(0), Loss(0).Of(arith.Rat(0), arith.Rat(1)), Absolute.Classifies(),
		ZeroOne.Classifies())
}
