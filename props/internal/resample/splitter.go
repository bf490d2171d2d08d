// Package resample has the roles that split a sample or refit a model on it, with their laws: splitter, estimator,
// decomposition and shortcut.
package resample

import (
	"errors"
	"math/big"
	"strings"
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
		withFolds("kfold:K", 2, split.Folds),
		withFolds("stratified-kfold:K", 2, split.Folds),
		withFolds("group-kfold:K", 2, split.Folds),
		withShare("holdout:S"),
		run.Counted("holdout:M", 1, func(m int) split.Scheme { return split.Scheme{Design: split.Holdout, M: m} }),
		withShare("stratified-holdout:S"),
		withShare("group-holdout:S"),
		run.Is("bootstrap", resampling),
		run.Is("forward", split.Scheme{Design: split.Forward}),
		withFolds("forward:K", 1, split.Forward),
		withFolds("purged-kfold:K", 2, split.Purged),
	},
	Laws: run.Via(asSplitter, outOfBag, disjointSides, foldsPartition, splitSizes, groupsStayTogether,
		pastBeforeFuture, gapKept, fairResamples, fairShuffles),
	Complete: completeSplitter,
}

var resampling = split.Scheme{Design: split.Bootstrap}

func withFolds(form string, least int, design split.Design) run.Claim[split.Scheme] {
	return run.Counted(form, least, func(k int) split.Scheme { return split.Scheme{Design: design, K: k} })
}

func withShare(form string) run.Claim[split.Scheme] {
	return run.Numbered(form, "a share from 0.01 to 0.99", func(number *big.Rat) (split.Scheme, bool) {
		share := frac.Float(number)
		return split.Scheme{Design: split.Holdout, Share: share}, 0.01 <= share && share <= 0.99
	})
}

// splitter is a subject that returns splits, or an estimator, whose fits reveal its splits.
type splitter struct {
	*run.Prepared
	split.Scheme
	splitsOf    func(data.Case) ([]split.Split, error)
	tossesCoins func() error // asks the subject once
}

// newSplitter completes a scheme from the first word of the claim, and from the options.
func newSplitter(p *run.Prepared, scheme split.Scheme) *splitter {
	scheme.Gap, scheme.Stratified = p.Gap, strings.HasPrefix(p.Claim, "stratified-")
	scheme.Grouped = strings.HasPrefix(p.Claim, "group-") || p.Groups && scheme.Is(split.Folds, split.Holdout)
	s := &splitter{Prepared: p, Scheme: scheme}
	s.tossesCoins = sync.OnceValue(func() error { return s.TossesCoins(s.Shape.MostRows(), s.onNumbered(1)) })
	return s
}

// onNumbered has the subject split numbered rows, whose labels the seed orders.
func (s *splitter) onNumbered(seed uint64) split.Splitter {
	return func(n int) ([]split.Split, error) { return s.splitsOf(gen.Numbered(n, s.Shape.MinFeatures, seed)) }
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
	if s.Shuffled && s.InTime() {
		return errors.New("the claims forward and purged-kfold cannot be shuffled")
	}
	s.Measure = check.Losses[check.ZeroOne]
	if s.Grouped && (s.Stratified || s.Is(split.Folds)) {
		s.Unchecked = append(s.Unchecked, "groups: the sizes and class shares of the test sets are not checked")
	}
	if s.Shuffled && !s.shuffles() {
		s.Unchecked = append(s.Unchecked, "shuffled: no law of this claim checks that calls differ")
	} else if !s.Shuffled && s.shuffles() {
		s.Unchecked = append(s.Unchecked, "a shuffle is not checked without the option shuffled")
	}
	return s.complete()
}

func (s *splitter) timed() bool { return s.InTime() || s.Time && s.Is(split.Holdout) }

// shuffles reports whether a shuffle comes before the split.
func (s *splitter) shuffles() bool { return !s.Is(split.Bootstrap) && !s.timed() }

// complete does for a splitter and an estimator what both need.
func (s *splitter) complete() error {
	if s.Gap > 0 && !s.InTime() {
		return errors.New("gap is for the claims forward and purged-kfold")
	}
	if s.Grouped {
		s.Varies = append(s.Varies, "groups")
	}
	if s.timed() {
		s.Varies = append(s.Varies, "time")
	}
	return nil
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
