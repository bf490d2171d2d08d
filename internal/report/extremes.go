package report

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
)

// A Range is what one figure of one study can be, over every weighting of the rows. Weights are in the file's order.
type Range struct {
	*Study          // only its learner, size and notes
	Figure   string // such as "loo.bias", or the difference "loo.mse - 632.mse"
	Min, Max exact.Extreme
	Given    *big.Rat // the figure at the file's own weights, if it has any
}

// An end is the least or the greatest value, with the side on which its bound lies.
type end struct {
	name string
	side int64
	exact.Extreme
}

// bound writes the bound, rounded away from the value so that it still holds.
func (e end) bound() string {
	switch rounded, _ := new(big.Rat).SetString(decimal(e.Bound)); {
	case e.Bound.Cmp(e.Value) == 0 && short(e.Bound):
		return e.Bound.RatString()
	case rounded.Cmp(e.Bound) != -int(e.side):
		return decimal(e.Bound)
	}
	return outward(e.Bound, e.side)
}

// weights writes the witness exactly, in decimals where they are short.
func (e end) weights() string {
	return strings.Join(data.Map(e.Weights, func(w *big.Rat) string {
		if text := plain(w); len(text) <= len("0.123456") {
			return text
		}
		return w.RatString()
	}), " ")
}

// conclusion says what the brackets prove about the figure's sign, or gives the counterexample.
func conclusion(figure string, low, high end) string {
	lowSign, highSign := low.Bound.Sign(), high.Bound.Sign()
	var finding string
	switch estimator, isBias := strings.CutSuffix(figure, ".bias"); {
	case lowSign == 0 && highSign == 0 && isBias && !strings.Contains(estimator, " - "):
		return estimator + " is unbiased on every population of these rows."
	case low.Bound.Cmp(high.Bound) == 0:
		finding = fmt.Sprintf("is %s on every population of these rows", inSentence(low.Bound))
	case lowSign > 0:
		finding = fmt.Sprintf("is always positive, between %s and %s", low.bound(), high.bound())
	case lowSign == 0:
		finding = "is never negative, and never above " + high.bound()
	case highSign < 0:
		finding = fmt.Sprintf("is always negative, between %s and %s", low.bound(), high.bound())
	case highSign == 0:
		finding = "is never positive, and never below " + low.bound()
	default:
		finding = low.sign("negative", "below") + "; it " + high.sign("positive", "above")
	}
	return figure + " " + finding + "."
}

// sign gives the witness if the figure is known to pass zero at this end, and otherwise says what is known.
func (e end) sign(sign, past string) string {
	if e.Value.Sign() == int(e.side) {
		value := exactly("", e.Value)
		return fmt.Sprintf("is %s (%s) at the weights %s", sign, cmp.Or(value.fraction, value.text), e.weights())
	}
	return fmt.Sprintf("is never %s %s, and whether it can be %s is undecided", past, e.bound(), sign)
}

// Extremes is the report of "fitcheck extremes", which was asked for the given gap. It has a row for each end of each
// range.
func Extremes(s Setting, gap *big.Rat, ranges []Range) *Report {
	var out Report
	out.notes.Add(s.Notes...)
	out.csv.add("learner", "n", "figure", "end", "value", "exact", "bound", "within_gap", "weights")
	head, rows := s.Population.describe("rows"), table{{"learner", "n", "figure", "end", "value", "bound", "weights"}}
	head.addLoss(s.Loss)
	var conclusions table
	results := objects(ranges, func(g Range) object {
		about := []string{g.Learner, fmt.Sprint(g.N), g.Figure}
		result := object{{"learner", g.Learner}, {"n", g.N}, {"figure", g.Figure}}
		low, high := end{"min", -1, g.Min}, end{"max", +1, g.Max}
		for _, e := range []end{low, high} {
			value, within, remark := exactly("", e.Value), e.Within(gap), ""
			cell := out.cell(value, false)
			if !within {
				remark = "<- wider than the gap"
				out.notes.Add("A bracket that is wider than the gap is still proven. " +
					"More --max-work narrows it, down to about 1e-12 of the figure's range.")
			}
			rows.add(about, e.name, cell, e.bound(), e.weights(), remark)
			out.csv.add(about, e.name, value.csv, plain(e.Bound), within, e.weights())
			result = append(result, member{e.name, object{
				{"value", e.Value}, {"weights", e.Weights}, {"bound", e.Bound}, {"within_gap", within},
			}})
		}
		if g.Given != nil {
			value := exactly("", g.Given)
			rows.add(about, "given", out.cell(value, false))
			out.csv.add(about, "given", value.csv)
		}
		for _, note := range g.Notes {
			out.notes.Add(g.Learner + ": " + note)
			out.csv.add(about, "note", "", note)
		}
		proven := conclusion(g.Figure, low, high)
		conclusions.add(fmt.Sprintf("%s at n = %d: %s", g.Learner, g.N, proven))
		return append(result, object{{"given", g.Given}, {"conclusion", proven}, {"notes", g.Notes}}...)
	})
	for _, note := range s.Notes {
		out.csv.add("", "", "", "note", "", note)
	}
	out.addTable(head)
	out.addTable(rows)
	out.addTable(conclusions)
	out.json = object{
		{"population", s.Population}, {"loss", s.Loss}, {"gap", gap}, {"results", results}, {"notes", s.Notes},
	}
	return &out
}
