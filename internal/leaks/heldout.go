package leaks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/props/leak"
)

// A change is an edit under which some predictions must stay.
type change struct {
	leak.Scope
	edit  edit
	words string // such as "once the held-out labels change"
	// control does all that edit does, except for what the law is about. It is nil if there is nothing else.
	control edit
	// farther, if not nil, is an edit that must give yet other predictions for a difference to count.
	farther func() edit
	now     int // for a change of the future, a row of the last time that stays
}

// An attempt is one change to try, in forms that are ever less likely to upset the script or its split.
type attempt []func() change

var (
	errSplit    = errors.New("the held-out rows are no longer the same")
	errUnseeded = errors.New("the split or the predictions differ between two runs on the same file, so the script needs a seed")
	errOrder    = errors.New("the predictions depend on the order of the held-out rows, as where ties are broken at random, so a change in them proves nothing")
	errFolds    = errors.New("the script seems to be trained on the rows that it predicts. " +
		"If it cross-validates, add a column fold; otherwise write only the held-out rows")
)

// An exactLaw holds a script's predictions to held-out-labels or held-out-features.
type exactLaw struct {
	*audit
	name string
	ids  *index
	r    *rand.Rand
}

// heldOut runs both exact laws side by side.
func (a *audit) heldOut(ctx context.Context, ids *index) ([]Law, error) {
	real := a.real.predictions
	laws := []Law{{Law: leak.HeldOutLabels, Verdict: Undecided}, {Law: leak.HeldOutFeatures, Verdict: Undecided}}
	again, err := a.once(ctx, a.file.writer(nil), ids)
	switch {
	case err != nil:
		return nil, err
	case again.err != nil:
		err = fmt.Errorf("a second run on the real file failed: %w", again.err)
	case !real.sameSplit(again.predictions) || real.moved(again.predictions, real.rows) != nil:
		err = errUnseeded
	case real.repeated:
		err = errors.New("an id is predicted more than once; give each repeat and fold its own value in the column fold")
	case a.file.times == nil && 10*len(real.rows) > 9*len(a.file.labelled):
		err = errFolds
	}
	if err != nil {
		laws[0].Reason, laws[1].Reason = err.Error(), err.Error()
		return laws, nil
	}
	group, ctx := errgroup.WithContext(ctx)
	if a.left() < 30 {
		group.SetLimit(1) // so that the same runs are made each time, if there are not enough for all
	}
	for i := range laws {
		l := &exactLaw{a, laws[i].Law, ids, a.random(4 + uint64(i))}
		group.Go(func() error { return l.check(ctx, &laws[i]) })
	}
	err = group.Wait()
	// What reads the held-out labels reads their features too, so the second finding has the cause of the first.
	if labels, features := laws[0].Finding, laws[1].Finding; labels != nil && features != nil && labels.Kind == "tuning" {
		features.diagnose(labels.Kind, labels.Columns)
		laws[1].trace = nil
	}
	return laws, err
}

// check tries each change, and fills in the law's outcome.
func (l *exactLaw) check(ctx context.Context, law *Law) error {
	held, form, why := 0, 0, errors.New("there is nothing to change: too few rows are held out, or the file has no features")
	for _, forms := range l.attempts() {
		// A form that has upset the script once is not tried again.
		for form = min(form, len(forms)-1); form < len(forms); form++ {
			c := forms[form]()
			if len(c.Kept) == 0 || len(c.Changed) == 0 || len(c.edit) == 0 {
				continue
			}
			after, d, err := l.try(ctx, c)
			if d != nil {
				law.Verdict, law.Finding = Fail, l.finding(c, after, *d)
				law.trace = func(ctx context.Context) error { return l.trace(ctx, law.Finding, c, after) }
				return nil
			}
			if err == nil {
				held++
				break
			}
			if why = err; !errors.As(err, new(obstacle)) {
				return err
			}
			if !errors.Is(err, errSplit) && !failed(err) {
				law.Reason = err.Error()
				return nil
			}
		}
	}
	if law.Reason = fmt.Sprintf("no change could be judged: %v", why); held > 0 {
		law.Verdict, law.Reason = Pass, fmt.Sprintf("the predictions stayed under %d changes", held)
	}
	return nil
}

// An obstacle is a reason why a change could not be judged.
type obstacle struct{ error }

func (o obstacle) Unwrap() error { return o.error }

// predict runs the script on an edit, which must leave its split alone.
func (l *exactLaw) predict(ctx context.Context, e edit) (*predictions, error) {
	o, err := l.once(ctx, l.file.writer(e), l.ids)
	switch {
	case err != nil:
		return nil, err
	case o.err != nil:
		return nil, obstacle{o.err}
	case !l.real.predictions.sameSplit(o.predictions):
		return nil, obstacle{errSplit}
	}
	return o.predictions, nil
}

// moved returns the largest change in the predictions for some rows, or nil.
func (l *exactLaw) moved(after *predictions, rows []int) *leak.Difference {
	return l.real.predictions.moved(after, rows)
}

