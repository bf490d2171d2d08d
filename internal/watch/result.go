package watch

import (
	"math"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A Report is what watching a script has shown.
type Report struct {
	Laws     []leak.Result `json:"laws"`
	Findings []*Finding    `json:"findings"` // the largest first
	Scores   []*Score      `json:"scores"`
	Notes    []string      `json:"notes,omitempty"`

	File  string `json:"file"` // the table that the scored rows come from
	Rows  int    `json:"rows"`
	Label string `json:"label"`
}

// A Finding is a leak, at the line where it begins.
type Finding struct {
	Law  string `json:"law"`
	Kind string `json:"kind"` // a key of kinds
	observe.Place
	Code     string   `json:"code"`
	Cause    string   `json:"cause"`
	Columns  []string `json:"columns"`
	Evidence string   `json:"evidence"`
	Effect   string   `json:"effect,omitempty"` // on a score
	Mend     string   `json:"mend"`

	Size      *float64 `json:"size,omitempty"` // the most that it was measured to move a score
	Tolerated bool     `json:"tolerated,omitempty"`
	Expected  bool     `json:"expected,omitempty"` // the user has set it aside

	unmeasured bool // it affects a score for which there is no measure
}

// size is infinite for a leak whose effect is not known.
func (f *Finding) size() float64 {
	if f.unmeasured || f.Size == nil {
		return math.Inf(1)
	}
	return *f.Size
}

// A Status says what a score is worth.
type Status string

// The statuses. Only Leaked fails.
const (
	HeldOut   Status = "held-out"
	Training  Status = "training"  // the model was fitted on its rows
	Selection Status = "selection" // its rows steered a model that has another, clean score
	Leaked    Status = "leaked"
)

// A Score is one that the script computed, or that fitcheck computed from its predictions.
type Score struct {
	observe.Place
	Model    string          `json:"model"`
	Metric   string          `json:"metric"`
	Value    *float64        `json:"value"` // nil if it is not known
	Rows     int             `json:"rows"`
	Folds    int             `json:"folds,omitempty"`
	Status   Status          `json:"status"`
	Interval []float64       `json:"interval,omitempty"` // 95%
	By       []observe.Place `json:"leaked_by,omitempty"`

	Blind         *float64 `json:"blind,omitempty"`          // of the predictions made with meaningless held-out labels
	WithoutCopies *float64 `json:"without_copies,omitempty"` // on the rows that are neither copied nor made up

	sample *sample // nil if fitcheck cannot compute the value itself
	source *observe.Event
}

// kinds has the law, the cause and the usual mend of each kind of finding.
var kinds = map[string]struct{ law, cause, mend string }{
	"no-test-set": {
		leak.HeldOutRows,
		"every score is on rows that the model was fitted on",
		"Split the rows first, fit on the training rows only, and score on the others.",
	},
	"overlap": {
		leak.HeldOutRows,
		"test rows are among the training rows",
		"Fit on the training rows only.",
	},
	"oversampling": {
		leak.HeldOutRows,
		"the test rows include copies or blends of other rows, made by oversampling",
		"Split first, and oversample only the training rows. With folds, oversample inside each fold.",
	},
	"copies": {
		leak.HeldOutRows,
		"the table repeats rows, and copies are on both sides of the split",
		"Drop the duplicates before the split, or keep them on one side with a split by group.",
	},
	"group": {
		leak.HeldOutRows,
		"a group is on both sides of the split",
		"Split the groups, and not the rows.",
	},
	"time-order": {
		leak.HeldOutRows,
		"the model is fitted on rows that come after its test rows",
		"Sort by time and hold out the last rows.",
	},
	"filling": {
		leak.HeldOutFeatures,
		"the test rows help to fill the gaps in other rows",
		"Take the filling values from the training rows, or impute inside a Pipeline or a recipe.",
	},
	"filtering": {
		leak.HeldOutFeatures,
		"the test rows help to decide which other rows are kept",
		"Take the limits from the training rows, and drop only training rows.",
	},
	"refit": {
		leak.HeldOutFeatures,
		"a step is fitted on the test rows themselves",
		"Fit the step on the training rows, and only apply it to the test rows.",
	},
	"features": {
		leak.HeldOutFeatures,
		"the test rows shape the features of other rows",
		"Fit this step on the training rows only, as a Pipeline or a recipe does.",
	},
	"future": {
		leak.HeldOutFeatures,
		"later rows shape the features of earlier ones",
		"Use only earlier rows: a trailing window, a forward fill, or statistics of the training period.",
	},
	"labels": {
		leak.HeldOutLabels,
		"the test labels shape the features",
		"Fit this step on the training rows only, and make no feature from a row's own label.",
	},
	"tuning": {
		leak.HeldOutLabels,
		"the test labels steer the model or its predictions",
		"Take every setting from the training rows, with a validation among them if need be, and score the test rows once.",
	},
}
