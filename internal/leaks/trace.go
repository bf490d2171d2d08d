package leaks

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props/leak"
)

// A probe reports, for each of some sets of columns, whether it alone shows the leak. It returns nil if it cannot tell.
type probe func(sets ...[]int) ([]bool, error)

// halve narrows columns down to those that carry a leak. It stops early where each quarter of many carries it.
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
		if err != nil {
			return nil, err
		}
		if shown == nil {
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
const lasting = 0.4

// persists reports for each kind of edit whether the script still gains as on d's labels, where chance is that of null.
// It returns nil if the script fails or the runs are used up.
func (a *audit) persists(ctx context.Context, d *design, null leak.Null, draws ...func() edit) ([]bool, error) {
	mean, sd := stat.MeanStdDev(d.Scores, nil)
	repeats := 1 // enough to tell no gain from the whole
	if spread := 4 * sd / d.Gain(mean); spread > 1 {
		repeats = int(min(math.Ceil(spread*spread), 4))
	}
	var edits []edit
	for i := range repeats * len(draws) {
		edits = append(edits, draws[i/repeats]())
	}
	outcomes, err := a.all(ctx, nil, edits...)
	if err != nil || slices.ContainsFunc(outcomes, func(o outcome) bool { return o.err != nil }) {
		return nil, err
	}
	shown := []bool{}
	for some := range slices.Chunk(outcomes, repeats) {
		gain := 0.0
		for _, o := range some {
			gain += null.Gain(o.value) / float64(repeats)
		}
		shown = append(shown, gain/null.Room() > lasting*d.Gain(mean)/d.Room())
	}
	return shown, nil
}

// traceScore finds the kind and the columns of a leak that was proved on d's labels, by taking away one thing at a time.
func (a *audit) traceScore(ctx context.Context, finding *Finding, shuffled, d *design) error {
	f := a.file
	if d != shuffled {
		if len(shuffled.Scores) == 0 || shuffled.Gain(shuffled.Mean())/shuffled.Room() < lasting*d.Gain(d.Mean())/d.Room() {
			finding.diagnose("group", f.names(f.group))
			return nil
		}
		d = shuffled
	}
	// vanishes reports whether the leak is gone under an edit.
	var err error
	vanishes := func(null leak.Null, draw func() edit) bool {
		var shown []bool
		if err == nil {
			shown, err = a.persists(ctx, d, null, draw)
		}
		return shown != nil && !shown[0]
	}
	if r := a.random(3); f.unbalanced() {
		balanced, _ := leak.Shuffled(a.Metric, f.labelsOf(f.classes), d.testSize) // it took these classes before
		if vanishes(balanced, func() edit { return f.shuffle(f.classes, r) }) {
			finding.diagnose("oversampling", f.names(f.label))
			return nil
		}
	}
	if err != nil || a.left() == 0 {
		return err
	}

	flat := f.flatten(f.features)
	alone := func(sets ...[]int) ([]bool, error) {
		var draws []func() edit
		for _, set := range sets {
			others := flat.with(nil)
			for _, j := range set {
				delete(others, j)
			}
			draws = append(draws, func() edit { return others.with(d.draw()) })
		}
		return a.persists(ctx, d, d.Null, draws...)
	}
	shown, err := alone(nil)
	if err != nil {
		return err
	}
	if shown != nil && shown[0] {
		finding.diagnose("label-feature", f.names(f.label))
		return nil
	}
	columns, err := halve(f.features, alone)
	few := len(columns) <= 5 && len(columns) < len(f.features)
	gaps := !slices.ContainsFunc(columns, func(j int) bool { return f.gap(j, f.labelled) < 0 })
	kind := Kind("fitting")
	switch {
	case gaps && vanishes(d.Null, func() edit { return f.fill(columns).with(d.draw()) }):
		kind = "class-imputing"
	case few && !slices.ContainsFunc(columns, func(j int) bool { return !f.isCode(j) }):
		kind = "encoding"
	case 4*len(f.features) > len(f.labelled):
		kind = "selection"
	}
	finding.diagnose(kind, f.names(columns...))
	return err
}

// unbalanced reports whether one class has a quarter more rows than another.
func (f *file) unbalanced() bool {
	if f.classes == nil {
		return false
	}
	var counts []int
	for _, rows := range f.byClass(f.labelled) {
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
