package estimators

import (
	"math"
	"slices"
)

// electorate is a sample with its repeats gathered: rows into cells of one site
// and class, so that a vote takes no longer when the rows repeat.
type electorate struct {
	voting
	sites           // only the points if there is a tree, and only the numbers if not
	tree    *kdTree // nil if k is 0
	classes []float64
	cells   []cell
	cellOf  []int // each row's
	first   []int // site i has the cells from first[i] to first[i+1]
}

type cell struct{ site, class int }

// electorate keeps none of s's memory but its classes.
func (r voting) electorate(s sample) *electorate {
	distinct, of := newSites(s.X)
	e := &electorate{voting: r, classes: s.classes, cellOf: make([]int, len(s.y))}
	order := upTo(len(distinct.points))
	if r.k == 0 {
		e.number = distinct.number
	} else {
		e.tree = newKDTree(distinct.points)
		order, e.points = e.tree.order, distinct.points
		for site := range e.points {
			e.points[site] = e.tree.point(site)
		}
	}
	// Chain the rows of each site: latest[site] and earlier[row] are a row plus 1, or 0.
	latest, earlier := make([]int, len(order)), make([]int, len(of))
	for i, site := range of {
		latest[site], earlier[i] = i+1, latest[site]
	}
	e.first = make([]int, len(order)+1)
	for site, old := range order {
		for i := latest[old] - 1; i >= 0; i = earlier[i] - 1 {
			c := cell{site, s.class[i]}
			at := slices.Index(e.cells[e.first[site]:], c)
			if e.cellOf[i] = e.first[site] + at; at < 0 {
				e.cellOf[i], e.cells = len(e.cells), append(e.cells, c)
			}
		}
		e.first[site+1] = len(e.cells)
	}
	return e
}

// tally is how many rows count in each cell, and at each site.
type tally struct {
	cells []int
	sites totals
}

// tally counts each row counts[row] times, or once if counts is nil.
func (e *electorate) tally(counts []int) tally {
	t := tally{make([]int, len(e.cells)), make(totals, len(e.first))}
	for i, c := range e.cellOf {
		t.cells[c] += weight(counts, i)
	}
	sum := 0
	for c, rows := range t.cells {
		sum += rows
		t.sites[e.cells[c].site+1] = sum
	}
	return t
}

// shortlist holds, in order, every site that counts within a squared distance of some point.
type shortlist struct {
	found []neighbour
	bound float64
	size  float64 // the point's length
}

// poll is one goroutine's means of holding votes.
type poll struct {
	*electorate
	tally  tally
	search *search
	absent int // a cell that counts one row fewer, or −1
	votes  []int
	edge   []neighbour
	key    []byte
}

// poll's searches find sites that weigh depth together.
func (e *electorate) poll(t tally, depth int) *poll {
	p := &poll{electorate: e, tally: t, absent: -1, votes: make([]int, len(e.classes))}
	if e.tree != nil {
		p.search = e.tree.search(t.sites, depth)
	}
	return p
}

// shortlist searches around x. The next call overwrites the result.
func (p *poll) shortlist(x []float64) shortlist {
	if p.search != nil {
		return p.search.nearest(x)
	}
	list := shortlist{bound: math.Inf(1)}
	p.key = siteKey(p.key, x)
	if site, ok := p.number[string(p.key)]; ok {
		list.found = []neighbour{{site: site}}
	}
	return list
}

// kth returns the place of the neighbour at which the rows counted reach k, or −1.
func (p *poll) kth(found []neighbour, k int) int {
	for at, n := range found {
		if k -= p.weight(n.site); k <= 0 {
			return at
		}
	}
	return -1
}

func (p *poll) weight(site int) int {
	if p.absent >= 0 && p.cells[p.absent].site == site {
		return p.tally.sites.of(site) - 1
	}
	return p.tally.sites.of(site)
}

// vote returns the winning class at x, unless the list is too short to tell.
func (p *poll) vote(x []float64, list shortlist) (label float64, ok bool) {
	clear(p.votes)
	at := p.kth(list.found, p.k)
	if at < 0 {
		p.hear(list.found)
		return p.winner(), math.IsInf(list.bound, 1)
	}
	squared := list.found[at].squared
	margin := blur(squared, list.size)
	lo, hi := at, at+1
	for lo > 0 && list.found[lo-1].squared >= squared-margin {
		lo--
	}
	for hi < len(list.found) && list.found[hi].squared <= squared+margin {
		hi++
	}
	// Rounding may have misordered the sites from lo to hi.
	needed := p.k - p.hear(list.found[:lo])
	p.edge = append(p.edge[:0], list.found[lo:hi]...)
	if len(p.edge) > 1 {
		nearer := func(a, b neighbour) int { return compareDistances(x, p.points[a.site], p.points[b.site]) }
		p.edge = slices.DeleteFunc(p.edge, func(n neighbour) bool { return p.weight(n.site) == 0 })
		slices.SortFunc(p.edge, nearer)
		last := p.edge[p.kth(p.edge, needed)]
		p.edge = slices.DeleteFunc(p.edge, func(n neighbour) bool { return nearer(n, last) > 0 })
	}
	p.hear(p.edge)
	return p.winner(), squared+margin <= list.bound
}

// hear adds the votes of some sites, and returns how many there are.
func (p *poll) hear(found []neighbour) (total int) {
	for _, n := range found {
		for c := p.first[n.site]; c < p.first[n.site+1]; c++ {
			votes := p.tally.cells[c]
			if c == p.absent {
				votes--
			}
			p.votes[p.cells[c].class] += votes
			total += votes
		}
	}
	return total
}

func (p *poll) winner() float64 { return p.classes[slices.Index(p.votes, slices.Max(p.votes))] }
