package probe

import (
	"fmt"
	"maps"
	"sync"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// An Estimator is the subject that a probe is given to.
type Estimator = func(model call.Fit, X [][]float64, y []float64) (float64, error)

// TransformedFirst examines a subject that shows the probe rows that it does not know. That is a leak if one transform,
// fitted on all rows, serves every fit. The rows of c must be in general position.
func TransformedFirst(c data.Case, resamples bool, subject Estimator) error {
	leastFits := 2 // so that one lacks the row that is moved
	if resamples {
		leastFits = 50 // 0.64⁵⁰ < 1e-9
	}
	moved := c.Clone()
	moved.X[0][0] += 100
	var seen [4]map[string]bool
	for i, c := range []data.Case{c, moved, c, moved} {
		rows, fits, err := rowsSeen(c, subject)
		if check.Crashed(err) { // after a refusal, the rows seen so far still tell
			return err
		}
		// Honest fits that differ in their rows show different transforms, and so more than n rows in all.
		// A transform that does not repeat is random, and its change proves nothing.
		if fits < leastFits || len(rows) > len(c.X) || i >= 2 && !maps.Equal(rows, seen[i-2]) {
			return ErrTransformed
		}
		seen[i] = rows
	}
	maps.DeleteFunc(seen[1], func(row string, _ bool) bool { return seen[0][row] })
	if len(seen[1]) <= len(c.X)/2 {
		return ErrTransformed
	}
	return &check.Finding{
		Input: fmt.Sprintf("%d rows, and then the same with one feature of one row changed", len(c.X)),
		Got:   fmt.Sprintf("%d rows changed, in every fit", len(seen[1])),
		Want:  "no row changed in a fit that lacks that one",
		Cause: "held-out features leak into the fit: they are transformed before the split",
	}
}

// rowsSeen runs a subject on a model that only notes the rows that it is shown, and counts the fits that lack a row.
func rowsSeen(c data.Case, subject Estimator) (_ map[string]bool, fits int, err error) {
	var mu sync.Mutex
	seen, lacking := map[string]bool{}, map[string]bool{} // rows, and the distinct training sets that lack one
	predict := func(X [][]float64) ([]float64, error) {
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(seen, data.Set(data.Map(X, key)))
		return make([]float64, len(X)), nil
	}
	_, err = subject(func(X [][]float64, _ []float64) (call.Predict, error) {
		mu.Lock()
		defer mu.Unlock()
		rows := data.Set(data.Map(X, key))
		if maps.Copy(seen, rows); len(rows) < len(c.X) {
			lacking[fmt.Sprint(rows)] = true
		}
		return predict, nil
	}, c.X, c.Y)
	return seen, len(lacking), err
}
