package observe

import "fmt"

// A Kind says what happened in an event.
type Kind string

// The kinds of event.
const (
	Read      Kind = "read"      // the table X was read from Source
	Split     Kind = "split"     // Inputs were split into Folds, and perhaps into Outputs: train, test, train, test…
	Fit       Kind = "fit"       // a predictor was fitted on X and Y; a search has Folds and Scores too
	Transform Kind = "transform" // a transformer was Fitted on X and Y, or turned X into Out row for row, or both
	Resample  Kind = "resample"  // X and Y became Out and OutY, which have other rows
	Predict   Kind = "predict"   // a predictor gave Out for X
	Metric    Kind = "metric"    // the predictions Out were scored against Y
	CV        Kind = "cv"        // a model was cross-validated on X and Y; without Folds, each row was held out in turn
	Step      Kind = "step"      // after a statement, the variable Name holds X, which it did not hold before
	Error     Kind = "error"     // the script stopped with Message
)

// An Event is an outermost call of a library, or a statement. Its Kind says which fields it has.
type Event struct {
	Kind    Kind
	Name    string  // of the function, the model's class, the metric or the variable
	At      Place   // the innermost line of the user's code
	Callers []Place // the lines that led to it, innermost first

	X, Y, Weights, Out *Frame
	OutY               *Frame `json:"out_y"`
	Inputs, Outputs    []*Frame
	Folds              []Fold
	Validation         []Validation
	Origins            []*Frame // the tables that a statement made X from, if the observer knows them all

	Source   string // a path relative to the working folder, a URL, or the name of a built-in data set
	Written  bool   // whether the run itself wrote Source
	Model    int    // names one fit; 0 for a model that was not fitted in this run
	Fitted   bool
	Learns   bool                 // the transformer is known to keep statistics of the rows that it is fitted on
	Settings string               // the hyperparameters, and what the fit chose among them
	Value    *float64             // of a metric that is one number
	Scores   map[string][]float64 // by metric and fold
	Message  string

	// Key names the event by its place in the code and by how often that was reached before, so it is the same
	// in another run. Load sets it.
	Key string `json:"-"`
}

// A Fold has positions in the data that were split, as frames of one column.
type Fold struct{ Train, Test *Frame }

// Places reads the positions of the training rows and of the test rows.
func (f Fold) Places() (train, test []int) { return f.Train.Last().Ints(), f.Test.Last().Ints() }

// A Validation is data that a fit was given to watch, as for early stopping.
type Validation struct{ X, Y *Frame }

// A Place is a line of the user's code. Lines and code cells count from 1.
type Place struct {
	File string `json:"file"` // relative to the working folder
	Line int    `json:"line"`
	Cell int    `json:"cell,omitempty"` // in a notebook
}

func (p Place) String() string {
	if p.Cell > 0 {
		return fmt.Sprintf("%s:cell %d:%d", p.File, p.Cell, p.Line)
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
