package split

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// Split holds row indices, counted from 0.
type Split struct{ Train, Test []int }

// Empty reports whether a side has no row.
func (s Split) Empty() bool { return len(s.Train) == 0 || len(s.Test) == 0 }

// A Sample is N rows, and the splits that a subject has made of them. Its methods are the rules.
type Sample struct {
	Scheme
	N               int
	Y, Groups, Time []float64
	Splits          []Split

	Convention string // the accepted convention that a rule has seen, if any
}

// Short reports whether there are too few times for the scheme, with its gap.
func (s *Sample) Short() bool { return data.Levels(s.Time) < s.Least() }

// Tied reports whether two rows have one time. A gap or a cut then has no one place.
func (s *Sample) Tied() bool { return data.Levels(s.Time) < s.N }

// Counts says how often each of n rows is listed.
func Counts(n int, lists ...[]int) []int {
	counts := make([]int, n)
	for _, row := range slices.Concat(lists...) {
		counts[row]++
	}
	return counts
}

// Lacking returns the rows whose count is 0.
func Lacking(counts []int) []int {
	return data.Where(len(counts), func(row int) bool { return counts[row] == 0 })
}

func (s *Sample) tests() [][]int {
	return data.Map(s.Splits, func(one Split) []int { return one.Test })
}

// wrong is the finding that split i is not as wanted.
func (s *Sample) wrong(i int, cause, want string, args ...any) error {
	one := s.Splits[i]
	return check.Broken(fmt.Sprintf("split %d: train %s, test %s", i, data.ShowAll(one.Train), data.ShowAll(one.Test)),
		fmt.Sprintf(want, args...), cause)
}

// InRange checks that there is a split, and that every index is a row's.
func (s *Sample) InRange() error {
	if len(s.Splits) == 0 {
		return check.Broken("no splits", "at least one, or an error", "nothing is tested")
	}
	for i, one := range s.Splits {
		if !data.All(slices.Concat(one.Train, one.Test), func(row int) bool { return 0 <= row && row < s.N }) {
			return s.wrong(i, "an index is out of range", "rows from 0 to %d", s.N-1)
		}
	}
	return nil
}

// Disjoint checks that each split has rows on both sides, and no row twice.
func (s *Sample) Disjoint() error {
	for i, one := range s.Splits {
		if one.Empty() {
			return s.wrong(i, "a training or test set is empty", "rows on both sides")
		}
		if counts := Counts(s.N, one.Train, one.Test); slices.Max(counts) > 1 {
			return s.wrong(i, "a row is on both sides, or twice on one", "row %d once", slices.Index(counts, slices.Max(counts)))
		}
	}
	return nil
}

// Complementary checks that each training set is all the rows outside the test set.
func (s *Sample) Complementary() error {
	for i, one := range s.Splits {
		if row := slices.Index(Counts(s.N, one.Train, one.Test), 0); row >= 0 {
			return s.wrong(i, "a row is in neither set", "row %d on one side", row)
		}
	}
	return nil
}

// Partition checks that the test sets are whole rounds of k folds, each round testing every row once.
func (s *Sample) Partition(k int) error {
	rounds, counts := len(s.Splits)/k, Counts(s.N, s.tests()...)
	if len(s.Splits)%k != 0 || rounds > 1 && slices.Max(counts) == 1 {
		return check.Broken(fmt.Sprint(len(s.Splits), " folds"), fmt.Sprint(k, ", or whole repeats of as many"),
			"the number of folds is wrong")
	}
	for row, count := range counts {
		if count != rounds {
			return check.Broken(fmt.Sprintf("row %d held out %d times", row, count), fmt.Sprint(rounds),
				"the folds are no partition of the rows")
		}
	}
	if rounds > 1 {
		s.Convention = fmt.Sprintf("the folds are repeated %d times", rounds)
	}
	return nil
}

// OutOfBag checks that each test set is the rows that its resample lacks.
func (s *Sample) OutOfBag() error {
	for i, one := range s.Splits {
		if want := Lacking(Counts(s.N, one.Train)); !slices.Equal(slices.Sorted(slices.Values(one.Test)), want) {
			return s.wrong(i, "the test rows are not those that the resample lacks", "test %s", data.ShowAll(want))
		}
		if len(one.Train) != s.N {
			return s.wrong(i, "a resample is not the size of the sample", "%d training rows", s.N)
		}
	}
	return nil
}

// Together checks that each group is on one side of each split.
func (s *Sample) Together() error {
	for i, one := range s.Splits {
		held := data.Set(data.Take(s.Groups, one.Test))
		for _, group := range data.Take(s.Groups, one.Train) {
			if held[group] {
				return s.wrong(i, "a group is on both sides", "group %s on one side", data.Show(group))
			}
		}
	}
	return nil
}
