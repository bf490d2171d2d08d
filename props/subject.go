package props

import "errors"

// Predict is a fitted model: one prediction for each row of X.
// Class labels are whole numbers held in float64.
type Predict = func(X [][]float64) ([]float64, error)

// Fit is a learning rule: it fits a model to the rows of X and their labels y.
type Fit = func(X [][]float64, y []float64) (Predict, error)

// EachRow turns a function of one row into a [Predict].
func EachRow(predict func(x []float64) float64) Predict {
	return func(X [][]float64) ([]float64, error) {
		y := make([]float64, len(X))
		for i, x := range X {
			y[i] = predict(x)
		}
		return y, nil
	}
}

// ErrProcess marks an error that is no refusal: the subject's process died,
// hung or broke the protocol. A subject wraps it to get the verdict [Error].
var ErrProcess = errors.New("the subject's process failed")

// Loss is what a prediction costs.
type Loss string

// The losses.
const (
	Squared Loss = "squared"  // (y − ŷ)², for regressors
	ZeroOne Loss = "zero-one" // 1 if ŷ ≠ y, for classifiers
)

// Role is the job that a subject does. It fixes the function's signature.
type Role string

// The roles, each named after the function that makes such a subject.
const (
	RoleLearner       Role = "learner"
	RoleFamily        Role = "family"
	RoleScorer        Role = "scorer"
	RoleEstimator     Role = "estimator"
	RoleSplitter      Role = "splitter"
	RolePipeline      Role = "pipeline"
	RoleWorkflow      Role = "workflow"
	RoleInterval      Role = "interval"
	RoleDecomposition Role = "decomposition"
	RoleShortcut      Role = "shortcut"
	RoleOracle        Role = "oracle"
)

// Subject is code that can be wrong, with what it claims to compute.
// Make one with the function named after its role.
//
// A subject refuses an input by returning an error. It must not change its arguments.
type Subject struct {
	Name  string
	Role  Role
	Claim string // such as "least-squares" or "kfold:5"; empty where the role says it all
	Loss  Loss   // empty for splitters and intervals
	Shape Shape
	Func  any // the function given to the constructor, for a law of your own to call

	work *int // counts calls while a law runs
}

// Score is a scorer's answer.
type Score struct {
	Mean   float64  // the mean loss
	StdErr *float64 // its standard error, or nil if the scorer gives none
}

// Split holds row indices, counted from 0.
type Split struct{ Train, Test []int }

// Terms is a decomposition's answer.
type Terms struct{ Total, Noise, Bias2, Variance float64 }

// The signatures of the roles. A learner's is [Fit].
type (
	FamilyFunc        = func(X [][]float64, y []float64, k int) (Predict, error)
	ScorerFunc        = func(model Predict, X [][]float64, y []float64) (Score, error)
	EstimatorFunc     = func(model Fit, X [][]float64, y []float64) (float64, error)
	SplitterFunc      = func(X [][]float64, y []float64) ([]Split, error)
	PipelineFunc      = func(X [][]float64, y []float64, train, test []int) ([]float64, error)
	WorkflowFunc      = func(X [][]float64, y []float64) (float64, error)
	IntervalFunc      = func(errors, m int, level float64) (low, high float64, err error)
	DecompositionFunc = func(model Fit, X [][]float64, y []float64, testX [][]float64, testY []float64) (Terms, error)
)

// Learner is a learning rule. The claim is "least-squares", "least-squares:P",
// "polynomial:K", "ridge:L", "majority", "histogram", "best-predictor", "knn:K",
// "lda" or "qda"; or "regressor" or "classifier", for the general laws only.
func Learner(name, claim string, fit Fit) Subject {
	return Subject{Name: name, Role: RoleLearner, Claim: claim, Loss: learnerLoss(claim), Func: fit}
}

// Family is a sequence of least-squares models with an intercept, each holding the one before.
// With the claim "polynomial", model k ≥ 1 uses x, …, x^k of the first feature;
// with "nested", it uses the first k ≥ 1 features.
func Family(name, claim string, fit FamilyFunc) Subject {
	return Subject{Name: name, Role: RoleFamily, Claim: claim, Loss: Squared, Func: fit}
}

// Scorer measures a fitted model's mean loss on a test set.
func Scorer(name string, loss Loss, score ScorerFunc) Subject {
	return Subject{Name: name, Role: RoleScorer, Loss: loss, Func: score}
}

// Estimator estimates a learning rule's mean loss from one sample. The claim is
// "apparent", "holdout:M", "kfold:K", "loo", "optimism-bootstrap",
// "loo-bootstrap", "632" or "632plus".
func Estimator(name, claim string, loss Loss, estimate EstimatorFunc) Subject {
	return Subject{Name: name, Role: RoleEstimator, Claim: claim, Loss: loss, Func: estimate}
}

// Splitter divides rows into training and test sets. The claim is "kfold:K",
// "holdout:M", "stratified-kfold:K", "bootstrap", "forward:K" (rows are in time
// order) or "group-kfold:K" (the group is in column 0).
func Splitter(name, claim string, split SplitterFunc) Subject {
	return Subject{Name: name, Role: RoleSplitter, Claim: claim, Func: split}
}

// Pipeline prepares features, fits on the train rows and predicts the test rows.
// It sees all rows, and so can leak.
func Pipeline(name string, loss Loss, predict PipelineFunc) Subject {
	return Subject{Name: name, Role: RolePipeline, Loss: loss, Func: predict}
}

// Workflow is a whole study: it returns the error that it would report.
func Workflow(name string, loss Loss, study WorkflowFunc) Subject {
	return Subject{Name: name, Role: RoleWorkflow, Loss: loss, Func: study}
}

// Interval bounds an error rate, given the errors among m test rows and a level
// such as 0.95. The claim is "wald", "wilson" or "clopper-pearson".
func Interval(name, claim string, interval IntervalFunc) Subject {
	return Subject{Name: name, Role: RoleInterval, Claim: claim, Func: interval}
}

// Decomposition refits a model on samples from (X, y) and splits its squared
// error on the test rows into Bias2 and Variance. Noise is left at zero.
func Decomposition(name string, decompose DecompositionFunc) Subject {
	return Subject{Name: name, Role: RoleDecomposition, Loss: Squared, Func: decompose}
}

// NoiseDecomposition is a [Decomposition] that also reports Noise.
// Its test inputs repeat, with their labels in proportion.
func NoiseDecomposition(name string, decompose DecompositionFunc) Subject {
	s := Decomposition(name, decompose)
	s.Claim = "noise"
	return s
}

// Shortcut is a fast way to an error estimate, such as a closed form for
// leave-one-out, beside the plain refit that it must equal.
func Shortcut(name string, loss Loss, fast, refit WorkflowFunc) Subject {
	return Subject{Name: name, Role: RoleShortcut, Loss: loss, Func: [2]WorkflowFunc{fast, refit}}
}

// Oracle is package exact, the subject of the theorems.
func Oracle() Subject {
	return Subject{Name: "exact", Role: RoleOracle, Func: theOracle}
}
