package watch

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// guess looks for the rows of f in the latest frames and in the tables. It tries the surest way first: the same
// places or index with the same values, then a search by content, and then values that were scaled or recoded.
func (l *lineage) guess(f *frame) (best []int) {
	sources := append(data.Map(l.reads, func(e *event) *frame { return e.X }), latest(l.history, 40)...)
	slices.Reverse(sources)
	// Frames of the same length come first, since a periodic column also agrees with the start of a longer table.
	slices.SortStableFunc(sources, func(a, b *frame) int {
		return count(b.Rows == f.Rows) - count(a.Rows == f.Rows)
	})
	lost, support := f.Rows+1, 0 // the best guess's unknown rows, and the columns that confirm it
	consider := func(rows []int, columns int) {
		if n := unknowns(rows); rows != nil && cmp.Or(lost-n, columns-support) > 0 {
			best, lost, support = rows, n, columns
		}
	}
	for _, least := range []agreement{equal, function} {
		for _, g := range sources {
			for _, places := range l.alignments(f, g, least) {
				if consider(l.confirm(f, g, places, least)); lost == 0 && 2*support > min(len(f.Columns), maxCompared) {
					return best
				}
			}
		}
		if lost > 0 && least == equal {
			consider(l.search(f, sources), 0)
		}
		if lost == 0 {
			break
		}
	}
	return best
}

// unknowns counts the rows that cannot be told.
var unknowns = rowSet{unknown: true}.count

// maxCompared limits the columns of a frame that must confirm its rows.
const maxCompared = 16

// alignments lists the ways in which the rows of f may lie in g: by their index, in the same places, where a split
// put them, or at either end. The last would be too easily confirmed by columns that only rise together.
func (l *lineage) alignments(f, g *frame, least agreement) (ways [][]int) {
	if f.Index != nil {
		places := f.Index.Ints()
		if g.Index != nil {
			place := map[int]int{}
			for i, label := range g.Index.Ints() {
				place[label] = i + 1
			}
			places = data.Map(places, func(label int) int { return place[label] - 1 })
		}
		ways = append(ways, places)
	}
	if f.Rows == g.Rows {
		ways = append(ways, data.UpTo(f.Rows))
	} else {
		for _, places := range slices.Backward(l.folds) {
			ways = append(ways, places)
		}
	}
	if f.Rows < g.Rows && least == equal {
		ways = append(ways, data.UpTo(f.Rows), latest(data.UpTo(g.Rows), f.Rows))
	}
	return data.Filter(ways, func(places []int) bool {
		return len(places) == f.Rows && f.Rows > 0 && slices.Min(places) >= 0 && slices.Max(places) < g.Rows
	})
}

// confirm returns the rows of g at some places if the columns of f follow them. Equal values in one column are enough,
// unless more columns of the same name disagree. Values that only follow each other must do so in half the columns.
// A frame of a few rows must be equal throughout. A row that differs in most of the equal columns stays unknown.
func (l *lineage) confirm(f, g *frame, places []int, least agreement) (rows []int, agreeing int) {
	sample, counts := spread(f.Rows, 300), map[agreement]int{}
	inG := data.Take(places, sample)
	var pairs [][2][]float32 // of equal columns
	for _, c := range data.Take(f.Columns, spread(len(f.Columns), maxCompared)) {
		best, others := unclear, g.Columns
		if namesake := g.Named(c.Name); namesake != nil {
			others = []*column{namesake}
		}
		if len(others) == 1 {
			best = different
		}
		for _, other := range others {
			if best = max(best, agree(c, sample, other, inG)); best == equal {
				pairs = append(pairs, [2][]float32{c.Codes(), other.Codes()})
				break
			}
		}
		counts[best]++
	}
	agreeing = counts[equal] + counts[function]
	switch {
	case f.Rows < 4 && counts[different]+counts[unclear] > 0, agreeing < max(counts[different], 1),
		least == equal && pairs == nil, least == function && agreeing < counts[different]+counts[unclear]/2:
		return nil, 0
	}
	rows = data.Take(l.rows[g], places)
	for i, place := range places {
		differs := func(p [2][]float32) bool { return p[0][i] != p[1][place] && !gap(p[1][place]) }
		if 2*data.Count(pairs, differs) > len(pairs) {
			rows[i] = unknown
		}
	}
	return rows, agreeing
}

// A match pairs some columns of a frame with those of a source that hold the same values.
type match struct {
	source       *frame
	mine, theirs []*column
}

// search finds the rows of f by their content. It begins with the largest of the frames that share the most columns,
// and goes on to others only if f is made of several. A row that fits two stays unknown.
func (l *lineage) search(f *frame, sources []*frame) []int {
	matches := data.Map(sources, func(g *frame) match { return matchColumns(f, g) })
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(len(b.mine)-len(a.mine), b.source.Rows-a.source.Rows)
	})
	rows, left := untold(f.Rows), f.Rows
	for _, m := range matches {
		if m.mine == nil || 10*left < f.Rows {
			break
		}
		byHash, n := map[uint64]int{}, m.source.Rows
		for i, hash := range observe.Hashes(n, m.theirs) {
			row := l.rows[m.source][i]
			if other, seen := byHash[hash]; seen && other != row {
				row = unknown
			}
			byHash[hash] = row
		}
		more, found := slices.Clone(rows), 0
		for i, hash := range observe.Hashes(f.Rows, m.mine) {
			if row, ok := byHash[hash]; ok && rows[i] == unknown {
				more[i] = row
				found++
			}
		}
		// Columns that tell few rows apart match by chance, and so does a small part of the rows.
		if 3*len(byHash) >= n && 10*found >= 9*min(left, n) {
			rows, left = more, left-found
		}
	}
	if 4*unknowns(rows) > 3*f.Rows {
		return nil
	}
	return rows
}

// matchColumns pairs the columns of f with those of g that hold most of their values. Columns pair by name or by
// place, and one of many different values pairs with any.
func matchColumns(f, g *frame) match {
	m := match{source: g}
	if g.Rows < f.Rows/20 {
		return m
	}
	for _, j := range spread(len(f.Columns), 40) {
		c := f.Columns[j]
		sample := data.Set(slices.DeleteFunc(data.Take(c.Codes(), spread(f.Rows, 60)), gap))
		var others []*column
		switch namesake := g.Named(c.Name); {
		case namesake != nil:
			others = append(others, namesake)
		case len(f.Columns) == len(g.Columns) && len(f.Columns) > 1:
			others = g.Columns[j : j+1]
		case len(sample) > 20 && len(g.Columns) <= 100:
			others = g.Columns
		}
		for _, other := range others {
			filled := slices.ContainsFunc(other.Codes(), gap) && !slices.ContainsFunc(c.Codes(), gap) && len(f.Columns) > 2
			found := len(data.Set(data.Filter(other.Codes(), func(v float32) bool { return sample[v] })))
			if !filled && found >= max(2, len(sample)*min(g.Rows, f.Rows)/f.Rows) {
				m.mine, m.theirs = append(m.mine, c), append(m.theirs, other)
				break
			}
		}
	}
	return m
}
