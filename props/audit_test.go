package props_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/props"
)

func constant(v float64) props.Predict { return props.EachRow(func([]float64) float64 { return v }) }

func mean(_ [][]float64, y []float64) (props.Predict, error) { return constant(stat.Mean(y, nil)), nil }

func firstLabel(_ [][]float64, y []float64) (props.Predict, error) { return constant(y[0]), nil }

// result runs one law.
func result(t *testing.T, law string, s props.Subject) props.Result {
	t.Helper()
	laws, err := props.Pick(law)
	if err != nil {
		t.Fatal(err)
	}
	report := props.Config{Laws: laws}.Audit(t.Context(), s)
	if len(report.Laws) != 1 || report.Verdict != report.Laws[0].Verdict {
		t.Fatalf("got %+v, want the one law's verdict", report)
	}
	return report.Laws[0]
}

func TestVerdicts(t *testing.T) {
	for name, test := range map[string]struct {
		fit     props.Fit
		verdict props.Verdict
		says    string
	}{
		"sound": {mean, props.Pass, ""},
		"wrong": {firstLabel, props.Fail, "exact minimum"},
		"panic": {func([][]float64, []float64) (props.Predict, error) { panic("boom") }, props.Fail,
			"panic: boom, at audit_test.go:"},
		"nil model": {func([][]float64, []float64) (props.Predict, error) { return nil, nil }, props.Fail, "panicked"},
		"NaN": {func([][]float64, []float64) (props.Predict, error) {
			return constant(math.NaN()), nil
		}, props.Fail, "not a finite number"},
		"no answers": {func([][]float64, []float64) (props.Predict, error) {
			return func([][]float64) ([]float64, error) { return nil, nil }, nil
		}, props.Fail, "one prediction for each row"},
		"sorts y": {func(X [][]float64, y []float64) (props.Predict, error) {
			slices.Sort(y)
			return mean(X, y)
		}, props.Fail, "changed its input"},
		"refuses all": {func([][]float64, []float64) (props.Predict, error) {
			return nil, errors.New("too hard")
		}, props.Undecided, "too hard"},
		"refuses half": {func(X [][]float64, y []float64) (props.Predict, error) {
			if len(y)%2 == 0 {
				return nil, errors.New("even")
			}
			return mean(X, y)
		}, props.Undecided, "with the message\n    even"},
		"refuses tiny samples": {func(X [][]float64, y []float64) (props.Predict, error) {
			if len(y) < 5 {
				return nil, errors.New("too few")
			}
			return mean(X, y)
		}, props.Pass, "refused]"},
		"needs more rows": {func(X [][]float64, y []float64) (props.Predict, error) {
			if len(y) < 13 {
				return nil, errors.New("too few")
			}
			return mean(X, y)
		}, props.Undecided, "declare min_rows=13"},
		"needs fewer rows": {func(X [][]float64, y []float64) (props.Predict, error) {
			if len(y) > 14 {
				return nil, errors.New("too many")
			}
			return mean(X, y)
		}, props.Undecided, "declare max_rows=14"},
		"dies": {func([][]float64, []float64) (props.Predict, error) {
			return nil, fmt.Errorf("%w: signal 9", call.ErrProcess)
		}, props.Error, "signal 9"},
	} {
		t.Run(name, func(t *testing.T) {
			r := result(t, "exact-minimum", props.Learner(name, "polynomial:0", test.fit))
			if r.Verdict != test.verdict || !strings.Contains(r.String(), test.says) {
				t.Errorf("got %s: %s\nwant %s, saying %q", r.Verdict, r, test.verdict, test.says)
			}
		})
	}
}

func TestFindingIsShrunk(t *testing.T) {
	f := result(t, "exact-minimum", props.Learner("first", "polynomial:0", firstLabel)).Finding
	if len(f.Case.X) != 2 || f.Case.Y[0]+f.Case.Y[1] != 1 || f.Want != "1/4 = 0.25" || f.On != props.Ordinary {
		t.Errorf("got %+v, want two rows of 0 and 1, and 1/4", f)
	}
}

