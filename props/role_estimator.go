package props

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// RoleEstimator is the role of an [Estimator].
const RoleEstimator Role = "estimator"

// EstimatorFunc estimates a learning rule's error from one sample. Where the metric takes
// scores or probabilities, the rule's models predict the probability of class 1.
type EstimatorFunc = func(model Fit, X [][]float64, y []float64) (float64, error)

// Estimator estimates a learning rule's mean loss from one sample. The claim is "apparent", "holdout:M",
// "holdout:S" for a share, "kfold:K", "loo", "optimism-bootstrap", "loo-bootstrap", "632" or "632plus".
func Estimator(name, claim string, loss Loss, estimate EstimatorFunc) Subject {
	return Subject{Name: name, Role: RoleEstimator, Claim: claim, Loss: loss, Func: estimate}
}

// estimation is the meaning of an estimator's claim.
type estimation struct {
	split.Scheme
	formula  probe.Formula
	apparent bool // the formula holds the training error
}

func validation(scheme split.Scheme) estimation { return estimation{scheme, probe.Validation, false} }

var resampling = split.Scheme{Design: split.Bootstrap}

var estimatorRole = role{
	name:      RoleEstimator,
	signature: reflect.TypeFor[EstimatorFunc](),
	arguments: []string{"model", "X", "y"},
	returns:   []string{"the estimate"},
	options:   []string{"loss", "metric"},
	claims: []claim{
		is("apparent", estimation{split.Scheme{Design: split.Whole}, probe.Apparent, true}),
		shared("holdout:S", func(share float64) estimation { return validation(split.Scheme{Design: split.Holdout, Share: share}) }),
		counted("holdout:M", 1, func(m int) estimation { return validation(split.Scheme{Design: split.Holdout, M: m}) }),
		counted("kfold:K", 2, func(k int) estimation { return validation(split.Scheme{Design: split.Folds, K: k}) }),
		is("loo", validation(split.Scheme{Design: split.Folds})),
		is("optimism-bootstrap", estimation{resampling, probe.Optimism, true}),
		is("loo-bootstrap", estimation{resampling, probe.Err1, false}),
		is("632", estimation{resampling, probe.Point632, true}),
		is("632plus", estimation{split.Scheme{Design: split.Bootstrap, Quadratic: true}, probe.Point632Plus, true}),
	},
	laws: []law{trainingRows, estimateRecomputed, fairResamples(fittedSplits)},
	complete: func(s *subject) error {
		e := s.meaning.(estimation)
		if e.Quadratic && s.loss == nil {
			return errors.New("632plus needs a loss, for its no-information rate")
		}
		e.Grouped = s.Groups && (e.Design == split.Folds || e.Design == split.Holdout)
		s.meaning = e
		return nil
	},
	judges: splitterRole.judges,
}

// probed gives each test set rows enough for every class, and for a metric to be defined.
func probed(s *subject) []gen.Kind {
	switch {
	case s.metric != nil:
		return gen.Estimates(s.scheme(), s.says, 12)
	case s.classes():
		return gen.Estimates(s.scheme(), s.says, 5)
	}
	return gen.Estimates(s.scheme(), s.says, 3)
}

// observe runs a subject on a probe. What the probe saw to be wrong comes before anything that followed from it.
func observe(s *subject, c data.Case, run func(probe.Learner, data.Case) error) (probe.Record, error) {
	p, err := probe.New(c, s.says)
	if err != nil || len(c.Y) == 0 {
		return probe.Record{}, ErrSkip
	}
	err = run(p.Fit, c)
	record, unreadable := p.Record()
	s.work += len(record.Fits)
	if errors.Is(err, ErrProcess) || unreadable == nil || errors.Is(unreadable, probe.ErrUnused) && err != nil {
		return record, err
	}
	return record, unreadable
}

// estimate returns an estimator's answer with the probe's record.
func estimate(s *subject, c data.Case) (got float64, record probe.Record, err error) {
	scheme := s.scheme()
	if len(c.X) < scheme.Least() || scheme.Grouped && len(data.Distinct(c.Groups)) < scheme.Least() {
		return 0, record, ErrSkip
	}
	record, err = observe(s, c, func(model probe.Learner, c data.Case) (err error) {
		got, err = bind[EstimatorFunc](s, c)(model, c.X, c.Y)
		return err
	})
	if scheme.Design == split.Bootstrap && len(record.Fits) > 0 && len(record.Parts()) == 0 && len(c.X) < probe.BeyondChance && !errors.Is(err, ErrProcess) {
		err = ErrSkip // in a tiny sample every resample can hold every row
	}
	if s.metric != nil && notFinite(err) {
		err = nil // the metric may be undefined on a test set
	}
	return got, record, err
}

