package estimators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Predict is a fitted model: one prediction for each row of X.
type Predict = func(X [][]float64) ([]float64, error)

// Learner is a rule for fitting a model, with the loss that it is judged by.
// A constructor given a bad parameter returns a Learner whose every use fails
// with the reason.
type Learner struct {
	name string
	loss Loss
	fit  fitter
	shortcuts
	err       error
	linear    *linear                              // nil for other learners
	needs     func(Shape) int                      // see rowsNeeded
	checkRank func(j parallel.Job, s sample) error // nil if no fit is degenerate
	classes   []float64                            // more than the data may show
	scores    bool                                 // it can predict probabilities as well as classes
	serial    bool                                 // call from one goroutine at a time
	missing   bool                                 // a feature may be NaN
}

// NewLearner makes a learner of your own function, for use with every estimator
// but [Cp]. A row drawn twice is passed twice. The function and its models get
// copies of the data, and are called from one goroutine at a time unless
// [Learner.Concurrent] says otherwise.
func NewLearner(name string, loss Loss, fit func(X [][]float64, y []float64) (Predict, error)) Learner {
	l := Learner{name: name, loss: loss, serial: true, err: loss.check()}
	if fit == nil {
		l.err = errors.New("the function that fits is nil")
	}
	l.fit = func(_ parallel.Job, s sample) (model, error) {
		predict, err := fit(linalg.Clone(s.X), slices.Clone(s.y))
		if err != nil {
			return nil, err
		}
		return func(_ parallel.Job, X [][]float64) ([]float64, error) { return callModel(predict, X) }, nil
	}
	return l
}

// callModel calls a user's model and checks its answer.
func callModel(predict Predict, X [][]float64) ([]float64, error) {
	if predict == nil {
		return nil, errors.New("the model is nil")
	}
	out, err := predict(linalg.Clone(X))
	if err != nil {
		return nil, err
	}
	if len(out) != len(X) {
		return nil, fmt.Errorf("the model made %s for %s", count(len(out), "prediction"), count(len(X), "row"))
	}
	return checked(slices.Clone(out), nil)
}

// Name returns the learner's name, which for a built-in one [ParseLearner] reads.
func (l Learner) Name() string { return l.name }

// Loss returns the loss that the learner is judged by.
func (l Learner) Loss() Loss { return l.loss }

// ScoredBy returns l, judged by another metric. For [AUC], [Brier] and [LogLoss] its models predict the probability
// of the larger of two classes. Every built-in classifier but [BestPredictor] can. For a learner of your own, give
// such a metric to [NewLearner]: the labels then reach it as 0 and 1.
func (l Learner) ScoredBy(loss Loss) Learner {
	from, to := l.loss.metric(), loss.metric()
	if from.Classes != to.Classes || from.Scores != to.Scores && !l.scores {
		l.err = cmp.Or(loss.check(), fmt.Errorf("its predictions cannot be scored by %s", loss))
	}
	l.loss, l.err = loss, cmp.Or(l.err, loss.check())
	return l
}

// Concurrent returns l, declared safe to fit from several goroutines at once.
// The built-in learners already are.
func (l Learner) Concurrent() Learner {
	l.serial = false
	return l
}

// Plain returns l without its shortcuts: every estimator then refits it from
// scratch on each training set. The same seed gives the same splits, and so the
// same estimate up to rounding.
func (l Learner) Plain() Learner {
	l.shortcuts = shortcuts{}
	return l
}

// WithClasses returns l, told of classes that its data may lack. Only
// [Histogram] ever predicts such a class. [Estimate] already tells each fit of
// all the classes in y.
func (l Learner) WithClasses(classes ...float64) Learner {
	l.classes, l.err = slices.Clone(classes), cmp.Or(l.err, checkUsable("a class", classes...))
	return l
}

// Fit fits a model to the rows of X and their labels y. A built-in learner's
// model is safe for concurrent use.
func (l Learner) Fit(X [][]float64, y []float64) (Predict, error) {
	return l.FitContext(context.Background(), X, y)
}

// FitContext is [Learner.Fit], where ctx cancels the fit and the model's predictions.
func (l Learner) FitContext(ctx context.Context, X [][]float64, y []float64) (Predict, error) {
	j, s, err := l.start(ctx, X, y, Options{})
	if err != nil {
		return nil, err
	}
	m, err := l.fit(j, s)
	if err != nil {
		return nil, prefix(l.name, err)
	}
	features := s.features()
	return func(X [][]float64) ([]float64, error) {
		if err := checkRows(X, features, l.missing); err != nil {
			return nil, err
		}
		out, err := checked(m(j, X))
		return out, prefix(l.name, err)
	}, nil
}

// start checks l and the data, and returns a job for the work on them.
func (l Learner) start(
	ctx context.Context, X [][]float64, y []float64, opt Options,
) (j parallel.Job, s sample, err error) {
	if err := cmp.Or(l.check(), checkData(X, y, l.missing), opt.check(len(y))); err != nil {
		return j, s, err
	}
	s = opt.sample(X, y)
	if l.loss.HasClasses() {
		s.class, s.classes = linalg.Ranks(slices.Concat(y, l.classes))
		s.class = s.class[:len(y)]
	}
	if s.scores = l.loss.metric().Scores; s.scores {
		s.y, err = l.loss.binary(s.class, s.classes)
		s.classes = []float64{0, 1}
	}
	return parallel.New(ctx, opt.Progress, l.serial), s, cmp.Or(err, checkUnits(X, y))
}

// rowsNeeded is the fewest rows that determine a fit without a penalty, or 0 if any number does.
func (l Learner) rowsNeeded(shape Shape) int {
	if l.needs == nil {
		return 0
	}
	return l.needs(shape)
}

func (l Learner) check() error {
	if l.fit == nil {
		return errors.New("the learner is empty: make one with NewLearner or ParseLearner")
	}
	return prefix(l.name, l.err)
}
