package leaks

import "context"

// A Verdict is that of a law, or the gravest of all.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"
	Fail      Verdict = "fail"
	Undecided Verdict = "undecided"
)

// A Result is the outcome of an audit.
type Result struct {
	Verdict Verdict `json:"verdict"`
	Runs    int     `json:"runs"`  // every start of the script
	Score   float64 `json:"score"` // on the real file
	Line    string  `json:"line"`  // that the score was read from
	Metric  string  `json:"metric"`
	Laws    []Law   `json:"laws"` // no-signal first

	File       string   `json:"file"`
	Rows       int      `json:"rows"`
	Label      string   `json:"label"`
	Command    []string `json:"command"`
	Seed       uint64   `json:"seed"`
	Notes      []string `json:"notes,omitempty"`
	Unexamined []string `json:"unexamined"`
}

// A Law is the outcome of one law.
type Law struct {
	Law     string   `json:"law"`
	Verdict Verdict  `json:"verdict"`
	Reason  string   `json:"reason,omitempty"` // why it is undecided, or what a pass rests on
	Bound   *float64 `json:"bound,omitempty"`  // the largest optimism that a pass of no-signal leaves open
	Noise   []Noise  `json:"noise,omitempty"`
	Finding *Finding `json:"finding,omitempty"`

	trace func(context.Context) error // completes the finding with the runs that are left
}

// Noise is what the script scored on one kind of labels with no signal.
type Noise struct {
	Labels   string    `json:"labels"` // "shuffled" or "by group"
	Chance   float64   `json:"chance"`
	Scores   []float64 `json:"scores"`
	Refused  int       `json:"refused"`   // runs that gave no score
	TestSize int       `json:"test_size"` // the least number of rows, or of effective groups, assumed in a test set
}

// A Finding describes a leak.
type Finding struct {
	Kind    Kind     `json:"kind"`
	Cause   string   `json:"cause"`
	Columns []string `json:"columns"` // that carry it; empty if they could not be traced
	Got     string   `json:"got"`
	Want    string   `json:"want"`
	Replay  string   `json:"replay"`
}

// A Kind names the likeliest cause of a leak. The leak is proved, and its kind is a diagnosis.
type Kind string

// causes puts each kind in words.
var causes = map[Kind]string{
	"optimism":       "held-out labels inform the score, as by selecting, encoding, imputing or oversampling before the split",
	"group":          "a group is on both sides of the split, so the model recognises it",
	"oversampling":   "rows are oversampled before the split, so copies or blends of the test rows are among the training rows",
	"label-feature":  "a feature is made from the row's own label, such as a window that holds it",
	"encoding":       "a column is encoded by the label before the split",
	"class-imputing": "missing cells are filled by class, so what fills them tells the label",
	"selection":      "features are selected with all labels before the split, or the model is fitted on its test rows",
	"fitting": "the model is fitted on its test rows or on copies of them, as by oversampling before the split; " +
		"or features or models are chosen with all labels",
	"tuning": "held-out labels reach the predictions, as by early stopping, tuning, a threshold or an encoding that uses the test rows. " +
		"If the rows are a series with lagged labels, add --time",
	"scaling":    "a step such as scaling is fitted before the split, or on the test rows",
	"imputing":   "missing cells are filled from all rows, before the split",
	"time-split": "the split is shuffled in time, so the model is trained on the future",
	"back-fill":  "a missing cell is filled from a later row, by back-filling or interpolation",
	"window":     "a feature reads later rows, as a centred window does",
	"own-time": "a prediction uses the label of its own time, as a window that is not shifted does. " +
		"If it is a forecast for a later time, write it under that time's id",
	"future": "later rows are fitted on: by the model, as with folds that are shuffled in time, or by a step such as scaling",
}

func (f *Finding) diagnose(kind Kind, columns []string) {
	f.Kind, f.Cause, f.Columns = kind, causes[kind], append([]string{}, columns...)
}
