package props

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is the outcome of a law on a subject.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"      // held on every case
	Fail      Verdict = "fail"      // broken, with a Finding
	Undecided Verdict = "undecided" // too few cases ran
	Error     Verdict = "error"     // the subject could not be run
)

// Report holds the results of all laws on one subject.
type Report struct {
	Name    string   `json:"name"`
	Role    Role     `json:"role"`
	Claim   string   `json:"claim,omitempty"`
	Verdict Verdict  `json:"verdict"` // the first of Fail, Error, Undecided and Pass that any law got
	Laws    []Result `json:"laws"`
}

// Add appends results to r, and brings its verdict up to date.
func (r *Report) Add(results ...Result) {
	r.Laws = append(r.Laws, results...)
	for _, v := range []Verdict{Pass, Undecided, Error, Fail} {
		if slices.ContainsFunc(r.Laws, func(law Result) bool { return law.Verdict == v }) {
			r.Verdict = v
		}
	}
}

// Result is the outcome of one law on one subject.
type Result struct {
	Law        string   `json:"law"`
	Statement  string   `json:"statement"`
	Proof      string   `json:"proof,omitempty"` // where the proof stands
	Verdict    Verdict  `json:"verdict"`
	Cases      int      `json:"cases"`                // cases on which the law held
	Refusals   int      `json:"refusals"`             // cases that the subject refused
	Convention string   `json:"convention,omitempty"` // the one matched, where several are accepted
	Reason     string   `json:"reason,omitempty"`     // why the verdict is Undecided or Error
	Finding    *Finding `json:"finding,omitempty"`
}

// Finding is a case on which a law is broken. A check returns it as its error.
type Finding struct {
	Input  string `json:"input"` // shrunk
	Got    string `json:"got"`
	Want   string `json:"want"`
	Cause  string `json:"cause"`
	Replay string `json:"replay"`

	sign string // where and in which direction two answers differed, in a law that compares
}

func (f *Finding) Error() string {
	return fmt.Sprintf("got %s, want %s: %s", f.Got, f.Want, f.Cause)
}

// String explains the result, from the law's name to the command that replays a failure.
func (r Result) String() string {
	head := r.Law
	if r.Convention != "" {
		head += " (" + r.Convention + ")"
	}
	if r.Refusals > 0 {
		head += fmt.Sprintf(" [%d refused]", r.Refusals)
	}
	lines := []string{head}
	if f := r.Finding; f != nil {
		statement := r.Statement
		if r.Proof != "" {
			statement += "  (" + r.Proof + ")"
		}
		lines = append(lines, statement, f.Input, "got  "+f.Got, "want "+f.Want, "cause: "+f.Cause)
		if f.Replay != "" {
			lines = append(lines, "replay: "+f.Replay)
		}
	} else if r.Reason != "" {
		lines = append(lines, r.Reason)
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ")
}
