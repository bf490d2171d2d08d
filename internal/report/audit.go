package report

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// Audit is the outcome of the laws on some subjects.
type Audit struct {
	Seed     uint64            `json:"seed"`
	Command  []string          `json:"command,omitempty"` // none for the built-in subjects
	Versions map[string]string `json:"versions"`
	Example  *AuditExample     `json:"example,omitempty"`
	Subjects []props.Report    `json:"subjects"`

	Interrupted  bool   `json:"interrupted,omitempty"`   // so some checks are missing
	Running      string `json:"running,omitempty"`       // the first of those, as SUBJECT/LAW
	OrdinaryOnly bool   `json:"ordinary_only,omitempty"` // no other inputs were tried

	times []time.Duration // of each result, in the order of Subjects
}

// AuditExample holds the exact figures of best-predictor on no-signal:2 at n = 2.
type AuditExample struct {
	Apparent *big.Rat `json:"apparent"`
	Risk     *big.Rat `json:"risk"`
	Optimism *big.Rat `json:"optimism"`
}

// Add appends a report that took so long, or joins it to the last if that is on the same subject.
func (a *Audit) Add(r props.Report, took time.Duration) {
	for range r.Laws {
		a.times = append(a.times, took/time.Duration(len(r.Laws)))
	}
	if last := len(a.Subjects) - 1; last >= 0 && a.Subjects[last].Name == r.Name {
		a.Subjects[last].Add(r.Laws...)
	} else {
		a.Subjects = append(a.Subjects, r)
	}
}

// expected is the outcome of a failure that the user has marked as known.
const expected props.Verdict = "expected"

const unexpectedPass = "This law is expected to fail, but held. If the fault is fixed, remove its --expect."

func outcome(r props.Result) props.Verdict {
	if r.Expected && r.Verdict == props.Fail {
		return expected
	}
	return r.Verdict
}

// heading puts an outcome that needs attention in capitals.
func heading(outcome props.Verdict) string {
	if outcome == props.Pass || outcome == expected {
		return string(outcome)
	}
	return strings.ToUpper(string(outcome))
}

// tally returns the gravest outcome of some results, and their numbers, such as "1 fail, 4 pass".
func tally(results []props.Result) (gravest props.Verdict, numbers string) {
	var parts []string
	for _, v := range []props.Verdict{props.Fail, props.Error, props.Undecided, expected, props.Pass} {
		if n := data.Count(results, func(r props.Result) bool { return outcome(r) == v }); n > 0 {
			gravest, parts = cmp.Or(gravest, v), append(parts, fmt.Sprintf("%d %s", n, v))
		}
	}
	return cmp.Or(gravest, props.Undecided), strings.Join(parts, ", ")
}

func (a *Audit) results() (all []props.Result) {
	for _, s := range a.Subjects {
		all = append(all, s.Laws...)
	}
	return all
}

// Verdict is the gravest of all results, with expected findings set aside.
func (a *Audit) Verdict() props.Verdict {
	switch v, _ := tally(a.results()); {
	case v != expected && v != props.Pass:
		return v
	case a.Interrupted:
		return props.Undecided
	}
	return props.Pass
}

// Report explains each result that needs attention, or every one if verbose.
// Its JUnit form has a test suite for each subject.
func (a *Audit) Report(verbose bool) *Report {
	out, newcomer := &Report{json: a}, a.Example != nil && !verbose
	properties := []junitProperty{{"seed", fmt.Sprint(a.Seed)}}
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(a.Versions)) {
		versions = append(versions, name+" "+a.Versions[name])
		properties = append(properties, junitProperty{"version." + Safe(name), Safe(a.Versions[name])})
	}
	_, numbers := tally(a.results())
	footer := table{{"checks", numbers}, {"seed", fmt.Sprint(a.Seed)}, {"versions", strings.Join(versions, ", ")}}
	if a.OrdinaryOnly {
		footer.add("inputs", "ordinary ones only")
	}
	if a.Interrupted {
		footer.add("interrupted", "during "+a.Running+"; the other checks did not run")
		properties = append(properties, junitProperty{"interrupted", "true"})
	}

	if newcomer {
		a.welcome(out)
	} else {
		a.summarize(out)
	}
	times := a.times
	for _, s := range a.Subjects {
		out.addDetails(s, verbose)
		if limits := s.Limits(); limits != nil && !newcomer {
			out.addLines(Safe(s.Name) + " leaves open:\n  " + strings.Join(limits, "\n  "))
		}
		out.junit, times = append(out.junit, subjectSuite(s, properties, times)), times[len(s.Laws):]
	}
	out.addTable(footer)
	if newcomer {
		out.addLines(nextSteps)
	}
	return out
}

