package leak

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
)

// far is a reach that changes any scale, and overflows nothing.
const far = 10

// A move gives new labels to some rows, none of which lacks its label.
type move func(labels []float64, rows []int)

// rotate turns each label into the one half way round the labels' values.
func rotate(labels []float64, rows []int) {
	levels := Levels(labels)
	for _, row := range rows {
		at, _ := slices.BinarySearch(levels, labels[row])
		labels[row] = levels[(at+(len(levels)+1)/2)%len(levels)]
	}
}

// push moves labels to the top of their range if side is 1, or to its bottom if side is −1,
// and then further by reach times the range. That shifts a mean, a median, a scale and an extreme.
func push(side, reach float64) move {
	return func(labels []float64, rows []int) {
		end, top := floats.Min(labels), floats.Max(labels) // these skip NaN
		width := max(top-end, 1)
		if side > 0 {
			end = top
		}
		for _, row := range rows {
			labels[row] = end + side*reach*width
		}
	}
}

// keepOrder undoes each change from old to values that could alter which classes there are, or the order in
// which they first appear. A study that numbers the classes of all rows in that order learns nothing by it.
func keepOrder(old, values []float64) {
	first := FirstRows(old)
	for row, class := range old {
		if first[class] == row || first[values[row]] > row {
			values[row] = class
		}
	}
}

// maxDonors limits the rows that lend their values, which must be sorted.
const maxDonors = 10_000

// Borrow is the edit of held-out-features. In the features of some kinds, it gives some rows values from the top third
// of the donors' if side is 1, or else from the bottom third. Such values pass the filters that the donors passed.
//
// Unless reach is 0, every fourth row goes past the top of each column of numbers, by one to three times reach times
// its range, which also changes how the columns' scales compare. A negative reach goes past the bottom of a column
// that has negative numbers; the others stay positive for the sake of logarithms. Identifiers all go past the end,
// in order to stay distinct.
//
// Two such edits, whose reaches have one sign, bring in a new value at the same rows, and keep the order in which
// categories and counts first appear. So a study that only lists or numbers the values computes the same under both.
func (t *Table) Borrow(rows, donors []int, side, reach float64, kinds []Kind, r *rand.Rand) Edit {
	e, step := Edit{}, 1+len(donors)/maxDonors
	donors = data.Times(len(donors)/step, func(k int) int { return donors[k*step] })
	for _, j := range t.Features {
		column := t.Column(j)
		old, kind := column.Values, column.Kind
		pool, early := data.Filter(data.Take(old, donors), known), 0
		// Amounts are text, which a study may number as it appears. So if they can, later rows borrow from early ones.
		lenders := data.Filter(donors, func(row int) bool { return row < len(old)/4 })
		if kind == Amount && len(lenders) > 2 {
			pool, early = data.Filter(data.Take(old, lenders), known), len(old)/4
		}
		if len(pool) == 0 || !slices.Contains(kinds, kind) {
			continue
		}
		if slices.Sort(pool); side > 0 {
			slices.Reverse(pool)
		}
		outside := beyond(old, reach*float64(1+j%3), kind != Measurement)
		changing := data.Filter(rows, func(row int) bool { return known(old[row]) && row >= early })
		var first map[float64]int // nil unless the values may be codes
		if kind == Count || kind == Category {
			first = FirstRows(old)
			changing = data.Filter(changing, func(row int) bool { return first[old[row]] < row })
		}
		values := slices.Clone(old)
		for k, row := range changing {
			switch v := pool[r.IntN((len(pool)+2)/3)]; {
			case kind == Identifier:
				values[row] = outside + math.Copysign(float64(k), outside-v)
			case kind <= Count && reach != 0 && (len(changing)-k)%4 == 1:
				values[row] = outside
			case first[v] <= row:
				values[row] = v
			}
		}
		if slices.Compare(values, old) != 0 {
			e[j] = rewrite(old, values)
		}
	}
	return e
}

// beyond is the value that lies past the top of a column by |reach| times its range, or past the bottom if both reach
// and the bottom are negative. If whole is set, the distance is rounded up.
func beyond(column []float64, reach float64, whole bool) float64 {
	low, high := floats.Min(column), floats.Max(column) // these skip NaN
	distance := math.Abs(reach) * cmp.Or(high-low, 1)
	if whole {
		distance = math.Ceil(distance)
	}
	if reach < 0 && low < 0 {
		return low - distance
	}
	return high + distance
}
