package resample

import (
	"cmp"
	"errors"
	"sync"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

type (
	estimatorFunc  = func(model call.Fit, X [][]float64, y []float64) (float64, error)
	typedEstimator = run.Typed[estimation, estimatorFunc]
)

// estimation is the meaning of an estimator's claim.
type estimation struct {
	scheme   split.Scheme
	formula  probe.Formula
	apparent bool // the formula holds the training error
}

// validation makes a splitter's claim into that of an estimator which scores the test sets.
func validation(claim run.Claim[split.Scheme]) run.Claim[estimation] {
	return run.Claim[estimation]{Form: claim.Form, Read: func(argument string) (estimation, error) {
		scheme, err := claim.Read(argument)
		if scheme.Is(split.Bootstrap) {
			return estimation{scheme, probe.Err1, false}, err
		}
		return estimation{scheme, probe.Validation, false}, err
	}}
}

var resampling = split.Scheme{Design: split.Bootstrap}

// Estimator is the role of a function that estimates a learning rule's error from one sample.
var Estimator = run.Role[estimation, estimatorFunc]{
	Name:      "estimator",
	Arguments: []call.Argument{call.Model, call.X, call.Y},
	Results:   []string{"the estimate"},
	Options:   []string{"loss", "metric", "gap"},
	Claims: append(data.Map(Splitter.Claims, validation),
		run.Is("apparent", estimation{split.Scheme{Design: split.Whole}, probe.Apparent, true}),
		run.Is("loo", estimation{split.Scheme{Design: split.Folds}, probe.Validation, false}),
		run.Is("optimism-bootstrap", estimation{resampling, probe.Optimism, true}),
		run.Is("loo-bootstrap", estimation{resampling, probe.Err1, false}),
		run.Is("632", estimation{resampling, probe.Point632, true}),
		run.Is("632plus", estimation{split.Scheme{Design: split.Bootstrap, Quadratic: true}, probe.Point632Plus, true}),
	),
	Laws: run.Via(asEstimator, trainingRows, estimateRecomputed,
		run.Via(func(s *estimator) *splitter { return s.splitter }, fairResamples)[0]),
	Complete: func(t *typedEstimator) error {
		s := asEstimator(t)
		switch s.setVaries(); {
		case s.Quadratic && t.RowLoss == nil:
			return errors.New("632plus needs a loss, for its no-information rate")
		case s.Stratified && !t.Classes():
			return errors.New("a stratified claim needs a loss or a metric of classes; kfold:K accepts binned labels")
		case t.Gap > 0 && !s.InTime():
			return errors.New("gap is for the claims forward and purged-kfold")
		}
		return nil
	},
}

// estimator is a subject with that role. Its splits are those of its fits.
type estimator struct {
	*splitter
	estimation
	on         func(data.Case) estimatorFunc
	transforms func() error // asks the subject once
}

func asEstimator(t *typedEstimator) *estimator {
	s := &estimator{splitter: newSplitter(t.Prepared, t.Meaning.scheme), estimation: t.Meaning, on: t.On}
	s.transforms = sync.OnceValue(func() error { return transforms(s) })
	s.splitsOf = func(c data.Case) ([]split.Split, error) {
		_, record, err := estimate(s, c)
		return record.Splits(), err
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
	if err != nil || len(c.Y) == 0 {
		return probe.Record{}, check.ErrSkip
	}
	err = subject(p.Fit)
	record, unreadable := p.Record()
	s.Work += len(record.Fits)
	if check.Crashed(err) || unreadable == nil || errors.Is(unreadable, probe.ErrUnused) && err != nil {
		return record, err
	}
	return record, unreadable
}

// estimate returns an estimator's answer with the probe's record.
func estimate(s *estimator, c data.Case) (got float64, record probe.Record, err error) {
	if z := s.sample(c); z.Short() || z.fewGroups() {
		return 0, record, check.ErrSkip
	}
	record, err = observe(s.Prepared, c, func(model call.Fit) (err error) {
		got, err = s.on(c)(model, c.X, c.Y)
		return err
	})
	if s.InTime() {
		err = cmp.Or(err, record.TestOnAsked())
	}
	if s.Is(split.Bootstrap) && len(record.Fits) > 0 && len(record.Parts()) == 0 &&
		len(c.X) < probe.BeyondChance && !check.Crashed(err) {
		err = check.ErrSkip // in a tiny sample every resample can hold every row
	}
	if s.Formula != nil && check.IsNotFinite(err) {
		err = nil // the metric may be undefined on a test set
	}
	return got, record, err
}

// ifRowsUnchanged lets a check fail only a subject that hands the probe its rows unchanged. On whole numbers
// a transformed row can land on another, so a failure is followed by a run on rows in general position.
func ifRowsUnchanged(
	judge func(s *estimator, c data.Case, got float64, record probe.Record) ([]string, error),
) func(*estimator, data.Case) ([]string, error) {
	return func(s *estimator, c data.Case) (conventions []string, _ error) {
		got, record, err := estimate(s, c)
		if err == nil {
			conventions, err = judge(s, c, got, record)
		}
		if check.Found(err) == nil && !errors.Is(err, probe.ErrTransformed) {
			return conventions, err
		}
		return nil, cmp.Or(s.transforms(), err)
	}
}

func transforms(s *estimator) error {
	n := min(max(5*s.Least()+probe.BeyondChance, s.Shape.MinRows), s.Shape.MostRows())
	c := gen.Scattered(n, min(max(2, s.Shape.MinFeatures), gen.Limit(s.Shape.MaxFeatures)))
	c.Groups = data.Floats(data.UpTo(n))
	for i := 0; s.Grouped && !s.Groups && i < n; i++ {
		c.X[i][0] = c.Groups[i]
	}
	switch _, _, err := estimate(s, c); {
	case errors.Is(err, probe.ErrTransformed) && s.Is(split.Whole, split.Folds, split.Bootstrap):
		return probe.TransformedFirst(c, s.Is(split.Bootstrap), func(model call.Fit, c data.Case) error {
			if _, err := s.on(c)(model, c.X, c.Y); check.Crashed(err) {
				return err
			}
			return nil // the rows seen so far still tell
		})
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
	Match: ifRowsUnchanged(func(s *estimator, c data.Case, _ float64, record probe.Record) ([]string, error) {
		return nil, fitsAsClaimed(s, c, record)
	}),
}

func fitsAsClaimed(s *estimator, c data.Case, record probe.Record) error {
	z := s.sample(c)
	switch z.Splits = record.Splits(); {
	case s.apparent && len(z.Splits) == len(record.Fits):
		return check.Broken("no fit on the whole sample", "one, for the training error",
			"the training error comes from the wrong fit")
	case s.Is(split.Whole):
		return nil
	case len(z.Splits) == 0:
		return check.Broken("only fits on all rows", "fits that lack the rows they are scored on",
			"held-out rows leak into the fit")
	case s.Is(split.Bootstrap):
		return z.OutOfBag()
	}
	units, err := z.N, cmp.Or(z.Disjoint(), record.Unscored())
	if s.Grouped {
		units, err = data.Levels(z.Groups), cmp.Or(err, z.Together())
	}
	if s.Is(split.Folds, split.Purged) {
		err = cmp.Or(err, z.Partition(cmp.Or(s.K, units)))
	}
	if s.timed() && !s.Is(split.Purged) {
		err = cmp.Or(err, z.PastBeforeFuture())
	}
	switch {
	case err != nil || z.Tied():
		return err
	case s.InTime():
		return z.Gaps()
	case s.Stratified:
		return z.Sizes()
	}
	// An estimator may stratify without saying so, by its classes or by ranges of its labels.
	stratified := *z.Sample
	stratified.Stratified = true
	if z.Sizes() == nil || s.Classes() && s.M == 0 && stratified.Sizes() == nil || s.K > 0 && z.Binned() {
		return nil
	}
	return z.allowCoinTosses(z.Sizes())
}

var estimateRecomputed = run.Law[*estimator]{
	Name:      "estimate-recomputed",
	Statement: "An estimate equals its definition, computed exactly from the fits that the estimator made.",
	Assumptions: "Rows have distinct features. Every accepted convention and every reading of the record is tried. " +
		"A metric is defined on each test set.",
	Kinds:    probed,
	AnyTable: true,
	Match: ifRowsUnchanged(func(s *estimator, c data.Case, got float64, record probe.Record) ([]string, error) {
		if !s.Is(split.Whole) && len(record.Parts()) == 0 {
			return nil, fitsAsClaimed(s, c, record)
		}
		return record.Recompute(got, s.formula, s.Tolerance)
	}),
}
