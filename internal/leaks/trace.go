package leaks

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props/leak"
)

// A probe reports, for each of some sets of columns, whether it alone shows the leak. It returns nil if it cannot tell.
type probe func(sets ...[]int) ([]bool, error)

// halve narrows columns down to those that carry a leak. It stops early where each quarter
// of many carries it, or where shows cannot tell. It returns nil if that is at once.
func halve(columns []int, shows probe) (carriers []int, err error) {
	open := [][]int{columns}
	for len(open) > 0 && (len(open) < 4 || len(slices.Concat(open...)) < len(columns) || len(columns) <= 8) {
		var halves, narrower [][]int
		for _, set := range open {
			if len(set) > 1 {
				halves = append(halves, set[:len(set)/2], set[len(set)/2:])
			}
		}
		shown, err := shows(halves...)
		if err != nil || shown == nil && len(open[0]) == len(columns) && halves != nil {
			return nil, err
		}
		if shown == nil && halves != nil {
			break
		}
		for _, set := range open {
			if len(set) == 1 || !shown[0] && !shown[1] { // or it takes both halves
				carriers = append(carriers, set...)
			}
			for i := 0; i < 2 && len(set) > 1; i, shown, halves = i+1, shown[1:], halves[1:] {
				if shown[0] {
					narrower = append(narrower, halves[0])
				}
			}
		}
		open = narrower
	}
	carriers = append(carriers, slices.Concat(open...)...)
	slices.Sort(carriers)
	return carriers, nil
}

// lasting is the share of a leak that must remain for a probe to show it.
const lasting = 0.45

// persists reports for each kind of edit whether the script still gains as on d's labels, where chance is that of null.
// It repeats a run while the answer is in doubt, and returns nil if the script fails or the runs are used up.
func (a *audit) persists(ctx context.Context, d *design, null leak.Null, draws ...func() edit) ([]bool, error) {
	mean, sd := stat.MeanStdDev(d.Scores, nil)
	excess := make([]float64, len(draws)) // the sum of the gains beyond the lasting share, in units of the room
	for repeats := range 4 {
		var open []int
		var edits []edit
		for i, draw := range draws {
			if math.Abs(excess[i]) <= 1.5*sd/d.Room()*math.Sqrt(float64(repeats)) {
				open, edits = append(open, i), append(edits, draw())
			}
		}
		outcomes, err := a.all(ctx, nil, edits...)
		if err != nil || repeats == 0 && slices.ContainsFunc(outcomes, func(o outcome) bool { return o.err != nil }) {
			return nil, err
		}
		for k, o := range outcomes {
			if o.err == nil {
				excess[open[k]] += null.Gain(o.value)/null.Room() - lasting*d.Gain(mean)/d.Room()
			}
		}
	}
	shown := make([]bool, len(draws))
	for i := range shown {
		shown[i] = excess[i] > 0
	}
	return shown, nil
}

