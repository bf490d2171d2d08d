package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/metric"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Standardized returns l fitted on features of mean 0 and standard deviation 1
// (divisor n). Means and scales come from each training set alone, so no
// estimator leaks held-out rows into them. A constant feature is only centred.
func Standardized(l Learner) Learner {
	standardized := after("standardized "+l.name, nil, l, 0, standardizer)
	if l.standardized != nil {
		standardized.shortcuts = *l.standardized
	}
	return standardized
}

// columnMoments are those of each feature's values, but for the missing ones.
func columnMoments(s sample) []running {
	columns := make([]running, s.features())
	for _, x := range s.X {
		for c, v := range x {
			if !math.IsNaN(v) {
				columns[c].add(v, 1)
			}
		}
	}
	return columns
}

// standardizer fits the step of [Standardized].
func standardizer(s sample) transform {
	columns := columnMoments(s)
	scale, rounding := vek.Zeros(len(columns)), vek.Zeros(len(columns))
	copy(rounding, s.rounding)
	for c, column := range columns {
		// Centring removes the offset that showed how coarsely the values were rounded.
		if slices.ContainsFunc(s.X, func(x []float64) bool { return !linalg.Exact(x[c]) }) {
			rounding[c] += 2 * linalg.Epsilon * math.Abs(column.average())
		}
		scale[c] = cmp.Or(math.Sqrt(column.variance()), 1)
	}
	return transform{width: len(scale), rounding: vek.Div(rounding, scale), fill: func(dst, x []float64) {
		for c, v := range x {
			dst[c] = (v - columns[c].first - columns[c].mean) / scale[c]
		}
	}}
}

// associations returns each feature's R² with the label, in whole billionths so that rounding does not break a tie.
// With z the standardized feature, that is Σ (z·u)²/n over an orthonormal basis u: the centred label for a regressor,
// and the indicator of each class for a classifier.
func associations(s sample) []float64 {
	t, z, mean := standardizer(s), vek.Zeros(s.features()), metric.Mean(s.y)
	lengths := vek.Zeros(max(1, len(s.classes)))
	sums := linalg.Zeros(len(lengths), len(z))
	for i, x := range s.X {
		k, u := 0, s.y[i]-mean
		if s.class != nil {
			k, u = s.class[i], 1
		}
		t.fill(z, x)
		floats.AddScaled(sums[k], u, z)
		lengths[k] += u * u
	}
	scores := vek.Zeros(len(z))
	for k, sum := range sums {
		floats.AddScaled(scores, 1e9/float64(len(s.X))/cmp.Or(lengths[k], 1), vek.Mul(sum, sum))
	}
	return vek.Round(scores)
}

// Selected returns l fitted on the k features that each explain the most variance
// of the label alone: by squared correlation for a regressor, and for a classifier
// by the share of the feature's variance that lies between classes. Both rank as
// the F statistic does. The features keep their order, the first wins a tie, and
// the choice is made from each training set alone.
func Selected(k int, l Learner) Learner {
	name := fmt.Sprintf("%s on the best %s", l.name, count(k, "feature"))
	return after(name, atLeast(1, k, "the number of features"), l, k, func(s sample) transform {
		scores := associations(s)
		kept := linalg.Indices(len(scores))
		slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		kept = kept[:k]
		slices.Sort(kept)
		fill := func(dst, x []float64) { vek.Gather_Into(dst, x, kept) }
		return transform{width: k, kept: kept, rounding: linalg.Pick(s.rounding, kept), fill: fill}
	})
}

// Imputed returns l fitted on features whose missing values, given as NaN, are filled with the
// feature's mean in each training set alone, or with 0 if it has no value there.
// It must be the outermost step, as in Imputed(Standardized(l)).
func Imputed(l Learner) Learner {
	imputed := after("imputed "+l.name, nil, l, 0, func(s sample) transform {
		columns := columnMoments(s)
		return transform{width: len(columns), rounding: s.rounding, fill: func(dst, x []float64) {
			for c, v := range x {
				if dst[c] = v; math.IsNaN(v) {
					dst[c] = columns[c].average()
				}
			}
		}}
	})
	imputed.missing = true
	return imputed
}

// transform is a fitted step: it fills a new row from an old one.
type transform struct {
	width    int
	kept     []int     // the old column of each new one; nil if they are the same
	rounding []float64 // as in a sample
	fill     func(dst, x []float64)
}

func (t transform) apply(s sample) sample {
	s.X, s.rounding = linalg.MapRows(s.X, t.width, t.fill), t.rounding
	return s
}

// then returns the model that transforms its rows and gives them to m.
func (t transform) then(m model) model {
	return func(j parallel.Job, X [][]float64) ([]float64, error) {
		return m(j, linalg.MapRows(X, t.width, t.fill))
	}
}

// after returns l fitted after a step, which is itself fitted on the training set and keeps so many features, or all
// if 0.
func after(name string, err error, l Learner, width int, step func(s sample) transform) Learner {
	both := Learner{name: name, loss: l.loss, classes: l.classes, scores: l.scores, serial: l.serial,
		err: cmp.Or(err, l.check())}
	both.fit = func(j parallel.Job, s sample) (model, error) {
		if width > s.features() {
			return nil, tooFewFeatures(s)
		}
		t := step(s)
		m, err := l.fit(j, t.apply(s))
		return t.then(m), err
	}
	if l.checkRank != nil {
		both.checkRank = func(j parallel.Job, s sample) error {
			if width > s.features() {
				return tooFewFeatures(s)
			}
			t := step(s)
			err := l.checkRank(j, t.apply(s))
			var singular *SingularError
			if errors.As(err, &singular) && singular.Column >= 0 && t.kept != nil {
				singular.Column = t.kept[singular.Column]
			}
			return err
		}
	}
	both.needs = func(s Shape) int {
		s.Features = cmp.Or(width, s.Features)
		return l.rowsNeeded(s)
	}
	return both
}
