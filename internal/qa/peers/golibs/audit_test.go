package golibs

import (
	"errors"
	"slices"
	"testing"

	"github.com/sjwhitworth/golearn/evaluation"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props"
)

var errRefused = errors.New("the wrapper refuses this input")

var verdicts = []struct {
	subject props.Subject
	breaks  string // a law that it must break, or nothing if it must pass
}{
	{props.Learner("gonum-solve", "least-squares", denseSolve), "exact-minimum"},
	{props.WeightedLearner("gonum-line", "polynomial:1", gonumLine), ""},
	{props.WeightedMetric("gonum-roc", "roc-auc", areaUnderROC), ""},
	{props.WeightedMetric("gonum-r-squared", "r2", rSquared), ""},
	{props.SampleInterval("gonum-quantile", "percentile", gonumQuantile(stat.Empirical)), ""},
	{props.SampleInterval("gonum-quantile-interpolated", "percentile", gonumQuantile(stat.LinInterp)), ""},

	// The regression builds an n × n matrix.
	{
		props.Learner("golearn-regression", "least-squares", regression).Accepting(props.Shape{MaxRows: 1000}),
		"exact-minimum",
	},
	// The laws miss this one's float32 distances; see Example_distancesInFloat32.
	{props.Learner("golearn-knn", "knn:1", neighbours("linear", 1, true)), ""},
	{props.Learner("golearn-knn-plain", "knn:1", neighbours("linear", 1, false)), ""},
	{props.Learner("golearn-knn-kdtree", "knn:1", neighbours("kdtree", 1, true)), "exact-decision"},
	{props.Learner("golearn-knn-3", "knn:3", neighbours("linear", 3, false)), "exact-decision"},
	{props.Workflow("golearn-split", props.ZeroOne, splitOnce), ""},
	{props.Workflow("golearn-split-twice", props.ZeroOne, splitTwice), "no-signal"},
	{props.Estimator("golearn-cross-validation", "kfold:3", props.ZeroOne, crossValidate), "estimate-recomputed"},
	{ofConfusion("golearn-accuracy", "accuracy", evaluation.GetAccuracy), ""},
	{ofConfusion("golearn-f1", "f1", ofClassOne(evaluation.GetF1Score)), ""},
	{ofConfusion("golearn-precision", "precision", ofClassOne(evaluation.GetPrecision)), ""},
	{ofConfusion("golearn-macro-recall", "balanced-accuracy", evaluation.GetMacroRecall), ""},
	{ofConfusion("golearn-micro-precision", "accuracy", evaluation.GetMicroPrecision), "metric-value"},

	{props.Learner("moremath-line", "polynomial:1", moremathPolynomial(1)), "exact-minimum"},
	{props.Learner("moremath-cubic", "polynomial:3", moremathPolynomial(3)), "exact-prediction"},
	{props.SampleInterval("moremath-mean", "t", meanInterval), ""},
	{props.SampleInterval("moremath-quantile", "percentile", percentiles(moremathQuantile)), ""},

	{props.Learner("charts-line", "polynomial:1", chartsLine), "exact-minimum"},

	{props.Learner("flynn-line", "polynomial:1", flynnLine), ""},
	{props.SampleInterval("flynn-percentile", "percentile", percentiles(flynnQuantile)), ""},
}

func TestVerdicts(t *testing.T) {
	for _, c := range verdicts {
		t.Run(c.subject.Name, func(t *testing.T) {
			report := props.Audit(t.Context(), c.subject)
			for _, result := range report.Laws {
				t.Log(result.Verdict, result)
			}
			broken := func(r props.Result) bool { return r.Law == c.breaks && r.Verdict == props.Fail }
			switch {
			case c.breaks == "" && report.Verdict != props.Pass:
				t.Errorf("got %s, want a pass", report.Verdict)
			case c.breaks != "" && !slices.ContainsFunc(report.Laws, broken):
				t.Errorf("it does not break %s", c.breaks)
			}
		})
	}
}
