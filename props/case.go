package props

import (
	"encoding/json"
	"math"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// The three kinds of input. A subject may refuse all but ordinary ones.
const (
	Ordinary   = "ordinary"   // what a user brings: rows enough, frequent classes coded 0, 1, …, moderate values
	Degenerate = "degenerate" // tiny samples, constant or copied columns, rare classes, other codings, zero weights
	Extreme    = "extreme"    // far offsets, very unequal units, huge row counts
)

var inputKinds = []string{Ordinary, Degenerate, Extreme}

// Case is one input to a law: a table and named parameters. A law leaves zero what it does not need.
// In JSON, a missing value is null.
type Case struct {
	X       [][]float64 `json:"x,omitempty"` // a sample, or a population whose rows weigh the same
	Y       []float64   `json:"y,omitempty"`
	Weights []float64   `json:"weights,omitempty"`
	Groups  []float64   `json:"groups,omitempty"`
	Time    []float64   `json:"time,omitempty"`
	Repeat  int         `json:"repeat,omitempty"` // if above 1, each row stands this many times in a row

	TestX [][]float64 `json:"test_x,omitempty"`
	TestY []float64   `json:"test_y,omitempty"` // nil if the test rows have no labels
	Noise [][]float64 `json:"noise,omitempty"`  // equally likely vectors to add to Y

	N        int     `json:"n,omitempty"` // a sample size
	M        int     `json:"m,omitempty"` // a number of test rows
	Folds    int     `json:"folds,omitempty"`
	Features int     `json:"features,omitempty"` // of a population that is not listed
	Errors   int     `json:"errors,omitempty"`   // among the M test rows
	Level    float64 `json:"level,omitempty"`    // a confidence level
	Rate     float64 `json:"rate,omitempty"`     // a true error rate
	Rule     string  `json:"rule,omitempty"`     // the learner, probe or design that the law applies
	Seed     uint64  `json:"seed,omitempty"`     // for a law that draws samples of its own

	Kind string `json:"kind,omitempty"` // such as "unequal units"
	On   string `json:"on,omitempty"`   // Ordinary, Degenerate or Extreme; empty means Ordinary
}

// Sample returns X and Y with each row repeated as Repeat says.
func (c Case) Sample() (X [][]float64, y []float64) {
	all := data.Case(c).Expanded()
	return all.X, all.Y
}

// String prints the case as a small table.
func (c Case) String() string { return data.Case(c).Table() }

// caseJSON is a Case whose features may be null.
type caseJSON struct {
	X     [][]*float64 `json:"x,omitempty"`
	TestX [][]*float64 `json:"test_x,omitempty"`
	otherFields
}

type otherFields Case

// MarshalJSON implements [json.Marshaler].
func (c Case) MarshalJSON() ([]byte, error) {
	cell := func(v float64) *float64 {
		if math.IsNaN(v) {
			return nil
		}
		return &v
	}
	return json.Marshal(caseJSON{mapCells(c.X, cell), mapCells(c.TestX, cell), otherFields(c)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Case) UnmarshalJSON(text []byte) error {
	var read caseJSON
	err := json.Unmarshal(text, &read)
	cell := func(v *float64) float64 {
		if v == nil {
			return math.NaN()
		}
		return *v
	}
	*c = Case(read.otherFields)
	c.X, c.TestX = mapCells(read.X, cell), mapCells(read.TestX, cell)
	return err
}

func mapCells[T, U any](X [][]T, f func(T) U) [][]U {
	if X == nil {
		return nil
	}
	return data.Map(X, func(x []T) []U { return data.Map(x, f) })
}

// Regressions generates samples on which least squares goes wrong: ties, fractions,
// units, offsets, dummy traps, nearly equal columns, and more columns than rows.
// Each has a few unlabelled test rows.
func Regressions(shape Shape) *rapid.Generator[Case] {
	return rapid.OneOf(generators(gen.Regressions, shape)...)
}

// Classifications generates samples on which classifiers go wrong: ties, rare
// classes, label codings and units. Each has unlabelled test rows.
func Classifications(shape Shape) *rapid.Generator[Case] {
	return rapid.OneOf(generators(gen.Classifications, shape)...)
}

func generators(kinds []gen.Kind, shape Shape) Inputs {
	return data.Map(kinds, func(k gen.Kind) *rapid.Generator[Case] {
		return rapid.Custom(func(t *rapid.T) Case { return Case(k.Case(t, gen.Shape(shape))) })
	})
}
