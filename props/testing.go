package props

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Test runs every law that applies to each subject, as subtests of t.
// Any verdict but [Pass] fails the test.
func Test(t *testing.T, subjects ...Subject) {
	t.Helper()
	Config{}.Test(t, subjects...)
}

// Test is like the function [Test]. The environment variable FITCHECK_SEED overrides c.Seed.
func (c Config) Test(t *testing.T, subjects ...Subject) {
	t.Helper()
	if text := os.Getenv("FITCHECK_SEED"); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatalf("FITCHECK_SEED: %v", err)
		}
		c.Seed = seed
	}
	unmatched := slices.Clone(c.Expect)
	for _, s := range subjects {
		for _, law := range c.applying(s) {
			unmatched = slices.DeleteFunc(unmatched, func(known string) bool {
				return len(Config{Expect: []string{known}}.expected(s.Name, law.Name)) > 0
			})
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Helper()
			c.test(t, s)
		})
	}
	if len(unmatched) > 0 {
		t.Errorf("Expect has %q, which names no subject and law of this test", unmatched)
	}
}

func (c Config) test(t *testing.T, s Subject) {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	report, laws := c.start(s), c.applying(s)
	if len(laws) == 0 {
		t.Fatalf("none of the chosen laws applies to %s", s.Name)
	}
	explained := map[string]string{} // the law under which each cause was explained
	for _, law := range laws {
		t.Run(law.Name, func(t *testing.T) {
			t.Helper()
			c := c
			if c.Replay == nil {
				c.Replay = func(_, _ string) string { return goTestCommand(c.seed(), t.Name()) }
			}
			r := c.run(t.Context(), law, s)
			report.Add(r)
			held := fmt.Sprintf("held on %d cases", r.Cases)
			if r.Cases == 1 {
				held = "held on 1 case"
			}
			switch {
			case r.Verdict == Pass && r.Expected:
				t.Logf("expected to fail, but %s; if the fault is fixed, remove it from Expect", held)
			case r.Verdict == Pass:
				t.Logf("%s: %s", held, r)
			case r.Verdict == Fail && r.Expected:
				t.Skip("an expected finding:" + r.Explain(s.Name))
			case explained[r.Cause()] != "":
				t.Errorf("%s, as under %s", r.Verdict, explained[r.Cause()])
			default:
				explained[r.Cause()] = law.Name
				t.Error(r.Explain(s.Name))
			}
		})
	}
	for _, line := range report.Limits() {
		t.Log(line)
	}
}

// goTestCommand runs the one subtest with the given name.
func goTestCommand(seed uint64, name string) string {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	return fmt.Sprintf("FITCHECK_SEED=%d go test -run '%s'", seed, strings.ReplaceAll(pattern, "'", `'\''`))
}

// Pin is a regression test: the named law must hold for s on one case. The case is a [Finding.Case] in JSON,
// as a failure prints it. A refusal fails the test too, as the case is then not checked.
func Pin(t *testing.T, s Subject, law, savedCase string) {
	t.Helper()
	Config{}.Pin(t, s, law, savedCase)
}

// Pin is like the function [Pin], with c.Laws and c.Expect.
func (c Config) Pin(t *testing.T, s Subject, law, savedCase string) {
	t.Helper()
	var saved Case
	if err := json.Unmarshal([]byte(savedCase), &saved); err != nil {
		t.Fatalf("the pinned case: %v", err)
	}
	l, err := find(c.laws(), law)
	if err != nil {
		t.Fatal(err)
	}
	if r := l.Run(t.Context(), s, saved); r.Verdict == Fail && c.Expects(s.Name, law, saved.On) {
		t.Skip("an expected finding:" + r.Explain(s.Name))
	} else if r.Verdict != Pass {
		t.Error(r.Explain(s.Name))
	}
}