// highlights holds the laws that a newcomer is shown.
var highlights = []string{"bias-variance-sum", "nested-training-error", "test-error-unbiased"}

const nextSteps = `What to run next:
  fitcheck leaks --help      find a leak in your own training script
  fitcheck init python       check your own library; also: fitcheck init r
  fitcheck exact --help      compute an exact answer
  fitcheck audit -v          list every check of this run`

// welcome says what an audit of the built-in subjects did.
func (a *Audit) welcome(out *Report) {
	byLaw := map[string][]props.Result{}
	for _, r := range a.results() {
		byLaw[r.Law] = append(byLaw[r.Law], r)
	}
	out.addLines(fmt.Sprintf("Training error flatters a model. "+
		"Choosing the better of two useless predictors on n = 2 rows gives,\n"+
		"exactly: apparent error %s, risk %s, optimism %s.\n\n"+
		"With such exact answers, fitcheck tested its own estimators, not your code (subjects: %d, laws: %d).",
		a.Example.Apparent, a.Example.Risk, a.Example.Optimism, len(a.Subjects), len(byLaw)))
	var lines []string
	for _, law := range highlights {
		if results := byLaw[law]; results != nil {
			gravest, _ := tally(results)
			lines = append(lines, heading(gravest)+"  "+law, "  "+results[0].Statement)
		}
	}
	if out.addLines(lines...); lines == nil { // flags chose other laws
		a.summarize(out)
	}
}

// summarize gives a row to each subject.
func (a *Audit) summarize(out *Report) {
	rows := table{{"verdict", "subject", "laws", "cases", "refused"}}
	for _, s := range a.Subjects {
		var cases, refusals int
		var notes Notes
		for _, r := range s.Laws {
			cases += r.Cases
			refusals += r.Refusals
			r.Note = "" // it is too long for the table
			notes.Add(r.Notes()...)
		}
		gravest, numbers := tally(s.Laws)
		rows.add(heading(gravest), s.Name, numbers, cases, refusals, strings.Join(notes, "; "))
	}
	out.addTable(rows)
}

// addDetails puts findings on ordinary input first.
// It tells a cause once, since one fault or one crash often breaks all of a subject's laws.
func (out *Report) addDetails(s props.Report, verbose bool) {
	ordinary := func(r props.Result) bool { return r.Finding != nil && r.Finding.On == props.Ordinary }
	told := map[string]int{} // the block of each cause
	for _, r := range append(data.Filter(s.Laws, ordinary), slices.DeleteFunc(slices.Clone(s.Laws), ordinary)...) {
		text, v := r.String(), outcome(r)
		switch {
		case v == props.Pass && r.Expected:
			text = r.Law + "\n  " + unexpectedPass
		case v == props.Pass && r.Note != "" && !verbose:
			text = r.Law + "\n  " + r.Note
		case !verbose && (v == props.Pass || v == expected):
			continue
		}
		if block, ok := told[r.Cause()]; ok && r.Cause() != "" && !verbose {
			out.blocks[block] += "  likewise: " + r.Law + "\n"
			continue
		}
		told[r.Cause()] = len(out.blocks)
		out.addLines(heading(v) + " " + Safe(s.Name) + ": " + text)
	}
}
