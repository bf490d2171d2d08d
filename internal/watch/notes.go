package watch

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
)

// addNotes points out what does not fail, but may be a leak that only the user can tell.
func (a *audit) addNotes() {
	if len(a.claims) == 0 {
		a.note("The script fits a model, but predicts no rows that have labels. So it makes no claim that could leak.")
	}
	held := data.Filter(a.claims, func(v *evaluation) bool { return v.status == HeldOut || v.status == Leaked })
	if len(held) == 0 {
		return
	}
	v := held[len(held)-1]
	a.noteBest(v, held)
	t, y := v.table, v.label()
	if given := a.Options.Label; given != "" && (y == nil || !strings.EqualFold(y.Name, given)) {
		a.note("%v: this model is not seen to predict %q, so --label was set aside for it.", v.fit.At, given)
	}
	if a.Time == "" && t != nil && t.dated >= 0 {
		times, _ := timesOf(t.Columns[t.dated]) // dates that cannot be read get no note
		if 2*len(v.early(t.byRow(times))) > len(v.test) {
			a.note("The rows are dated, and the split ignores that. If the model is to predict later rows, "+
				"add --time %q.", t.Columns[t.dated].Name)
		}
	}
	if a.Group == "" && y != nil && y.table == t {
		a.noteGroup(v)
	}
	for _, x := range latest(v.giveaways(function), 1) {
		a.note("The feature %q predicts the label by itself. Check that it is known before the label is.", x.Name)
	}
}

// prefix finds the part of a name such as S01_3 that several rows may share.
var prefix = regexp.MustCompile(`^(.*)[-_.][^-_.]*$`)

// noteGroup looks for a column, or the start of one, whose rows share their label across the split.
func (a *audit) noteGroup(v *evaluation) {
	t, flags := v.table, map[int]string{}
	view := t.forLaws(v.label())
	plain := view.Column
	view.Column = func(j int) leak.Column {
		c := t.Columns[j]
		if 2*len(c.Levels) > t.Rows && prefix.MatchString(c.Levels[0]) && t.kinds[j] == leak.Category {
			flags[j] = " --group-pattern '" + prefix.String() + "'"
			return leak.Column{Values: groupsOf(c, prefix), Kind: leak.Category}
		}
		return plain(j)
	}
	if j := view.LikelyGroup(); j >= 0 && len(v.sharing(t.byRow(view.Column(j).Values))) > 0 {
		a.note("Rows that agree in %[1]s tend to share their label, and lie on both sides of the split. "+
			"If it names a person, a site or the like, add --group %[1]q%s.", view.Names[j], flags[j])
	}
}

// noteBest says how optimistic the best of several models on the rows of the last is. In each bootstrap sample of the
// rows, the best model does that much better on average than it does on all rows.
func (a *audit) noteBest(last *evaluation, held []*evaluation) {
	lead := last.measurable()
	if len(lead) == 0 {
		return
	}
	var rivals []*Score
	for _, v := range held {
		for _, s := range v.measurable() {
			same := func(r *Score) bool { return slices.Equal(r.sample.predicted, s.sample.predicted) }
			if slices.Equal(v.rows, last.rows) && s.Metric == lead[0].Metric && !slices.ContainsFunc(rivals, same) {
				rivals = append(rivals, s)
			}
		}
	}
	if len(rivals) < 2 {
		return
	}
	sign := 1.0
	if m, err := metric.Parse(lead[0].Metric); err == nil && !m.HigherIsBetter {
		sign = -1
	}
	draws, shrink := resamples(len(last.rows))
	gains := data.Map(draws, func(places []int) float64 {
		best, gain := math.Inf(-1), math.NaN()
		for _, s := range rivals {
			if change := sign * shrink * (s.sample.on(places) - *s.Value); sign**s.Value+change > best {
				best, gain = sign**s.Value+change, change
			}
		}
		return gain
	})
	if optimism := stat.Mean(data.Filter(gains, data.Finite), nil); optimism > 0 {
		a.note("%d fits are scored on the same %d rows. Choosing the best makes its %s look better by about %.2g.",
			len(rivals), len(last.rows), lead[0].Metric, optimism)
	}
}
