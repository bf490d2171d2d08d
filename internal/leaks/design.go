package leaks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/table"
	"github.com/fitcheck/fitcheck/props/leak"
)

// falseAlarm bounds the chance that an honest script fails no-signal, over all designs.
const falseAlarm = 1e-6

// A design is a way to draw labels with no signal, with the test of the script's scores on them.
type design struct {
	leak.Test
	name     string
	testSize int
	draw     func() edit
	refusal  error // the last
	proved   bool
}

// designs are a shuffle of the labels, and then one label for each group if the file has groups.
func (f *file) designs(o Options) ([]*design, error) {
	share := func(units float64) float64 {
		if o.TestShare > 0 {
			return o.TestShare
		}
		return leak.TestShare(units)
	}
	size := func(units float64) int { return max(int(share(units)*units+1e-9), 2) }

	rows, r := float64(len(f.labelled)), o.random(0)
	shuffled := &design{name: "shuffled", testSize: size(rows), draw: func() edit { return f.shuffle(f.labelled, r) }}
	var err error
	if shuffled.Null, err = leak.Shuffled(o.Metric, f.labelsOf(f.labelled), shuffled.testSize); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if shuffled.FalseAlarm = falseAlarm; f.groups == nil {
		return []*design{shuffled}, nil
	}

	places, group := map[float64]int{}, make([]int, len(f.labelled))
	var sizes []float64
	for k, i := range f.labelled {
		if _, seen := places[f.groups[i]]; !seen {
			places[f.groups[i]], sizes = len(sizes), append(sizes, 0)
		}
		group[k] = places[f.groups[i]]
		sizes[group[k]]++
	}
	if len(sizes) < 4 {
		return nil, fmt.Errorf("%s: --group needs four groups or more, and %q has %d", f.Name, f.Header[f.group], len(sizes))
	}
	pool := f.classes // equally likely, so that a rare class hides nothing
	if pool == nil {
		pool = f.labelled
	}
	effective, draws := leak.EffectiveGroups(sizes), o.random(1)
	grouped := &design{name: "by group", testSize: size(effective), draw: func() edit {
		from := make([]int, len(sizes))
		for g := range from {
			from[g] = pool[draws.IntN(len(pool))]
		}
		return f.relabel(func(k int) int { return from[group[k]] })
	}}
	grouped.Null, err = leak.Grouped(o.Metric, f.labelsOf(pool), sizes, share(effective))
	shuffled.FalseAlarm, grouped.FalseAlarm = falseAlarm/2, falseAlarm/2
	return []*design{shuffled, grouped}, err
}

// shuffle gives the labelled rows the labels of the rows in pool, equally often and in random order.
func (f *file) shuffle(pool []int, r *rand.Rand) edit {
	order := r.Perm(len(f.labelled))
	return f.relabel(func(k int) int { return pool[order[k]%len(pool)] })
}

// byClass sorts the labelled rows by class.
func (f *file) byClass() [][]int {
	classes := make([][]int, len(f.classes))
	for _, i := range f.labelled {
		if f.classes != nil {
			classes[int(f.y[i])] = append(classes[int(f.y[i])], i)
		}
	}
	return classes
}

// isCode reports whether column j holds text or whole numbers, as a category or an identifier does.
func (f *file) isCode(j int) bool {
	return !slices.ContainsFunc(f.labelled[:min(len(f.labelled), 1000)], func(i int) bool {
		v, ok := f.Number(i, j)
		return ok && v != math.Trunc(v) && !math.IsNaN(v)
	})
}

// likelyGroup returns the column of many repeated codes whose rows most plainly share their label, or -1.
func (f *file) likelyGroup() int {
	distance := func(a, b int) float64 {
		d := f.y[a] - f.y[b]
		if f.classes != nil {
			return min(d*d, 1)
		}
		return d * d
	}
	usual, n, r := 0.0, len(f.labelled), rand.New(rand.NewPCG(0, 0))
	const draws = 20_000
	for range draws {
		usual += distance(f.labelled[r.IntN(n)], f.labelled[r.IntN(n)]) / draws
	}
	best, likeness := -1, 0.2 // 1 − the distance within a group over the usual one
	for _, j := range f.features {
		if !f.isCode(j) {
			continue
		}
		last, pairs, total := map[string]int{}, 0.0, 0.0
		for _, i := range f.labelled {
			if cell := f.Cell(i, j); !table.IsMissing(cell) {
				if before, ok := last[cell]; ok {
					pairs, total = pairs+1, total+distance(before, i)
				}
				last[cell] = i
			}
		}
		if alike := 1 - total/pairs/usual; len(last) >= 20 && alike > likeness && alike*math.Sqrt(pairs) > 5 {
			best, likeness = j, alike
		}
	}
	return best
}
