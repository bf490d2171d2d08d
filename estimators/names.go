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
	{"best-predictor", plain(BestPredictor)},
	{"majority", plain(Majority)},
	{"histogram", plain(Histogram)},
	{"knn:K", integer(KNN)},
	{"lda", plain(LDA)},
	{"qda", plain(QDA)},
	{"ridge:L", fractional(Ridge)},
	{"least-squares", plain(LeastSquares)},
	{"least-squares:P", integer(LeastSquaresOn)},
	{"polynomial:K", integer(Polynomial)},
}

var estimatorTable = []entry[Estimator]{
	{"apparent", plain(Apparent)},
	{"holdout:M", integer(Holdout)},
	{"kfold:K", integer(KFold)},
	{"stratified-kfold:K", integer(StratifiedKFold)},
	{"group-kfold:K", integer(GroupKFold)},
	{"forward:K", integer(Forward)},
	{"loo", plain(LeaveOneOut)},
	{"optimism-bootstrap", plain(OptimismBootstrap)},
	{"loo-bootstrap", plain(LeaveOneOutBootstrap)},
	{"632", plain(Point632)},
	{"632plus", plain(Point632Plus)},
	{"cp", plain(Cp)},
	{"corrected:O", fractional(Corrected)},
}

// ParseLearner returns the built-in learner of a name such as "lda", "knn:5" or
// "ridge:1/2". [LearnerNames] lists the forms.
func ParseLearner(name string) (Learner, error) { return lookUp(learnerTable, "learner", name) }

// ParseEstimator returns the estimator of a name such as "loo", "kfold:10" or
// "632plus". [EstimatorNames] lists the forms.
func ParseEstimator(name string) (Estimator, error) { return lookUp(estimatorTable, "estimator", name) }

// LearnerNames lists what [ParseLearner] reads. A capital letter stands for a number.
func LearnerNames() []string { return forms(learnerTable) }

// EstimatorNames lists what [ParseEstimator] reads. A capital letter stands for a number.
func EstimatorNames() []string { return forms(estimatorTable) }

func lookUp[T interface{ check() error }](table []entry[T], kind, name string) (none T, _ error) {
	stem, parameter, given := strings.Cut(name, ":")
	for _, e := range table {
		if s, _, wanted := strings.Cut(e.form, ":"); s == stem && wanted == given {
			value, err := e.parse(parameter)
			if err != nil {
				return none, fmt.Errorf("%s %q: %w", kind, name, err)
			}
			return value, value.check()
		}
	}
	return none, fmt.Errorf("unknown %s %q: use one of %s", kind, name, strings.Join(forms(table), ", "))
}

func forms[T any](table []entry[T]) []string {
	out := make([]string, len(table))
	for i, e := range table {
		out[i] = e.form
	}
	return out
}

func plain[T any](build func() T) func(string) (T, error) {
	return func(string) (T, error) { return build(), nil }
}

func integer[T any](build func(int) T) func(string) (T, error) {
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
