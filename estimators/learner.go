package estimators

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Predict is a fitted model: one prediction for each row of X.
type Predict = func(X [][]float64) ([]float64, error)

// Fit fits a model to the rows of X and their labels y.
type Fit = func(X [][]float64, y []float64) (Predict, error)

// Loss is what a prediction costs.
type Loss string

// The losses.
const (
	Squared Loss = "squared"  // (y − ŷ)², for regressors
	ZeroOne Loss = "zero-one" // 1 if ŷ ≠ y, for classifiers
)

func (loss Loss) check() error {
	if loss != Squared && loss != ZeroOne {
		return fmt.Errorf("unknown loss %q: use %q or %q", loss, Squared, ZeroOne)
	}
	return nil
}

// charge overwrites each prediction with its loss, and returns them.
func (loss Loss) charge(y, predicted []float64) []float64 {
	squared := loss == Squared
	for i, p := range predicted {
		switch {
		case squared:
			predicted[i] = (y[i] - p) * (y[i] - p)
		case y[i] != p:
			predicted[i] = 1
		default:
			predicted[i] = 0
		}
	}
	return predicted
}

// Learner is a rule for fitting a model, with the loss that it is judged by.
// A constructor given a bad parameter returns a Learner whose every use fails
// with the reason.
type Learner struct {
	name    string
	loss    Loss
	rule    rule
	err     error
	classes []float64 // more than the data may show
	serial  bool      // call from one goroutine at a time
	plain   bool      // take no shortcut
}

// rule is how a learner fits. It may also be a [crossPredictor] or a [reweigher].
type rule interface {
	fit(j job, s sample) (model, error)
}

// ruleFunc is a rule with no shortcuts.
type ruleFunc func(j job, s sample) (model, error)

func (f ruleFunc) fit(j job, s sample) (model, error) { return f(j, s) }

// model predicts rows that have been checked.
type model func(j job, X [][]float64) ([]float64, error)

// bulk makes a model that spreads its rows over the cores, so many at a time.
func bulk(size int, predict func(dst []float64, X [][]float64)) model {
	return func(j job, X [][]float64) ([]float64, error) {
		out := make([]float64, len(X))
		return out, j.chunks(len(X), size, func(lo, hi int) { predict(out[lo:hi], X[lo:hi]) })
	}
}

// eachRow makes a model from a quick function of one row.
func eachRow(predict func(x []float64) float64) model {
	return bulk(chunkRows, func(dst []float64, X [][]float64) {
		for i, x := range X {
			dst[i] = predict(x)
		}
	})
}

// NewLearner makes a learner of your own function, for use with every estimator
// but [Cp]. A row drawn twice is passed twice. The function and its models get
// copies of the data, and are called from one goroutine at a time unless
// [Learner.Concurrent] says otherwise.
func NewLearner(name string, loss Loss, fit Fit) Learner {
	l := Learner{name: name, loss: loss, serial: true, err: loss.check()}
	if fit == nil {
		l.err = errors.New("the function that fits is nil")
	}
	l.rule = ruleFunc(func(_ job, s sample) (model, error) {
		predict, err := fit(cloneRows(s.X), slices.Clone(s.y))
		if err != nil {
			return nil, err
		}
		return func(_ job, X [][]float64) ([]float64, error) { return callModel(predict, X) }, nil
	})
	return l
}

// callModel calls a user's model and checks its answer.
func callModel(predict Predict, X [][]float64) ([]float64, error) {
	if predict == nil {
		return nil, errors.New("the model is nil")
	}
	out, err := predict(cloneRows(X))
	if err != nil {
		return nil, err
	}
	if len(out) != len(X) {
		return nil, fmt.Errorf("the model made %s for %s", count(len(out), "prediction"), count(len(X), "row"))
	}
	return slices.Clone(out), checkPredictions(out)
}

func checkPredictions(predicted []float64) error {
	if i := firstUnusable(predicted); i >= 0 {
		return fmt.Errorf("a prediction is %s", unusable(predicted[i]))
	}
	return nil
}

// Name returns the learner's name, which for a built-in one [ParseLearner] reads.
func (l Learner) Name() string { return l.name }

// Loss returns the loss that the learner is judged by.
func (l Learner) Loss() Loss { return l.loss }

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
	l.plain = true
	return l
}

// WithClasses returns l, told of classes that its data may lack. Only
// [Histogram] ever predicts such a class. [Estimate] already tells each fit of
// all the classes in y.
func (l Learner) WithClasses(classes ...float64) Learner {
	if i := firstUnusable(classes); i >= 0 {
		l.err = fmt.Errorf("a class is %s", unusable(classes[i]))
	}
	l.classes = slices.Clone(classes)
	return l
}

// Fit fits a model to the rows of X and their labels y. A built-in learner's
// model is safe for concurrent use.
func (l Learner) Fit(X [][]float64, y []float64) (Predict, error) {
	return l.FitContext(context.Background(), X, y)
}

// FitContext is [Learner.Fit], where ctx cancels the fit and the model's predictions.
func (l Learner) FitContext(ctx context.Context, X [][]float64, y []float64) (Predict, error) {
	s, err := newSample(l, X, y, nil)
	if err != nil {
		return nil, err
	}
	j := job{ctx: ctx}
	m, err := l.fit(j, s)
	if err != nil {
		return nil, blame(l.name, err)
	}
	features := len(X[0])
	return func(X [][]float64) ([]float64, error) {
		if err := checkRows(X, features); err != nil {
			return nil, err
		}
		out, err := m(j, X)
		if err == nil {
			err = checkPredictions(out)
		}
		if err != nil {
			return nil, blame(l.name, err)
		}
		return out, nil
	}, nil
}

func (l Learner) fit(j job, s sample) (model, error) {
	return l.rule.fit(j, l.told(s))
}

// told adds to s the classes that l was told of.
func (l Learner) told(s sample) sample {
	if l.classes != nil && l.loss == ZeroOne {
		return s.withClasses(slices.Concat(s.classes, l.classes))
	}
	return s
}

// fitPredict fits on train and predicts the rows of X.
func (l Learner) fitPredict(j job, train sample, X [][]float64) ([]float64, error) {
	m, err := l.fit(j.part(0.5), train)
	if err != nil {
		return nil, err
	}
	out, err := m(j.part(0.5), X)
	if err != nil {
		return nil, err
	}
	return out, checkPredictions(out)
}

func (l Learner) check() error {
	if l.rule == nil {
		return errors.New("the learner is empty: make one with NewLearner or ParseLearner")
	}
	return blame(l.name, l.err)
}

// blame puts the name of a learner or an estimator before err.
func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// atLeast checks a whole-number parameter.
func atLeast(least, value int, what string) error {
	if value < least {
		return fmt.Errorf("%s must be at least %d, not %d", what, least, value)
	}
	return nil
}
