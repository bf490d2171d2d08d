package leak

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/data"
)

// A Scope names the rows whose cells a law changes, and the held-out rows whose predictions must then stay.
type Scope struct{ Changed, Kept []int }

// AllHeldOut is the scope of held-out-labels: every held-out label changes, and every prediction stays.
func AllHeldOut(test []int) Scope { return Scope{Changed: test, Kept: test} }

// LaterHalf is the scope of held-out-features: the later half of the test rows change, since a model that
// breaks ties at random draws for the earlier ones first. If rows have groups, a group changes or stays whole.
func LaterHalf(test []int, groups []float64) (s Scope) {
	places, place := map[float64]int{}, make([]int, len(test))
	for i, row := range test {
		group := float64(row)
		if groups != nil {
			group = groups[row]
		}
		if _, seen := places[group]; !seen {
			places[group] = len(places)
		}
		place[i] = places[group]
	}
	for i, row := range test {
		if 2*place[i] < len(places) {
			s.Kept = append(s.Kept, row)
		} else {
			s.Changed = append(s.Changed, row)
		}
	}
	return s
}

// Future is the scope of either law for rows that have times. Labels change from now on, and features
// after now. The predictions up to now stay.
func Future(law string, test []int, times []float64, now float64) (s Scope) {
	for row, time := range times {
		if time > now || time == now && law == HeldOutLabels {
			s.Changed = append(s.Changed, row)
		}
	}
	s.Kept = data.Filter(test, func(row int) bool { return times[row] <= now })
	return s
}

// A Move gives new values to some cells of a column.
type Move int

// The moves. Between them they shift a mean, a scale, a median, an extreme and the best of several models.
const (
	Rotate  Move = iota // each value becomes the one half way round the column's values
	Shuffle             // the cells trade values at random
	Raise               // all become the highest value, or one far above it
	Lower               // all become the lowest value, or one far below it
)

// Far is a reach that changes any scale, and overflows nothing.
const Far = 10

// Apply changes the given rows of column, except where it holds NaN.
// Raise and Lower pass the column's ends by reach times its range, so with a reach of 0 no move brings in a new value.
func (m Move) Apply(column []float64, rows []int, reach float64, r *rand.Rand) {
	rows = data.Filter(rows, func(row int) bool { return !math.IsNaN(column[row]) })
	if len(rows) == 0 {
		return
	}
	if m == Shuffle {
		r.Shuffle(len(rows), func(a, b int) { column[rows[a]], column[rows[b]] = column[rows[b]], column[rows[a]] })
		return
	}
	if m == Rotate {
		values := Levels(column)
		for _, row := range rows {
			at, _ := slices.BinarySearch(values, column[row])
			column[row] = values[(at+(len(values)+1)/2)%len(values)]
		}
		return
	}
	low, high := column[rows[0]], column[rows[0]]
	for _, v := range column {
		if !math.IsNaN(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	end := high + reach*max(high-low, 1)
	if m == Lower {
		end = low - reach*max(high-low, 1)
	}
	for _, row := range rows {
		column[row] = end
	}
}

// KeepOrder undoes each change from old to values that could alter which classes there are, or the order in
// which they first appear. Code that numbers the classes of all rows in that order learns nothing by it.
func KeepOrder(old, values []float64) {
	seen := map[float64]bool{}
	for i, class := range old {
		if !seen[class] || !seen[values[i]] {
			values[i] = class
		}
		if !math.IsNaN(class) {
			seen[class] = true
		}
	}
}

// Levels lists the distinct values of a column in rising order, without NaN.
func Levels(column []float64) []float64 {
	values := slices.DeleteFunc(slices.Clone(column), math.IsNaN)
	slices.Sort(values)
	return slices.Compact(values)
}

// A Difference is a prediction that should have stayed.
type Difference struct {
	Place         int // among the predictions compared
	Before, After float64
}

// Moved returns the largest difference between two lists of predictions, or nil if they agree within tolerance
// and 1e-5 of their size: many a model computes in float32. A study that is random must show it again and again.
func Moved(before, after []float64, tolerance float64) (largest *Difference) {
	most := 0.0
	for i := range before {
		gap := math.Abs(after[i] - before[i])
		if gap > most && gap > tolerance+1e-5*min(math.Abs(before[i]), math.Abs(after[i])) {
			largest, most = &Difference{i, before[i], after[i]}, gap
		}
	}
	return largest
}
