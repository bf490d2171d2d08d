package props

import (
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/function"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/interval"
	"github.com/fitcheck/fitcheck/props/internal/learner"
	"github.com/fitcheck/fitcheck/props/internal/metric"
	"github.com/fitcheck/fitcheck/props/internal/pipeline"
	"github.com/fitcheck/fitcheck/props/internal/resample"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/theorem"
)

// Subject is code that can be wrong, with what it claims to compute. Make one with the function named after its role,
// and then set any options. A subject refuses an input by returning an error. It must not change its arguments.
//
//	Name           string
//	Role           Role
//	Claim          string  such as "least-squares" or "kfold:5"; empty where the role says it all
//	Loss           Loss    of a scorer, an estimator, a pipeline or a workflow; a learner's claim implies it
//	Metric         string  in place of Loss: the subject returns this metric, such as "roc-auc"
//	Shape          Shape   bounds on the data
//	Func           any     of the role's signature, for a law of your own to call
//	Weights, Groups, Time  each appends a []float64 to the arguments, in this order, with a value for each row
//	Probabilities  bool    a learner's model is a PredictProbabilities; a metric of scores takes only probabilities
//	Shuffled       bool    a splitter draws afresh at each call
//	Gap            int     a splitter in time trains on no row within so many places of a test row
//	Digits         int     the answers are good to so many significant digits: 6 for float32, 0 for float64
//	Reference      any     a second function, with which a Function must agree
//	Waive          []string  the names of laws that do not apply to a Function
//	Strict         bool    a Function fails where it would get a note
type Subject run.Subject

// Shape bounds the data that a subject is given. Its fields are MinRows, MaxRows, MinFeatures, MaxFeatures and
// MaxClasses. Zero means no bound.
type Shape = gen.Shape

// Accepting returns s, to be called only on data of the given shape.
func (s Subject) Accepting(shape Shape) Subject {
	s.Shape = shape
	return s
}

// Validate reports why s cannot be audited, if it cannot.
func (s Subject) Validate() error {
	_, err := s.prepare()
	return err
}

func (s Subject) prepare() (*run.Prepared, error) { return roles.Prepare(run.Subject(s)) }

// Loss is what a prediction costs.
type Loss = check.Loss

// The losses.
const (
	Squared  = check.Squared  // (y − ŷ)², for regressors
	Absolute = check.Absolute // |y − ŷ|, for regressors
	ZeroOne  = check.ZeroOne  // 1 if ŷ ≠ y, for classifiers
)

// Role is the job that a subject does. It is a string, and fixes the function's signature.
type Role = run.RoleName

// The roles, each named after its constructor.
const (
	RoleLearner        Role = "learner"
	RoleFamily         Role = "family"
	RoleMetric         Role = "metric"
	RoleScorer         Role = "scorer"
	RoleEstimator      Role = "estimator"
	RoleSplitter       Role = "splitter"
	RolePipeline       Role = "pipeline"
	RoleWorkflow       Role = "workflow"
	RoleInterval       Role = "interval"
	RoleSampleInterval Role = "sample_interval"
	RoleConformal      Role = "conformal"
	RoleComparison     Role = "comparison"
	RoleDecomposition  Role = "decomposition"
	RoleShortcut       Role = "shortcut"
	RoleFunction       Role = "function"
)

// roles is the table that go test, the fuzzer and the command all read.
var roles = run.Table{
	learner.Learner, learner.Family, metric.Metric, metric.Scorer, resample.Estimator, resample.Splitter,
	pipeline.Pipeline, pipeline.Workflow, interval.ForRate, interval.FromValues, interval.Conformal, interval.Comparison,
	resample.Decomposition, resample.Shortcut, function.Role, theorem.Role,
}

// Oracle is package exact, the subject of the theorems.
func Oracle() Subject { return Subject{Name: "exact", Role: theorem.Role.Name, Func: theorem.Exact} }
