// Package resample has the roles that split a sample or refit a model on it, with their laws: splitter, estimator,
// decomposition and shortcut.
package resample

import (
	"errors"
	"math/big"
	"sync"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

type (
	splitterFunc  = func(X [][]float64, y []float64) ([]split.Split, error)
	typedSplitter = run.Typed[split.Scheme, splitterFunc]
)

// Splitter is the role of a function that divides rows into training and test sets.
var Splitter = run.Role[split.Scheme, splitterFunc]{
	Name:      "splitter",
	Arguments: []call.Argument{call.X, call.Y},
	Options:   []string{"shuffled", "gap"},
	Claims: []run.Claim[split.Scheme]{
		withFolds("kfold:K", 2, split.Scheme{Design: split.Folds}),
		withFolds("stratified-kfold:K", 2, split.Scheme{Design: split.Folds, Stratified: true}),
		withFolds("group-kfold:K", 2, split.Scheme{Design: split.Folds, Grouped: true}),
		withShare("holdout:S", split.Scheme{}),
		run.Counted("holdout:M", 1, func(m int) split.Scheme { return split.Scheme{Design: split.Holdout, M: m} }),
		withShare("stratified-holdout:S", split.Scheme{Stratified: true}),
		withShare("group-holdout:S", split.Scheme{Grouped: true}),
		run.Is("bootstrap", split.Scheme{Design: split.Bootstrap}),
		run.Is("forward", split.Scheme{Design: split.Forward}),
		withFolds("forward:K", 1, split.Scheme{Design: split.Forward}),
		withFolds("purged-kfold:K", 2, split.Scheme{Design: split.Purged}),
	},
	Laws: run.Via(asSplitter, outOfBag, disjointSides, foldsPartition, splitSizes, groupsStayTogether,
		pastBeforeFuture, gapKept, fairResamples, fairShuffles),
	Complete: completeSplitter,
}

func withFolds(form string, least int, scheme split.Scheme) run.Claim[split.Scheme] {
	return run.Counted(form, least, func(k int) split.Scheme {
		scheme := scheme
		scheme.K = k
		return scheme
	})
}

func withShare(form string, scheme split.Scheme) run.Claim[split.Scheme] {
	return run.Numbered(form, "a share from 0.01 to 0.99", func(share *big.Rat) (split.Scheme, bool) {
		scheme := scheme
		scheme.Design, scheme.Share = split.Holdout, frac.Float(share)
		return scheme, 0.01 <= scheme.Share && scheme.Share <= 0.99
	})
}

// splitter is a subject that returns splits, or an estimator, whose fits reveal its splits.
type splitter struct {
	*run.Prepared
	split.Scheme
	splitsOf    func(data.Case) ([]split.Split, error)
	tossesCoins func() error // asks the subject once
}

// newSplitter completes the claimed scheme from the options.
func newSplitter(p *run.Prepared, scheme split.Scheme) *splitter {
	scheme.Gap = p.Gap
	scheme.Grouped = scheme.Grouped || p.Groups && scheme.Is(split.Folds, split.Holdout)
	s := &splitter{Prepared: p, Scheme: scheme}
	s.tossesCoins = sync.OnceValue(func() error {
		return s.TossesCoins(s.Shape.MostRows(), func(n int) (int, error) {
			splits, err := s.splitsOf(gen.Numbered(n, s.Shape.MinFeatures, 1))
			if len(splits) == 0 || err != nil {
				return 0, err
			}
			return len(splits[0].Test), nil
		})
	})
	return s
}

func asSplitter(t *typedSplitter) *splitter {
	s := newSplitter(t.Prepared, t.Meaning)
	s.splitsOf = func(c data.Case) ([]split.Split, error) {
		splits, err := t.On(c)(c.X, c.Y)
		if err != nil {
			return nil, err
		}
		s.Work += len(splits) * len(c.X) / run.RowsPerCall
		return splits, (&split.Sample{N: len(c.X), Splits: splits}).InRange()
	}
	return s
}

func completeSplitter(t *typedSplitter) error {
	s := asSplitter(t)
	if s.Gap > 0 && !s.InTime() || s.Shuffled && s.InTime() {
		return errors.New("gap is for the claims forward and purged-kfold, and shuffled for the others")
	}
	s.Measure = check.Losses[check.ZeroOne]
	s.setVaries()
	if s.Grouped && (s.Stratified || s.Is(split.Folds)) {
		s.Unchecked = append(s.Unchecked, "groups: the sizes and class shares of the test sets are not checked")
	}
	if s.Shuffled && !s.shuffles() {
		s.Unchecked = append(s.Unchecked, "shuffled: no law of this claim checks that calls differ")
	} else if !s.Shuffled && s.shuffles() {
		s.Unchecked = append(s.Unchecked, "a shuffle is not checked without the option shuffled")
	}
	return nil
}

func (s *splitter) timed() bool { return s.InTime() || s.Time && s.Is(split.Holdout) }

// shuffles reports whether a shuffle comes before the split.
func (s *splitter) shuffles() bool { return !s.Is(split.Bootstrap) && !s.timed() }

func (s *splitter) setVaries() {
	if s.Grouped {
		s.Varies = append(s.Varies, "groups")
	}
	if s.timed() {
		s.Varies = append(s.Varies, "time")
	}
}

func (s *splitter) columns() gen.Columns {
	return gen.Columns{Groups: s.Groups, Time: s.Time && s.timed()}
}

// A sample is a case as the rules on splits see it, beside the subject that splits it.
type sample struct {
	*split.Sample
	subject *splitter
}

// sample has no splits yet. Without those options, the groups are the first feature and the rows are in time order.
func (s *splitter) sample(c data.Case) sample {
	if !s.Groups {
		c.Groups = data.Column(c.X, 0)
	}
	if !s.Time || c.Time == nil {
		c.Time = data.Floats(data.UpTo(len(c.X)))
	}
	return sample{&split.Sample{Scheme: s.Scheme, N: len(c.X), Y: c.Y, Groups: c.Groups, Time: c.Time}, s}
}

// fewGroups reports whether there are too few groups for a scheme that splits by them.
func (z sample) fewGroups() bool { return z.Grouped && data.Levels(z.Groups) < z.Least() }

// allowCoinTosses drops a finding about the size of a hold-out if the subject may have tossed a coin for each row.
func (z sample) allowCoinTosses(finding error) error {
	if finding == nil || z.Share == 0 || z.Stratified || z.Grouped || z.subject.timed() ||
		!data.All(z.Splits, func(one split.Split) bool { return z.LikeCoins(len(one.Test), z.N) }) ||
		errors.Is(z.subject.tossesCoins(), split.ErrNoCoins) {
		return finding
	}
	z.Convention = "a coin for each row"
	return z.subject.tossesCoins()
}
