package props

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// Config adjusts an audit. The zero value runs every law at default settings.
type Config struct {
	// Seed decides every case. Zero means 1.
	Seed uint64
	// Cases scales the effort: a law of ordinary cost runs this many cases, an expensive one fewer. Zero means 100.
	Cases int
	// Patience, unless it is zero, ends a law after about that long, once each kind of case has had two turns.
	// The result says so. A slow subject may then get fewer cases on one machine than on another.
	Patience time.Duration
	// Laws are the laws to run, of which those that apply to the subject are. Nil means Laws().
	Laws []Law
	// OrdinaryOnly leaves out degenerate and extreme inputs.
	OrdinaryOnly bool
	// Expect lists known findings. They keep the verdict Fail, but fail no test. "SUBJECT/LAW" covers
	// every finding of the law, and "SUBJECT/LAW/extreme" only those on that kind of input.
	Expect []string
	// Replay gives the command that repeats a finding. Nil gives the Go call.
	Replay func(subject, law string) string
}

const defaultCases = 100

// Audit runs every law that applies to s, at default settings.
func Audit(ctx context.Context, s Subject) Report { return Config{}.Audit(ctx, s) }

// Audit runs the laws that apply to s, one call of s at a time.
// If none applies, the verdict is [Undecided].
func (c Config) Audit(ctx context.Context, s Subject) Report {
	report := c.start(s)
	for _, law := range c.applying(s) {
		report.Add(c.run(ctx, law, s))
	}
	return report
}

// start returns the report before any law has run.
func (c Config) start(s Subject) Report {
	report := Report{Name: s.Name, Role: s.Role, Claim: s.Claim, Verdict: Undecided, Laws: []Result{}, Bounds: s.Shape}
	if p, err := s.prepare(); err != nil {
		report.Add(Result{Law: "claim", Verdict: Error, Reason: err.Error()})
	} else {
		report.Unchecked = p.Limits()
	}
	return report
}

func (c Config) seed() uint64 { return cmp.Or(c.Seed, 1) }

func (c Config) laws() []Law {
	if c.Laws == nil {
		return Laws()
	}
	return c.Laws
}

func (c Config) applying(s Subject) []Law {
	return data.Filter(c.laws(), func(l Law) bool { return l.AppliesTo(s) })
}

// Expects reports whether c.Expect covers a finding on the given kind of input.
func (c Config) Expects(subject, law, on string) bool {
	name := subject + "/" + law
	return slices.Contains(c.Expect, name) || slices.Contains(c.Expect, name+"/"+cmp.Or(on, Ordinary))
}

// expected returns the kinds of input on which a finding is known.
func (c Config) expected(subject, law string) []string {
	kinds := []string{Ordinary, Degenerate, Extreme}
	return data.Filter(kinds, func(on string) bool { return c.Expects(subject, law, on) })
}

func (c Config) run(ctx context.Context, law Law, s Subject) Result {
	cases := cmp.Or(max(c.Cases, 0), defaultCases)
	expected := c.expected(s.Name, law.Name)
	r := law.try(ctx, s, func(t *run.Trial) Result {
		t.OrdinaryOnly, t.Known = c.OrdinaryOnly, expected
		if c.Patience > 0 {
			t.Subject.Deadline = time.Now().Add(c.Patience)
		}
		return t.Run(c.seed(), cmp.Or(law.Cases, defaultCases), float64(cases)/defaultCases)
	})
	r.Expected = len(expected) > 0 && (r.Finding == nil || slices.Contains(expected, r.Finding.On))
	switch {
	case r.Finding == nil:
	case c.Replay != nil:
		r.Finding.Replay = c.Replay(s.Name, law.Name)
	default:
		r.Finding.Replay = fmt.Sprintf("props.Config{Seed: %d, Cases: %d}.Audit(ctx, subject)", c.seed(), cases)
	}
	return r
}
