package remote

import (
	"context"
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/qa/remotetest"
	"github.com/fitcheck/fitcheck/props"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"adapter": remotetest.Main, "auditor": auditor})
}

func options(command ...string) Options {
	return Options{Command: command, Timeout: time.Minute, StartTimeout: time.Minute}
}

func start(t testing.TB, command ...string) *Session {
	t.Helper()
	s, err := Start(context.Background(), options(command...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// function returns the Func of the named subject.
func function[F any](s *Session, name string) F {
	for _, subject := range s.Subjects() {
		if subject.Name == name {
			return subject.Func.(F)
		}
	}
	panic("no subject " + name)
}

// study calls a workflow on two rows.
func study(s *Session, name string) (float64, error) {
	return function[workflowFunc](s, name)([][]float64{{1}, {2}}, []float64{0, 1})
}

func wantError(t *testing.T, err error, process bool, text string) {
	t.Helper()
	if err == nil || errors.Is(err, call.ErrProcess) != process || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v; want one with %q that is ErrProcess: %v", err, text, process)
	}
}

func meanRule(_ [][]float64, y []float64) (props.Predict, error) {
	sum := 0.0
	for _, v := range y {
		sum += v
	}
	return props.EachRow(func([]float64) float64 { return sum / float64(len(y)) }), nil
}

// testRoundTrip needs a learner "echo" whose model returns the training labels.
func testRoundTrip(t *testing.T, s *Session) {
	y := []float64{
		0.1, 1.0 / 3, math.Copysign(0, -1), 5e-324, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), 1 << 53,
	}
	predict, err := function[props.Fit](s, "echo")(make([][]float64, len(y)), y)
	if err != nil {
		t.Fatal(err)
	}
	got, err := predict([][]float64{{1}})
	sameBits := cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	if diff := cmp.Diff(y, got, sameBits); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestFloatsAndLengthsArriveAsTheyAre(t *testing.T) {
	testRoundTrip(t, start(t, "adapter", "echo"))
}

func TestProbe(t *testing.T) {
	estimate := function[estimatorFunc](start(t, "adapter", "apparent"), "apparent")
	X, y := [][]float64{{1, 2}, {3, 4}}, []float64{0, 4}
	got, err := estimate(func(seenX [][]float64, seenY []float64) (props.Predict, error) {
		if diff := cmp.Diff([]any{X, y}, []any{seenX, seenY}); diff != "" {
			t.Error(diff)
		}
		return meanRule(seenX, seenY)
	}, X, y)
	if got != 4 || err != nil {
		t.Errorf("got %v, %v; want 4", got, err)
	}
	got, _ = estimate(func([][]float64, []float64) (props.Predict, error) { return nil, errors.New("no") }, X, y)
	if !math.IsNaN(got) {
		t.Errorf("got %v; want the NaN that shows a failed fit reached the subject", got)
	}
}

func TestChangedInputIsWrittenBack(t *testing.T) {
	X := [][]float64{{1, 2}, {3, 4}}
	_, err := function[props.Fit](start(t, "adapter", "vandal"), "vandal")(X, []float64{0, 1})
	wantError(t, err, false, "too late")
	if diff := cmp.Diff([][]float64{{1, 2}, {3, 9}}, X); diff != "" {
		t.Error(diff)
	}
}

func TestModelsLiveUntilUnreachable(t *testing.T) {
	s := start(t, "adapter", "mean", "models")
	var kept props.Predict
	for i := range 10 {
		if predict, _ := function[props.Fit](s, "mean")([][]float64{{0}}, []float64{float64(i)}); i == 3 {
			kept = predict
		}
	}
	for tries, alive := 0, 10.0; alive != 1; tries++ {
		if tries == 1000 {
			t.Fatalf("%v models are alive, want 1", alive)
		}
		runtime.GC()
		alive, _ = study(s, "models")
	}
	if got, err := kept([][]float64{{0}}); err != nil || got[0] != 3 {
		t.Errorf("got %v, %v; want 3", got, err)
	}
}

func TestMisbehaviourSparesOtherSubjects(t *testing.T) {
	for name, text := range map[string]string{
		"crash":   "early words\n| last words",
		"hang":    "no answer within 50ms",
		"garbage": `broke the protocol with "{oops"`,
		"flood":   "past the limit of 1 MiB",
		"stray":   `"hello" came in place of a reply`,
		"text":    "returned str",
		"pair":    "returned 2 numbers",
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "adapter", name, "seed")
			s.from.limit = 1 << 20
			if name == "hang" {
				s.options.Timeout = 50 * time.Millisecond
			}
			for range 2 {
				_, err := study(s, name)
				wantError(t, err, true, text)
				s.options.Timeout = time.Minute
			}
			s.Seed(6)
			if got, err := study(s, "seed"); got != 7 || err != nil {
				t.Errorf("the next subject gave %v, %v; want 7", got, err)
			}
		})
	}
}

func TestFractionalIndex(t *testing.T) {
	_, err := function[splitterFunc](start(t, "adapter", "halves"), "halves")([][]float64{{1}, {2}}, []float64{0, 1})
	wantError(t, err, true, "0.5 as the index")
}

func TestStartFails(t *testing.T) {
	for text, command := range map[string][]string{
		"cannot start the command": {"no-such-interpreter"},
		"declared no subjects":     {"adapter"},
		"needs one of its own":     {"adapter", "mean", "mean"},
		"by calling serve()":       {"true"},
		"exit status 4":            {"sh", "-c", "exit 4"},
		"speaks protocol 2":        {"echo", `@fitcheck {"op":"hello","protocol":2}`},
		"not hello":                {"echo", `@fitcheck {"op":"return"}`},
	} {
		_, err := Start(context.Background(), options(command...))
		wantError(t, err, true, text)
	}
	_, err := Start(context.Background(), Options{Command: []string{"yes"}, StartTimeout: 20 * time.Millisecond})
	wantError(t, err, true, "--start-timeout")
}

func TestLabelKinds(t *testing.T) {
	for _, c := range []struct {
		d    props.Subject
		y    float64
		want string
	}{
		{props.Subject{Role: "learner", Claim: "knn:3"}, 1, "label"},
		{props.Subject{Role: "learner", Claim: "ridge:3"}, 1, "float"},
		{props.Subject{Role: "pipeline", Loss: "zero-one"}, 1, "label"},
		{props.Subject{Role: "pipeline", Loss: "squared"}, 1, "float"},
		{props.Subject{Role: "splitter", Claim: "kfold:3"}, 1, "label"},
		{props.Subject{Role: "metric", Claim: "mae"}, 1, "float"},
		{props.Subject{Role: "metric", Claim: "f1"}, 1, "label"},
	} {
		caller, err := newCaller(nil, declaration{Subject: c.d})
		if err != nil {
			t.Fatal(err)
		}
		if got := caller.request(nil, []float64{c.y}).Args[1].(*array).Kind; got != c.want {
			t.Errorf("%+v with y = %v: got %s, want %s", c.d, c.y, got, c.want)
		}
	}
}

// auditor is a process that calls a hanging subject, for a test to kill.
func auditor() {
	if s, err := Start(context.Background(), options("adapter", "hang")); err == nil {
		_, _ = study(s, "hang")
	}
}
