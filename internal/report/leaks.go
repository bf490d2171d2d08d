package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/scriptaudit"
	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/internal/watch"
)

// Leaks is the report of "fitcheck leaks". Its JUnit form has a test case for each law, and the text as its output.
func Leaks(r *scriptaudit.Result) *Report {
	out := &Report{json: r}
	if r.Route == scriptaudit.Observer {
		out.watched(r)
	} else {
		out.printed(r)
	}
	out.notes.Add(r.Protection.Describe())
	suite := junitSuite{
		Name: Safe(strings.Join(r.Command, " ")), Output: out.text(),
		Properties: []junitProperty{{"seed", fmt.Sprint(r.Seed)}, {"route", r.Route}},
	}
	for _, law := range r.Laws {
		var findings []string
		for _, f := range r.Findings {
			if f.Law == law.Law {
				findings = append(findings, leakFinding(f))
			}
		}
		text := cmp.Or(strings.Join(findings, "\n"), leakLaw(law))
		headline, _, _ := strings.Cut(text, "\n")
		if law.Expected {
			law.Verdict = expected
		}
		suite.addCase(law.Law, law.Verdict, headline, text, 0)
	}
	out.junit = []junitSuite{suite}
	return out
}

// maxScoreLines limits the scores shown for one line of a script.
const maxScoreLines = 6

// watched writes the findings, and then every score with its status.
func (out *Report) watched(r *scriptaudit.Result) {
	for _, f := range r.Findings {
		out.addLines(leakFinding(f))
	}
	rows := table{{"line", "model", "metric", "value", "rows", "95% interval", "status"}}
	shown := map[observe.Place]int{}
	for _, s := range r.Scores {
		line := scoreLine(s, r.Scores[len(r.Scores)-1].File)
		if slices.ContainsFunc(rows, func(row []string) bool { return slices.Equal(row, line) }) {
			continue
		}
		if shown[s.Place]++; shown[s.Place] <= maxScoreLines {
			rows = append(rows, line)
		}
	}
	if len(rows) > 1 {
		out.addTable(rows)
	}
	for _, law := range r.Laws {
		if law.Verdict == verdict.Undecided {
			out.addLines(leakLaw(law))
		}
	}
	if more := len(r.Scores) + 1 - len(rows); more > 0 {
		out.notes.Add("Loops gave " + count(more, "score") + " more, which --format json lists.")
	}
	out.notes.Add(r.Notes...)
	if r.Verdict == verdict.Fail {
		out.notes.Add("One leak can hide others that come after it, so run this again once it is mended.")
	}
	if r.Verdict == verdict.Pass {
		found := "no leak was found"
		if len(r.Findings) > 0 {
			found = "no other leak was found"
		}
		out.notes.Add("pass: " + found + ". Not examined: " + strings.Join(r.Unexamined, "; ") + ".")
	}
	out.notes.Add("The script was watched in " + count(r.Runs, "run") + ".")
}

func leakFinding(f *watch.Finding) string {
	word := "FAIL"
	if f.Tolerated {
		word = "tolerated"
	} else if f.Expected {
		word = "expected"
	}
	lines := []string{fmt.Sprintf("%v: %s %s: %s", f.Place, word, f.Law, f.Cause), f.Code}
	if len(f.Columns) > 0 && f.Law != leak.HeldOutRows {
		lines = append(lines, "Columns: "+some(f.Columns)+".")
	}
	lines = append(lines, strings.TrimSpace(f.Evidence+" "+f.Effect), f.Mend)
	return strings.Join(data.Map(data.Filter(lines, func(line string) bool { return line != "" }), Safe), "\n    ")
}

// scoreLine shows a score. It leaves the name of the main file out of places.
func scoreLine(s *watch.Score, file string) []string {
	short := func(at observe.Place) string { return strings.TrimLeft(strings.TrimPrefix(at.String(), file), ":, ") }
	line := []string{short(s.Place), s.Model, s.Metric, "", fmt.Sprint(s.Rows), "", string(s.Status)}
	if s.Value != nil {
		line[3] = leakScore(*s.Value)
	}
	if s.Folds > 0 {
		line[4] += " in " + count(s.Folds, "fold")
	}
	if s.Interval != nil {
		line[5] = leakScore(s.Interval[0]) + " to " + leakScore(s.Interval[1])
	}
	if len(s.By) > 0 {
		line[6] += strings.Replace(", by line "+strings.Join(data.Map(s.By, short), " and "), "line cell", "cell", 1)
	}
	return line
}

// printed writes the scores on labels with no signal, and each law's verdict.
func (out *Report) printed(r *scriptaudit.Result) {
	rows := table{
		{"labels", r.Metric, "chance", "runs"},
		{"real", leakScore(r.Score), "", "", fmt.Sprintf("read from %.70q", r.Line)},
	}
	var sizes []string
	for _, n := range r.Laws[0].Noise {
		row := []string{n.Labels, "", leakScore(n.Chance), fmt.Sprint(len(n.Scores))}
		if len(n.Scores) > 0 {
			row[1] = leakScore(stat.Mean(n.Scores, nil))
			row = append(row, "from "+leakScore(slices.Min(n.Scores))+" to "+leakScore(slices.Max(n.Scores)))
		}
		if n.Refused > 0 {
			row = append(row, "and no score in "+count(n.Refused, "run"))
		}
		rows, sizes = append(rows, row), append(sizes, count(n.TestSize, []string{"row", "group"}[len(sizes)]))
	}
	out.addTable(rows)
	for _, law := range r.Laws {
		out.addLines(leakLaw(law))
	}
	out.notes.Add(r.Notes...)
	if r.Verdict != verdict.Fail {
		out.notes.Add("Not examined: " + strings.Join(r.Unexamined, "; ") + ".")
	}
	out.notes.Add(fmt.Sprintf("The printed score was judged in %s. A test set is taken to hold at least %s (--test-size).",
		count(r.Runs, "run"), strings.Join(sizes, " and ")))
}

func leakLaw(law leak.Result) string {
	switch f := law.Finding; {
	case f != nil:
		if law.Expected {
			law.Verdict = expected
		}
		text := fmt.Sprintf("%s %s: %s\n", heading(law.Verdict), law.Law, f.Cause)
		if len(f.Columns) > 0 {
			text += "  columns: " + Safe(some(f.Columns)) + "\n"
		}
		return text + fmt.Sprintf("  got:     %s\n  want:    %s\n  replay:  %s", Safe(f.Got), Safe(f.Want), Safe(f.Replay))
	case law.Bound != nil:
		return fmt.Sprintf("pass %s: no leak shows on labels with no signal\n"+
			"  There the gain over chance is below %s, with about 95%% confidence. That does not bound the real score.",
			law.Law, leakScore(*law.Bound))
	}
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", heading(law.Verdict), law.Law, law.Reason), ": ")
}

// leakScore has three decimals, or five digits where that would hide or swell a number.
func leakScore(v float64) string {
	if size := math.Abs(v); size >= 100 || size < 0.0005 && v != 0 {
		return fmt.Sprintf("%.5g", v)
	}
	return fmt.Sprintf("%.3f", v)
}
