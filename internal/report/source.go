package report

import (
	"cmp"

	"github.com/fitcheck/fitcheck/estimators"
)

// A Source describes the table or population that a report is about.
type Source struct {
	Name       string   `json:"name"`
	Rows       int      `json:"rows,omitempty"`
	Label      string   `json:"label,omitempty"`
	Classes    []string `json:"classes,omitempty"` // where the labels are text
	Features   []string `json:"features,omitempty"`
	Indicators []string `json:"indicators,omitempty"` // the 0/1 columns that stand for text and logical features
	Imputed    []string `json:"imputed,omitempty"`    // the columns with gaps, each with the number of them
	Weight     string   `json:"weight,omitempty"`
	Group      string   `json:"group,omitempty"`
	Notes      []string `json:"notes,omitempty"` // the reader's notes; in text, on standard error
}

// describe returns the rows with which a text report opens.
func (s Source) describe(heading string) (t table) {
	if s.Rows == 0 {
		return table{{heading, s.Name}}
	}
	if s.Classes != nil {
		s.Label += " (" + some(s.Classes) + ")"
	}
	t.add(heading, s.Name+", "+count(s.Rows, "row"))
	t.add("label", s.Label)
	t.add("features", cmp.Or(some(s.Features), "none"))
	t.addSetting("indicators", some(s.Indicators))
	t.addSetting("imputed", some(s.Imputed))
	t.addSetting("weight", s.Weight)
	t.addSetting("group", s.Group)
	return t
}

// A Setting is what the studies or the ranges of one report have in common.
type Setting struct {
	Population Source
	Loss       estimators.Loss // if it is not each learner's own
	Notes      Notes
}

// addLoss appends a row that names the loss or the metric, unless it is empty.
func (t *table) addLoss(loss estimators.Loss) {
	if loss.HigherIsBetter() {
		t.add("metric", loss+", where higher is better")
	} else {
		t.addSetting("loss", string(loss))
	}
}
