// Package scriptaudit holds a user's own script to the laws on leaks. It runs the script under an observer, for package
// watch to judge. Where that shows too little, it alters the script's file and judges what it prints and
// writes. See docs/leaks.md.
package scriptaudit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/table"
	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/internal/watch"
)

// Audit runs the laws. Its error means that the script could not be judged, and says why.
func Audit(ctx context.Context, o Options) (r *Result, err error) {
	r = &Result{Command: o.Command, Seed: o.Seed}
	a := &audit{Options: o, ctx: ctx, result: r}
	if o.File != "" && o.Metric.Name != "" {
		if a.file, err = openFile(o); err != nil {
			return nil, err
		}
	}
	a.script, err = script.Open(script.Options{Command: o.Command, Data: o.File, Copy: o.Copy, Jobs: o.Jobs})
	if err != nil {
		return nil, err
	}
	defer a.script.Close()
	if err = a.judge(); a.fatal != nil || err != nil {
		return nil, cmp.Or(a.fatal, err)
	}
	if omitted := a.script.Omitted(); omitted != "" {
		r.note("%s", omitted)
	}
	r.expect(o.Expect)
	r.Verdict, r.Protection = r.gravest(), a.script.Protection()
	if o.Group == "" {
		r.Unexamined = append(r.Unexamined, "a group on both sides (--group)")
	}
	if o.Time == "" {
		r.Unexamined = append(r.Unexamined, "use of the future (--time)")
	}
	r.Unexamined = append(r.Unexamined, "a column of the file that already encodes the label",
		"the steps that wrote the file")
	return r, nil
}

// judge watches the script, and turns to its printed score if that decides nothing.
func (a *audit) judge() error {
	// An earlier run may have left a cache in the folder, which would keep the real labels in play. So if its file
	// is named, the script goes without the other data. If it needs some, it goes without their newer part.
	var real outcome
	for _, a.hidden = range a.script.Caches() {
		if real = a.runAll(job{watched: true})[0]; real.err == nil {
			break
		}
	}
	a.replay = real.record
	err := a.watched(real)
	unseen := errors.Is(err, watch.ErrNothing)
	undecided := err == nil && (a.result.gravest() == verdict.Undecided || len(a.result.Scores) == 0)
	switch {
	case unseen && real.err != nil:
		return fmt.Errorf("the script cannot be judged on the real file: %w%s",
			real.err, strings.TrimSuffix("\n"+a.script.Omitted(), "\n"))
	case (unseen || undecided) && real.err == nil && a.file != nil:
		return a.printed(real.Output)
	case unseen:
		return fmt.Errorf("%w. To judge the score that the script prints, name its CSV file, label and metric, as in: "+
			"fitcheck leaks data.csv --label y --metric roc-auc -- python train.py", err)
	}
	return err
}

// watched judges the script by what the observer saw.
func (a *audit) watched(real outcome) error {
	asRun := func(o outcome) watch.Run {
		return watch.Run{Events: cmp.Or(o.record, new(observe.Record)).Events, Stdout: o.Stdout, Err: o.err}
	}
	label := a.Spec.Label
	if label == table.DefaultLabel { // the observer finds the label by itself, unless the user names one
		label = ""
	}
	report, err := watch.Judge(func(edits ...observe.Edit) ([]watch.Run, error) {
		jobs := data.Map(edits, func(e observe.Edit) job { return job{watched: true, edit: e} })
		runs := data.Map(a.runAll(jobs...), asRun)
		return runs, a.fatal
	}, asRun(real), watch.Options{
		Label: label, Group: a.Group, GroupPattern: a.GroupPattern, Time: a.Time, Tolerate: a.Tolerate, Rand: a.random(2),
	})
	if err != nil {
		return err
	}
	r := a.result
	r.Route, r.Report = Observer, *report
	for _, s := range r.Scores {
		if s.Value != nil && (s.Status != watch.Training || r.Metric == "") {
			r.Score, r.Metric = *s.Value, s.Metric
		}
	}
	if printed, err := readScore(real.Stdout, a.Pattern, a.Metric); a.Metric.Name != "" && err == nil {
		r.Score, r.Line, r.Metric = printed.value, printed.line, a.Metric.Name
	}
	return nil
}