func TestReusedAnswerIsAFinding(t *testing.T) {
	s := props.Learner("buffered", "regressor", func([][]float64, []float64) (props.Predict, error) {
		buffer := make([]float64, 10)
		return func(X [][]float64) ([]float64, error) {
			for i, x := range X {
				buffer[i] = x[0]
			}
			return buffer[:len(X)], nil
		}, nil
	})
	if r := result(t, "independent-rows", s); r.Verdict != props.Fail || !strings.Contains(r.Finding.Cause, "overwrote") {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

func TestLawMayChangeThePredictionsThatItGets(t *testing.T) {
	law := props.Law{
		Name:   "scribbles",
		Roles:  []props.Role{props.RoleLearner},
		Inputs: func(s props.Subject) props.Inputs { return props.Inputs{props.Regressions(s.Shape)} },
		Check: func(s props.Subject, c props.Case) ([]string, error) {
			model, err := s.Func.(props.Fit)(c.X, c.Y)
			for i := 0; i < 2 && err == nil; i++ {
				var predictions []float64
				predictions, err = model(c.X)
				clear(predictions)
			}
			return nil, err
		},
	}
	props.Config{Laws: []props.Law{law}}.Test(t, props.Learner("mean", "regressor", mean))
}

func TestOwnLawMayNotTell(t *testing.T) {
	law := props.Law{
		Name:   "shrugs",
		Roles:  []props.Role{props.RoleLearner},
		Inputs: func(s props.Subject) props.Inputs { return props.Inputs{props.Regressions(s.Shape)} },
		Check:  func(props.Subject, props.Case) ([]string, error) { return nil, props.CannotTell("too noisy") },
	}
	r := props.Config{Laws: []props.Law{law}}.Audit(t.Context(), props.Learner("mean", "regressor", mean)).Laws[0]
	if r.Verdict != props.Undecided || r.Reason != "too noisy" || r.Refusals != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestConstructorsWithGroupsOrTime(t *testing.T) {
	pipeline := func([][]float64, []float64, []int, []int, []float64) ([]float64, error) { return nil, nil }
	workflow := func(_ [][]float64, _, _ []float64) (float64, error) { return 0, nil }
	estimator := func(_ props.Fit, _ [][]float64, _, _ []float64) (float64, error) { return 0, nil }
	for i, s := range []props.Subject{
		props.TimedSplitter("", "forward:5", byGroup),
		props.TimedPipeline("", props.Squared, pipeline),
		props.TimedWorkflow("", props.Squared, workflow),
		props.GroupedEstimator("", "kfold:5", props.Squared, estimator),
		props.GroupedPipeline("", props.Squared, pipeline),
		props.GroupedWorkflow("", props.Squared, workflow),
	} {
		if err := s.Validate(); err != nil || s.Time != (i < 3) || s.Groups == s.Time {
			t.Errorf("got %+v, %v", s, err)
		}
	}
}

func TestSeedDecidesTheCases(t *testing.T) {
	seen := func(seed uint64) (labels [][]float64) {
		props.Config{Seed: seed, Cases: 10}.Audit(t.Context(),
			props.Learner("spy", "regressor", func(X [][]float64, y []float64) (props.Predict, error) {
				labels = append(labels, y)
				return mean(X, y)
			}))
		return labels
	}
	if diff := cmp.Diff(seen(7), seen(7)); diff != "" {
		t.Errorf("one seed gave two runs:\n%s", diff)
	}
	if cmp.Equal(seen(7), seen(8)) {
		t.Error("two seeds gave one run")
	}
}

func TestOneLawReplaysTheWholeRun(t *testing.T) {
	s := props.Learner("first", "polynomial:0", firstLabel)
	for _, want := range props.Audit(t.Context(), s).Laws {
		if diff := cmp.Diff(want, result(t, want.Law, s)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRandomSubjectIsNoFinding(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	props.Test(t, props.Learner("coin", "baseline-classifier", func(_ [][]float64, y []float64) (props.Predict, error) {
		return props.EachRow(func([]float64) float64 { return y[r.IntN(len(y))] }), nil
	}))
}

func TestUnusedProbeIsUndecided(t *testing.T) {
	for _, s := range []props.Subject{
		props.Estimator("own model", "loo", props.Squared,
			func(props.Fit, [][]float64, []float64) (float64, error) { return 1, nil }),
		props.Scorer("own model", props.Squared, func(props.Predict, [][]float64, []float64) (props.Score, error) {
			return props.Score{}, nil
		}),
	} {
		if r := props.Audit(t.Context(), s); r.Verdict != props.Undecided ||
			!strings.Contains(r.Laws[0].Reason, "never used the model") {
			t.Errorf("got %+v", r)
		}
	}
}

func TestTransformedRows(t *testing.T) {
	shifted := func(X [][]float64, by float64) (out [][]float64) {
		for _, x := range X {
			out = append(out, append([]float64{x[0] - by}, x[1:]...))
		}
		return out
	}
	centre := func(X [][]float64) (sum float64) {
		for _, x := range X {
			sum += x[0] / float64(len(X))
		}
		return sum
	}
	for name, test := range map[string]struct {
		estimate estimatorFunc
		want     props.Verdict
	}{
		"centred before the split": {func(fit props.Fit, X [][]float64, y []float64) (float64, error) {
			return leaveOneOut(fit, shifted(X, centre(X)), y)
		}, props.Fail},
		"shifted by a constant": {func(fit props.Fit, X [][]float64, y []float64) (float64, error) {
			return leaveOneOut(fit, shifted(X, 0.5), y)
		}, props.Undecided},
		"centred within each fit": {func(fit props.Fit, X [][]float64, y []float64) (float64, error) {
			return leaveOneOut(func(X [][]float64, y []float64) (props.Predict, error) {
				model, err := fit(shifted(X, centre(X)), y)
				return func(at [][]float64) ([]float64, error) { return model(shifted(at, centre(X))) }, err
			}, X, y)
		}, props.Undecided},
	} {
		if r := props.Audit(t.Context(), props.Estimator(name, "loo", props.Squared, test.estimate)); r.Verdict != test.want {
			t.Errorf("got %+v, want %s", r, test.want)
		}
	}
}

func TestShapeIsKept(t *testing.T) {
	shape := props.Shape{MinRows: 12, MaxRows: 50, MinFeatures: 3, MaxFeatures: 3, MaxClasses: 2}
	within := func(X [][]float64, y []float64) {
		if classes := len(slices.Compact(slices.Sorted(slices.Values(y)))); len(X) < 12 || len(X) > 50 ||
			len(X[0]) != 3 || classes > 2 {
			t.Errorf("got %d × %d with %d classes", len(X), len(X[0]), classes)
		}
	}
	fit := func(X [][]float64, y []float64) (props.Predict, error) {
		within(X, y)
		return firstLabel(X, y)
	}
	for _, s := range []props.Subject{
		props.Learner("", "classifier", fit),
		props.Learner("", "lda", fit),
		props.Splitter("", "kfold:5", func(X [][]float64, y []float64) ([]props.Split, error) {
			within(X, y)
			return folds(X, y)
		}),
		props.Pipeline("", props.ZeroOne, func(X [][]float64, y []float64, train, test []int) ([]float64, error) {
			within(X, y)
			return slices.Repeat([]float64{y[train[0]]}, len(test)), nil
		}),
	} {
		for _, r := range props.Audit(t.Context(), s.Accepting(shape)).Laws {
			if r.Verdict == props.Undecided {
				t.Errorf("%s: %s", s.Role, r)
			}
		}
	}
}

func TestBadSubjectsAreNamed(t *testing.T) {
	for says, s := range map[string]props.Subject{
		`"forest"`:              props.Learner("s", "forest", mean),
		"has no function":       props.Learner("s", "regressor", nil),
		"at least 2":            props.Splitter("s", "kfold:1", folds),
		"as in kfold:5":         props.Splitter("s", "kfold", folds),
		"want one of":           props.Splitter("s", "bootstrap:3", folds),
		"past the limit":        props.Splitter("s", "kfold:1000000", folds),
		"no data has":           props.Splitter("s", "kfold:5", folds).Accepting(props.Shape{MinRows: 9, MaxRows: 3}),
		"role and options need": {Name: "s", Role: props.RoleLearner, Claim: "regressor", Weights: true, Func: mean},
		"of the type func()":    {Name: "s", Role: props.RoleSplitter, Claim: "kfold:5", Func: func() {}},
		"no option gap":         {Name: "s", Role: props.RoleLearner, Claim: "regressor", Gap: 1, Func: mean},
		"needs that option":     props.Learner("s", "logistic", mean),
		"needs a share":         props.Splitter("s", "group-holdout:3", folds),
		`unknown role "judge"`:  {Name: "s", Role: "judge"},
		`unknown loss "abs"`:    props.Workflow("s", "abs", func([][]float64, []float64) (float64, error) { return 0, nil }),
	} {
		if r := props.Audit(t.Context(), s); r.Verdict != props.Error || !strings.Contains(r.Laws[0].Reason, says) {
			t.Errorf("got %+v, want an error saying %s", r, says)
		}
	}
	if _, err := props.Pick("gravity"); err == nil {
		t.Error("Pick took an unknown law")
	}
}

func TestCancelledAuditIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r := props.Audit(ctx, props.Splitter("folds", "kfold:5", folds)); r.Verdict != props.Error {
		t.Errorf("got %s", r.Verdict)
	}
}

// TestFailureReplays runs itself in a child, where it fails, and then runs the line that the failure gives.
func TestFailureReplays(t *testing.T) {
	if os.Getenv("FITCHECK_CHILD") != "" {
		props.Config{Seed: 5}.Test(t, props.Learner("first (of y)", "polynomial:0", firstLabel))
		return
	}
	child := func(pattern string, env ...string) string {
		cmd := exec.Command(os.Args[0], "-test.run", pattern)
		cmd.Env = append([]string{"FITCHECK_CHILD=1"}, env...)
		out, err := cmd.Output()
		if err == nil {
			t.Fatalf("the child passed:\n%s", out)
		}
		return string(out)
	}
	all := child("^TestFailureReplays$", "FITCHECK_SEED=9")
	_, line, _ := strings.Cut(all, "replay: FITCHECK_SEED=9 go test -run '")
	pattern, _, _ := strings.Cut(line, "'")
	one := child(pattern, "FITCHECK_SEED=9")
	_, failure, _ := strings.Cut(one, "FAIL first (of y): ")
	failure, _, found := strings.Cut(failure, "replay:")
	if !found || strings.Count(one, "replay:") != 1 || !strings.Contains(all, failure) {
		t.Errorf("the run gave:\n%s\nits replay gave:\n%s", all, one)
	}
}

// The functions of the roles.
type (
	estimatorFunc = func(props.Fit, [][]float64, []float64) (float64, error)
	workflowFunc  = func([][]float64, []float64) (float64, error)
)
