package split

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
)

// Sizes holds the test sets to the scheme's sizes. Folds of groups may have any.
func (s Scheme) Sizes(splits []Split, y, groups []float64) error {
	switch {
	case s.Design == Holdout:
		return s.holdoutSizes(splits, y, groups)
	case s.Grouped:
		return nil
	case !s.Stratified:
		return balanced(data.Map(splits, func(s Split) int { return len(s.Test) }), "rows", "the folds differ in size")
	}
	for _, class := range data.Distinct(y) {
		counts := data.Map(splits, func(s Split) int { return count(data.Take(y, s.Test), class) })
		if err := balanced(counts, "rows of class "+data.Show(class), "a class is not spread evenly over the folds"); err != nil {
			return err
		}
	}
	return nil
}

func count(y []float64, class float64) int {
	return len(data.Filter(y, func(label float64) bool { return label == class }))
}

func balanced(counts []int, what, cause string) error {
	if slices.Max(counts)-slices.Min(counts) > 1 {
		return &check.Miss{Got: "folds with " + data.ShowAll(counts) + " " + what, Want: "counts that differ by at most 1", Cause: cause}
	}
	return nil
}

// rounds reports whether got is want, rounded either way. If want is whole, the share's own rounding may move it by one.
func rounds(got int, share float64, of int) bool {
	want, n := share*float64(of), float64(of)
	low, high := min(want, n-(1-share)*n), max(want, n-(1-share)*n)
	return math.Floor(low) <= float64(got) && float64(got) <= math.Ceil(high)
}

func (s Scheme) holdoutSizes(splits []Split, y, groups []float64) error {
	for i, split := range splits {
		got, all, what := len(split.Test), len(y), "rows"
		if s.Grouped {
			got, all, what = len(data.Distinct(data.Take(groups, split.Test))), len(data.Distinct(groups)), "groups"
		}
		right := s.Share == 0 && got == s.M || s.Share > 0 && rounds(got, s.Share, all)
		if s.Stratified && !s.Grouped {
			if err := s.classShares(splits, i, y, right); err != nil {
				return err
			}
		} else if !right {
			want := fmt.Sprintf("%.6g of the %d %s to be tested, not %d", float64(s.M)+s.Share*float64(all), all, what, got)
			return bad(splits, i, want, "the wrong number of "+what+" is held out")
		}
	}
	return nil
}

// classShares lets each class round the claimed share or, if the whole test set has the right size, that set's own share.
func (s Scheme) classShares(splits []Split, i int, y []float64, rightSize bool) error {
	held := data.Take(y, splits[i].Test)
	for _, class := range data.Distinct(y) {
		got, all := count(held, class), count(y, class)
		if !rounds(got, s.Share, all) && (!rightSize || !rounds(got, float64(len(held))/float64(len(y)), all)) {
			want := fmt.Sprintf("%.6g of the %d rows of class %s to be tested, not %d", s.Share*float64(all), all, data.Show(class), got)
			return bad(splits, i, want, "a class does not have its share of the test set")
		}
	}
	return nil
}

// LikeCoins reports whether a coin for each of n rows could give a test set of this size.
func (s Scheme) LikeCoins(size, n int) bool { return !surprising(size, n, s.Share, s.Share) }

// TossesCoins tells a coin for each row from a size that is merely off. It asks for the test size at twelve
// numbers of rows, a step apart. Over a step, coins put the size off by a standard deviation of 31, whatever
// the seed, so the chance is below 0.14¹² < 1e-10 that they stay within five rows of the share throughout.
func (s Scheme) TossesCoins(mostRows int, testSize func(n int) (int, error)) (bool, error) {
	const steps = 12
	step := int(1000 / (s.Share * (1 - s.Share)))
	if steps*step > min(mostRows, 300_000) {
		return true, nil
	}
	for n := step; n <= steps*step; n += step {
		size, err := testSize(n)
		if err != nil || !s.LikeCoins(size, n) {
			return false, err
		}
		if math.Abs(float64(size)-s.Share*float64(n)) > 5 {
			return true, nil
		}
	}
	return false, nil
}
