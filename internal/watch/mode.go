package watch

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
)

// checkModes looks for gaps that are filled with the commonest or the middle value of all rows, where the test rows
// are too few to move it. In two more runs, it makes two values equally common, and lets half of the test rows cast
// the deciding votes. It does so only for gaps that were seen to get a common value before the split.
func (r *round) checkModes() {
	t, low, high, voters := r.table, leak.Edit{}, leak.Edit{}, data.Set(r.changed)
	for _, j := range r.view.Features {
		if c := t.Columns[j]; r.filledEarly(c) {
			low[j], high[j] = vote(c.Values(), voters, 0), vote(c.Values(), voters, 1)
		}
	}
	down := &trial{table: t, edit: func() leak.Edit { return low }}
	up := r.try(&trial{table: t, edit: func() leak.Edit { return high }}, down)
	for _, v := range r.members {
		b := breach{law: leak.HeldOutFeatures, of: v, before: up, after: down.run, edited: r.edited, tied: true}
		// The split must be the real one, or else the voters may be training rows.
		if v.moves(up, inputs) && b.compareOthers() == nil && b.moved != "" {
			r.breaches = append(r.breaches, b)
		}
	}
}

// filledEarly reports whether a frame that holds edited rows has a common value of c where a training row has a gap.
func (r *round) filledEarly(c *column) bool {
	codes := c.Codes()
	gaps := setOf(r.table.rowsAt(data.Filter(r.train, func(i int) bool { return gap(codes[i]) })))
	return len(gaps) > 0 && slices.ContainsFunc(r.real.history, func(f *frame) bool {
		i, filled := slices.IndexFunc(r.real.rows[f], gaps.has), f.Named(c.Name)
		return i >= 0 && filled != nil && r.edited.count(r.real.rows[f]) > 0 &&
			20*data.Count(codes, func(code float32) bool { return code == filled.Codes()[i] }) > len(codes)
	})
}

// vote is the column in which the rows take its lowest and its highest value in turns, while all voters take one of
// the two. A script may list the values or number them as they appear, so each keeps its first row, and the first
// few rows do not vote.
func vote(values []float64, voters rowSet, winner int) func(int) leak.Cell {
	first, levels := leak.FirstRows(values), leak.Levels(values)
	rivals, from, turn := []int{first[levels[0]], first[slices.Max(levels)]}, data.UpTo(len(values)), 0
	for i, value := range values {
		switch {
		case math.IsNaN(value) || i == first[value]:
		case voters[i] && turn > 10:
			from[i] = rivals[winner]
		default:
			from[i] = rivals[turn%2]
			turn++
		}
	}
	return copying(from)
}
