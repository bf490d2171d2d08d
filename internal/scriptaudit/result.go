package scriptaudit

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/internal/watch"
)

// The routes by which a script can be judged.
const (
	Observer = "observer"
	Printed  = "printed score"
)

// A Result is the outcome of an audit.
// From a printed score it has no Findings or Scores, and no-signal is its first law.
type Result struct {
	Verdict verdict.Verdict `json:"verdict"`
	Runs    int             `json:"runs"`  // every start of the script
	Score   float64         `json:"score"` // on the real data: the printed one, or else the last on held-out rows
	Line    string          `json:"line"`  // that the score was read from
	Metric  string          `json:"metric"`
	Route   string          `json:"route"`
	watch.Report

	Command    []string          `json:"command"`
	Seed       uint64            `json:"seed"`
	Protection script.Protection `json:"protection"`
	Unexamined []string          `json:"unexamined"`
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// gravest is the gravest verdict of the laws whose failure is not expected.
func (r *Result) gravest() verdict.Verdict {
	gravest := verdict.Pass
	for _, law := range r.Laws {
		if !law.Expected {
			gravest = verdict.Graver(gravest, law.Verdict)
		}
	}
	return gravest
}

// expect sets known findings aside, so that they no longer decide the verdict. Each is named as LAW, FILE/LAW or
// PLACE/LAW, with the place as the report shows it. A name that matches nothing gets a note.
func (r *Result) expect(names []string) {
	var found []string
	expected := func(forms ...string) bool {
		found = append(found, forms...)
		return slices.ContainsFunc(forms, func(form string) bool { return slices.Contains(names, form) })
	}
	for i, law := range r.Laws {
		known := r.Route == Observer // a printed score has no findings that could all be known
		for _, f := range r.Findings {
			if f.Law == law.Law && !f.Tolerated {
				f.Expected = expected(f.Law, f.File+"/"+f.Law, f.String()+"/"+f.Law)
				known = known && f.Expected
			}
		}
		r.Laws[i].Expected = law.Verdict == verdict.Fail && (expected(law.Law) || known)
	}
	for _, name := range names {
		if !slices.Contains(found, name) {
			r.note("--expect %s matches no finding, and can be removed.", name)
		}
	}
}
