package resample

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

type typedEstimator = run.Typed[split.Scheme, probe.Estimator]

// Estimator is the role of a function that estimates a learning rule's error from one sample. With a splitter's claim,
// it scores the test sets.
var Estimator = run.Role[split.Scheme, probe.Estimator]{
	Name:      "estimator",
	Arguments: []call.Argument{call.Model, call.X, call.Y},
	Results:   []string{"the estimate"},
	Options:   []string{"loss", "metric", "gap"},
	Claims: append(slices.Clip(Splitter.Claims),
		run.Is("apparent", split.Scheme{Design: split.Whole}),
		run.Is("loo", split.Scheme{Design: split.Folds}),
		run.Is("optimism-bootstrap", resampling),
		run.Is("loo-bootstrap", resampling),
		run.Is("632", resampling),
		run.Is("632plus", split.Scheme{Design: split.Bootstrap, Quadratic: true}),
	),
	Laws: run.Via(asEstimator, trainingRows, estimateRecomputed,
		run.Via(func(s *estimator) *splitter { return s.splitter }, fairResamples)[0]),
	Complete: func(t *typedEstimator) error {
		s := asEstimator(t)
		switch {
		case s.Quadratic && s.RowLoss == nil:
			return errors.New("632plus needs a loss, for its no-information rate")
		case s.Stratified && !s.Classes():
			return errors.New("a stratified claim needs a loss or a metric of classes; kfold:K accepts binned labels")
		}
		return s.complete()
	},
}

// withTrainingError has the formulas that hold the training error, by their claims. The others score held-out rows.
var withTrainingError = map[string]probe.Formula{
	"apparent": probe.Apparent, "optimism-bootstrap": probe.Optimism, "632": probe.Point632, "632plus": probe.Point632Plus,
}

// estimator is a subject with that role. Its splits are those of its fits.
type estimator struct {
	*splitter
	on         func(data.Case) probe.Estimator
	transforms func() error // asks the subject once
}

func asEstimator(t *typedEstimator) *estimator {
	s := &estimator{splitter: newSplitter(t.Prepared, t.Meaning), on: t.On}
	s.transforms = sync.OnceValue(s.findTransform)
	s.splitsOf = func(c data.Case) ([]split.Split, error) {
		e, err := s.estimate(c)
		return e.Splits, err
	}
	return s
}

// probed gives each test set rows enough for every class, and for a metric to be defined.
func probed(s *estimator) []gen.Kind {
	perFold := 3
	if s.Formula != nil {
		perFold = 12
	} else if s.Classes() {
		perFold = 5
	}
	return gen.Estimates(s.Scheme, s.columns(), s.Takes, perFold)
}

// observe runs a subject on a probe. A fault that the probe saw is reported ahead of the subject's own error.
func observe(s *run.Prepared, c data.Case, subject func(call.Fit) error) (probe.Record, error) {
	p, err := probe.New(c, s.Measure)
	if err != nil {
		return probe.Record{}, err
	}
	err = subject(p.Fit)
	record, unreadable := p.Record()
	s.Work += len(record.Fits)
	if check.Crashed(err) || unreadable == nil || errors.Is(unreadable, probe.ErrUnused) && err != nil {
		return record, err
	}
	return record, unreadable
}

// An estimate is an estimator's answer, with the probe's record and the splits that it shows.
type estimate struct {
	sample
	got    float64
	record probe.Record
}

func (s *estimator) estimate(c data.Case) (e estimate, err error) {
	if e.sample = s.sample(c); e.Short() || e.fewGroups() {
		return e, check.ErrSkip
	}
	e.record, err = observe(s.Prepared, c, func(model call.Fit) (err error) {
		e.got, err = s.on(c)(model, c.X, c.Y)
		return err
	})
	if s.InTime() {
		err = cmp.Or(err, e.record.TestOnAsked())
	}
	switch e.Splits = e.record.Splits(); {
	case s.Is(split.Bootstrap) && len(e.record.Fits) > 0 && len(e.Splits) == 0 && e.N < probe.BeyondChance &&
		!check.Crashed(err):
		err = check.ErrSkip // in a tiny sample every resample can hold every row
	case s.Formula != nil && check.IsNotFinite(err):
		err = nil // the metric may be undefined on a test set
	}
	return e, err
}

