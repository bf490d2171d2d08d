package props

import (
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// Verdict is the outcome of a law on a subject.
type Verdict = verdict.Verdict

// The verdicts.
const (
	Pass      = verdict.Pass      // held on every case
	Fail      = verdict.Fail      // broken, with a Finding
	Undecided = verdict.Undecided // too few cases ran, the subject refuses ordinary inputs, or the law cannot tell
	Error     = verdict.Error     // the subject could not be run
)

// Result is the outcome of one law on one subject. Its method String explains it. Its fields are:
//
//	Law, Statement  the law's name, and what it says
//	Proof           the command that prints the proof
//	Verdict
//	Cases           the number that ran, a failing one included
//	Refusals        the number that the subject refused; Refused lists its messages
//	Convention      the one matched, where several are accepted
//	Bound           what a law that samples has ruled out
//	Exhaustive      which cases were all tried
//	Note            what else a law that holds has seen, such as an interval's coverage
//	Reason          why the verdict is Undecided or Error
//	Finding         a *Finding, if the verdict is Fail
//	Other           one on another kind of input, after which the search went on
//	Expected        whether it is expected to fail; see Config.Expect
type Result = run.Result

// Finding is a case on which a law is broken. A check sets Got, Want and Cause, and returns a *Finding as its error.
//
//	Case       the shrunk case; see Pin
//	Input      the case as a table
//	On         the kind of input that it was found on: Ordinary, Degenerate or Extreme
//	Got, Want  the subject's answer, and the right one
//	Miss       how far apart they are, if they are numbers
//	Cause      the same for all cases that show one fault, as shrinking keeps to it
//	Replay     the command that repeats it
type Finding = check.Finding

// Refusal is a Message with which a subject refused inputs, and its Count.
// Messages that differ only in their numbers count as one.
type Refusal = run.Refusal

// Report holds the results of all laws on one subject.
type Report struct {
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	Claim     string    `json:"claim,omitempty"`
	Verdict   Verdict   `json:"verdict"` // the first of Fail, Error, Undecided and Pass that any law got
	Laws      []Result  `json:"laws"`
	Bounds    Shape     `json:"bounds,omitzero"`
	Refused   []Refusal `json:"refused,omitempty"`   // the commonest first
	Unchecked []string  `json:"unchecked,omitempty"` // what the claim and the options leave open
}

// Add appends results to r, and brings its verdict and refusals up to date.
func (r *Report) Add(results ...Result) {
	for _, result := range results {
		if len(r.Laws) == 0 {
			r.Verdict = Pass
		}
		r.Laws, r.Verdict = append(r.Laws, result), verdict.Graver(r.Verdict, result.Verdict)
		r.Refused = run.Merge(r.Refused, result.Refused...)
	}
}

// Limits lists what a pass does not cover: the bounds, the commonest refusals and what is not checked.
func (r Report) Limits() []string {
	var lines []string
	if r.Bounds != (Shape{}) {
		lines = append(lines, "bounds: "+r.Bounds.String())
	}
	for _, refusal := range r.Refused[:min(len(r.Refused), 3)] {
		lines = append(lines, fmt.Sprintf("refused %d: %.200s", refusal.Count,
			strings.Join(strings.Fields(refusal.Message), " ")))
	}
	return append(lines, r.Unchecked...)
}
