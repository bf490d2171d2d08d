package split

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// Sizes checks the sizes of the test sets. Folds of groups may have any.
func (s *Sample) Sizes() (err error) {
	switch {
	case s.Is(Holdout):
		for i := range s.Splits {
			err = cmp.Or(err, s.holdoutSize(i))
		}
	case s.Grouped:
	case s.Stratified:
		for _, class := range data.Distinct(s.Y) {
			err = cmp.Or(err, balanced(s.tested(class, class), "rows of class "+data.Show(class),
				"a class is not spread evenly over the folds"))
		}
	default:
		err = balanced(s.tested(math.Inf(-1), math.Inf(1)), "rows", "the folds differ in size")
	}
	return err
}

// tested counts the labels from low to high in each test set.
func (s *Sample) tested(low, high float64) []int {
	return data.Map(s.Splits, func(one Split) int { return count(data.Take(s.Y, one.Test), low, high) })
}

func count(y []float64, low, high float64) int {
	return floats.Count(func(label float64) bool { return low <= label && label <= high }, y)
}

func balanced(counts []int, what, cause string) error {
	if slices.Max(counts)-slices.Min(counts) > 1 {
		return check.Broken("folds with "+data.ShowAll(counts)+" "+what, "counts that differ by at most 1", cause)
	}
	return nil
}

// Binned reports whether the labels can be cut into at most five ranges, each spread evenly over the first K folds.
// That is how folds are stratified on a number.
func (s *Sample) Binned() bool {
	values := data.Distinct(s.Y)
	fewest := []int{0} // the ranges that cover so many values
	for _, high := range values {
		ranges := 6
		for start, before := range fewest {
			if before+1 < ranges && balanced(s.tested(values[start], high)[:s.K], "", "") == nil {
				ranges = before + 1
			}
		}
		fewest = append(fewest, ranges)
	}
	return fewest[len(values)] <= 5
}

// rounds reports whether got is a share of so many, rounded either way.
// If that is whole, the share's own rounding may move it by one.
func rounds(got int, share float64, of int) bool {
	n := float64(of)
	a, b := share*n, n-(1-share)*n
	return int(min(a, b)) <= got && got <= int(math.Ceil(max(a, b)))
}

// holdoutSize checks test set i. If it is stratified, each class may round the claimed share or, if the whole test set
// has the right size, that set's own share.
func (s *Sample) holdoutSize(i int) error {
	test := s.Splits[i].Test
	got, all, what := len(test), s.N, "rows"
	if s.Grouped {
		got, all, what = data.Levels(data.Take(s.Groups, test)), data.Levels(s.Groups), "groups"
	}
	right := s.Share == 0 && got == s.M || s.Share > 0 && rounds(got, s.Share, all)
	wrong := func(cause string) error {
		return s.wrong(i, cause, "%.6g of the %d %s to be tested, rounded either way, not %d",
			float64(s.M)+s.Share*float64(all), all, what, got)
	}
	if !s.Stratified || s.Grouped {
		if right {
			return nil
		}
		return wrong("the wrong number of " + what + " is held out")
	}
	for _, class := range data.Distinct(s.Y) {
		got, all = count(data.Take(s.Y, test), class, class), count(s.Y, class, class)
		what = "rows of class " + data.Show(class)
		if !rounds(got, s.Share, all) && (!right || !rounds(got, float64(len(test))/float64(s.N), all)) {
			return wrong("a class does not have its share of the test set")
		}
	}
	return nil
}

// LikeCoins reports whether a coin for each of n rows could give a test set of this size.
func (s Scheme) LikeCoins(size, n int) bool { return !surprising(size, n, s.Share, s.Share) }

// ErrNoCoins says that a hold-out does not toss a coin for each row.
var ErrNoCoins = errors.New("the size of the test set is fixed by the number of rows")

// TossesCoins decides whether a hold-out tosses a coin for each row, or just has the wrong size. It splits thirteen
// samples of evenly rising size. Under a fixed rule the test set grows by the same amount at each step, within a row or
// two. Under coins each step has a standard deviation of 31, so all stay within five rows with probability below
// 0.14¹².
func (s Scheme) TossesCoins(mostRows int, f Splitter) error {
	const steps = 13
	enough := int(1000 / (s.Share * (1 - s.Share)))
	step, last, growth, rough := min(enough, mostRows/steps, 25_000), 0, 0, false
	for i := 1; i <= steps && step >= 20*s.Least(); i++ {
		splits, err := f(i * step)
		if err != nil || len(splits) == 0 || !s.LikeCoins(len(splits[0].Test), i*step) {
			return cmp.Or(err, ErrNoCoins)
		}
		size := len(splits[0].Test)
		rough = rough || i > 1 && math.Abs(float64(size-last-growth)) > 5
		last, growth = size, size-last
	}
	switch {
	case rough:
		return nil
	case step < enough:
		return check.CannotTell("the test set is not the claimed share, " +
			"and telling that from a coin for each row takes more rows than can be tried")
	}
	return ErrNoCoins
}
