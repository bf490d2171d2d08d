package props_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/props"
)

func TestAWrongDeclarationIsShownARightOne(t *testing.T) {
	average := func(v []float64) float64 { return stat.Mean(v, nil) }
	logs := func(a, b []float64) (float64, error) {
		if slices.Min(a) <= 0 || slices.Min(b) <= 0 {
			return 0, errors.New("no logarithm")
		}
		return math.Log(floats.Dot(a, b)), nil
	}
	for _, test := range []struct {
		declared string
		f        any
		right    string
	}{
		{"numbers", average, "numbers -> number"},
		{"number, weight -> numbr", stat.Mean, "numbers, weights -> number"},
		{"numbers -> per-query", average, "numbers, queries -> per-query"},
		{"features, features -> number", average, "features, queries -> number"},
		{"numbers -> p^1", average, "numbers -> p"},
		{"-> number", average, "numbers -> number"},
		{"values, weights -> variance", stat.Variance, "numbers, weights -> number"},
		{"x, weihgts -> variance^2", stat.Variance, "numbers, weights -> number^2"},
		{"numbers -> mse, sd, integral", average, "numbers -> number, number, number"},
		{"numbers -> SE, intreval:0.9", average, "numbers -> se, interval:0.9"},
		{"positive -> number^1", stat.Mean, "positive, numbers -> number^1"},
		{"numbers -> number^1, se", average, "numbers -> number^1"},
		{"numbers, weights -> number^1", stat.MeanVariance, "numbers, weights -> number^1, number"},
		{"numbers -> number", stat.Mean, "numbers, numbers -> number"},
		{"numbers, weights -> p", stat.MeanVariance, "numbers, weights -> number, p"},
		{"numbers -> number", slices.Clone[[]float64], "numbers -> per-row"},
		{"numbers -> number, se", average, "numbers -> number"},
		{"numbers, weights -> number^1", stat.Variance, "numbers, weights -> number^2"},
		{"numbers, numbers -> number", logs, "positive, positive -> number"},
	} {
		report := props.Audit(t.Context(), props.Function("f", test.declared, test.f))
		if text := fmt.Sprint(report.Laws); report.Verdict == props.Pass || !strings.Contains(text, `"`+test.right+`"`) {
			t.Errorf("%s: got %s, want %q in\n%.600s", test.declared, report.Verdict, test.right, text)
		}
	}
}

func TestMessagesAboutAnIntervalWithALevel(t *testing.T) {
	normal := func(v []float64, level float64) (low, high float64) {
		radius := math.Sqrt2 * math.Erfinv(level) * stat.StdDev(v, nil) / math.Sqrt(float64(len(v)))
		return stat.Mean(v, nil) - radius, stat.Mean(v, nil) + radius
	}
	interval := props.Function("f", "numbers -> interval", normal)
	for _, test := range []struct {
		s            props.Subject
		verdict      props.Verdict
		want, absent string
	}{
		{interval, props.Error, "call it with ([]float64). Each argument after the data needs a setting", "->"},
		{interval.WithSetting("level"), props.Error, "needs a value", "->"},
		{interval.WithSetting("level", 0.9), props.Pass, "at the level 0.9 ", "settings-matter"},
		{
			props.Function("f", "numbers -> number", normal).WithSetting("level", 0.9, 0.95),
			props.Error, "has another length", "min_rows",
		},
		{props.SampleInterval("f", "t", func(v []float64, level float64) (low, high float64, _ error) {
			low, high = normal(v, level)
			return low, high, nil
		}), props.Fail, "(convention: unrounded t; your answer matches no accepted convention)", "as computed"},
	} {
		report := props.Audit(t.Context(), test.s)
		text := fmt.Sprint(report.Laws)
		if report.Verdict != test.verdict || !strings.Contains(text, test.want) || strings.Contains(text, test.absent) {
			t.Errorf("got %s, want %q and no %q in\n%s", report.Verdict, test.want, test.absent, text)
		}
	}
}

