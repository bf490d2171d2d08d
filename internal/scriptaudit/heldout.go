package scriptaudit

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

const crossValidates = "the script seems to be trained on the rows that it predicts. " +
	"If it cross-validates, add a column fold; otherwise write only the held-out rows"

// heldOut holds the script's file of predictions to both held-out laws.
func (a *audit) heldOut(real script.Output) (laws []leak.Result, err error) {
	if a.Predictions == "" {
		a.result.Unexamined = []string{"held-out-labels and held-out-features (--predictions)"}
		if a.Time != "" {
			return undecided("--time can be checked only on the script's predictions; add --predictions and --id"), nil
		}
		return nil, nil
	}
	p := &predictions{file: a.file, path: a.Predictions}
	h := leak.HeldOut{Table: p.data, Study: a.study(p.read)}
	if h.Real, err = p.read(real); err != nil {
		return nil, err
	}
	switch again := h.Try(leak.Change{Kept: p.test}); {
	case again.Err != nil:
		return undecided(fmt.Sprintf("%v (%v)", leak.ErrUnseeded, again.Err)), nil
	case again.Moved != nil:
		return undecided(leak.ErrUnseeded.Error()), nil
	case p.data.Times != nil:
	case len(data.Set(p.test)) < len(p.test):
		return undecided("an id is predicted more than once; give each repeat and fold its own value in the column fold"), nil
	case 10*len(p.test) > 9*p.Rows():
		return undecided(crossValidates), nil
	}
	changes := leak.Changes{Table: p.data, Test: p.test, Rand: a.random(1), Predicted: map[int]float64{}}
	h.Real.HeldOut = p.withoutTruth(h, changes)
	first := h.Real.HeldOut[0]
	for place, row := range first.Rows {
		changes.Predicted[row] = first.Values[place]
	}
	changes.Discrete = data.All(h.Real.HeldOut, func(s leak.Series) bool { return leak.Whole(s.Values) })
	for _, h.Law = range []string{leak.HeldOutLabels, leak.HeldOutFeatures} {
		law := h.Judge(changes.Attempts(h.Law))
		if law.Verdict == verdict.Fail && p.data.Times == nil {
			if p.restIsIdle(h, changes) {
				return undecided(crossValidates), nil
			}
			law.Finding.Cause += ". If the rows are a series, and the script reads earlier ones, add --time"
		}
		laws = append(laws, law)
	}
	return laws, nil
}

// undecided gives both held-out laws one reason.
func undecided(reason string) []leak.Result {
	return []leak.Result{leak.Undecided(leak.HeldOutLabels, reason), leak.Undecided(leak.HeldOutFeatures, reason)}
}

// withoutTruth returns the real columns without those that are no predictions: those named as in the data, and those
// such as the true label and the error, which move with a row's own label and with no other. It leaves them in
// unless another column varies from row to row, since the only prediction may be one that leaks in that way.
func (p *predictions) withoutTruth(h leak.HeldOut, changes leak.Changes) []leak.Series {
	all, times := h.Real.HeldOut, p.data.Times
	if len(all) == 1 {
		return all
	}
	others, changed := p.test[:len(p.test)/2], p.test[len(p.test)/2:]
	if times != nil { // an honest prediction may read an earlier label
		last := slices.Max(append(data.Take(times, p.test), math.Inf(-1)))
		others, changed = nil, slices.DeleteFunc(slices.Clone(p.test), func(row int) bool { return times[row] < last })
	}
	after := all
	for t := range h.Trials(changes.Relabelling(changed)) {
		if t.Err == nil {
			after = t.HeldOut
		}
	}
	var kept []leak.Series
	for k, s := range all {
		moved := func(rows []int) bool {
			d, _ := leak.Compare(leak.Record{HeldOut: all[k : k+1]}, leak.Record{HeldOut: after[k : k+1]}, rows)
			return d != nil
		}
		if findLike(p.Header, s.Name) >= 0 || moved(changed) && !moved(others) {
			p.ignored = append(p.ignored, s.Name)
		} else {
			kept = append(kept, s)
		}
	}
	if data.All(kept, func(s leak.Series) bool { return len(leak.Levels(s.Values)) < 2 }) {
		p.ignored = nil
		return all
	}
	return kept
}

// restIsIdle finds a script that cross-validates on part of the file and names no folds: the rows that it does
// not predict then count for nothing. The check is needless where they are most of the file.
func (p *predictions) restIsIdle(h leak.HeldOut, changes leak.Changes) bool {
	if p.folded || 3*len(p.test) < p.Rows()+3 {
		return false
	}
	held := data.Set(p.test)
	rest := data.Where(p.Rows(), func(row int) bool { return !held[row] })
	e := p.data.Borrow(rest, rest, 1, 0, []leak.Kind{leak.Measurement, leak.Count, leak.Category}, changes.Rand)
	t := h.Try(leak.Change{Edit: e, Kept: p.test})
	return t.Err == nil && t.Moved == nil
}
