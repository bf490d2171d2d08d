package props

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Config adjusts an audit. The zero value runs every law at default settings.
type Config struct {
	// Seed decides every case. Zero means 1.
	Seed uint64
	// Cases scales the effort: a law of ordinary cost runs this many cases, a dear one fewer. Zero means 100.
	Cases int
	// Laws are the laws to run, of which those that apply to the subject are. Nil means Laws().
	Laws []Law
	// Replay gives the command that repeats a finding. Nil gives the Go call.
	Replay func(subject, law string) string
}

const defaultCases = 100

// Audit runs every law that applies to s, at default settings.
func Audit(ctx context.Context, s Subject) Report { return Config{}.Audit(ctx, s) }

// Test runs every law that applies to each subject, as subtests of t.
// Any verdict but [Pass] fails the test.
func Test(t *testing.T, subjects ...Subject) {
	t.Helper()
	Config{}.Test(t, subjects...)
}

// Audit runs the laws that apply to s, one call of s at a time.
// If none applies, the verdict is [Undecided].
func (c Config) Audit(ctx context.Context, s Subject) Report {
	report := Report{Name: s.Name, Role: s.Role, Claim: s.Claim, Verdict: Undecided, Laws: []Result{}}
	if err := s.Validate(); err != nil {
		report.Add(Result{Law: "claim", Verdict: Error, Reason: err.Error()})
	}
	for _, law := range c.applying(s) {
		report.Add(c.run(ctx, law, s))
	}
	return report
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
	for _, s := range subjects {
		t.Run(s.Name, func(t *testing.T) {
			t.Helper()
			c.test(t, s)
		})
	}
}

func (c Config) test(t *testing.T, s Subject) {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	laws := c.applying(s)
	if len(laws) == 0 {
		t.Fatalf("none of the chosen laws applies to %s", s.Name)
	}
	for _, law := range laws {
		t.Run(law.Name, func(t *testing.T) {
			t.Helper()
			c := c
			if c.Replay == nil {
				c.Replay = func(_, _ string) string { return goTestCommand(c.seed(), t.Name()) }
			}
			if r := c.run(t.Context(), law, s); r.Verdict != Pass {
				t.Errorf("\n%s %s: %s", strings.ToUpper(string(r.Verdict)), s.Name, r)
			} else {
				t.Logf("held on %d cases: %s", r.Cases, r)
			}
		})
	}
}

// goTestCommand runs the one subtest with the given name.
func goTestCommand(seed uint64, name string) string {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	return fmt.Sprintf("FITCHECK_SEED=%d go test -run '%s'", seed, strings.ReplaceAll(pattern, "'", `'\''`))
}

func (c Config) seed() uint64 { return cmp.Or(c.Seed, 1) }

func (c Config) applying(s Subject) []Law {
	laws := slices.Clone(c.Laws)
	if laws == nil {
		laws = Laws()
	}
	return slices.DeleteFunc(laws, func(l Law) bool { return !l.AppliesTo(s) })
}

func (c Config) run(ctx context.Context, law Law, s Subject) Result {
	effort := float64(cmp.Or(max(c.Cases, 0), defaultCases)) / defaultCases
	t := trial{ctx: ctx, law: law, subject: s}
	r := t.run(c.seed(), effort)
	switch {
	case r.Finding == nil:
	case c.Replay != nil:
		r.Finding.Replay = c.Replay(s.Name, law.Name)
	default:
		r.Finding.Replay = fmt.Sprintf("props.Config{Seed: %d, Cases: %.0f}.Audit(ctx, subject)", c.seed(), effort*defaultCases)
	}
	return r
}
