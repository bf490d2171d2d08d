package report

import (
	"encoding/json"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

func written(t *testing.T, format string, r Studies) string {
	t.Helper()
	var b strings.Builder
	if err := r.Report().Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func TestBoundsRefusalsAndUsersText(t *testing.T) {
	const name = "=cmd()\x1b[2J\u009b"
	third := big.NewRat(1, 3)
	r := Studies{Setting: Setting{Population: Source{Name: name}}}
	r.Studies = []*Study{{Learner: name, N: 3, Notes: []string{"@rows are sorted"}}}
	r.Studies[0].SetExact(&exact.Result{
		Apparent:  exact.Figure{Low: third, High: big.NewRat(2, 3)},
		Risk:      exact.Figure{Low: big.NewRat(333333333, 1e9), High: third},
		Optimism:  exact.Figure{Low: big.NewRat(-1, 8), High: big.NewRat(-1, 8)},
		Refused:   big.NewRat(1, 4),
		Estimates: []exact.Estimate{{Estimator: "loo", Refused: big.NewRat(1, 1)}},
	}, false)
	for format, parts := range map[string][]string{
		"text": {
			"[0.333332, 0.66667] ~0.333333 -0.125", "proven bounds", "loo undefined",
			"with probability 1/4", "@rows are sorted",
		},
		"json": {`"apparent": { "low": "1/3", "high": "2/3" }`, `"optimism": "-1/8"`, `"refused": "1/4"`, `"mse": null`},
		"csv":  {`'=cmd()\x1b[2J\u009b,3,,optimism,,-0.125,-1/8`, `0.5,"[1/3, 2/3]"`, ",'@rows are sorted"},
	} {
		got := written(t, format, r)
		wantAll(t, got, parts...)
		if strings.ContainsAny(got, "\x1b\u009b") {
			t.Errorf("%s holds a control character: %q", format, got)
		}
	}
	var back struct{ Population Source }
	if err := json.Unmarshal([]byte(written(t, "json", r)), &back); err != nil || back.Population.Name != name {
		t.Errorf("the name came back as %q, error %v", back.Population.Name, err)
	}
}

func TestAnEstimatorThatIsOftenUndefinedIsNotBest(t *testing.T) {
	for share, want := range map[float64]bool{0.25: true, 0.9: false} {
		s := &Study{}
		s.SetSimulated(&estimators.Simulated{
			Refused: estimators.Figure{Value: 0.2}, Best: []int{1},
			Estimates: []estimators.SimulatedEstimate{{}, {Refused: estimators.Figure{Value: share}}},
		}, estimators.ZeroOne, []string{"loo", "632"})
		if s.Estimators[1].best != want || (s.verdict != nil) != want {
			t.Errorf("undefined on %v of the samples: best is %v, and the verdict %q", share, !want, s.verdict)
		}
	}
}

func TestAFigureFromOneSampleHasNoStandardError(t *testing.T) {
	s := &Study{Learner: "lda", N: 2}
	risk := estimators.Figure{Value: 0.25, StdErr: math.NaN()}
	s.SetSimulated(&estimators.Simulated{Risk: risk}, estimators.ZeroOne, nil)
	for format, want := range map[string]string{
		"text": "too few samples", "json": `"stderr": null`, "csv": "risk,,0.25,\n",
	} {
		var out strings.Builder
		err := Studies{Samples: 2, Studies: []*Study{s}}.Report().Write(&out, format)
		if got := out.String(); err != nil || !strings.Contains(got, want) || strings.Contains(got, "NaN") {
			t.Errorf("%s: want %q and no NaN; got %v:\n%s", format, want, err, got)
		}
	}
}

func TestOutwardRoundsOutward(t *testing.T) {
	for _, text := range []string{"1", "1.0000049", "1.0000051", "9.9999951", "-1.0000049", "1/3", "1e-500", "0"} {
		r, _ := new(big.Rat).SetString(text)
		low, _ := new(big.Rat).SetString(outward(r, -1))
		high, _ := new(big.Rat).SetString(outward(r, +1))
		if low.Cmp(r) > 0 || high.Cmp(r) < 0 {
			t.Errorf("%s is not within [%v, %v]", text, low, high)
		}
	}
}

func TestEscapeFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"-1e-07": "-1e-07", "-3/8": "-3/8", "a=b": "a=b", "": "", "-1+A1": "'-1+A1", "\u00a0=1": "'\u00a0=1",
		"+x": "'+x", "-1.5e+300": "-1.5e+300", "-e1": "'-e1", "\t=1": `\t=1`,
	} {
		if got := escapeFormula(cell); got != want {
			t.Errorf("escapeFormula(%q) = %q, want %q", cell, got, want)
		}
	}
}
