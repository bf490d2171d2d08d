package interval

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	conformalFunc    = func(scores []float64, level float64) (cutoff float64, err error)
	conformalSubject = run.Typed[run.NoClaim, conformalFunc]
)

// Conformal is the role of the cut-off of split conformal prediction.
var Conformal = run.Role[run.NoClaim, conformalFunc]{
	Name:      "conformal",
	Arguments: []call.Argument{call.Column("scores", call.Other, 0), call.Level},
	Results:   []string{"the cut-off"},
	Features:  []string{"scores"},
	Laws: []run.Law[*conformalSubject]{{
		Name: "conformal-coverage",
		Statement: "Over all ranks of a fresh score, the cut-off covers at least the level, " +
			"and exceeds it by at most two ranks.",
		Assumptions: "The fresh score is exchangeable with the others, so its n + 1 ranks are equally likely. " +
			"The cut-off is not drawn at random.",
		Kinds: func(*conformalSubject) []gen.Kind { return gen.Values },
		Cases: 200,
		Check: conformalCoverage,
	}},
}

func conformalCoverage(s *conformalSubject, c data.Case) error {
	if len(c.X) == 0 || c.Repeat > 1 || c.Level == 0 {
		return check.ErrSkip
	}
	scores := data.Column(c.X, 0)
	cutoff, err := s.On(c)(scores, c.Level)
	if err != nil && !(check.IsNotFinite(err) && math.IsInf(cutoff, 1)) {
		return err
	}
	// A fresh score of rank k is covered if the k-th score is. Ties are counted in the subject's favour.
	ranks, margin := append(slices.Sorted(slices.Values(scores)), math.Inf(1)), s.Tolerance.Margin(0)*data.Largest(scores)
	most := data.Count(ranks, func(v float64) bool { return v <= cutoff+margin })
	least := min(data.Count(ranks, func(v float64) bool { return v < cutoff-margin })+1, most)
	needed := data.Round(c.Level*float64(len(ranks)), 12) // so that 0.8 of 10 is 8, and no more
	right := int(math.Ceil(needed))
	miss := func(covered int, cause string) error {
		return check.Broken(
			fmt.Sprintf("the cut-off %s, which covers %d of the %d ranks of a fresh score", data.Show(cutoff), covered,
				len(ranks)),
			fmt.Sprintf("%s, which covers %d", data.Show(ranks[right-1]), right), cause)
	}
	switch {
	case most < right:
		return miss(most, "the coverage is below the level: the cut-off is the ⌈level·(n + 1)⌉-th score, "+
			"or infinite if that is past n")
	case float64(least-2) > needed:
		return miss(least, "the coverage is above the level by more than two ranks")
	}
	return nil
}
