package props

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// RoleConformal is the role of a [Conformal].
const RoleConformal Role = "conformal"

// ConformalFunc returns the score up to which a fresh row is covered, or +Inf if there are too few scores for the level.
type ConformalFunc = func(scores []float64, level float64) (cutoff float64, err error)

// Conformal is the cut-off of split conformal prediction.
func Conformal(name string, cutoff ConformalFunc) Subject {
	return Subject{Name: name, Role: RoleConformal, Func: cutoff}
}

var conformalRole = role{
	name:      RoleConformal,
	signature: reflect.TypeFor[ConformalFunc](),
	arguments: []string{"scores", "level"},
	returns:   []string{"the cut-off"},
	features:  []string{"scores"},
	laws: []law{{
		name:        "conformal-coverage",
		statement:   "Over all ranks of a fresh score, the cut-off covers at least the level, and exceeds it by at most two ranks.",
		assumptions: "The fresh score is exchangeable with the others, so its n + 1 ranks are equally likely. The cut-off is not drawn at random.",
		kinds:       func(*subject) []gen.Kind { return gen.Values },
		cases:       200,
		check:       plain(conformalCoverage),
	}},
}

func conformalCoverage(s *subject, c data.Case) error {
	level, err := exact.ParseNumber(data.Show(c.Level)) // 0.8 is 4/5
	if err != nil || len(c.X) == 0 || c.Repeat > 1 || c.Level == 0 {
		return ErrSkip
	}
	scores := data.Column(c.X, 0)
	cutoff, err := bind[ConformalFunc](s, c)(scores, c.Level)
	if err != nil && !(notFinite(err) && math.IsInf(cutoff, 1)) {
		return err
	}
	// A fresh score of rank k is covered if the k-th score is. Ties count against neither bound.
	ranks, margin := append(slices.Sorted(slices.Values(scores)), math.Inf(1)), s.digits.Margin(0)*floats.Norm(scores, math.Inf(1))
	most := len(data.Filter(ranks, func(v float64) bool { return v <= cutoff+margin }))
	least := min(len(data.Filter(ranks, func(v float64) bool { return v < cutoff-margin }))+1, most)
	needed := frac.Mul(level, frac.Int(len(ranks)))
	right := slices.IndexFunc(data.UpTo(len(ranks)+1), func(k int) bool { return frac.Int(k).Cmp(needed) >= 0 })
	miss := func(covered int, cause string) error {
		return &check.Miss{
			Got:  fmt.Sprintf("the cut-off %s, which covers %d of the %d ranks of a fresh score", data.Show(cutoff), covered, len(ranks)),
			Want: fmt.Sprintf("%s, which covers %d", data.Show(ranks[right-1]), right), Cause: cause,
		}
	}
	switch {
	case most < right:
		return miss(most, "the coverage is below the level: the cut-off is the ⌈level·(n + 1)⌉-th score, or infinite if that is past n")
	case frac.Int(least-2).Cmp(needed) > 0:
		return miss(least, "the coverage is above the level by more than two ranks")
	}
	return nil
}
