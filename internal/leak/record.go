package leak

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A Study runs once on each edit of its table, perhaps side by side, and returns the records in the same order.
// If an error ends the audit, the study keeps it for its owner, and gives each later record an Err.
type Study func(edits ...Edit) []Record

// ErrBudget is the Err of a run that was not made.
var ErrBudget = errors.New("the runs are used up; --runs gives more")

// A Record is what one run computed. A source fills in what it can see.
type Record struct {
	Score    float64  // the value of a metric
	Rounding float64  // by which Score may be off
	HeldOut  []Series // such as predictions, in the same order on every run
	Err      error    // why the run gave nothing
}

// A Series holds one number for each of some rows.
type Series struct {
	Name      string
	Rows      []int // of the table, in the same order on every run; a row that cannot be told is negative
	Values    []float64
	Texts     []string // the values as the study wrote them, or nil
	Tolerance float64  // the difference that rounding explains

	// Inputs are what all the values were computed from, such as the rows that the model was fitted on.
	// Wherever one of the values must stay, so must all of these.
	Inputs []Series
}

// Show returns the value at a place as text.
func (s *Series) Show(place int) string {
	if s.Texts != nil {
		return s.Texts[place]
	}
	return strconv.FormatFloat(s.Values[place], 'g', 6, 64)
}

// A Difference is a value that should have stayed.
type Difference struct {
	Before, After *Series
	Place         int
}

// Row is the row whose value moved.
func (d *Difference) Row() int { return d.Before.Rows[d.Place] }

// Gap is how far the value rose, and 0 for no difference.
func (d *Difference) Gap() float64 {
	if d == nil {
		return 0
	}
	return d.After.Values[d.Place] - d.Before.Values[d.Place]
}

var errSplit = errors.New("the held-out rows are no longer the same")

// Compare is the rule behind both held-out laws: what two runs computed for the kept rows must agree. It returns the
// largest difference, or nil. Its error says that a run gave nothing, or that the two hold out different rows.
// Values agree within their tolerance and 1e-5 of their size, since many a model computes in float32.
func Compare(before, after Record, kept []int) (*Difference, error) {
	if err := cmp.Or(before.Err, after.Err); err != nil {
		return nil, err
	}
	if !slices.EqualFunc(before.HeldOut, after.HeldOut, sameRows) {
		return nil, errSplit
	}
	set := data.Set(kept)
	return moved(before.HeldOut, after.HeldOut, func(row int) bool { return set[row] }), nil
}

func sameRows(a, b Series) bool {
	return slices.Equal(a.Rows, b.Rows) && slices.EqualFunc(a.Inputs, b.Inputs, sameRows)
}

func moved(before, after []Series, kept func(row int) bool) (largest *Difference) {
	for k := range before {
		b, a := &before[k], &after[k]
		if slices.ContainsFunc(b.Rows, kept) {
			if d := moved(b.Inputs, a.Inputs, func(int) bool { return true }); d != nil {
				return d
			}
		}
		for i, row := range b.Rows {
			gap, size := math.Abs(a.Values[i]-b.Values[i]), min(math.Abs(a.Values[i]), math.Abs(b.Values[i]))
			if gap > max(math.Abs(largest.Gap()), b.Tolerance+1e-5*size) && kept(row) {
				largest = &Difference{b, a, i}
			}
		}
	}
	return largest
}
