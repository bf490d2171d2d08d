package props

import (
	"errors"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// RoleSplitter is the role of a [Splitter].
const RoleSplitter Role = "splitter"

// Split holds row indices, counted from 0.
type Split struct{ Train, Test []int }

// SplitterFunc returns pairs of training and test rows.
type SplitterFunc = func(X [][]float64, y []float64) ([]Split, error)

// Splitter divides rows into training and test sets. The claim is "kfold:K", "stratified-kfold:K",
// "group-kfold:K", "holdout:M", "bootstrap", "forward:K" or "purged-kfold:K"; or, with a share S such as 0.25,
// "holdout:S", "stratified-holdout:S" or "group-holdout:S". Without the options Groups and Time,
// the group is in column 0 and the rows are in time order.
func Splitter(name, claim string, split SplitterFunc) Subject {
	return Subject{Name: name, Role: RoleSplitter, Claim: claim, Func: split}
}

var splitterRole = role{
	name:      RoleSplitter,
	signature: reflect.TypeFor[SplitterFunc](),
	arguments: []string{"X", "y"},
	options:   []string{"shuffled", "gap"},
	claims: []claim{
		counted("kfold:K", 2, func(k int) split.Scheme { return split.Scheme{Design: split.Folds, K: k} }),
		counted("stratified-kfold:K", 2, func(k int) split.Scheme { return split.Scheme{Design: split.Folds, K: k, Stratified: true} }),
		counted("group-kfold:K", 2, func(k int) split.Scheme { return split.Scheme{Design: split.Folds, K: k, Grouped: true} }),
		shared("holdout:S", func(share float64) split.Scheme { return split.Scheme{Design: split.Holdout, Share: share} }),
		counted("holdout:M", 1, func(m int) split.Scheme { return split.Scheme{Design: split.Holdout, M: m} }),
		shared("stratified-holdout:S", func(share float64) split.Scheme {
			return split.Scheme{Design: split.Holdout, Share: share, Stratified: true}
		}),
		shared("group-holdout:S", func(share float64) split.Scheme {
			return split.Scheme{Design: split.Holdout, Share: share, Grouped: true}
		}),
		is("bootstrap", split.Scheme{Design: split.Bootstrap}),
		counted("forward:K", 1, func(k int) split.Scheme { return split.Scheme{Design: split.Forward, K: k} }),
		counted("purged-kfold:K", 2, func(k int) split.Scheme { return split.Scheme{Design: split.Purged, K: k} }),
	},
	laws: []law{outOfBag, disjointSides, foldsPartition, splitSizes, groupsStayTogether, pastBeforeFuture, gapKept, fairResamples(splitsOf), fairShuffles},
	complete: func(s *subject) error {
		scheme := s.scheme()
		inTime := scheme.Design == split.Forward || scheme.Design == split.Purged
		if s.Gap > 0 && !inTime || s.Shuffled && inTime {
			return errors.New("gap is for forward:K and purged-kfold:K, and shuffled for the other claims")
		}
		scheme.Gap = s.Gap
		scheme.Grouped = scheme.Grouped || s.Groups && (scheme.Design == split.Folds || scheme.Design == split.Holdout)
		s.meaning, s.measure = scheme, losses[ZeroOne]
		return nil
	},
	judges: func(s *subject) (columns []string) {
		if s.scheme().Grouped {
			columns = append(columns, "groups")
		}
		if timed(s) {
			columns = append(columns, "time")
		}
		return columns
	},
	unchecked: func(s *subject) (notes []string) {
		scheme := s.scheme()
		if scheme.Grouped && (scheme.Stratified || scheme.Design == split.Folds) {
			notes = append(notes, "groups: the sizes and class shares of the test sets are not checked")
		}
		switch shuffles := scheme.Design != split.Bootstrap && !timed(s); {
		case s.Shuffled && !shuffles:
			notes = append(notes, "shuffled: no law of this claim checks that calls differ")
		case shuffles && !s.Shuffled:
			notes = append(notes, "a shuffle is not checked without the option shuffled")
		}
		return notes
	},
}

func (s *subject) scheme() split.Scheme {
	return s.meaning.(interface{ Splitting() split.Scheme }).Splitting()
}

func timed(s *subject) bool {
	design := s.scheme().Design
	return design == split.Forward || design == split.Purged || s.Time && design == split.Holdout
}

// splitSamples limits the samples of a splitter to the subjects that a test accepts.
func splitSamples(test func(*subject) bool) func(*subject) []gen.Kind {
	return func(s *subject) []gen.Kind {
		if !test(s) {
			return nil
		}
		return gen.Splits(s.scheme(), gen.Columns{Groups: s.Groups, Time: s.Time && timed(s)})
	}
}

func designed(designs ...split.Design) func(*subject) []gen.Kind {
	return splitSamples(func(s *subject) bool { return slices.Contains(designs, s.scheme().Design) })
}

// splitSample is a case as the rules on splits see it.
type splitSample struct {
	split.Scheme
	splits          []split.Split
	n               int
	y, groups, time []float64
}

// short reports whether there are too few times for the gap.
func (z splitSample) short() bool { return len(data.Distinct(z.time)) < z.Least() }

// onSplits makes a check of a rule about a splitter's answer. Indices out of range fail whatever the rule.
func onSplits(rule func(*subject, splitSample) (convention string, err error)) func(*subject, data.Case) ([]string, error) {
	return func(s *subject, c data.Case) ([]string, error) {
		c = c.Expanded()
		if len(c.Y) == 0 {
			return nil, ErrSkip
		}
		z := splitSample{Scheme: s.scheme(), n: len(c.X), y: c.Y, groups: data.Column(c.X, 0), time: data.Floats(data.UpTo(len(c.X)))}
		if s.Groups {
			z.groups = c.Groups
		}
		if s.Time && c.Time != nil {
			z.time = c.Time
		}
		if len(data.Distinct(z.time)) < z.WithoutGap().Least() || z.Grouped && (len(data.Distinct(z.groups)) < z.Least() || !data.Multiples(z.groups, 1)) {
			return nil, ErrSkip
		}
		var err error
		if z.splits, err = splitsOf(s, c); len(z.splits) == 0 && z.short() && !errors.Is(err, ErrProcess) {
			return nil, ErrSkip
		} else if err != nil {
			return nil, err
		}
		convention, err := rule(s, z)
		return []string{convention}, err
	}
}

// splitting returns the splits that a subject makes of a case.
type splitting = func(*subject, data.Case) ([]split.Split, error)

func splitsOf(s *subject, c data.Case) ([]split.Split, error) {
	answer, err := bind[SplitterFunc](s, c)(c.X, c.Y)
	if err != nil {
		return nil, err
	}
	s.work += len(answer) * len(c.X) / rowsPerCall
	splits := data.Map(answer, func(s Split) split.Split { return split.Split(s) })
	return splits, split.InRange(splits, len(c.X))
}

// unlessCoins excuses a miss in the sizes of a plain hold-out by share, if a coin for each row explains it.
func (s *subject) unlessCoins(miss error, splits []split.Split, n int, splitsOf splitting) (convention string, err error) {
	scheme := s.scheme()
	if miss == nil || scheme.Share == 0 || scheme.Stratified || scheme.Grouped || timed(s) ||
		!data.All(splits, func(one split.Split) bool { return scheme.LikeCoins(len(one.Test), n) }) {
		return "", miss
	}
	err = s.once("coins", func() error {
		return scheme.TossesCoins(gen.Limit(s.Shape.MaxRows), func(n int) (int, error) {
			splits, err := splitsOf(s, gen.Numbered(n, s.Shape.MinFeatures, 1))
			if len(splits) == 0 || err != nil {
				return 0, err
			}
			return len(splits[0].Test), nil
		})
	})
	if errors.Is(err, split.ErrNoCoins) {
		return "", miss
	}
	return "a coin for each row", err
}
