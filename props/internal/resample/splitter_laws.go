package resample

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

type splitLaw = run.Law[*splitter]

// onSplits completes a law that applies a rule to a splitter's answer on any table.
// Indices out of range fail whatever the rule.
func onSplits(law splitLaw, rule func(sample) error) splitLaw {
	law.Kinds = func(s *splitter) []gen.Kind { return gen.Splits(s.Scheme, s.columns()) }
	law.Cases, law.AnyTable = cmp.Or(law.Cases, 200), true
	law.Check = func(s *splitter, c data.Case) (err error) {
		c = c.Expanded()
		z := s.sample(c)
		if len(c.Y) == 0 || data.Levels(z.Time) < s.WithoutGap().Least() || z.fewGroups() ||
			s.Grouped && !data.Multiples(z.Groups, 1) {
			return check.ErrSkip
		}
		if z.Splits, err = s.splitsOf(c); len(z.Splits) == 0 && z.Short() && !check.Crashed(err) {
			return check.ErrSkip
		} else if err == nil {
			err = rule(z)
		}
		s.Conventions = []string{z.Convention}
		return err
	}
	return law
}

const rowsEnough = "There are rows enough for the claim."

var outOfBag = onSplits(splitLaw{
	Name:        "out-of-bag",
	Statement:   "A resample has n rows, and is tested on exactly the rows that it lacks.",
	Assumptions: "None.",
	Applies:     func(s *splitter) bool { return s.Is(split.Bootstrap) },
	Cases:       48,
}, sample.OutOfBag)

var disjointSides = onSplits(splitLaw{
	Name:        "disjoint-sides",
	Statement:   "A split has rows on both sides, and no row twice.",
	Assumptions: rowsEnough + " A coin for each row may leave a side empty.",
	Applies:     func(s *splitter) bool { return s.Is(split.Folds, split.Holdout, split.Forward, split.Purged) },
}, func(z sample) error {
	if z.Short() {
		return check.ErrSkip
	} else if slices.ContainsFunc(z.Splits, split.Split.Empty) {
		return z.allowCoinTosses(z.Disjoint())
	}
	return z.Disjoint()
})

var foldsPartition = onSplits(splitLaw{
	Name:        "folds-partition",
	Statement:   "K folds test every row once, and each trains on all the other rows.",
	Assumptions: "There are at least K rows, or groups. The folds may be repeated, and purged folds train on fewer rows.",
	Applies:     func(s *splitter) bool { return s.Is(split.Folds, split.Purged) },
}, func(z sample) error {
	if z.Short() {
		return check.ErrSkip
	} else if z.Is(split.Purged) {
		return z.Partition(z.K)
	}
	return cmp.Or(z.Partition(z.K), z.Complementary())
})

var splitSizes = onSplits(splitLaw{
	Name: "split-sizes",
	Statement: "A hold-out tests M rows, or its share of the rows, of each class or of the groups; " +
		"folds differ by at most one row, of each class if they are stratified.",
	Assumptions: rowsEnough + " A share may be rounded either way, and a plain hold-out may toss a coin for each row.",
	Applies:     func(s *splitter) bool { return s.Is(split.Holdout) || s.Is(split.Folds) && !s.Grouped },
}, func(z sample) error {
	if err := z.Complementary(); err != nil && z.Is(split.Holdout) {
		return err
	} else if z.Tied() {
		return check.ErrSkip
	}
	return z.allowCoinTosses(z.Sizes())
})

var groupsStayTogether = onSplits(splitLaw{
	Name:        "groups-stay-together",
	Statement:   "No group has rows on both sides of a split.",
	Assumptions: "Groups are whole numbers, and there are enough of them for the claim.",
	Applies:     func(s *splitter) bool { return s.Grouped },
}, sample.Together)

var pastBeforeFuture = onSplits(splitLaw{
	Name:      "past-before-future",
	Statement: "Each of K forward splits, or a hold-out in time, trains on no row that is later than a test row.",
	Assumptions: "Gaps, sliding windows and overlapping test periods are accepted. " +
		"Rows of one time may fall on both sides.",
	Applies: func(s *splitter) bool { return s.timed() && !s.Is(split.Purged) },
}, sample.PastBeforeFuture)

