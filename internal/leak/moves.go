package leak

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A move gives new values to some rows of a column, none of which holds NaN there.
type move func(column []float64, rows []int)

// far is a reach that changes any scale, and overflows nothing.
const far = 10

// on returns the column after the move. Gaps stay gaps.
func (m move) on(column []float64, rows []int) []float64 {
	values := slices.Clone(column)
	if rows = data.Filter(rows, func(row int) bool { return known(column[row]) }); len(rows) > 0 {
		m(values, rows)
	}
	return values
}

// rotate turns each value into the one half way round the column's values.
func rotate(column []float64, rows []int) {
	levels := Levels(column)
	for _, row := range rows {
		at, _ := slices.BinarySearch(levels, column[row])
		column[row] = levels[(at+(len(levels)+1)/2)%len(levels)]
	}
}

// push moves values to the top of the column's range if side is 1, or to its bottom if side is −1,
// and then further by reach times the range. That shifts a mean, a median, a scale and an extreme.
func push(side, reach float64) move {
	return func(column []float64, rows []int) {
		values := data.Filter(column, known)
		end, top := slices.Min(values), slices.Max(values)
		width := top - end
		if side > 0 {
			end = top
		}
		for _, row := range rows {
			column[row] = end + side*reach*max(width, 1)
		}
	}
}

// pushCodes is push for codes. Each row takes the highest or the lowest code that an earlier row has.
func pushCodes(side float64) move {
	return func(column []float64, rows []int) {
		chosen, end := data.Set(rows), math.Inf(-1)
		for row, code := range column {
			if side*code > end {
				end = side * code
			}
			if chosen[row] {
				column[row] = side * end
			}
		}
	}
}

// keepOrder undoes each change from old to values that could alter which codes there are, or the order in
// which they first appear. A study that numbers the codes of all rows in that order learns nothing by it.
func keepOrder(old, values []float64) []float64 {
	seen := map[float64]bool{}
	for row, code := range old {
		if !seen[code] || !seen[values[row]] {
			values[row] = code
		}
		if known(code) {
			seen[code] = true
		}
	}
	return values
}

// Push is the edit that pushes some rows to one side, in the features of some kinds.
// The reach differs from column to column, which changes how their scales compare.
func (t *Table) Push(rows []int, side, reach float64, kinds ...Kind) Edit {
	return t.edit(func(j int, column Column) []float64 {
		old := column.Values
		negative := slices.ContainsFunc(old, func(v float64) bool { return v < 0 })
		switch {
		case !slices.Contains(kinds, column.Kind):
			return nil
		case column.Kind == Count || column.Kind == Category:
			return keepOrder(old, pushCodes(side).on(old, rows))
		case column.Kind == Amount || side < 0 && !negative: // positive numbers stay so, for the sake of logarithms
			return push(side, 0).on(old, rows)
		}
		return push(side, reach*float64(1+j%3)).on(old, rows)
	})
}

// Borrow is the edit that gives some rows values from the top third of the donors' if side is 1, or else from the
// bottom third. Such values pass the filters that the donors passed. With a reach, every fourth row goes past the top
// of each column of numbers, and identifiers all do so, in order to stay distinct.
func (t *Table) Borrow(rows, donors []int, side, reach float64, kinds []Kind, r *rand.Rand) Edit {
	return t.edit(func(j int, column Column) []float64 {
		old := column.Values
		var pool []float64
		for k := 0; k < len(donors); k += 1 + len(donors)/maxDonors {
			if v := old[donors[k]]; known(v) {
				pool = append(pool, side*v)
			}
		}
		if pool == nil || !slices.Contains(kinds, column.Kind) {
			return nil
		}
		slices.Sort(pool)
		values := move(func(values []float64, rows []int) {
			top := push(1, reach*float64(1+j%3)).on(old, rows[:1])[rows[0]]
			for k, row := range rows {
				switch values[row] = side * pool[len(pool)-1-r.IntN((len(pool)+2)/3)]; {
				case column.Kind == Identifier:
					values[row] = top + float64(k)
				case (len(rows)-k)%4 == 1 && reach > 0 && column.Kind <= Count:
					values[row] = top
				}
			}
		}).on(old, rows)
		if column.Kind == Category {
			keepOrder(old, values)
		}
		return values
	})
}

// maxDonors limits the rows that lend their values, which must be sorted.
const maxDonors = 10_000

// edit gives each feature the values that change returns, unless they are nil or the old ones.
func (t *Table) edit(change func(j int, column Column) []float64) Edit {
	e := Edit{}
	for _, j := range t.Features {
		column := t.Column(j)
		if values := change(j, column); values != nil && slices.Compare(values, column.Values) != 0 {
			e[j] = rewrite(column.Values, values)
		}
	}
	return e
}
