package split

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// PastBeforeFuture checks that no training row is later than a test row.
func (s *Sample) PastBeforeFuture() error {
	if s.Is(Forward) && s.K > 0 && len(s.Splits) != s.K && !s.Short() {
		return check.Broken(fmt.Sprint(len(s.Splits), " splits"), fmt.Sprint(s.K), "the number of splits is wrong")
	}
	for i, one := range s.Splits {
		if one.Empty() {
			continue
		}
		switch last, first := slices.Max(data.Take(s.Time, one.Train)), slices.Min(data.Take(s.Time, one.Test)); {
		case last > first:
			return s.wrong(i, "the model is trained on the future", "every training row before every test row")
		case s.Is(Forward) && data.Any(i, func(j int) bool { return slices.Equal(s.Splits[j].Test, one.Test) }):
			return s.wrong(i, "two splits test the same period", "another period")
		case last == first:
			s.Convention = "rows of one time may fall on both sides"
		}
	}
	if s.Is(Forward) && slices.Max(Counts(s.N, s.tests()...)) > 1 {
		s.Convention = "test periods overlap"
	}
	return nil
}

// Gaps checks that each training row is more than Gap places in time from each test row, and a purged fold is one
// block. Times must be distinct.
func (s *Sample) Gaps() error {
	order := make([]int, s.N)
	floats.Argsort(slices.Clone(s.Time), order)
	for i, one := range s.Splits {
		trained, tested := data.Set(one.Train), data.Set(one.Test)
		places := data.Where(s.N, func(place int) bool { return tested[order[place]] })
		for _, place := range places {
			if s.Is(Purged) && places[len(places)-1]-places[0] >= len(places) {
				return s.wrong(i, "a test set is not one block of time", "consecutive test rows")
			}
			for _, near := range order[max(place-s.Gap, 0):min(place+s.Gap+1, s.N)] {
				if trained[near] {
					return s.wrong(i, "the gap between training and test rows is too short",
						"no training on row %d, which is within %d places of test row %d", near, s.Gap, order[place])
				}
			}
		}
	}
	return nil
}