// try returns the predictions under c, and the difference that breaks the law if there is one.
func (l *exactLaw) try(ctx context.Context, c change) (*predictions, *leak.Difference, error) {
	after, err := l.predict(ctx, c.edit)
	if err != nil {
		return nil, nil, err
	}
	d := l.moved(after, c.Kept)
	if d == nil {
		return after, nil, nil
	}
	if c.farther != nil {
		if p, err := l.predict(ctx, c.farther()); err != nil || after.moved(p, c.Kept) == nil {
			return after, nil, err
		}
	}
	// The script is taken to be deterministic, so one more run with the change and one without confirm it.
	if again, err := l.predict(ctx, c.edit); err != nil || after.moved(again, c.Kept) != nil {
		return nil, nil, cmp.Or[error](err, obstacle{errUnseeded})
	}
	control, err := l.predict(ctx, c.control)
	if c.control != nil && errors.Is(err, errSplit) { // the order of the rows decides the split, so it cannot be tried
		c.control = nil
		control, err = l.predict(ctx, nil)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case l.moved(control, c.Kept) != nil && c.control != nil:
		return nil, nil, obstacle{errOrder}
	case l.moved(control, c.Kept) != nil:
		return nil, nil, obstacle{errUnseeded}
	}
	if err := l.trainedElsewhere(ctx); err != nil {
		return nil, nil, err
	}
	return after, d, nil
}

// trainedElsewhere rules out a script that cross-validates on part of the file and names no folds:
// the rows that it does not predict then count for nothing. The check is needless where they are most of the file.
func (l *exactLaw) trainedElsewhere(ctx context.Context) error {
	real, f := l.real.predictions, l.file
	if real.folded || f.times != nil || 3*len(real.rows) < len(f.labelled)+3 {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(f.labelled), func(i int) bool { return real.values[i] != nil })
	after, err := l.predict(ctx, f.moveFeatures(rest, leak.Raise, 0, measurement, count, category))
	if err == nil && l.moved(after, real.rows) == nil {
		return obstacle{errFolds}
	}
	if errors.Is(err, errSplit) || failed(err) {
		return nil
	}
	return err
}

func (l *exactLaw) finding(c change, after *predictions, d leak.Difference) *Finding {
	f := l.file
	row, before := l.real.predictions.at(c.Kept, d.Place)
	_, now := after.at(c.Kept, d.Place)
	var id []string
	for _, j := range f.ids {
		id = append(id, f.Header[j]+" "+f.Cell(row, j))
	}
	finding := &Finding{Got: fmt.Sprintf("%s for %s, %s", now, strings.Join(id, ", "), c.words), Want: before + ", as before"}
	var columns []int
	if l.name == leak.HeldOutLabels {
		columns = []int{f.label}
	}
	finding.diagnose(l.kind(c, after, columns), f.names(columns...))
	return finding
}

// trace finds the features that carry a leak, by changing only some.
func (l *exactLaw) trace(ctx context.Context, finding *Finding, c change, after *predictions) error {
	if l.name == leak.HeldOutLabels || l.left() < 2 {
		return nil
	}
	columns, err := halve(slices.Sorted(maps.Keys(c.edit)), func(sets ...[]int) ([]bool, error) {
		var edits []edit
		for _, set := range sets {
			edits = append(edits, c.edit.only(set))
		}
		outcomes, err := l.all(ctx, l.ids, edits...)
		shown := []bool{}
		for _, o := range outcomes {
			if err != nil || o.err != nil || !l.real.predictions.sameSplit(o.predictions) {
				return nil, err
			}
			shown = append(shown, l.moved(o.predictions, c.Kept) != nil)
		}
		return shown, nil
	})
	finding.diagnose(l.kind(c, after, columns), l.file.names(columns...))
	return err
}

// kind guesses the cause of a leak from the predictions that moved, and from the columns that carry it if they are known.
func (l *exactLaw) kind(c change, after *predictions, columns []int) Kind {
	f := l.file
	gapsIn := func(rows []int) bool {
		return columns != nil && !slices.ContainsFunc(columns, func(j int) bool { return f.gap(j, rows) < 0 })
	}
	switch {
	case f.times == nil && l.name == leak.HeldOutLabels:
		return "tuning"
	case f.times == nil && gapsIn(f.labelled):
		return "imputing"
	case f.times == nil:
		return "scaling"
	}
	// A window reaches the later predictions only, and a fit reaches all.
	moved := slices.DeleteFunc(slices.Clone(c.Kept), func(row int) bool { return l.moved(after, []int{row}) == nil })
	times := func(rows []int) (times []float64) {
		for _, row := range rows {
			times = append(times, f.times[row])
		}
		return leak.Levels(times)
	}
	kept, earliest := times(c.Kept), times(moved)[0]
	place, _ := slices.BinarySearch(kept, earliest)
	recent := len(kept)-place <= max(len(kept)/2, 1)
	spanned := 0 // the rows from the first held-out time to the change
	for _, time := range f.times {
		if time >= kept[0] && time <= f.times[c.now] {
			spanned++
		}
	}
	switch {
	case !recent && 2*len(c.Kept) < spanned:
		return "time-split"
	case !recent && l.name == leak.HeldOutFeatures && gapsIn(f.labelled):
		return "imputing"
	case !recent:
		return "future"
	case gapsIn(slices.DeleteFunc(moved, func(row int) bool { return f.times[row] != earliest })):
		return "back-fill"
	case l.name == leak.HeldOutLabels && earliest == f.times[c.now]:
		return "own-time"
	}
	return "window"
}
