package watch

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A depth says how much of an evaluation two runs must agree in.
type depth int

const (
	inputs  depth = iota // what the model is fitted on, and what it is asked
	fitting              // what it is fitted on, and its settings
	outputs              // all that, and what it predicts
)

// The parts of an evaluation that may differ between two runs.
const (
	movedInputs      = "inputs"
	movedSettings    = "settings"
	movedPredictions = "predictions"
)

var errNotReached = errors.New("the script no longer made that prediction")

// compare returns the part of v that differs between two runs for some of its rows, or "" if none does.
// Its error says why the runs cannot be compared.
func (v *evaluation) compare(before, after *run, d depth, kept []int) (moved string, err error) {
	difference, err := leak.Compare(v.record(before, d), v.record(after, d), kept)
	if difference == nil {
		return "", err
	}
	return difference.Before.Name, nil
}

// moves reports whether v is seen to differ in another run.
func (v *evaluation) moves(other *run, d depth) bool {
	moved, _ := v.compare(v.run, other, d, v.rows)
	return moved != ""
}

// repeatsUntil reports whether another run made the same predictions and searches before it came to v. A choice among
// a few settings may well repeat by chance, but the scores that it was made by do not.
func (v *evaluation) repeatsUntil(other *run) bool {
	return data.All(v.run.until(v.predict), func(e *event) bool {
		twin := other.twin(e)
		return maps.EqualFunc(e.Scores, twin.Scores, floats.Same) &&
			(e.Kind != observe.Predict || e.Out == nil || twin.Out != nil && slices.Equal(e.Out.Hashes(), twin.Out.Hashes()))
	})
}

// record is what another run computed for v, in the form that the laws compare.
func (v *evaluation) record(r *run, d depth) leak.Record {
	w := r.again(v)
	if w == nil {
		return leak.Record{Err: cmp.Or(r.err, errNotReached)}
	}
	series := func(f *frame, rows, real []int) leak.Series {
		if compatible(real, rows) {
			rows = real
		}
		if f == nil || f.Rows != len(rows) {
			return leak.Series{}
		}
		values := data.Map(f.Hashes(), func(hash uint64) float64 { return float64(hash >> 11) })
		return leak.Series{Name: movedInputs, Rows: rows, Values: values}
	}
	asked := series(w.predict.X, w.rows, v.rows)
	if d == fitting {
		asked = leak.Series{Rows: v.rows, Values: make([]float64, len(v.rows))}
	}
	if !v.crossValidates() {
		for _, f := range []*frame{w.fit.X, w.fit.Y, w.fit.Weights} {
			asked.Inputs = append(asked.Inputs, series(f, w.train, v.train))
		}
	}
	// The score of a search is that of its best setting, which its own rows are meant to choose.
	if d != inputs && !v.searches() {
		settings := leak.Series{Name: movedSettings, Rows: untold(1), Values: []float64{hashText(w.model())}}
		asked.Inputs = append(asked.Inputs, settings)
	}
	var predictions []*frame
	// With the same inputs and settings, a model that watches no other data can differ only by its random numbers.
	if len(v.fit.Validation) > 0 {
		predictions = append(predictions, w.predict.Out)
	}
	for _, m := range v.metrics { // the script may have changed them, as by a threshold
		predictions = append(predictions, r.twin(m).Out)
	}
	all := []leak.Series{asked}
	for _, f := range predictions {
		if d == outputs && !v.crossValidates() && f != nil && f.Rows == len(asked.Rows) {
			values := f.Last().Numbers(hashText)
			all = append(all, leak.Series{Name: movedPredictions, Rows: asked.Rows, Values: values, Tolerance: 1e-6})
		}
	}
	return leak.Record{HeldOut: all}
}
