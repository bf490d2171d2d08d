package scriptaudit

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/internal/watch"
)

// printed judges the script by its file of predictions if it writes one, and then by the score that it prints.
func (a *audit) printed(real script.Output) error {
	f, r := a.file, a.result
	watched := r.Laws
	r.Route, r.Metric = Printed, a.Metric.Name
	r.Report = watch.Report{ // the empty lists are lists in JSON too
		File: a.File, Rows: f.Rows(), Label: f.Label, Findings: []*watch.Finding{}, Scores: []*watch.Score{}, Notes: f.Notes,
	}
	if i := slices.IndexFunc(watched, func(law leak.Result) bool { return law.Reason != "" }); i >= 0 {
		r.note("Watching the script decided nothing, because %s.", watched[i].Reason)
	}
	shuffles := leak.Shuffles{Table: f.data, Metric: a.Metric, TestShare: a.TestShare, Rand: a.random(0)}
	shuffles.Study = a.study(func(out script.Output) (leak.Record, error) {
		score, err := readScore(out.Stdout, a.Pattern, a.Metric)
		return leak.Record{Score: score.value, Rounding: score.rounding}, err
	})
	if err := shuffles.Prepare(); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	score, err := readScore(real.Stdout, a.Pattern, a.Metric)
	if r.Score, r.Line = score.value, score.line; err == nil {
		r.Laws, err = a.heldOut(real)
	}
	if err != nil {
		return fmt.Errorf("the script cannot be judged on the real file: %w", err)
	}
	// A batch of four keeps the default report the same on any machine.
	budget := leak.Budget{Runs: a.Runs - r.Runs, Batch: max(a.Jobs, 4), Brief: r.gravest() == verdict.Fail}
	law, err := shuffles.Judge(r.Score, budget)
	if err != nil {
		return fmt.Errorf("the script cannot be judged, because %w.\nIt may read another copy of %s (write {} in the "+
			"command for the altered one's path), or predict another column.\nThe score was read from the line %.200q",
			err, a.File, r.Line)
	}
	a.annotate(&law)
	r.Laws = slices.Insert(r.Laws, 0, law)
	return nil
}

// study runs the script on altered copies of its file, and lets read make a record of what each run leaves.
func (a *audit) study(read func(script.Output) (leak.Record, error)) leak.Study {
	return func(edits ...leak.Edit) []leak.Record {
		jobs := data.Map(edits, func(e leak.Edit) job { return job{file: e} })
		return data.Map(a.runAll(jobs...), func(o outcome) (r leak.Record) {
			if o.err == nil {
				r, o.err = read(o.Output)
			}
			r.Err = o.err
			return r
		})
	}
}

// annotate adds to the result of no-signal what only the file shows, and notes what was assumed.
func (a *audit) annotate(law *leak.Result) {
	f, r := a.file, a.result
	if law.Finding != nil && law.Finding.Kind == "group" {
		law.Finding.Columns = []string{f.Header[f.group]}
	}
	if sets := f.Copies(); sets != nil {
		copies := fmt.Sprintf("The file holds %d rows more than once, which chance does not explain: "+
			"line %d is a copy of line %d.", len(sets), f.Line(sets[0][1]), f.Line(sets[0][0]))
		if law.Verdict == verdict.Pass && a.Group == "" {
			law.Verdict, law.Bound, law.Reason = verdict.Undecided, nil, copies+" A shuffle of the labels cannot show "+
				"whether copies are on both sides of the split. Remove them, or name a column that they share with --group"
		} else {
			r.note("%s", copies)
		}
	}
	if a.Positive == "" && (a.Metric.Takes == metric.Binary || a.Metric.Name == "average-precision") {
		r.note("The positive class is taken to be %q; --positive names another.",
			f.Cell(slices.Index(f.data.Labels, 1), f.data.Label))
	}
	if j := f.data.LikelyGroup(); j >= 0 && a.Group == "" {
		r.note("Rows with the same %[1]s tend to share their label. "+
			"If it names a person, a site or the like, add --group %[1]s.", f.data.Names[j])
	}
}
