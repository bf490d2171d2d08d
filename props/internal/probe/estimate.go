package probe

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// A fraction is an exact score, or nil where that is undefined.
type fraction = *big.Rat

// Scores are the errors of some fits on the rows of a sample.
type Scores struct {
	check.Measure
	Fits    []*Fit
	Y       []float64
	Predict func(f *Fit, rows []int) []float64

	topLabel bool // the metric is read as in [check.TopLabel]
}

// Formula gives an estimate under each accepted convention, and the values that known slips give.
// A value is nil where it is undefined.
type Formula = func(Scores) (right, slips check.Candidates)

func defined(c check.Candidate) bool { return c.Value != nil }

// Recompute checks an estimate against its formula. A mismatch is skipped if some convention is undefined here.
func (r Record) Recompute(got float64, formula Formula, digits check.Digits) (matched []string, err error) {
	scores := Scores{r.measure, r.Fits, r.c.Y, r.predictions, false}
	all, slips := formula(scores)
	if other := scores; other.Formula != nil && strings.HasPrefix(other.Formula.Name, "ece:") {
		other.topLabel = true
		values, _ := formula(other)
		for _, c := range data.Filter(values, defined) {
			all.Add(strings.TrimPrefix(c.Name+", "+check.OverConfidence, ", "), c.Value)
		}
	}
	for _, c := range all {
		for _, terms := range []int{len(r.Parts()), len(r.c.Y), len(r.Fits[0].asked)} {
			slips = append(slips, check.Sum(c.Value, float64(terms)))
		}
	}
	if scores.Graded() {
		scores.Predict = func(f *Fit, rows []int) []float64 { return data.Map(r.predictions(f, rows), math.Round) }
		rounded, _ := formula(scores)
		for _, c := range rounded {
			slips = slices.Insert(slips, 0, check.Named(check.FromClasses, c.Value))
		}
	}
	right := data.Filter(all, defined)
	if len(right) == 0 {
		return nil, errUndefined
	}
	err = check.Broken(fmt.Sprint(got), frac.String(right[0].Value), check.NotFinite)
	if data.Finite(got) {
		matched, err = digits.Match("estimate", got, right, slips...)
	}
	if err != nil && len(right) < len(all) {
		return nil, errUndefined
	}
	return matched, r.explain(err, data.UpTo(len(r.c.X)))
}

const errUndefined = check.Skip("the estimate is undefined on the subject's test sets")

// of scores a fit on rows, which may repeat.
func (s Scores) of(f *Fit, rows []int) fraction {
	return s.score(data.Take(s.Y, rows), s.Predict(f, rows))
}

func (s Scores) onSample(f *Fit) fraction { return s.of(f, data.UpTo(len(s.Y))) }
func (s Scores) onItself(f *Fit) fraction { return s.of(f, f.Split().Train) }

// whole is the fit on the sample itself.
func (s Scores) whole() *Fit        { return NewFit(slices.Repeat([]int{1}, len(s.Y))) }
func (s Scores) apparent() fraction { return s.onSample(s.whole()) }

// score is nil where a metric is undefined, or its conventions differ.
func (s Scores) score(y, predictions []float64) fraction {
	if s.RowLoss != nil {
		sum := 0.0 // a probe's losses add up without rounding
		for i := range y {
			sum += s.RowLoss(y[i], predictions[i])
		}
		return frac.Quo(frac.Of(sum), frac.Int(len(y)))
	}
	score := s.Score(y, predictions, nil)
	if len(score) != 1 {
		return nil
	} else if s.topLabel {
		score = check.TopLabel(s.Formula, y, predictions, nil)
	}
	return score[0].Low
}

// mean is nil if a value is, or if there is none.
func mean(values []fraction) fraction { return frac.Mean(values, nil) }

// heldOut holds the scores of the fits that lack any row, on the rows that they lack.
type heldOut struct {
	tests  [][]int
	perFit []fraction
	pooled fraction
	byRow  map[int][]float64 // the predictions for each row
}

func (s Scores) heldOut() heldOut {
	h := heldOut{byRow: map[int][]float64{}}
	var y, all []float64
	for _, f := range s.Fits {
		if test := f.Split().Test; len(test) > 0 {
			labels, predictions := data.Take(s.Y, test), s.Predict(f, test)
			h.tests, h.perFit = append(h.tests, test), append(h.perFit, s.score(labels, predictions))
			y, all = append(y, labels...), append(all, predictions...)
			for i, row := range test {
				h.byRow[row] = append(h.byRow[row], predictions[i])
			}
		}
	}
	if y != nil {
		h.pooled = s.score(y, all)
	}
	return h
}

// against is the mean loss of several predictions of one label.
func (s Scores) against(label float64, predictions []float64) fraction {
	return s.score(slices.Repeat([]float64{label}, len(predictions)), predictions)
}

// Apparent is the training error.
func Apparent(s Scores) (right, slips check.Candidates) {
	right.Add("", s.apparent())
	return right, nil
}

