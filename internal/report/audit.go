package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fitcheck/fitcheck/props"
)

// Audit is the outcome of the laws on some subjects.
type Audit struct {
	Seed     uint64            `json:"seed"`
	Command  []string          `json:"command,omitempty"` // none for the built-in subjects
	Versions map[string]string `json:"versions"`
	Example  *AuditExample     `json:"example,omitempty"`
	Subjects []AuditSubject    `json:"subjects"`
}

// AuditExample holds the exact figures of best-predictor on no-signal:2 at n = 2.
type AuditExample struct {
	Apparent string `json:"apparent"`
	Risk     string `json:"risk"`
	Optimism string `json:"optimism"`
}

// AuditSubject is a subject's report, with the expected findings marked.
type AuditSubject struct {
	props.Report
	Laws []AuditResult `json:"laws"`
}

// AuditResult is a law's result on a subject.
type AuditResult struct {
	props.Result
	Expected bool `json:"expected,omitempty"` // to fail
}

// Add appends a subject's report. The laws for which expected is true are known to fail.
func (a *Audit) Add(r props.Report, expected func(law string) bool) {
	subject := AuditSubject{Report: r}
	for _, result := range r.Laws {
		subject.Laws = append(subject.Laws, AuditResult{result, expected(result.Law)})
	}
	a.Subjects = append(a.Subjects, subject)
}

// known is the outcome of a failure that was expected.
const known props.Verdict = "expected"

const unexpectedPass = "This law is expected to fail, but held. If the fault is fixed, remove its --expect."

// outcomes stand in order of gravity.
var outcomes = []props.Verdict{props.Fail, props.Error, props.Undecided, known, props.Pass}

func (r AuditResult) outcome() props.Verdict {
	if r.Expected && r.Verdict == props.Fail {
		return known
	}
	return r.Verdict
}

// tally sums up some results.
type tally struct {
	count           map[props.Verdict]int
	cases, refusals int
	conventions     []string
}

func (t *tally) add(r AuditResult) {
	if t.count == nil {
		t.count = map[props.Verdict]int{}
	}
	t.count[r.outcome()]++
	t.cases += r.Cases
	t.refusals += r.Refusals
	if r.Convention != "" && !slices.Contains(t.conventions, r.Convention) {
		t.conventions = append(t.conventions, r.Convention)
	}
}

func (t *tally) gravest() props.Verdict {
	for _, outcome := range outcomes {
		if t.count[outcome] > 0 {
			return outcome
		}
	}
	return props.Undecided
}

// String is such as "1 fail, 4 pass".
func (t *tally) String() string {
	var parts []string
	for _, outcome := range outcomes {
		if n := t.count[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *Audit) results(yield func(subject string, r AuditResult) bool) {
	for _, s := range a.Subjects {
		for _, r := range s.Laws {
			if !yield(s.Name, r) {
				return
			}
		}
	}
}

func (a *Audit) total() *tally {
	t := new(tally)
	for _, r := range a.results {
		t.add(r)
	}
	return t
}

// Verdict is the gravest of all results, with expected findings set aside.
func (a *Audit) Verdict() props.Verdict {
	if v := a.total().gravest(); v != known {
		return v
	}
	return props.Pass
}

// Text writes a summary, then each result that needs attention, or every one if verbose.
func (a *Audit) Text(w io.Writer, verbose bool) error {
	var b strings.Builder
	if e := a.Example; e != nil {
		fmt.Fprintf(&b, "Choosing the better of two useless predictors on n = 2 rows, exactly:\n"+
			"apparent error %s, risk %s, optimism %s\n\n", e.Apparent, e.Risk, e.Optimism)
	}
	a.summary(&b)
	for _, s := range a.Subjects {
		s.details(&b, verbose)
	}
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(a.Versions)) {
		versions = append(versions, Safe(name+" "+a.Versions[name]))
	}
	fmt.Fprintf(&b, "\n%s; seed %d\nversions: %s\n", a.total(), a.Seed, strings.Join(versions, ", "))
	_, err := io.WriteString(w, b.String())
	return err
}

// summary gives a line to each of a command's subjects. The built-in ones are many, so there it gives one to each law.
func (a *Audit) summary(w io.Writer) {
	var names []string
	tallies := map[string]*tally{}
	for name, r := range a.results {
		if a.Command == nil {
			name = r.Law
		}
		if tallies[name] == nil {
			names, tallies[name] = append(names, name), new(tally)
		}
		tallies[name].add(r)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if a.Command == nil {
		fmt.Fprintln(table, "verdict\tlaw\tsubjects\tcases")
	} else {
		fmt.Fprintln(table, "verdict\tsubject\tlaws\tcases")
	}
	for _, name := range names {
		t := tallies[name]
		fmt.Fprintf(table, "%s\t%s\t%s\t%d", heading(t.gravest()), Safe(name), t, t.cases)
		if t.refusals > 0 {
			fmt.Fprintf(table, ", and %d refused", t.refusals)
		}
		if t.conventions != nil && a.Command != nil {
			fmt.Fprintf(table, " (%s)", Safe(strings.Join(t.conventions, "; ")))
		}
		fmt.Fprintln(table)
	}
	table.Flush()
}

func (s AuditSubject) details(w io.Writer, verbose bool) {
	lastError := ""
	for _, r := range s.Laws {
		text := r.String()
		switch outcome := r.outcome(); {
		case outcome == props.Error && r.Reason == lastError: // one death stops all the laws after it
			continue
		case outcome == props.Error:
			lastError = r.Reason
		case outcome == props.Pass && r.Expected:
			text = r.Law + "\n  " + unexpectedPass
		case !verbose && (outcome == props.Pass || outcome == known):
			continue
		}
		fmt.Fprintf(w, "\n%s %s: %s\n", heading(r.outcome()), Safe(s.Name), SafeLines(text))
	}
}

// heading puts what needs attention in capitals.
func heading(outcome props.Verdict) string {
	if outcome == props.Pass || outcome == known {
		return string(outcome)
	}
	return strings.ToUpper(string(outcome))
}
