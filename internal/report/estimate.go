package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
)

// Estimate is the result of "fitcheck estimate".
type Estimate struct {
	Data           Source          `json:"data"`
	Loss           estimators.Loss `json:"loss"`
	HigherIsBetter bool            `json:"higher_is_better"`
	Repeats        int             `json:"repeats"`
	Seed           uint64          `json:"seed"`
	Level          float64         `json:"level"`           // of the estimators' intervals
	Copies         int             `json:"copies"`          // how many rows are copies of earlier ones
	Steps          []string        `json:"steps,omitempty"` // fitted inside each training set
	Test           *TestSet        `json:"test,omitempty"`
	Results        []Estimated     `json:"results"`
	Winner         *Winner         `json:"winner,omitempty"` // nil unless learners were compared
	Notes          Notes           `json:"notes,omitempty"`
}

// Estimated holds one learner's errors.
type Estimated struct {
	Learner string
	Figures []Figure // the same estimators for every learner
	Test    *Figure
}

// A Figure is an estimate, with its standard error and its interval where it has them.
type Figure struct {
	Estimator string   `json:"-"`
	Value     float64  `json:"value"`
	StdErr    *float64 `json:"stderr,omitempty"`
	*Bounds
}

// Bounds are an interval for the risk of the model that is fitted on all the rows.
type Bounds struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A TestSet is an independent file, and the interval that its scores have.
type TestSet struct {
	Name     string  `json:"name"`
	Rows     int     `json:"rows"`
	Interval string  `json:"interval"`
	Level    float64 `json:"level"`
}

// A Winner is the learner of least estimated error.
type Winner struct {
	Learner  string  `json:"learner"`
	ChosenBy string  `json:"chosen_by"`
	Score    float64 `json:"score"` // by ChosenBy, and so optimistic
	Outer    string  `json:"outer"`
	Nested   float64 `json:"nested"` // by Outer, of the whole procedure
	*Bounds          // of Nested
}

// MarshalJSON keeps the estimators in the order asked.
func (e Estimated) MarshalJSON() ([]byte, error) {
	figures := data.Map(e.Figures, func(f Figure) member { return member{f.Estimator, f} })
	return object{{"learner", e.Learner}, {"estimators", object(figures)}, {"test", e.Test}}.MarshalJSON()
}

// Report gives a row of text to each learner, and a row of CSV to each estimate.
func (r Estimate) Report() *Report {
	out := &Report{json: r, notes: r.Notes, csv: table{{"learner", "estimator", "value", "stderr", "low", "high", "note"}}}
	head, testInterval := r.Data.describe("data"), ""
	if r.Steps != nil {
		head.add("steps", strings.Join(r.Steps, ", then ")+", inside each training set")
	}
	if r.Test != nil {
		head.add("test", r.Test.Name+", "+count(r.Test.Rows, "row"))
		testInterval = fmt.Sprintf("%.6g%% %s interval", 100*r.Level, r.Test.Interval)
	}
	if r.Repeats > 1 {
		head.add("repeats", r.Repeats)
	}
	head.addLoss(r.Loss)
	head.add("seed", r.Seed)
	out.addTable(head)

	var estimates table
	estimates.add("learner", data.Map(r.Results[0].Figures, func(f Figure) string { return f.Estimator }))
	tests := table{{"learner", "test", "stderr", testInterval}}
	for _, result := range r.Results {
		for _, f := range result.Figures {
			out.csv.addEstimate(result.Learner, f, "")
		}
		digits := cmp.Or(data.Map(result.Figures, Figure.margin)...)
		estimates.add(result.Learner, data.Map(result.Figures, digits.estimate))
		if t := result.Test; t != nil {
			out.csv.addEstimate(result.Learner, *t, testInterval)
			tests.add(result.Learner, t.margin().round(t.Value), t.margin().round(*t.StdErr), t.interval())
		}
	}
	out.addTable(estimates)
	if r.Test != nil {
		out.addTable(tests)
	}

	if w := r.Winner; w != nil {
		nested, heading := Figure{Estimator: "nested", Value: w.Nested, Bounds: w.Bounds}, "honest error"
		if r.HigherIsBetter {
			heading = "honest score"
		}
		digits := nested.margin()
		out.addTable(table{
			{"winner", w.Learner},
			{"its score", digits.round(w.Score) + " by " + w.ChosenBy + ", which is optimistic, having been chosen as the best"},
			{heading, digits.estimate(nested) + " by nested " + w.Outer + ", which chooses anew in each training set"},
		})
		out.csv.addEstimate(w.Learner, nested, "the winner by "+w.ChosenBy+", chosen anew inside "+w.Outer)
	}
	for _, note := range r.Notes {
		out.csv.add("", "", "", "", "", "", note)
	}
	return out
}

func (t *table) addEstimate(learner string, f Figure, note string) {
	var stdErr, low, high any = "", "", ""
	if f.StdErr != nil {
		stdErr = *f.StdErr
	}
	if f.Bounds != nil {
		low, high = f.Low, f.High
	}
	t.add(learner, f.Estimator, f.Value, stdErr, low, high, note)
}

// A precision is the margin of error that figures are rounded for: to the place of its second digit.
// Without one, which is 0, they keep three digits.
type precision float64

// margin is the distance to the interval's nearer end, unless that is the value itself.
func (f Figure) margin() precision {
	if f.Bounds == nil {
		return 0
	}
	below, above := f.Value-f.Low, f.High-f.Value
	return precision(min(cmp.Or(below, above), cmp.Or(above, below)))
}

func (p precision) round(v float64) string {
	if v == 0 {
		return "0"
	}
	place := func(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)))) }
	digits := 3
	if p > 0 {
		digits = max(2, min(6, place(v)-place(float64(p))+2))
	}
	if place(v) < -5 || place(v) > 11 {
		return fmt.Sprintf("%.*e", digits-1, v)
	}
	v = data.Round(v, digits)
	return fmt.Sprintf("%.*f", max(0, digits-1-place(v)), v)
}

// interval gives the ends to the precision of the value, or less where the upper lies far from it.
func (f Figure) interval() string {
	return f.margin().round(f.Low) + " to " + max(f.margin(), precision(f.High-f.Value)/3).round(f.High)
}

func (p precision) estimate(f Figure) string {
	if f.Bounds == nil {
		return p.round(f.Value)
	}
	return p.round(f.Value) + " (" + f.interval() + ")"
}