// ifRowsUnchanged lets a check fail only a subject that hands the probe its rows unchanged. On whole numbers
// a transformed row can land on another, so a failure is followed by a run on rows in general position.
func ifRowsUnchanged(judge func(estimate) error) func(*estimator, data.Case) error {
	return func(s *estimator, c data.Case) error {
		e, err := s.estimate(c)
		if err == nil {
			err = judge(e)
		}
		if check.Found(err) == nil && !errors.Is(err, probe.ErrTransformed) {
			return err
		}
		return cmp.Or(s.transforms(), err)
	}
}

func (s *estimator) findTransform() error {
	n := min(max(5*s.Least()+probe.BeyondChance, s.Shape.MinRows), s.Shape.MostRows())
	c := gen.Scattered(n, min(max(2, s.Shape.MinFeatures), gen.Limit(s.Shape.MaxFeatures)))
	c.Groups = data.Floats(data.UpTo(n))
	for i := 0; s.Grouped && !s.Groups && i < n; i++ {
		c.X[i][0] = c.Groups[i]
	}
	switch _, err := s.estimate(c); {
	case errors.Is(err, probe.ErrTransformed) && s.Is(split.Whole, split.Folds, split.Bootstrap):
		return probe.TransformedFirst(c, s.Is(split.Bootstrap), s.on(c))
	case errors.As(err, new(check.CannotTell)) || check.Crashed(err):
		return err
	}
	return nil
}

var trainingRows = run.Law[*estimator]{
	Name:        "training-rows",
	Statement:   "An estimator fits the model on the training sets that it claims, and on none that holds a held-out row.",
	Assumptions: "Rows have distinct features. The whole sample may be fitted besides, and a scheme may be repeated.",
	Kinds:       probed,
	Cases:       56,
	AnyTable:    true,
	Check:       ifRowsUnchanged(estimate.fitsAsClaimed),
}

func (e estimate) fitsAsClaimed() error {
	s := e.subject
	switch {
	case withTrainingError[s.Claim] != nil && len(e.Splits) == len(e.record.Fits):
		return check.Broken("no fit on the whole sample", "one, for the training error",
			"the training error comes from the wrong fit")
	case s.Is(split.Whole):
		return nil
	case len(e.Splits) == 0:
		return check.Broken("only fits on all rows", "fits that lack the rows they are scored on",
			"held-out rows leak into the fit")
	case s.Is(split.Bootstrap):
		return e.OutOfBag()
	}
	units, err := e.N, cmp.Or(e.Disjoint(), e.record.Unscored())
	if s.Grouped {
		units, err = data.Levels(e.Groups), cmp.Or(err, e.Together())
	}
	if s.Is(split.Folds, split.Purged) {
		err = cmp.Or(err, e.Partition(cmp.Or(s.K, units)))
	}
	if s.timed() && !s.Is(split.Purged) {
		err = cmp.Or(err, e.PastBeforeFuture())
	}
	switch {
	case err != nil || e.Tied():
		return err
	case s.InTime():
		return e.Gaps()
	}
	if err = e.Sizes(); err == nil || s.Stratified {
		return err
	}
	// An estimator may stratify without saying so, by its classes or by ranges of its labels.
	stratified := *e.Sample
	if stratified.Stratified = true; s.Classes() && s.M == 0 && stratified.Sizes() == nil || s.K > 0 && e.Binned() {
		return nil
	}
	return e.allowCoinTosses(err)
}

var estimateRecomputed = run.Law[*estimator]{
	Name:      "estimate-recomputed",
	Statement: "An estimate equals its definition, computed exactly from the fits that the estimator made.",
	Assumptions: "Rows have distinct features. Every accepted convention and every reading of the record is tried. " +
		"A metric is defined on each test set.",
	Kinds:    probed,
	AnyTable: true,
	Check:    ifRowsUnchanged(estimate.recompute),
}

func (e estimate) recompute() (err error) {
	s := e.subject
	if !s.Is(split.Whole) && len(e.Splits) == 0 {
		return e.fitsAsClaimed()
	}
	formula := withTrainingError[s.Claim]
	if formula == nil && s.Is(split.Bootstrap) {
		formula = probe.Err1
	} else if formula == nil {
		formula = probe.Validation
	}
	s.Conventions, err = e.record.Recompute(e.got, formula, s.Tolerance)
	return err
}
