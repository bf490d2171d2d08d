package estimators

import (
	"fmt"
	"strconv"
	"strings"
)

// entry is a row of a table of names. A form such as "knn:K" takes a parameter.
type entry[T any] struct {
	form  string
	parse func(parameter string) (T, error)
}

var learnerTable = []entry[Learner]{
	{"best-predictor", bare(BestPredictor)},
	{"majority", bare(Majority)},
	{"histogram", bare(Histogram)},
	{"knn:K", whole(KNN)},
	{"lda", bare(LDA)},
	{"qda", bare(QDA)},
	{"ridge:L", fractional(Ridge)},
	{"least-squares", bare(LeastSquares)},
	{"least-squares:P", whole(LeastSquaresOn)},
	{"polynomial:K", whole(Polynomial)},
}

var estimatorTable = []entry[Estimator]{
	{"apparent", bare(Apparent)},
	{"holdout:M", whole(Holdout)},
	{"kfold:K", whole(KFold)},
	{"stratified-kfold:K", whole(StratifiedKFold)},
	{"group-kfold:K", whole(GroupKFold)},
	{"forward:K", whole(Forward)},
	{"loo", bare(LeaveOneOut)},
	{"optimism-bootstrap", bare(OptimismBootstrap)},
	{"loo-bootstrap", bare(LeaveOneOutBootstrap)},
	{"632", bare(Point632)},
	{"632plus", bare(Point632Plus)},
	{"cp", bare(Cp)},
	{"corrected:O", fractional(Corrected)},
}

// ParseLearner returns the built-in learner of a name such as "lda", "knn:5" or
// "ridge:1/2". [LearnerNames] lists the forms.
func ParseLearner(name string) (Learner, error) {
	l, err := lookUp(learnerTable, "learner", name)
	if err != nil {
		return Learner{}, err
	}
	return l, l.check()
}

// ParseEstimator returns the estimator of a name such as "loo", "kfold:10" or
// "632plus". [EstimatorNames] lists the forms.
func ParseEstimator(name string) (Estimator, error) {
	e, err := lookUp(estimatorTable, "estimator", name)
	if err != nil {
		return Estimator{}, err
	}
	return e, e.check()
}

// LearnerNames lists what [ParseLearner] reads. A capital letter stands for a number.
func LearnerNames() []string { return forms(learnerTable) }

// EstimatorNames lists what [ParseEstimator] reads. A capital letter stands for a number.
func EstimatorNames() []string { return forms(estimatorTable) }

func lookUp[T any](table []entry[T], kind, name string) (T, error) {
	stem, parameter, given := strings.Cut(name, ":")
	for _, e := range table {
		if s, _, wanted := strings.Cut(e.form, ":"); s == stem && wanted == given {
			value, err := e.parse(parameter)
			if err != nil {
				err = fmt.Errorf("%s %q: %w", kind, name, err)
			}
			return value, err
		}
	}
	var none T
	return none, fmt.Errorf("unknown %s %q: use one of %s", kind, name, strings.Join(forms(table), ", "))
}

func forms[T any](table []entry[T]) []string {
	out := make([]string, len(table))
	for i, e := range table {
		out[i] = e.form
	}
	return out
}

func bare[T any](build func() T) func(string) (T, error) {
	return func(string) (T, error) { return build(), nil }
}

func whole[T any](build func(int) T) func(string) (T, error) {
	return func(text string) (none T, _ error) {
		k, err := strconv.Atoi(text)
		if err != nil {
			return none, fmt.Errorf("%q is not a whole number", text)
		}
		return build(k), nil
	}
}

func fractional[T any](build func(float64) T) func(string) (T, error) {
	return func(text string) (none T, _ error) {
		above, below, isFraction := strings.Cut(text, "/")
		if !isFraction {
			below = "1"
		}
		a, errA := strconv.ParseFloat(above, 64)
		b, errB := strconv.ParseFloat(below, 64)
		if errA != nil || errB != nil {
			return none, fmt.Errorf("%q is not a number or a fraction", text)
		}
		return build(a / b), nil
	}
}
