package watch

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// score lists the scores of v. Those of a loop over folds are means.
func (v *evaluation) score() (scores []*Score) {
	add := func(e *event, name string) *Score {
		s := &Score{Place: e.At, Model: v.fit.Name, Metric: name, Rows: len(v.rows), source: e}
		scores = append(scores, s)
		return s
	}
	for _, name := range slices.Sorted(maps.Keys(v.predict.Scores)) {
		add(v.predict, name).average(v.predict.Scores[name], v.split)
	}
	for _, m := range v.metrics {
		name := m.Name
		if m.Value == nil && formulas[name] == nil { // a report or a confusion matrix
			name = "accuracy"
		}
		repeats := func(s *Score) bool {
			return s.Metric == name && (name != m.Name || s.Place == m.At && reflect.DeepEqual(s.source.Value, m.Value))
		}
		if !slices.ContainsFunc(scores, repeats) {
			s := add(m, name)
			s.Value = m.Value
			s.compute(numbers(m.Y, m.Out))
		}
	}
	if scores == nil {
		y, predicted, name := v.byHand()
		add(v.predict, cmp.Or(name, "predictions")).compute(y, predicted)
	}
	folds := data.Map(v.folds, (*evaluation).score)
	for k, s := range scores {
		var values []float64
		for _, fold := range folds {
			if k < len(fold) && fold[k].Value != nil && s.Value != nil {
				values, s.Rows = append(values, *fold[k].Value), s.Rows+fold[k].Rows
			}
		}
		if values != nil {
			s.average(append(values, *s.Value), v.split)
		}
	}
	return scores
}

// average makes s the mean of some folds. Its interval is Student's, with Nadeau and Bengio's allowance for the
// training rows that the folds share.
func (s *Score) average(values []float64, fold split) {
	mean, sd := stat.MeanStdDev(values, nil)
	s.Value, s.Folds, s.sample, s.Interval = known(mean), len(values), nil, nil
	if k := float64(len(values)); k > 2 && sd > 0 {
		scale := sd * math.Sqrt(1/k+float64(len(fold.test))/float64(max(len(fold.train), 1)))
		s.Interval = data.Map(tails, distuv.StudentsT{Mu: mean, Sigma: scale, Nu: k - 1}.Quantile)
		if m, err := metric.Parse(s.Metric); err == nil {
			s.Interval = []float64{max(s.Interval[0], m.Min), min(s.Interval[1], m.Max)}
		}
	}
}

// averaging is the end of a metric's name that says how it is averaged over the classes.
var averaging = regexp.MustCompile(`[-_](macro|weighted)$`)

// compute gives s its sample and interval if a formula agrees with the script's value, and a value if it has none.
func (s *Score) compute(y, predicted []float64) {
	if len(y) == 0 || len(y) != len(predicted) {
		return
	}
	for _, f := range formulas[averaging.ReplaceAllString(s.Metric, "")] {
		own := known(f(y, predicted))
		if s.Value = cmp.Or(s.Value, own); own != nil && scalar.EqualWithinRel(*own, *s.Value, 1e-5) {
			s.sample = &sample{f, y, predicted}
			s.Interval = s.sample.interval(s.Metric)
			return
		}
	}
}

// known is nil for a value that is not finite.
func known(v float64) *float64 {
	if !data.Finite(v) {
		return nil
	}
	return &v
}

// numbers returns the last columns of the labels and the predictions. Classes that are text are numbered in order.
func numbers(y, out *frame) (truth, predicted []float64) {
	classes := slices.Compact(slices.Sorted(slices.Values(slices.Concat(y.Last().Levels, out.Last().Levels))))
	number := func(class string) float64 { return float64(sort.SearchStrings(classes, class)) }
	return y.Last().Numbers(number), out.Last().Numbers(number)
}

// byHand finds the labels for predictions that no metric takes, and the metric that suits them, if any does.
// The fit shows what the script makes of each value in the label's column.
func (v *evaluation) byHand() (y, predicted []float64, name string) {
	out := v.predict.Out
	if out == nil || v.label() == nil {
		return nil, nil, ""
	}
	fitted, all := numbers(v.fit.Y, out)
	meaning, same, cells := map[float32]float64{}, true, v.label().trained.Codes()
	for i, row := range v.fitRows {
		if place := row % tableSize; row >= 0 && place < len(cells) {
			meaning[cells[place]] = fitted[i]
			same = same && cells[place] == float32(fitted[i])
		}
	}
	classes, raw := leak.Levels(fitted), v.label().Numbers(hashText)
	for i, row := range v.rows {
		if !v.table.has(row) {
			continue
		}
		label, seen := meaning[v.label().Codes()[row%tableSize]]
		if same {
			label = raw[row%tableSize]
		} else if !seen && len(classes) > 20 {
			return nil, nil, ""
		}
		if (same || seen) && !math.IsNaN(label+all[i]) {
			y, predicted = append(y, label), append(predicted, all[i])
		}
	}
	isClass, few := data.Set(classes), len(classes) <= 20 || v.fit.Y.Last().Type == observe.Text
	switch {
	case len(out.Columns) == 1 && few && data.All(predicted, func(p float64) bool { return isClass[p] }):
		name = "accuracy"
	case len(classes) == 2:
		name = "roc-auc"
	case len(out.Columns) > 1:
	case len(v.rows) == 1: // its mean over the folds is the usual one
		name = "mse"
	default:
		name = "rmse"
	}
	return y, predicted, name
}

// decimals finds the numbers that have enough digits to be told from others.
var decimals = regexp.MustCompile(`\d\.\d{3,}|\d{2,}\.\d{2,}`)

// unseen reports whether v is a search whose score the script does not print, while it has other scores.
func (a *audit) unseen(v *evaluation) bool {
	shows := func(text string) bool {
		printed, _ := strconv.ParseFloat(text, 64)
		rounding := max(0.51*math.Pow10(strings.IndexByte(text, '.')+1-len(text)), 1e-9)
		return slices.ContainsFunc(v.scores, func(s *Score) bool {
			return s.Value != nil && min(math.Abs(*s.Value-printed), math.Abs(100**s.Value-printed)) <= rounding
		})
	}
	return v.searches() && len(a.claims) > 1 && !slices.ContainsFunc(decimals.FindAllString(a.stdout, -1), shows)
}
