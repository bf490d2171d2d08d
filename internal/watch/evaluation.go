package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A run is what the observer saw once, with its rows told and its predictions tied to their fits.
type run struct {
	lineage
	events      []*event
	evaluations []*evaluation
	byKey       map[string]*event
	predictions map[string]*evaluation // by the key of their event
	err         error                  // why the script stopped early
}

// An evaluation is one model's predictions for some rows, or a cross-validation.
type evaluation struct {
	run          *run
	fit, predict *event
	metrics      []*event
	fitRows      []int   // those of fit.X
	rows         []int   // those of predict.X
	splits       []split // one, or the last few folds of a cross-validation, or the turns of a loop
	split                // the one that was made last

	table *table        // the one that most of its rows come from, or nil
	label func() *label // it returns nil if no one column is the label

	status   Status
	folds    []*evaluation // the earlier turns of a loop over folds, which this one stands for
	findings []*Finding
	scores   []*Score
}

// A split has the rows that a model was fitted on, and those that it predicts.
type split struct{ train, test []int }

// crossValidates reports whether a library made the folds, and so fit and predict are one event.
func (v *evaluation) crossValidates() bool { return v.fit == v.predict }

// searches reports whether v is the cross-validation by which a fit chose its settings.
func (v *evaluation) searches() bool { return v.crossValidates() && v.fit.Kind == observe.Fit }

// model names the class of the model and its settings.
func (v *evaluation) model() string { return v.fit.Name + "," + v.fit.Settings }

// shows reports whether v has a finding of some kind.
func (v *evaluation) shows(kind string) bool {
	return slices.ContainsFunc(v.findings, func(f *Finding) bool { return f.Kind == kind })
}

func newRun(seen Run) *run {
	r := &run{events: seen.Events, err: seen.Err, byKey: map[string]*event{}}
	r.rows, r.predictions = map[*frame][]int{}, map[string]*evaluation{}
	for _, e := range r.events {
		r.byKey[e.Key] = e
		r.add(e)
	}
	fits := map[int]*event{}
	for _, e := range r.events {
		switch {
		case e.Kind == observe.Metric && e.Y != nil && e.Out != nil:
			if v := r.scored(e); v != nil {
				v.metrics = append(v.metrics, e)
				if r.of(v.predict.X) == nil { // only the labels can tell the rows
					copy(v.rows, r.of(e.Y))
				}
			}
		case e.X == nil:
		case e.Kind == observe.Predict && fits[e.Model] != nil && e.Out != nil:
			r.evaluate(fits[e.Model], e)
		case e.Kind == observe.CV || e.Kind == observe.Fit && len(e.Folds) > 0:
			r.evaluate(e, e)
		}
		if e.Kind == observe.Fit && e.X != nil && e.Y != nil {
			fits[e.Model] = e
		}
	}
	return r
}

// twin returns the event of r that corresponds to one of another run, or an empty one.
func (r *run) twin(e *event) *event { return cmp.Or(r.byKey[e.Key], &event{}) }

// again returns the evaluation of r that corresponds to one of another run, or nil.
func (r *run) again(v *evaluation) *evaluation { return r.predictions[v.predict.Key] }

// until lists the events that precede one.
func (r *run) until(e *event) []*event { return r.events[:slices.Index(r.events, e)] }

// evaluate adds an evaluation.
func (r *run) evaluate(fit, predict *event) {
	v := &evaluation{run: r, fit: fit, predict: predict, fitRows: r.rows[fit.X], rows: r.rows[predict.X]}
	if v.rows == nil {
		v.rows = untold(predict.X.Rows)
	}
	hold := func(train, test []int) {
		v.split = split{train, test}
		v.splits = append(v.splits, v.split)
	}
	for _, fold := range latest(predict.Folds, 10) {
		train, test := fold.Places()
		hold(data.Take(v.rows, train), data.Take(v.rows, test))
	}
	if cut := len(v.rows) * 4 / 5; !v.crossValidates() {
		hold(v.fitRows, v.rows)
	} else if len(v.test) < 4 { // each row or nearly so is held out in turn, and the last fifth stands for them all
		hold(v.rows[:cut], v.rows[cut:])
	}
	r.evaluations, r.predictions[predict.Key] = append(r.evaluations, v), v
}

// scored returns the evaluation whose predictions a metric takes: the latest with the very same values,
// or else the latest for the same rows, since a script may round or combine predictions.
func (r *run) scored(m *event) (found *evaluation) {
	holds := func(f, part *frame) bool {
		return f != nil && slices.ContainsFunc(f.Columns, func(c *column) bool {
			return slices.Equal(c.Codes(), part.Last().Codes())
		})
	}
	rows := r.of(m.Y)
	for _, v := range slices.Backward(r.evaluations) {
		switch out := v.predict.Out; {
		case out == nil || out.Rows != m.Out.Rows || m.Model != 0 && m.Model != v.predict.Model:
		case holds(out, m.Out):
			return v
		case holds(out, m.Y) && !holds(v.fit.Y, m.Y): // the script passes the two the other way round
			m.Y, m.Out = m.Out, m.Y
			return v
		case rows == nil || compatible(rows, v.rows):
			found = cmp.Or(found, v)
		}
	}
	return found
}

// claims keeps the evaluations that a script scores, or that can be scored for it. It leaves out more predictions of
// a model that has a score, since they go into a plot or a file, and predictions for rows that have no label.
func (r *run) claims(labelled func(*evaluation) bool) (claims []*evaluation) {
	scored, turns := map[*event]bool{}, map[string]*evaluation{}
	for _, v := range slices.Backward(r.evaluations) {
		scored[v.fit] = scored[v.fit] || v.metrics != nil
		// The turns of a loop that fit again, and predict other rows each time, are folds.
		key := fmt.Sprint(v.predict.At, v.predict.Callers, v.model(), v.fit.At)
		if later := turns[key]; later != nil && later.fit != v.fit && !maps.Equal(setOf(later.rows), setOf(v.rows)) {
			later.folds, later.splits = append(later.folds, v), append(later.splits, v.splits...)
			continue
		}
		turns[key], claims = cmp.Or(turns[key], v), append(claims, v)
	}
	slices.Reverse(claims)
	return data.Filter(claims, func(v *evaluation) bool {
		return v.metrics != nil || v.crossValidates() || !scored[v.fit] && (len(v.folds) > 3 || labelled(v))
	})
}