// Validation serves hold-outs and folds.
func Validation(s Scores) (right, slips check.Candidates) {
	h := s.heldOut()
	if len(h.tests) == 1 {
		right.Add("", h.pooled)
		return right, nil
	}
	right.Add("pooled over rows", h.pooled)
	right.Add("mean of fold means", mean(h.perFit))
	if s.RowLoss == nil {
		sizes := data.Map(h.tests, func(test []int) float64 { return float64(len(test)) })
		right.Add("folds weighted by size", frac.Mean(h.perFit, sizes))
	}
	if mean(h.perFit) == nil {
		return right, nil
	}
	root := func(v fraction) fraction { return frac.Of(math.Sqrt(math.Abs(frac.Float(v)))) }
	if s.RowLoss == nil && s.Formula.Name == "rmse" {
		right.Add("root of the mean of fold means", root(mean(data.Map(h.perFit, frac.Square))))
	}
	meanRoot := mean(data.Map(h.perFit, root))
	slips.Add("it is the best fold's score", slices.MinFunc(h.perFit, fraction.Cmp))
	slips.Add("it is the last fold's score", h.perFit[len(h.perFit)-1])
	slips.Add("a root is taken once too often, in each fold", meanRoot)
	slips.Add("the folds' roots are averaged, and then squared", frac.Square(meanRoot))
	slips.Add("the training error is averaged in as one more fold", mean(append(h.perFit, s.apparent())))
	slips.Add("the training rows are scored with the held-out ones", mean(data.Map(s.Fits, s.onSample)))
	return right, slips
}

// Optimism adds to the training error the mean over resamples of (error on the sample − error on the resample).
func Optimism(s Scores) (right, slips check.Candidates) {
	err := s.apparent()
	for _, resamples := range (Record{Fits: s.Fits}).readings() {
		onSample, onItself := mean(data.Map(resamples, s.onSample)), mean(data.Map(resamples, s.onItself))
		if err == nil || onSample == nil || onItself == nil {
			return nil, nil
		}
		optimism := frac.Sub(onSample, onItself)
		right.Add("", frac.Add(err, optimism))
		slips.Add("the optimism has the wrong sign", frac.Sub(err, optimism))
	}
	return right, slips
}

// Err1 is the leave-one-out bootstrap. Rows never left out, and resamples that leave none out, are dropped.
func Err1(s Scores) (right, slips check.Candidates) {
	h := s.heldOut()
	if s.RowLoss != nil {
		var perRow frac.Average
		for row, predictions := range h.byRow {
			perRow.Add(s.against(s.Y[row], predictions))
		}
		right.Add("Err1 per row", perRow.Value())
	}
	right.Add("Err1 per resample", mean(h.perFit))
	right.Add("Err1 pooled", h.pooled)
	if s.RowLoss != nil {
		// Each row shares a weight of 1 among the resamples that lack it. The weights alone
		// are rounded, since their common denominator grows with the number of resamples.
		right.Add("Err1 weighted per resample", frac.Mean(h.perFit, data.Map(h.tests, func(test []int) (weight float64) {
			for _, row := range test {
				weight += 1 / float64(len(h.byRow[row]))
			}
			return weight
		})))
	}
	return right, nil
}

// blends calls blend with each accepted weight and each form of Err1.
func (s Scores) blends(blend func(name string, w, err, err1 fraction)) {
	err := s.apparent()
	if forms, _ := Err1(s); err != nil && data.All(forms, defined) {
		for _, e := range forms {
			blend(e.Name+", weight 0.632", big.NewRat(632, 1000), err, e.Value)
			blend(e.Name+", weight 1 − 1/e", frac.Of(1-1/math.E), err, e.Value)
		}
	}
}

// Point632 is 0.368·err + 0.632·Err1.
func Point632(s Scores) (right, slips check.Candidates) {
	s.blends(func(name string, w, err, err1 fraction) {
		right.Add(name, exact.Point632(w, err, err1))
		slips.Add("the two weights have changed places", exact.Point632(w, err1, err))
	})
	return right, slips
}

// Point632Plus needs a loss, for γ: its mean over all pairs of a label and a prediction.
func Point632Plus(s Scores) (right, slips check.Candidates) {
	predictions := s.Predict(s.whole(), data.UpTo(len(s.Y)))
	gamma := mean(data.Map(s.Y, func(label float64) fraction { return s.against(label, predictions) }))
	s.blends(func(name string, w, err, err1 fraction) {
		capped := slices.MinFunc([]fraction{err1, gamma}, fraction.Cmp)
		right.Add(name, exact.Point632Plus(w, err, err1, gamma))
		right.Add(name+", Err1 capped at γ throughout", exact.Point632Plus(w, err, capped, gamma))
		slips.Add("it is the plain .632 estimate", exact.Point632(w, err, err1))
		apparent, weight := frac.Float(err), frac.Float(w)
		for _, e := range []fraction{err1, capped} {
			gap := frac.Float(e) - apparent
			ratio := gap / (frac.Float(gamma) - apparent)
			if v := apparent + gap*weight/(1-(1-weight)*ratio); data.Finite(v) {
				slips.Add("a clamp is missing: the relative overfitting R must stay within [0, 1]", frac.Of(v))
			}
		}
	})
	return right, slips
}
