package leak

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A Change is an edit under which what a study computes for some held-out rows must stay.
type Change struct {
	Edit    Edit
	Changed []int // the rows whose cells it changes
	Kept    []int // the rows whose values must stay

	// Control does all that Edit does, except for what the law is about. It is nil if there is nothing else.
	Control Edit
	// Milder, if it is not nil, must give other values than Edit for a difference to count.
	Milder Edit
}

// An Attempt is one change to try, in forms that are ever less likely to upset the study or its split.
type Attempt []func() Change

// Changes makes the attempts on a table, for a study of which only the predictions are seen.
type Changes struct {
	*Table
	Test      []int           // the held-out rows, in the order of their prediction
	Predicted map[int]float64 // a prediction for each of them; optional
	Discrete  bool            // the study predicts classes, and so may break ties at random
	Rand      *rand.Rand
}

// Attempts lists what a law tries.
func (c Changes) Attempts(law string) (attempts []Attempt) {
	switch {
	case c.Times == nil && law == HeldOutLabels:
		second := push(-1, 0)
		if c.Classes {
			second = c.shuffle
		}
		for k, m := range []move{rotate, second, push(1, 0)} {
			attempts = append(attempts, c.relabelling(c.Test, c.Test, m, float64(1-k)))
		}
	case c.Times == nil:
		kept, changed := c.Halves()
		return []Attempt{c.moving(changed, kept, 1), c.moving(changed, kept, -1)}
	case law == HeldOutLabels:
		for k, now := range c.moments([]int{c.Label}, 3) {
			changed := data.Where(len(c.Times), func(row int) bool { return c.Times[row] >= now })
			attempts = append(attempts, c.relabelling(changed, c.until(now), []move{rotate, push(1, 0)}[k%2], 0))
		}
	default:
		for k, now := range c.moments(c.Features, 2) {
			changed := data.Where(len(c.Times), func(row int) bool { return c.Times[row] > now })
			attempts = append(attempts, c.moving(changed, c.until(now), []float64{1, -1}[k%2]))
		}
	}
	return attempts
}

// Relabelling changes the labels of some held-out rows, and keeps the others.
func (c Changes) Relabelling(rows []int) Attempt {
	c.Test = rows
	return c.relabelling(rows, rows, rotate, 0)
}

// Halves parts the held-out rows into the earlier and the later half, with each group whole. The later half is
// the one to change, since a model that breaks ties at random draws for the earlier rows first.
func (c Changes) Halves() (earlier, later []int) {
	places, place := map[float64]int{}, map[int]int{} // of each group, and of each row's group, from 1
	for _, row := range c.Test {
		group := float64(row)
		if c.Groups != nil {
			group = c.Groups[row]
		}
		place[row] = cmp.Or(places[group], len(places)+1)
		places[group] = place[row]
	}
	early := func(row int) bool { return 2*place[row] <= len(places)+1 }
	return data.Filter(c.Test, early), slices.DeleteFunc(slices.Clone(c.Test), early)
}

// until lists the held-out rows up to a time.
func (c Changes) until(now float64) []int {
	return data.Filter(c.Test, func(row int) bool { return c.Times[row] <= now })
}

// moments chooses the times after which to change the future. Some are evenly spread over the later held-out rows.
// Two more lie at a gap of each of the first few columns that have any, since only there does back-filling show.
func (c Changes) moments(columns []int, spread int) (times []float64) {
	last := slices.Max(append(Levels(c.Times), math.Inf(-1)))
	test := c.until(math.Nextafter(last, math.Inf(-1)))
	slices.SortStableFunc(test, func(a, b int) int { return cmp.Compare(c.Times[a], c.Times[b]) })
	for k := 0; k < spread && len(test) > 0; k++ {
		times = append(times, c.Times[test[len(test)*(k+spread)/(2*spread)]])
	}
	test = slices.Concat(test[len(test)/2:], test[:len(test)/2])
	for _, j := range columns {
		values := c.Column(j).Values
		gap := slices.IndexFunc(test, func(row int) bool { return math.IsNaN(values[row]) })
		if gap >= 0 && len(times) < spread+8 {
			times = append(times, c.Times[test[gap]], c.Times[test[gap]])
		}
	}
	return times
}

