package props_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/qa/faults"
	"github.com/fitcheck/fitcheck/props"
)

// catalogued returns the subject of that name in the catalogue.
func catalogued(t *testing.T, name string) props.Subject {
	for _, e := range append(faults.Sound(), faults.Faulty()...) {
		if e.Name == name {
			return e.Subject
		}
	}
	t.Fatalf("no subject %s", name)
	return props.Subject{}
}

func TestAScoreIsNoCautiousError(t *testing.T) {
	turned := func(name string) props.Subject {
		s := catalogued(t, name)
		study := s.Func.(workflowFunc)
		s.Func = func(X [][]float64, y []float64) (float64, error) {
			v, err := study(X, y)
			return 1 - v, err
		}
		return s
	}
	for _, s := range []props.Subject{
		props.Workflow("constant", props.ZeroOne, func([][]float64, []float64) (float64, error) { return 0.64, nil }),
		props.Workflow("negated", props.ZeroOne, func([][]float64, []float64) (float64, error) { return -0.45, nil }),
		turned("study-select-in-fold"), turned("study-select-first"), turned("study-ridge"),
		turned("study-select-first-regression"), turned("study-auc"),
	} {
		if r := result(t, "no-signal", s); r.Verdict != props.Undecided || !strings.Contains(r.Reason, "; is it ") {
			t.Errorf("%s: got %s: %s", s.Name, r.Verdict, r)
		}
	}
}

func TestWorkflowNaNIsARefusal(t *testing.T) {
	s := props.Workflow("NaN", props.ZeroOne, func([][]float64, []float64) (float64, error) { return math.NaN(), nil })
	if r := result(t, "no-signal", s); r.Verdict != props.Undecided || r.Refusals == 0 {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

func TestAPassTakesAboutAHundredCalls(t *testing.T) {
	for _, name := range []string{"study-select-in-fold", "study-nested-cv", "study-ridge", "study-auc"} {
		s, calls := catalogued(t, name), 0
		study := s.Func.(workflowFunc)
		s.Func = func(X [][]float64, y []float64) (float64, error) {
			calls++
			return study(X, y)
		}
		r := result(t, "no-signal", s)
		if t.Logf("%s: %d calls, %s", name, calls, r.Bound); r.Verdict != props.Pass || calls > 250 ||
			!strings.HasPrefix(r.Bound, "optimism at most 0") {
			t.Errorf("got %s: %s", r.Verdict, r)
		}
	}
}

// TestEveryMetricOfAWorkflow has an honest study, which predicts by the sign of a feature, and one that also peeks
// at five labels in six.
func TestEveryMetricOfAWorkflow(t *testing.T) {
	for _, name := range leak.Metrics() {
		m, _ := leak.ParseMetric(name)
		for peeks, want := range map[bool]props.Verdict{false: props.Pass, true: props.Fail} {
			s := props.Subject{Name: name, Role: props.RoleWorkflow, Metric: name,
				Func: func(X [][]float64, y []float64) (float64, error) {
					predicted := make([]float64, len(y))
					for i := range predicted {
						if X[i][0] > 0 {
							predicted[i] = 1
						}
						if peeks && i%6 > 0 {
							predicted[i] = y[i]
						}
						if name == "log-loss" {
							predicted[i] = 0.1 + 0.8*predicted[i]
						}
					}
					score, err := m.Score(y, predicted, nil)
					return score[0].Float64(), err
				}}
			if r := result(t, "no-signal", s); r.Verdict != want {
				t.Errorf("%s: got %s, want %s: %s", name, r.Verdict, want, r)
			}
		}
	}
}

// TestASeededGuesserPasses has a guesser that shares a fixed seed with its stratified split. On labels in fixed
// numbers it meets the same labels in the same order every time, so its luck never averages out there.
func TestASeededGuesserPasses(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		s := props.Workflow("guesser", props.ZeroOne, func(_ [][]float64, y []float64) (float64, error) {
			r, ones := rand.New(rand.NewPCG(seed, 0)), int(floats.Sum(y))
			r.Perm(ones) // the split shuffles each class, and then the test rows
			r.Perm(len(y) - ones)
			size := (len(y) + 3) / 4
			guesses, wrong := rand.New(rand.NewPCG(seed, 1)), 0.0
			for _, place := range r.Perm(size) {
				if (place < (ones+2)/4) != (guesses.IntN(len(y)) < ones) {
					wrong++
				}
			}
			return wrong / float64(size), nil
		}).Accepting(props.Shape{MaxFeatures: 1})
		if r := result(t, "no-signal", s); r.Verdict != props.Pass {
			t.Errorf("seed %d: got %s: %s", seed, r.Verdict, r)
		}
	}
}
