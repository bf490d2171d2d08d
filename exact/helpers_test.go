package exact

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// TestMain fixes rapid's cases. Pass -rapid.seed=0 for fresh ones.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// dataFolder returns the folder of outside files that an environment variable names, or skips the test.
func dataFolder(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skip(variable, "is not set")
	}
	return os.Getenv(variable)
}

func wantError(t failer, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one that says %q", err, text)
	}
}

// wantText compares values by their printed form.
func wantText(t failer, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

// A failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func errorOf[T any](_ T, err error) error { return err }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mustLearner(name string) Learner { return must(ParseLearner(name)) }

func mustEstimators(names ...string) (estimators []Estimator) {
	for _, name := range names {
		estimators = append(estimators, must(ParseEstimator(name)))
	}
	return estimators
}

func mustRun(t failer, s Study) *Result {
	t.Helper()
	result, err := s.Run(background)
	if err != nil {
		t.Fatalf("%s, %s, n = %d: %v", s.Method, s.Learner.Name, s.N, err)
	}
	return result
}

// parseRows reads rows that are parted by semicolons, each with its label last.
func parseRows(text string) (rows []Row) {
	for line := range strings.SplitSeq(text, ";") {
		values := parseNumbers(line)
		rows = append(rows, Row{X: values[:len(values)-1], Y: values[len(values)-1]})
	}
	return rows
}

func parseNumbers(text string) (values []*big.Rat) {
	for field := range strings.FieldsSeq(text) {
		values = append(values, must(ParseNumber(field)))
	}
	return values
}

func parsePopulation(rows, weights string) *Population {
	return must(NewPopulation(parseRows(rows), parseNumbers(weights)))
}

// workload returns one of the three studies on which speed is stated.
func workload(name string, n int) Study {
	switch name {
	case "no-signal":
		return Study{Population: must(NoSignal(2)), Learner: mustLearner("best-predictor"), N: n}
	case "histogram":
		p := parsePopulation("0 0; 0 1; 1 0; 1 1; 2 0; 2 1; 3 0; 3 1", "4 1 3 2 2 3 1 4")
		return Study{Population: p, Learner: mustLearner("histogram"), N: n}
	}
	p := parsePopulation("0 -1; 0 1; 1 0; 1 2; 2 3; 2 5; 3 8; 3 10", "")
	return Study{Population: p, Learner: mustLearner("polynomial:1"), N: n}
}

var (
	equalRats    = cmp.Comparer(func(a, b *big.Rat) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 })
	ignoreMethod = cmpopts.IgnoreFields(Result{}, "Method")
)

func sameResult(t failer, got, want *Result) {
	t.Helper()
	if diff := cmp.Diff(want, got, equalRats, ignoreMethod); diff != "" {
		t.Fatalf("the method %s differs (-want +got):\n%s", got.Method, diff)
	}
}

// drawNumbers returns a generator of a few values, so that ties are common, in one of several units: whole, fractional,
// on both sides of 2³¹, 2⁶² and 2⁶³, near 4e9, where squares leave 64 bits, and far past 64 bits.
func drawNumbers(t *rapid.T) *rapid.Generator[*big.Rat] {
	unit := rapid.SampledFrom([][2]string{
		{"1", "0"}, {"1", "0"}, {"1/3", "0.1"}, {"1000", "0"}, {"1", "4e9"}, {"1000000007", "0"}, {"1e-12", "1"},
		{"1e20", "1"}, {"1", "2147483648"}, {"1", "4611686018427387904"}, {"1", "-9223372036854775808"},
		{"4611686018427387904", "0"}, {"0.1234567890123456789", "0"},
	}).Draw(t, "step and offset")
	return rapid.Map(rapid.IntRange(-2, 2), func(k int) *big.Rat {
		return arith.Add(arith.Mul(arith.Rat(k), must(ParseNumber(unit[0]))), must(ParseNumber(unit[1])))
	})
}

// drawPopulation returns a population of up to so many rows, on which the named learner can be used.
func drawPopulation(t *rapid.T, learner string, most int) *Population {
	signs := rapid.SampledFrom(parseNumbers("-1 1"))
	columns := make([]*rapid.Generator[*big.Rat], rapid.IntRange(2, 4).Draw(t, "columns"))
	for j := range columns {
		if columns[j] = signs; learner != "best-predictor" {
			columns[j] = drawNumbers(t)
		}
	}
	weight := rapid.SampledFrom(parseNumbers(rapid.SampledFrom([]string{
		"1", "1 2 3 5", "1/3 0.25 1", "999999999989 1e12 1", "1e19 9000000000000000001",
		"2147483647 2147483648 1", "576460752303423487 1", "4611686018427387903 4611686018427387904 1",
	}).Draw(t, "weights")))
	rows := make([]Row, most-rapid.IntRange(0, most-1).Draw(t, "rows fewer"))
	weights := make([]*big.Rat, len(rows))
	for k := range rows {
		for _, column := range columns[1:] {
			rows[k].X = append(rows[k].X, column.Draw(t, "x"))
		}
		if k > 0 && rapid.Bool().Draw(t, "same input") {
			rows[k].X = rows[k-1].X
		}
		rows[k].Y, weights[k] = columns[0].Draw(t, "y"), weight.Draw(t, "weight")
	}
	return must(NewPopulation(rows, weights))
}

var builtIn = []string{
	"best-predictor", "majority", "histogram", "knn:1", "knn:2", "knn:3", "lda", "qda", "ridge:1/2", "ridge:3",
	"least-squares", "least-squares:1", "polynomial:0", "polynomial:1", "polynomial:2", "polynomial:4",
	"ridge-origin:2", "least-squares-origin", "polynomial-origin:2",
}

// drawStudy returns a study of one of the named learners, with at most so many rows and draws.
func drawStudy(t *rapid.T, learners []string, rows, n int) Study {
	name := learners[rapid.Uint().Draw(t, "learner")%uint(len(learners))]
	return Study{
		Population: drawPopulation(t, name, rows), Learner: mustLearner(name),
		N: n - rapid.IntRange(0, n-1).Draw(t, "draws fewer"), Workers: rapid.IntRange(1, 3).Draw(t, "workers"),
	}
}

// drawEstimators returns every estimator that is defined at n.
func drawEstimators(t *rapid.T, n int) []Estimator {
	names := []string{"apparent", fmt.Sprint("test:", rapid.IntRange(1, 3).Draw(t, "test rows")), "optimism-bootstrap"}
	if n > 1 {
		names = append(names, "loo", "loo-bootstrap", "632", "632plus",
			fmt.Sprint("holdout:", rapid.IntRange(1, n-1).Draw(t, "held out")),
			fmt.Sprint("kfold:", rapid.IntRange(2, n).Draw(t, "folds")))
	}
	return mustEstimators(names...)
}

var background = context.Background()

// sameFractions reports whether a and b are deeply equal, with fractions compared by value.
func sameFractions(a, b any) bool { return cmp.Equal(a, b, equalRats) }

func encloses(t failer, name string, f Figure, value *big.Rat) {
	t.Helper()
	if f.Low.Cmp(value) > 0 || f.High.Cmp(value) < 0 {
		t.Fatalf("%s: %v does not hold %v", name, f, value)
	}
}