func TestAFixedArgumentBesideASetting(t *testing.T) {
	s := props.Function("f", "numbers -> number", func(v []float64, a, _ float64) float64 { return a * floats.Sum(v) })
	if r := result(t, "settings-matter", s.WithSetting("a", 1.0, 2.0).WithSetting("b", 1.0)); r.Verdict != props.Pass {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	if r := result(t, "settings-matter", s.WithSetting("a", 1.0).WithSetting("b", 1.0, 2.0)); r.Verdict != props.Fail {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

func TestOneCaseIsSingular(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestAPassIsLogged$").Output()
	if err != nil || !strings.Contains(string(out), "held on 1 case: everything-matters") {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestAPassIsLogged(t *testing.T) {
	props.Test(t, props.Function("sum", "numbers -> number^1", floats.Sum))
}

func TestNotesBecomeFailuresIfStrict(t *testing.T) {
	// The divisor n makes the mean se² 23/24 of the variance.
	s := props.Function("mean", "numbers -> number, se", func(v []float64) (float64, float64) {
		return stat.Mean(v, nil), stat.PopStdDev(v, nil) / math.Sqrt(float64(len(v)))
	})
	const figure = "0.958 times the true variance over all 325 samples of 24 rows"
	if r := result(t, "sampling-variance", s); r.Verdict != props.Pass || !strings.Contains(r.Note, figure) {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	if r := result(t, "units", s); !strings.Contains(r.Note, "numbers -> number^1, se^1") {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	s.Strict = true
	if r := result(t, "sampling-variance", s); r.Verdict != props.Fail || !strings.Contains(r.Finding.Got, figure) {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

// The Wald interval of 24 fair coins holds 1/2 at 8 to 16 heads, which have the probability 0.936.
func TestCoverageIsExact(t *testing.T) {
	s := props.Function("wald", "binary -> interval", func(heads []int) (low, high float64) {
		p := 0.0
		for _, h := range heads {
			p += float64(h) / float64(len(heads))
		}
		radius := 1.96 * math.Sqrt(max(p*(1-p), 0)/float64(len(heads)))
		return p - radius, p + radius
	})
	if r := result(t, "sampling-coverage", s); !strings.Contains(r.Note, "coverage 0.936 ") {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

func TestWaive(t *testing.T) {
	s := props.Function("change", "numbers -> number^1", func(v []float64) float64 { return v[len(v)-1] - v[0] })
	for waived, want := range map[string]props.Verdict{
		"units": props.Fail, "row-order": props.Pass, "order": props.Error,
	} {
		s.Waive = []string{waived}
		report := props.Audit(t.Context(), s)
		if report.Verdict != want || want != props.Error && !slices.Contains(report.Limits(), "waived: "+waived) {
			t.Errorf("%s: got %+v", waived, report)
		}
	}
}

// A finding's case is a test of its own.
func TestAFunctionsFindingIsPinned(t *testing.T) {
	unweighted := func(v, _ []float64) float64 { return stat.Mean(v, nil) }
	saved, err := json.Marshal(result(t, "zero-weights",
		props.Function("", "numbers, weights -> number", unweighted)).Finding.Case)
	if err != nil {
		t.Fatal(err)
	}
	props.Pin(t, props.Function("mean", "numbers, weights -> number", stat.Mean), "zero-weights", string(saved))
}

func TestAdviceIsTriedFirst(t *testing.T) {
	zTest := func(v []float64, sd float64) (z, p float64) {
		z = stat.Mean(v, nil) / sd / 8
		return z, math.Erfc(math.Abs(z))
	}
	r := result(t, "units", props.Function("z", "numbers -> number, p", zTest).WithSetting("sd", 1.0))
	if r.Verdict != props.Fail || !strings.Contains(r.Finding.Cause, "if a setting") {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	noMode := func([]float64) []float64 { return nil }
	r = result(t, "row-order", props.Function("mode", "numbers -> per-row", noMode))
	if r.Verdict != props.Error || !strings.Contains(r.Reason, "No declaration fits") {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

// The mean of many values of 0.1 is not quite 0.1, so their variance is not quite 0.
func TestAnAnswerMadeOfRoundingIsNoted(t *testing.T) {
	skewness := func(v []float64) float64 { return stat.Moment(3, v, nil) / math.Pow(stat.Moment(2, v, nil), 1.5) }
	guarded := func(v []float64) float64 {
		if slices.Min(v) == slices.Max(v) {
			return math.NaN()
		}
		return skewness(v)
	}
	s := props.Function("skewness", "numbers -> number", skewness)
	if r := result(t, "units", s); r.Verdict != props.Pass || !strings.Contains(r.Note, `number^0"; rounding hides`) {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	s.Strict = true
	if r := result(t, "units", s); r.Verdict != props.Fail {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
	s = props.Function("skewness", "numbers -> number^0", guarded)
	if r := result(t, "units", s); r.Verdict != props.Pass || r.Note != "" {
		t.Errorf("got %s: %s", r.Verdict, r)
	}
}

func TestEveryIntervalHasItsEndsInOrder(t *testing.T) {
	for radius, want := range map[float64]props.Verdict{1: props.Pass, -1: props.Fail} {
		s := props.Function("band", "numbers -> per-row, interval", func(v []float64) (_, low, high []float64) {
			for _, x := range v {
				low, high = append(low, x-radius), append(high, x+radius)
			}
			return v, low, high
		})
		if r := result(t, "within-range", s); r.Verdict != want {
			t.Errorf("radius %v: got %s: %s", radius, r.Verdict, r)
		}
	}
}

func TestAPValueIsKeptInRangeOnAFewRows(t *testing.T) {
	// A sign test about the first value. Up to 5 rows it doubles an exact tail, which can then pass 1.
	signTest := func(most float64) func([]float64) float64 {
		return func(v []float64) float64 {
			var above, n float64
			for _, x := range v {
				if x != v[0] {
					n++
				}
				if x > v[0] {
					above++
				}
			}
			p := 2 * distuv.Binomial{N: n, P: 0.5}.CDF(min(above, n-above))
			if len(v) <= 5 {
				return min(p, most)
			}
			return min(p, 1)
		}
	}
	for most, want := range map[float64]props.Verdict{1: props.Pass, 2: props.Fail} {
		if r := result(t, "within-range", props.Function("sign", "numbers -> p", signTest(most))); r.Verdict != want {
			t.Errorf("with p at most %v: got %v, want %v", most, r.Verdict, want)
		}
	}
}
