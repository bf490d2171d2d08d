package leak

import (
	"math"
	"math/rand/v2"
	"slices"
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
	s.Kept = slices.DeleteFunc(slices.Clone(test), func(row int) bool { return !(times[row] <= now) })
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
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(column[row]) })
	if len(rows) == 0 {
		return
	}
	if m == Shuffle {
		r.Shuffle(len(rows), func(a, b int) { column[rows[a]], column[rows[b]] = column[rows[b]], column[rows[a]] })
		return
	}
	values := Levels(column)
	low, high := values[0], values[len(values)-1]
	beyond := reach * max(high-low, 1)
	for _, row := range rows {
		switch m {
		case Rotate:
			at, _ := slices.BinarySearch(values, column[row])
			column[row] = values[(at+(len(values)+1)/2)%len(values)]
		case Raise:
			column[row] = high + beyond
		case Lower:
			column[row] = low - beyond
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

// A Comparison judges whether a change moves predictions.
type Comparison struct {
	// Tolerance is the largest difference that rounding explains, beside 1e-5 of the prediction: many a model computes in float32.
	Tolerance float64
	// Repeats is how often a difference must recur, at the same place and with the same sign. If the answers
	// differ only by chance, that has a probability of at most 2⁻ᴿᵉᵖᵉᵃᵗˢ.
	Repeats int
}

// Largest returns the largest difference between two lists of predictions, or nil if they agree.
func (c Comparison) Largest(before, after []float64) (largest *Difference) {
	for i := range before {
		d := Difference{i, before[i], after[i]}
		if c.sign(d) != 0 && (largest == nil || math.Abs(d.After-d.Before) > math.Abs(largest.After-largest.Before)) {
			largest = &Difference{i, d.Before, d.After}
		}
	}
	return largest
}

// Recurs reports whether d shows in every repeat. Each calls predict without the change and with it,
// in an order drawn from r, so that no state which predict keeps can favour one sign.
func (c Comparison) Recurs(d Difference, predict func(changed bool) ([]float64, error), r *rand.Rand) (bool, error) {
	for range c.Repeats {
		var again Difference
		first := r.IntN(2) == 0
		for _, changed := range []bool{first, !first} {
			predictions, err := predict(changed)
			switch {
			case err != nil:
				return false, err
			case changed:
				again.After = predictions[d.Place]
			default:
				again.Before = predictions[d.Place]
			}
		}
		if c.sign(again) != c.sign(d) {
			return false, nil
		}
	}
	return true, nil
}

// sign is that of After − Before, or 0 where rounding explains it or either is NaN.
func (c Comparison) sign(d Difference) float64 {
	if math.Abs(d.After-d.Before) > c.Tolerance+1e-5*min(math.Abs(d.Before), math.Abs(d.After)) {
		return math.Copysign(1, d.After-d.Before)
	}
	return 0
}
