package exact

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/bestof"
	"github.com/fitcheck/fitcheck/exact/internal/cells"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/linear"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A method is one way to carry out a study. All that apply give the same figures.
type method struct {
	name     string
	obstacle error // why it does not apply
	cost     func(*study.Study) study.Cost
	run      func(context.Context, *study.Study) (*study.Moments, error)
}

// MethodNames lists the values of [Study.Method].
func MethodNames() []string {
	return []string{"auto", "sequences", "multisets", "cells", "linear", "best-of"}
}

func (s *Study) methods() []method {
	return []method{s.enumeration(true), s.enumeration(false), s.cells(), s.linear(), s.bestOf()}
}

// ordered reports whether the learner or an estimator may depend on the order of the rows in an unknown way.
func (s *Study) ordered() bool {
	return !s.Learner.Symmetric || slices.ContainsFunc(s.Estimators, func(e Estimator) bool { return e.Ordered })
}

func (s *Study) enumeration(ordered bool) method {
	name := "multisets"
	if ordered {
		name = "sequences"
	}
	return method{
		name,
		cmp.Or(
			unless(ordered || s.Learner.Symmetric, "the learner may depend on the order of the rows"),
			unless(ordered || !s.ordered(), "an estimator may depend on the order of the rows"),
			s.Population.checkListed(),
		),
		func(in *study.Study) study.Cost { return enumerate.Cost(in, ordered) },
		func(ctx context.Context, in *study.Study) (*study.Moments, error) {
			return enumerate.Run(ctx, in, ordered)
		},
	}
}

// serves returns an error if the study asks for an estimator of any other kind.
func (s *Study) serves(kinds ...study.Kind) error {
	for _, e := range s.Estimators {
		if !slices.Contains(kinds, e.Kind) {
			return fmt.Errorf("it does not describe the estimator %s", e)
		}
	}
	return nil
}

// byMoments returns why a method that sums moments over multisets cannot carry out the study.
func (s *Study) byMoments(kinds ...study.Kind) error {
	return cmp.Or(unless(!s.Joint, "it does not give the joint distribution"),
		s.serves(kinds...), s.enumeration(false).obstacle)
}

func (s *Study) cells() method {
	if s.Learner.Blind || s.Learner.Local && len(s.Population.Inputs()) == 1 {
		own := slices.ContainsFunc(s.Estimators, Estimator.IsOwn)
		obstacle := cmp.Or(unless(!own, "an estimator of your own may read the inputs"),
			s.enumeration(false).obstacle)
		return method{"cells", obstacle, cells.PooledCost, cells.RunPooled}
	}
	return method{"cells", cmp.Or(
		unless(s.Learner.Local, "the prediction at x may depend on more than the labels seen at x"),
		s.byMoments(study.Apparent, study.Test, study.LOO,
			study.OptimismBootstrap, study.LOOBootstrap, study.Point632),
	), cells.Cost, cells.Run}
}

func (s *Study) linear() method {
	return method{"linear", cmp.Or(
		unless(s.Learner.Linear, "the learner is not a regressor that is linear in the labels"),
		unless(s.Learner.Loss == Squared, "the loss is not squared"),
		s.byMoments(),
	), linear.Cost, linear.Run}
}

func (s *Study) bestOf() method {
	// The learner's Check has made sure that every value is a sign, so it is enough to count rows and weights.
	t, d := s.Population.table, s.Population.features
	noSignal := s.Population.checkListed() != nil ||
		float64(t.Rows()) == math.Ldexp(2, d) && t.Total == arith.Int(t.Rows())
	return method{
		"best-of",
		cmp.Or(
			unless(s.Learner.bestOf && s.Learner.Fast != nil && s.Learner.Loss == ZeroOne,
				"the learner is not the built-in best-predictor"),
			unless(noSignal, "the population is not no-signal:D"),
			s.serves(study.Apparent, study.Test, study.Holdout),
		),
		func(in *study.Study) study.Cost { return bestof.Cost(in, d) },
		func(ctx context.Context, in *study.Study) (*study.Moments, error) {
			return bestof.Run(ctx, in, d)
		},
	}
}