// traceScore finds the kind and the columns of a leak that was proved on d's labels, by taking away one thing at a time.
func (a *audit) traceScore(ctx context.Context, finding *Finding, shuffled, d *design) (err error) {
	f := a.file
	if d != shuffled && (len(shuffled.Scores) < 2 || shuffled.Gain(shuffled.Mean())/shuffled.Room() < lasting*d.Gain(d.Mean())/d.Room()) {
		finding.diagnose("group", f.names(f.group))
		return nil
	}
	d = shuffled
	// alone probes sets of columns, with the edit e made to all others.
	alone := func(e edit) probe {
		return func(sets ...[]int) ([]bool, error) {
			var draws []func() edit
			for _, set := range sets {
				draws = append(draws, func() edit { return e.without(set).with(d.draw()) })
			}
			return a.persists(ctx, d, d.Null, draws...)
		}
	}
	// is reports whether a probe of one set could tell, and found what is expected.
	is := func(expected bool) func([]bool, error) bool {
		return func(shown []bool, problem error) bool {
			err = cmp.Or(err, problem)
			return shown != nil && shown[0] == expected
		}
	}
	gone, stays := is(false), is(true)

	r, balanced := a.random(3), d.Null
	if f.classes != nil {
		balanced, _ = leak.Shuffled(a.Metric, f.labelsOf(f.classes), d.testSize) // it took these classes before
	}
	gappy := slices.DeleteFunc(slices.Clone(f.features), func(j int) bool { return f.gap(j, f.labelled) < 0 })
	filled, flat := f.fill(gappy), f.flatten(f.features)
	// A script may insist that its row names differ, so if it fails they stay.
	flatten := func() ([]bool, error) {
		shown, err := alone(flat)(nil)
		if names := f.ofKind(f.features, identifier); shown == nil && err == nil && len(names) > 0 {
			flat = flat.without(names)
			return alone(flat)(nil)
		}
		return shown, err
	}
	var columns []int
	switch {
	case f.unbalanced() && gone(a.persists(ctx, d, balanced, func() edit { return f.shuffle(f.classes, r) })):
		finding.diagnose("oversampling", f.names(f.label))
	case len(gappy) > 0 && gone(alone(filled)(nil)):
		columns, err = halve(gappy, alone(filled))
		finding.diagnose("class-imputing", f.names(columns...))
	case stays(flatten()):
		finding.diagnose("label-feature", f.names(f.label))
	case err == nil:
		var cut bool
		columns, cut, err = a.carriers(ctx, d, flat, alone(flat))
		switch {
		// A model that is fitted on its test rows knows them by whatever columns are left.
		case columns != nil && len(columns) <= 5 && f.ofKind(columns, measurement) == nil && f.ofKind(columns, amount) == nil && !stays(alone(flat.only(columns))(nil)):
			finding.diagnose("encoding", f.names(columns...))
		case 4*len(f.features) > len(f.labelled):
			finding.diagnose("selection", f.names(columns...))
		case cut:
			finding.diagnose(finding.Kind, f.names(columns...))
		default:
			finding.diagnose("fitting", f.names(columns...))
		}
	}
	return err
}

// carriers halves the columns that flat flattens: first by which suffice alone, and then by which the leak cannot
// do without, since a model may behave otherwise on few columns. cut reports whether the first was cut short.
func (a *audit) carriers(ctx context.Context, d *design, flat edit, alone probe) (columns []int, cut bool, err error) {
	columns, err = halve(slices.Sorted(maps.Keys(flat)), func(sets ...[]int) ([]bool, error) {
		shown, err := alone(sets...)
		cut = cut || shown == nil
		return shown, err
	})
	if err != nil || cut {
		return columns, cut, err
	}
	needed, err := halve(columns, func(sets ...[]int) ([]bool, error) {
		var draws []func() edit
		for _, set := range sets {
			draws = append(draws, func() edit { return flat.only(set).with(d.draw()) })
		}
		stays, err := a.persists(ctx, d, d.Null, draws...)
		for i := range stays {
			stays[i] = !stays[i]
		}
		return stays, err
	})
	if needed != nil {
		columns = needed
	}
	return columns, false, err
}

// unbalanced reports whether one class has a quarter more rows than another.
func (f *file) unbalanced() bool {
	if f.classes == nil {
		return false
	}
	var counts []int
	for _, rows := range f.byClass() {
		counts = append(counts, len(rows))
	}
	return 4*slices.Max(counts) > 5*slices.Min(counts)
}

// flatten is the edit that takes nearly all information out of some columns, and fills their gaps. Each keeps
// two values, since many a script fails on a constant column, and all have the second in the same rows.
func (f *file) flatten(columns []int) edit {
	e, shared := edit{}, map[[2]int]cells{}
	for _, j := range columns {
		pair := [2]int{f.present(j, 0, "")}
		pair[1] = f.present(j, pair[0], f.Cell(pair[0], j))
		if _, ok := shared[pair]; !ok {
			c := f.unchanged()
			for i := range c.from {
				c.from[i] = int32(pair[i%4/3])
			}
			shared[pair] = c
		}
		e[j] = shared[pair]
	}
	return e
}

// fill is the edit that gives each missing cell of some columns the next value below it.
func (f *file) fill(columns []int) edit {
	e := edit{}
	for _, j := range columns {
		e[j] = f.unchanged()
		for i, from := 0, -1; i < f.Rows(); i++ {
			if from < i {
				from = f.present(j, i, "")
			}
			e[j].from[i] = int32(from)
		}
	}
	return e
}
