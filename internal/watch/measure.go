package watch

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// measurable lists the scores of v whose labels and predictions are at hand.
func (v *evaluation) measurable() []*Score {
	return data.Filter(v.scores, func(s *Score) bool { return s.sample != nil && len(s.sample.y) == len(v.rows) })
}

// measure records how far some leaks move each score of v, in words that take its metric and its two values.
// Errors in the label's units count relative to themselves, so that one tolerance suits all metrics.
// If v has no score that can be measured, the leaks cannot be tolerated.
func (v *evaluation) measure(findings []*Finding, words string, move func(s *Score) (from, to float64)) {
	for _, f := range findings {
		f.unmeasured = f.unmeasured || len(v.measurable()) == 0 && v.status != Training
		for _, s := range v.measurable() {
			from, to := move(s)
			size := math.Abs(to - from)
			if s.Metric == "mse" || s.Metric == "rmse" || s.Metric == "mae" {
				size /= from
			}
			if !data.Finite(size) || f.Size != nil && size <= *f.Size {
				continue
			}
			f.Size, f.Effect = &size, fmt.Sprintf(words, fmt.Sprint(s.Metric, " at ", s.Place), from, to)
			switch {
			case size == 0:
				f.Effect = "No score moved."
			case size < 0.001:
				f.Effect = "No score moved by as much as 0.001."
			case len(findings) > 1:
				f.Effect += " That is the effect of several leaks together."
			}
		}
	}
}

// without lists the places of the rows of v that are not in a set.
func (v *evaluation) without(rows rowSet) []int {
	return data.Where(len(v.rows), func(i int) bool { return !rows[v.rows[i]] })
}

// measureWithout scores v on its test rows but those that are copies or made up.
func (v *evaluation) measureWithout(copies []int, f *Finding) {
	v.measure([]*Finding{f}, "Without them, the %s goes from %.3g to %.3g.", func(s *Score) (from, to float64) {
		to = s.sample.on(v.without(data.Set(copies)))
		s.WithoutCopies = known(to)
		return *s.Value, to
	})
}

// rescore is a score of v at some places, with the predictions of another run. It is NaN if that has none.
func (v *evaluation) rescore(s *Score, r *run, places []int) float64 {
	w := r.again(v)
	if w == nil || !compatible(v.rows, w.rows) {
		return math.NaN()
	}
	y, out := w.fit.Y, w.predict.Out
	if twin := r.twin(s.source); twin.Kind == observe.Metric {
		y, out = s.source.Y, twin.Out
	}
	if y == nil || out == nil || out.Rows != len(v.rows) {
		return math.NaN()
	}
	other := *s.sample
	_, other.predicted = numbers(y, out)
	return other.on(places)
}

// retuned reports whether another run fits another model than v, or one with other settings.
func (v *evaluation) retuned(r *run) bool { return cmp.Or(r.again(v), v).model() != v.model() }

// measureFeatures scores the rows that were not edited, before the edit and after it. The edit shifts the test rows
// much further than chance would, so this overstates what the leak does to the real score.
func (b *breach) measureFeatures(findings []*Finding) {
	v, kept := b.of, b.of.without(b.edited)
	findings = data.Filter(findings, func(f *Finding) bool { return f.Law == b.law })
	base := v.run
	if b.tied {
		base = b.before
	}
	for _, r := range []*run{b.before, b.after} {
		if r != base && !v.retuned(r) {
			v.measure(findings, "The %s on the other test rows went from %.3g to %.3g.", func(s *Score) (from, to float64) {
				return v.rescore(s, base, kept), v.rescore(s, r, kept)
			})
		}
	}
}

// measureLabels gives the blind scores: the predictions made with meaningless test labels, against the true ones.
func (a *audit) measureLabels(v *evaluation, blind *run, findings []*Finding) {
	f := findings[0] // a leak of tuning is the only finding of its breach
	if v.retuned(blind) && f.Kind != "tuning" {
		a.note("%v: the settings of this model also change with the test labels, which may be a second leak.", v.fit.At)
		return
	}
	v.measure(findings, "Blind to the test labels, the %s goes from %.3g to %.3g.", func(s *Score) (from, to float64) {
		to = v.rescore(s, blind, v.without(nil))
		s.Blind = known(to)
		return *s.Value, to
	})
	if f.Kind == "tuning" && f.size() == 0 { // the random labels happened to choose as well
		f.Size, f.Effect, f.unmeasured = nil, "", true
	}
}
