package metric

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// value is the mean loss, or the metric in its textbook's convention. It is nil where that is undefined.
func value(m check.Measure, y, predictions, weights []float64) *big.Rat {
	if score := m.Score(y, predictions, weights); score != nil {
		return score[0].Low
	}
	return nil
}

// checkScore compares the answer of ask with the exact score. The predictions are the case's first feature.
func checkScore(s *run.Prepared, c data.Case, ask func(data.Case) (float64, error)) error {
	if len(c.Y) == 0 || !s.Weights && c.Weights != nil || !predictsClasses(s, c) {
		return check.ErrSkip
	}
	name, predictions := "mean loss", data.Column(c.X, 0)
	want := s.Score(c.Y, predictions, c.Weights)
	if want == nil || !want[0].Defined() {
		return check.ErrSkip
	}
	if s.Formula != nil {
		name, want = s.Formula.Name, append(want, check.TopLabel(s.Formula, c.Y, predictions, c.Weights)...)
	}
	got, err := ask(c.Expanded())
	if err != nil && !check.IsNotFinite(err) {
		return err
	}
	if matched, ok := want.Match(got, s.Tolerance.Slack(want[0].Float64())); ok {
		s.Conventions = []string{matched.Convention}
		return nil
	}
	if err != nil {
		f := check.Broken(fmt.Sprint(name, " ", got), frac.String(want[0].Low), check.NotFinite)
		if slices.Contains(c.Weights, 0) {
			f.Slips = []string{check.NotFinite + " where a row has the weight 0"}
		}
		return f
	}
	slips := scoringSlips(s.Measure, c)
	rightOn := func(equivalent data.Case, slip string) {
		if again, err := ask(equivalent.Expanded()); err == nil && s.Tolerance.Near(again, want[0].Float64()) {
			slips.Add(slip, frac.Of(got))
		}
	}
	if c.Weights != nil && c.Repeat <= 1 {
		rightOn(c.Unweighted(), "the weights are mishandled: with each row repeated by its weight, the answer is right")
	}
	if s.Takes == metric.Scores && !inUnitInterval(predictions) {
		levels, squeezed := data.Distinct(predictions), c.Clone()
		squeezed.Rewrite(0, func(v float64) float64 { return float64(slices.Index(levels, v)+1) / float64(len(levels)+1) })
		rightOn(squeezed, "scores outside [0, 1] are mishandled; if the metric takes only probabilities, "+
			"declare probabilities")
	}
	var right check.Candidates
	for _, v := range data.Filter(want, metric.Value.Defined) {
		right.Add(v.Convention, v.Low)
	}
	return s.Match(name, got, right, slips...)
}

func inUnitInterval(values []float64) bool { return slices.Min(values) >= 0 && slices.Max(values) <= 1 }

// predictsClasses reports whether the predictions are classes within the subject's bound, where it takes classes.
func predictsClasses(s *run.Prepared, c data.Case) bool {
	return s.Takes != metric.Classes || s.Shape.AllowsClasses(slices.Concat(c.Y, data.Column(c.X, 0)))
}

// scoringSlips are the values that common slips give: weights left out, arguments swapped, ties told apart,
// a mean of batches.
func scoringSlips(m check.Measure, c data.Case) check.Candidates {
	y, predictions, weights, n := c.Y, data.Column(c.X, 0), c.Weights, float64(len(c.Y))
	right, total := value(m, y, predictions, weights), cmp.Or(floats.Sum(weights), n)
	slips := check.Candidates{check.Sum(right, total*float64(max(c.Repeat, 1)))}
	if weights != nil {
		slips.Add("the weights are ignored", value(m, y, predictions, nil))
		slips.Add("the weighted sum is divided by the number of rows, not by the sum of the weights",
			frac.Mul(right, frac.Of(total/n)))
		slips.Add("a weight counts only as present or absent",
			value(m, y, predictions, data.Map(weights, func(w float64) float64 { return min(w, 1) })))
	}
	slips.Add("the labels and the predictions have changed places", value(m, predictions, y, weights))
	if ranks := data.Distinct(predictions); m.Graded() {
		slips.Add(check.FromClasses, value(m, y, data.Map(predictions, math.Round), weights))
		for _, tilt := range []int{-1, 1} {
			apart := data.Times(len(y), func(i int) int { return slices.Index(ranks, predictions[i])*2*len(y) + tilt*i })
			slips.Add("equal scores are ranked apart, by their order in the table", value(m, y, data.Floats(apart), weights))
		}
	}
	for _, size := range []int{8, 10, 16, 32, 50, 64, 100, 128, 256, 512, 1000, 1024} {
		if size < c.Rows() && c.Rows() <= 5000 {
			slips.Add("the means of batches are averaged, so a short last batch weighs too much",
				meanOfBatches(m, c.Expanded(), size))
		}
	}
	return slips
}

func meanOfBatches(m check.Measure, c data.Case, size int) *big.Rat {
	var means []*big.Rat
	for rows := range slices.Chunk(data.UpTo(len(c.X)), size) {
		batch := c.Take(rows)
		means = append(means, value(m, batch.Y, data.Column(batch.X, 0), batch.Weights))
	}
	return frac.Mean(means, nil)
}
