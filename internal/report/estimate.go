package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Estimate is the report of "fitcheck estimate".
type Estimate struct {
	Data       Source
	Loss       string
	Steps      []string // fitted inside each training set
	Seed       uint64
	Estimators []string
	Results    []Estimated
	Test       *TestSet // nil without a test file
	Winner     *Winner  // nil unless learners were compared
	Notes      []string
}

// Estimated holds one learner's errors.
type Estimated struct {
	Learner string
	Values  []float64 // one for each of Estimate.Estimators
	Test    *TestScore
}

// A TestSet is an independent file, and the interval that its scores have.
type TestSet struct {
	Name     string  `json:"name"`
	Rows     int     `json:"rows"`
	Interval string  `json:"interval"`
	Level    float64 `json:"level"`
}

// A TestScore is a model's mean loss on a TestSet.
type TestScore struct {
	Value  float64 `json:"value"`
	StdErr float64 `json:"stderr"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// A Winner is the learner of least estimated error.
type Winner struct {
	Learner  string  `json:"learner"`
	ChosenBy string  `json:"chosen_by"`
	Score    float64 `json:"score"` // by ChosenBy, and so optimistic
	Outer    string  `json:"outer"`
	Nested   float64 `json:"nested"` // by Outer, of the whole procedure
}

// MarshalJSON keeps the estimators in the order asked.
func (r Estimate) MarshalJSON() ([]byte, error) {
	results := make([]object, len(r.Results))
	for i, result := range r.Results {
		var estimators object
		for k, name := range r.Estimators {
			estimators = append(estimators, member{name, object{{"value", result.Values[k]}}})
		}
		results[i] = append(object{{"learner", result.Learner}, {"estimators", estimators}}, present("test", result.Test)...)
	}
	return json.Marshal(slices.Concat(
		object{{"data", r.Data}, {"loss", r.Loss}, {"seed", r.Seed}}, optional("steps", r.Steps), present("test", r.Test),
		object{{"results", results}}, present("winner", r.Winner), optional("notes", r.Notes),
	))
}

func present[T any](key string, value *T) object {
	if value == nil {
		return nil
	}
	return object{{key, value}}
}

// records gives a row to each estimate.
func (r Estimate) records() [][]string {
	records := [][]string{{"learner", "estimator", "value", "stderr", "low", "high", "note"}}
	add := func(learner, estimator, note string, values ...float64) {
		record := []string{learner, estimator, "", "", "", "", note}
		for i, v := range values {
			record[2+i] = strconv.FormatFloat(v, 'g', -1, 64)
		}
		records = append(records, record)
	}
	for _, result := range r.Results {
		for k, name := range r.Estimators {
			add(result.Learner, name, "", result.Values[k])
		}
		if t := result.Test; t != nil {
			add(result.Learner, "test", r.Test.interval(), t.Value, t.StdErr, t.Low, t.High)
		}
	}
	if w := r.Winner; w != nil {
		add(w.Learner, "nested", "the winner by "+w.ChosenBy+", chosen anew inside "+w.Outer, w.Nested)
	}
	for _, note := range r.Notes {
		add("", "", note)
	}
	return records
}

func (t *TestSet) interval() string {
	return fmt.Sprintf("%.6g%% %s interval", 100*t.Level, t.Interval)
}

func rounded(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

func (r Estimate) text(p *page) {
	about := r.Data.lines("data")
	if r.Steps != nil {
		about = append(about, []string{"steps", strings.Join(r.Steps, ", then ") + ", inside each training set"})
	}
	if r.Test != nil {
		about = append(about, []string{"test", r.Test.Name + ", " + count(r.Test.Rows, "row")})
	}
	p.table(append(about, []string{"loss", r.Loss}, []string{"seed", strconv.FormatUint(r.Seed, 10)}))

	rows := [][]string{append([]string{"learner"}, r.Estimators...)}
	for _, result := range r.Results {
		row := []string{result.Learner}
		for _, v := range result.Values {
			row = append(row, rounded(v))
		}
		rows = append(rows, row)
	}
	p.table(rows)

	if r.Test != nil {
		rows = [][]string{{"learner", "test", "stderr", r.Test.interval()}}
		for _, result := range r.Results {
			t := result.Test
			rows = append(rows, []string{result.Learner, rounded(t.Value), rounded(t.StdErr), rounded(t.Low) + " to " + rounded(t.High)})
		}
		p.table(rows)
	}
	if w := r.Winner; w != nil {
		p.table([][]string{
			{"winner", w.Learner},
			{"its score", rounded(w.Score) + " by " + w.ChosenBy + ", which is optimistic, having been chosen for being low"},
			{"honest error", rounded(w.Nested) + " by nested " + w.Outer + ", which chooses anew in each training set"},
		})
	}
	p.notes = r.Notes
	p.foot()
}