func fittedSplits(s *subject, c data.Case) ([]split.Split, error) {
	_, record, err := estimate(s, c)
	if err != nil {
		return nil, err
	}
	return record.Splits(), nil
}

// onBareRows lets a check fail only a subject that hands the probe its rows unchanged. On whole numbers
// a transformed row can land on another, so a failure is followed by a run on rows in general position.
func onBareRows(judge func(*subject, data.Case) ([]string, error)) func(*subject, data.Case) ([]string, error) {
	return func(s *subject, c data.Case) ([]string, error) {
		conventions, err := judge(s, c)
		var miss *check.Miss
		if !errors.As(err, &miss) && !errors.Is(err, probe.ErrTransformed) {
			return conventions, err
		}
		return nil, cmp.Or(s.once("transforms", func() error { return transforms(s) }), err)
	}
}

func transforms(s *subject) error {
	scheme := s.scheme()
	n := min(max(5*scheme.Least()+probe.BeyondChance, s.Shape.MinRows), gen.Limit(s.Shape.MaxRows))
	c := gen.Scattered(n, min(max(2, s.Shape.MinFeatures), gen.Limit(s.Shape.MaxFeatures)))
	c.Groups = data.Floats(data.UpTo(n))
	var doubt check.CannotTell
	switch _, _, err := estimate(s, c); {
	case errors.Is(err, probe.ErrTransformed) && scheme.Design != split.Holdout:
		return probe.TransformedFirst(c, scheme.Design == split.Bootstrap, func(model probe.Learner, c data.Case) error {
			if _, err := bind[EstimatorFunc](s, c)(model, c.X, c.Y); errors.Is(err, ErrProcess) {
				return err
			}
			return nil // the rows seen so far still tell
		})
	case errors.As(err, &doubt) || errors.Is(err, ErrProcess):
		return err
	}
	return nil
}

var trainingRows = law{
	name:        "training-rows",
	statement:   "An estimator fits the model on the training sets that it claims, and on none that holds a held-out row.",
	assumptions: "Rows have distinct features. The whole sample may be fitted besides, and a scheme may be repeated.",
	kinds:       probed,
	cases:       56,
	anyTable:    true,
	check: onBareRows(plain(func(s *subject, c data.Case) error {
		_, record, err := estimate(s, c)
		if err != nil {
			return err
		}
		return fitsAsClaimed(s, c, record)
	})),
}

func fitsAsClaimed(s *subject, c data.Case, record probe.Record) error {
	e, n, splits := s.meaning.(estimation), len(c.X), record.Splits()
	switch {
	case e.apparent && len(splits) == len(record.Fits):
		return &check.Miss{Got: "no fit on the whole sample", Want: "one, for the training error", Cause: "the training error comes from the wrong fit"}
	case e.Design == split.Whole:
		return nil
	case len(splits) == 0:
		return &check.Miss{Got: "only fits on all rows", Want: "fits that lack the rows they are scored on", Cause: "held-out rows leak into the fit"}
	case e.Design == split.Bootstrap:
		return split.OutOfBag(splits, n)
	}
	err := cmp.Or(split.Disjoint(splits, n), record.Unscored())
	if e.Grouped {
		n, err = len(data.Distinct(c.Groups)), cmp.Or(err, split.Together(splits, c.Groups))
	}
	if e.Design == split.Folds && err == nil {
		_, err = split.Partition(splits, len(c.X), cmp.Or(e.K, n))
	}
	stratified := e.Scheme
	stratified.Stratified = true
	if err != nil || s.classes() && e.M == 0 && stratified.Sizes(splits, c.Y, c.Groups) == nil {
		return err
	}
	if err = e.Sizes(splits, c.Y, c.Groups); err != nil && e.K > 0 && split.Binned(splits[:e.K], c.Y) {
		return nil
	}
	_, err = s.unlessCoins(err, splits, n, fittedSplits)
	return err
}

var estimateRecomputed = law{
	name:        "estimate-recomputed",
	statement:   "An estimate equals its definition, computed exactly from the fits that the estimator made.",
	assumptions: "Rows have distinct features. Every accepted convention and every reading of the record is tried. A metric is defined on each test set.",
	kinds:       probed,
	anyTable:    true,
	check: onBareRows(func(s *subject, c data.Case) ([]string, error) {
		got, record, err := estimate(s, c)
		if err != nil {
			return nil, err
		}
		e := s.meaning.(estimation)
		if e.Design != split.Whole && len(record.Parts()) == 0 {
			return nil, fitsAsClaimed(s, c, record)
		}
		return record.Recompute(got, e.formula, probe.Measure{Loss: s.loss, Metric: s.metric}, s.digits)
	}),
}
