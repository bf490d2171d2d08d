package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// Add appends a report, or joins it to the last if that is on the same subject. Its laws may be expected to fail.
func (a *Audit) Add(r props.Report, expected bool) {
	if len(a.Subjects) == 0 || a.Subjects[len(a.Subjects)-1].Name != r.Name {
		a.Subjects = append(a.Subjects, AuditSubject{Report: props.Report{Name: r.Name, Role: r.Role, Claim: r.Claim}})
	}
	s := &a.Subjects[len(a.Subjects)-1]
	for _, result := range r.Laws {
		s.Add(result)
		s.Laws = append(s.Laws, AuditResult{result, expected})
	}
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

// Write writes the report as "text", "json" or "junit".
// The text explains each result that needs attention, or every one if verbose.
func (a *Audit) Write(w io.Writer, format string, verbose bool) error {
	switch format {
	case "json":
		return JSON(w, a)
	case "junit":
		return a.junit(w)
	}
	var p page
	if e := a.Example; e != nil {
		p.blocks = append(p.blocks, fmt.Sprintf("Choosing the better of two useless predictors on n = 2 rows, exactly:\n"+
			"apparent error %s, risk %s, optimism %s\n", e.Apparent, e.Risk, e.Optimism))
	}
	p.table(a.summary())
	for _, s := range a.Subjects {
		s.details(&p, verbose)
	}
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(a.Versions)) {
		versions = append(versions, name+" "+a.Versions[name])
	}
	p.table([][]string{{"checks", a.total().String()}, {"seed", fmt.Sprint(a.Seed)}, {"versions", strings.Join(versions, ", ")}})
	return p.write(w)
}

// summary gives a row to each of a command's subjects. The built-in ones are many, so there it gives one to each law.
func (a *Audit) summary() [][]string {
	byLaw, rows := a.Command == nil, [][]string{{"verdict", "subject", "laws", "cases", "refused"}}
	if byLaw {
		rows[0][1], rows[0][2] = "law", "subjects"
	}
	var names []string
	tallies := map[string]*tally{}
	for name, r := range a.results {
		if byLaw {
			name = r.Law
		}
		if tallies[name] == nil {
			names, tallies[name] = append(names, name), new(tally)
		}
		tallies[name].add(r)
	}
	if byLaw {
		slices.Sort(names)
	}
	for _, name := range names {
		t := tallies[name]
		row := []string{heading(t.gravest()), name, t.String(), strconv.Itoa(t.cases), strconv.Itoa(t.refusals)}
		if !byLaw {
			row = append(row, strings.Join(t.conventions, "; "))
		}
		rows = append(rows, row)
	}
	return rows
}

// details tells a cause once, since one fault or one crash often breaks all of a subject's laws.
func (s AuditSubject) details(p *page, verbose bool) {
	told := map[string]int{} // the block of each cause
	for _, r := range s.Laws {
		text, cause := r.String(), r.Reason
		switch outcome := r.outcome(); {
		case outcome == props.Pass && r.Expected:
			text = r.Law + "\n  " + unexpectedPass
		case !verbose && (outcome == props.Pass || outcome == known):
			continue
		case outcome == props.Fail:
			cause = r.Finding.Cause
		}
		if block, ok := told[cause]; ok && cause != "" && !verbose {
			p.blocks[block] += "  likewise: " + r.Law + "\n"
			continue
		}
		told[cause] = len(p.blocks)
		p.blocks = append(p.blocks, fmt.Sprintf("%s %s: %s\n", heading(r.outcome()), Safe(s.Name), SafeLines(text)))
	}
}

// heading puts what needs attention in capitals.
func heading(outcome props.Verdict) string {
	if outcome == props.Pass || outcome == known {
		return string(outcome)
	}
	return strings.ToUpper(string(outcome))
}