// shuffle lets some cells trade values at random.
func (c Changes) shuffle(column []float64, rows []int) {
	c.Rand.Shuffle(len(rows), func(a, b int) { column[rows[a]], column[rows[b]] = column[rows[b]], column[rows[a]] })
}

// relabelling moves the labels of some rows. Numbers first go past their range, on the side of lean.
// A stratified split moves with the labels, so in the last form the labels stay and the rows move among them.
// They then rise or fall with the predictions, as lean says, which makes a model that was chosen on them the worst.
func (c Changes) relabelling(changed, kept []int, m move, lean float64) (forms Attempt) {
	form := func(m move) func() Change {
		return func() Change {
			labels := slices.Clone(c.Labels)
			if m(labels, data.Filter(changed, func(row int) bool { return known(labels[row]) })); c.Classes {
				keepOrder(c.Labels, labels)
			}
			return Change{Edit: Edit{c.Label: rewrite(c.Labels, labels)}, Changed: changed, Kept: kept}
		}
	}
	if !c.Classes && lean != 0 {
		forms = append(forms, form(push(lean, far)))
	}
	if forms = append(forms, form(m)); c.RowName == nil || c.Times != nil {
		return forms
	}
	return append(forms, func() Change {
		e := c.swap(c.fallingLabel, func(row int) float64 { return lean * c.Predicted[row] })
		delete(e, c.Label)
		return Change{Edit: e, Changed: changed, Kept: kept, Control: c.reordering()}
	})
}

func (c Changes) fallingLabel(row int) float64 { return -c.Labels[row] }

// reordering moves whole held-out rows among themselves. Where there are classes, each label stays in its place.
func (c Changes) reordering() Edit {
	if c.Classes {
		return c.swap(c.fallingLabel, c.fallingLabel)
	}
	anywhere := func(int) float64 { return 0 }
	return c.swap(anywhere, anywhere)
}

// swap sorts the held-out rows by each of two keys.
// The k-th row by the key from then takes the place of the k-th by the key to.
func (c Changes) swap(to, from func(row int) float64) Edit {
	order, sources := data.UpTo(len(c.Labels)), sorted(c.Test, from, c.Rand)
	for k, row := range sorted(c.Test, to, c.Rand) {
		order[row] = sources[k]
	}
	return c.everyColumn(copies(order))
}

// sorted returns some rows in the order of a key, with ties in random order.
func sorted(rows []int, key func(row int) float64, r *rand.Rand) []int {
	rows = data.Take(rows, r.Perm(len(rows)))
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return rows
}

// moving pushes the features of some rows to one side: far, or else within their range, and with the codes unless
// that upsets the study. A study that numbers the values of all rows may number them anew, but does so in the same way
// under the milder edit.
func (c Changes) moving(changed, kept []int, side float64) Attempt {
	edited := data.Set(changed)
	donors := data.Where(len(c.Labels), func(row int) bool { return !edited[row] })
	form := func(reach float64, kinds ...Kind) func() Change {
		return func() Change {
			change := Change{
				Edit: c.Borrow(changed, donors, side, side*reach, kinds, c.Rand), Changed: changed, Kept: kept,
				Milder: c.Borrow(changed, donors, -side, side*reach/1000, kinds, c.Rand),
			}
			if c.Times == nil && c.Discrete && c.RowName != nil {
				change.Control = c.reordering() // it shifts the random numbers that break ties, as the change may
			}
			return change
		}
	}
	return Attempt{
		form(far, Measurement, Amount, Count, Category, Identifier), form(0, Measurement, Amount, Count, Category),
		form(far, Measurement, Amount), form(0, Measurement, Amount),
	}
}