var gapKept = onSplits(splitLaw{
	Name:        "gap-kept",
	Statement:   "No training row lies within G places in time of a test row, and a purged fold is one block of time.",
	Assumptions: "No two rows have one time. A wider gap is accepted.",
	Applies:     func(s *splitter) bool { return s.Gap > 0 || s.Is(split.Purged) },
	Cases:       100,
}, func(z sample) error {
	if z.Tied() {
		return check.ErrSkip
	}
	return z.Gaps()
})

var fairResamples = splitLaw{
	Name:      "fair-resamples",
	Statement: "A bootstrap leaves each row out of about 1/e of its resamples.",
	Assumptions: "The distinct resamples of one sample are independent, and a draw takes two random numbers at most " +
		"on average. A false alarm has probability below 1e-9.",
	Applies: func(s *splitter) bool { return s.Is(split.Bootstrap) && s.Shape.MostRows() >= probe.BeyondChance },
	Kinds: func(*splitter) []gen.Kind {
		return []gen.Kind{
			gen.Ordinary("two equal classes", func(r *gen.Source) data.Case { return data.Case{Seed: r.Uint64()} }),
		}
	},
	Cases: 1,
	Check: func(s *splitter, c data.Case) (err error) {
		s.Bound, err = s.onNumbered(c.Seed).FairResamples(
			max(probe.BeyondChance, s.Shape.MinRows), min(s.Shape.MostRows(), s.MostRows()))
		return err
	},
}

// leastShuffles is the number of calls that even a slow splitter gets. The calls are judged then, and whenever their
// number has doubled. So the clock can shorten a pass, but a failure is the same on every machine.
const leastShuffles = 1000

var fairShuffles = splitLaw{
	Name: "fair-shuffles",
	Statement: "A shuffled splitter is as likely to put each row in each test set, and each pair of rows in one, " +
		"and its calls differ.",
	Assumptions: "Calls are independent. Rows are compared within a class, and groups of one size with each other. " +
		"A false alarm has probability below 1e-9.",
	Applies: func(s *splitter) bool { return s.Shuffled && s.shuffles() },
	Kinds:   func(s *splitter) []gen.Kind { return gen.Shuffles(s.Scheme, s.Groups) },
	Cases:   1,
	Check:   shufflesAreFair,
}

func shufflesAreFair(s *splitter, c data.Case) error {
	if !gen.Shuffled(c, s.Scheme, s.Groups) {
		return check.ErrSkip
	}
	unit, size := "row", 1
	if s.Grouped {
		unit, size = "group", gen.GroupSize
	}
	var calls [][]int
	classes := data.Times(len(c.X)/size, func(u int) float64 { return c.Y[u*size] })
	k, equalRepeats := max(s.K, 1), true
	for goal := leastShuffles; len(calls) < c.N && (calls == nil || !s.Late()); goal *= 2 {
		for len(calls) < min(goal, c.N) {
			splits, err := s.splitsOf(c)
			if err != nil {
				return err
			}
			sets := slices.Repeat([]int{-1}, len(classes))
			first := len(calls) % max(len(splits)/k, 1) * k // the calls take the repeats in turn
			for set, one := range splits[first:min(len(splits), first+k)] {
				for _, row := range one.Test {
					sets[row/size] = set
				}
			}
			calls = append(calls, sets)
			equalRepeats = equalRepeats && len(splits) > k && slices.Equal(splits[0].Test, splits[k].Test)
		}
		if equalRepeats {
			return check.Broken(fmt.Sprintf("equal repeats in each of %d calls", len(calls)), "a fresh draw for each",
				"the repeats of one call are the same")
		}
		bound, err := split.Shuffles(calls, classes, unit)
		if err != nil {
			return err
		} else if s.Bound == "" || c.On == data.Degenerate { // the few rows get the most calls
			s.Bound = bound
		}
	}
	return nil
}
