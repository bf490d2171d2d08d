package props_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/props"
)

// deal puts each of n rows into one of five folds, by its number.
func deal(n int, number func(row int) int) []props.Split {
	splits := make([]props.Split, 5)
	for row := range n {
		for k := range splits {
			if number(row)%5 == k {
				splits[k].Test = append(splits[k].Test, row)
			} else {
				splits[k].Train = append(splits[k].Train, row)
			}
		}
	}
	return splits
}

// folds deals rows into five folds in turn.
func folds(X [][]float64, _ []float64) ([]props.Split, error) {
	return deal(len(X), func(row int) int { return row }), nil
}

// leaveOneOut scores each row by a fit on the others.
func leaveOneOut(fit props.Fit, X [][]float64, y []float64) (float64, error) {
	sum := 0.0
	for i := range X {
		model, err := fit(append(X[:i:i], X[i+1:]...), append(y[:i:i], y[i+1:]...))
		if err != nil {
			return 0, err
		}
		p, err := model(X[i : i+1])
		if err != nil {
			return 0, err
		}
		sum += (p[0] - y[i]) * (p[0] - y[i])
	}
	return sum / float64(len(y)), nil
}

func TestMyCode(t *testing.T) {
	props.Test(t,
		props.Learner("ols", "least-squares", estimators.LeastSquares().Fit),
		props.Splitter("folds", "kfold:5", folds),
		props.Estimator("loo", "loo", props.Squared, leaveOneOut),
	)
}

// byGroup deals the groups into five folds in turn.
func byGroup(_ [][]float64, _, groups []float64) ([]props.Split, error) {
	distinct := slices.Compact(slices.Sorted(slices.Values(groups)))
	return deal(len(groups), func(row int) int { return slices.Index(distinct, groups[row]) }), nil
}

func TestGroups(t *testing.T) {
	props.Test(t, props.GroupedSplitter("by-group", "group-kfold:5", byGroup))

	subject := props.Subject{Name: "by-group", Role: props.RoleSplitter, Claim: "group-kfold:5", Groups: true}
	subject.Func = byGroup
	props.Test(t, subject)
}

func TestAnyFunction(t *testing.T) {
	quantile := func(values []float64, p float64) float64 {
		return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
	}
	props.Test(t,
		props.Function("mean", "numbers, weights -> number^1", stat.Mean),
		props.Function("quantile", "numbers -> number^1", quantile).WithSetting("p", 0.25, 0.5),
	)
}

// An accuracy that drops its weights is wrong on two rows.
func ExampleWeightedMetric() {
	accuracy := func(y, predictions, _ []float64) (float64, error) {
		right := 0.0
		for i := range y {
			if y[i] == predictions[i] {
				right++
			}
		}
		return right / float64(len(y)), nil
	}
	finding := props.Audit(context.Background(), props.WeightedMetric("accuracy", "accuracy", accuracy)).Laws[0].Finding
	fmt.Println(finding.Input)
	fmt.Println(finding)
	// Output:
	// row  prediction  y  weight
	// 0    0           0  1
	// 1    1           0  2
	// got accuracy 0.5, want 1/3 = 0.3333333333: the weights are ignored
}

// Folds of ⌊n/5⌋ rows never test the last n mod 5.
func ExampleAudit() {
	truncated := func(X [][]float64, y []float64) ([]props.Split, error) {
		return folds(X[:len(X)/5*5], y)
	}
	report := props.Audit(context.Background(), props.Splitter("truncated", "kfold:5", truncated))
	for _, result := range report.Laws {
		fmt.Println(result.Verdict, result)
	}
	// Output:
	// pass disjoint-sides
	// fail folds-partition
	//   K folds test every row once, and each trains on all the other rows.  (fitcheck laws folds-partition)
	//   found on ordinary input (dozens of rows), and shrunk to
	//     row  x0  y
	//     0    0   0
	//     1    0   0
	//     2    0   0
	//     3    0   0
	//     4    0   0
	//     5    0   0
	//   got  row 5 held out 0 times
	//   want 1
	//   cause: the folds are no partition of the rows
	//   replay: props.Config{Seed: 1, Cases: 100}.Audit(ctx, subject)
	// pass split-sizes
}

func ExamplePick() {
	laws, err := props.Pick("training-rows", "estimate-recomputed")
	if err != nil {
		panic(err)
	}
	config := props.Config{Seed: 7, Cases: 20, Laws: laws}
	report := config.Audit(context.Background(), props.Estimator("loo", "loo", props.Squared, leaveOneOut))
	fmt.Println(report.Verdict, len(report.Laws))
	// Output: pass 2
}

// A law of your own, on the package's generator. Least squares keeps it, and a fit through the origin does not.
func ExampleLaw() {
	centred := props.Law{
		Name:      "residuals-sum-to-zero",
		Statement: "With a free intercept, the residuals sum to zero.",
		Roles:     []props.Role{props.RoleLearner},
		Inputs:    func(s props.Subject) props.Inputs { return props.Inputs{props.Regressions(s.Shape)} },
		Check: func(s props.Subject, c props.Case) ([]string, error) {
			model, err := s.Func.(props.Fit)(c.X, c.Y)
			if err != nil {
				return nil, err
			}
			fitted, err := model(c.X)
			if err != nil {
				return nil, err
			}
			sum, size := 0.0, 0.0
			for i, y := range c.Y {
				sum, size = sum+y-fitted[i], size+math.Abs(y)
			}
			if math.Abs(sum) > 1e-6*size {
				return nil, &props.Finding{Got: fmt.Sprint(sum), Want: "0", Cause: "the intercept is not free"}
			}
			return nil, nil
		},
	}
	config := props.Config{Laws: []props.Law{centred}}
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.LeastSquares().ThroughOrigin()} {
		fmt.Println(config.Audit(context.Background(), props.Learner("ols", "regressor", l.Fit)).Verdict)
	}
	// Output:
	// pass
	// fail
}

func ExampleSubject_Accepting() {
	binary := props.Learner("lda", "lda", estimators.LDA().Fit).Accepting(props.Shape{MinRows: 6, MaxClasses: 2})
	result := props.Audit(context.Background(), binary).Laws[0]
	fmt.Println(result.Verdict, result)
	// Output: pass exact-decision (covariance with the degrees-of-freedom correction)
}

func ExampleClassifications() {
	c := props.Classifications(props.Shape{MinFeatures: 2, MaxFeatures: 2}).Example(1)
	X, y := c.Sample()
	fmt.Println(len(X) == len(y), len(X[0]))
	// Output: true 2
}
