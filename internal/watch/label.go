package watch

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
)

// A label is the column that an evaluation predicts.
type label struct {
	*column // it has the labels of the predicted rows
	table   *table
	place   int
	trained *column // it has those of the training rows, which may be in another file
}

// labelOf finds the column that v predicts, or returns nil.
func (ts tables) labelOf(v *evaluation, given string) *label {
	home := ts.of(v.fitRows)
	for _, holder := range ts.alongside(home) {
		j := holder.findLabel(v, home, given)
		if j < 0 {
			continue
		}
		trained := holder.Columns[j]
		if v.table == home {
			return &label{trained, holder, j, trained}
		}
		for _, other := range ts.alongside(v.table) { // the test rows are in a file of their own
			if k := other.Find(trained.Name); k >= 0 && other != holder {
				return &label{other.Columns[k], other, k, trained}
			}
		}
	}
	return nil
}

// findLabel returns the column of t that the labels of v's fit are a function of, or −1. The rows of t line up with
// those of home. Of several columns it takes the one that --label gives, then an equal one, and then that with the
// fewest values. Any other column that the model gets as a feature may only happen to tell the label.
func (t *table) findLabel(v *evaluation, home *table, given string) int {
	at := data.Where(len(v.fitRows), func(i int) bool { return home.has(v.fitRows[i]) })
	if v.fit.Y == nil || len(at) < 2 {
		return -1
	}
	at = data.Take(at, spread(len(at), 20_000))
	y, places := v.fit.Y.Columns[0], home.own(data.Take(v.fitRows, at))
	best, least := -1, math.MaxInt
	for j, c := range t.Columns {
		follows := func(x *column) bool { return agree(x, at, c, places) >= function }
		rank := math.MaxInt
		switch a := agree(y, at, c, places); {
		case a != different && j == t.Find(given):
			return j
		case a == equal || a == unclear && j == t.Find(y.Name):
			rank = count(c.Name != y.Name)
		case a == function && !slices.ContainsFunc(v.fit.X.Columns, follows):
			rank = len(leak.Levels(c.Values()))
		}
		if rank < least {
			best, least = j, rank
		}
	}
	return best
}

// labelled reports whether the rows that v predicts have labels, so that the script can score them by hand.
func (ts tables) labelled(v *evaluation) bool {
	home, n := ts.of(v.train), len(v.rows)
	if v.table == nil { // only their number tells such rows from those that were typed in, or from a grid
		sameSize := func(f *frame) bool { return f.Rows == n }
		return n > 10 && (home == nil || slices.ContainsFunc(v.run.history, sameSize))
	}
	places := v.table.own(v.rows)
	switch {
	case len(places) < max(2, (n+1)/2):
		return false
	case v.label() == nil:
		return v.table == home && n > 5
	}
	labels := data.Take(v.label().Values(), places)
	return 2*data.Count(labels, data.Finite) > len(places) && len(places) > min(5, v.table.Rows/10)
}

// giveaways lists the features that the labels of v's fit follow at least as closely as asked.
func (v *evaluation) giveaways(least agreement) []*column {
	features, sample := v.fit.X.Columns, spread(v.fit.X.Rows, 5000)
	return data.Filter(features[:min(len(features), 200)], func(x *column) bool {
		return v.fit.Y != nil && len(sample) >= 30 && agree(v.fit.Y.Last(), sample, x, sample) >= least
	})
}
