package estimators

import (
	"fmt"
	"math"
	"slices"
)

// KNN predicts the commonest class among the k nearest rows, by Euclidean
// distance. Every row as near as the k-th votes, and all do if there are fewer than k.
func KNN(k int) Learner {
	return Learner{name: fmt.Sprintf("knn:%d", k), loss: ZeroOne, rule: voting{min(k, math.MaxInt32)}, err: atLeast(1, k, "the number of neighbours")}
}

// Histogram predicts the commonest class among the rows with the same features.
// Features never seen are a tie between all classes.
func Histogram() Learner {
	return Learner{name: "histogram", loss: ZeroOne, rule: voting{}}
}

// voting lets the k nearest rows vote or, if k is 0, those at distance 0.
type voting struct{ k int }

// queryRows is how many searches are worth a task.
const queryRows = 128

// electorate is a sample with its repeats gathered: rows into cells of one site
// and class, so that a vote takes no longer when the rows repeat.
type electorate struct {
	voting
	sites
	tree    *kdTree // nil if k is 0
	classes []float64
	cells   []cell
	cellOf  []int // each row's
	first   []int // site i has the cells from first[i] to first[i+1]
}

type cell struct{ site, class int }

// tally is how many rows count in each cell, and at each site.
type tally struct{ cells, sites []int }

func (r voting) electorate(s sample) *electorate {
	e := &electorate{voting: r, classes: s.classes, cellOf: make([]int, len(s.y))}
	var of []int
	e.sites, of = newSites(s.X)
	if r.k > 0 {
		e.tree = newKDTree(e.points)
	}
	rows := upTo(len(s.y))
	slices.SortFunc(rows, func(a, b int) int { return of[a] - of[b] })
	for _, i := range rows {
		c := cell{of[i], s.class(i)}
		if c.site == len(e.first) {
			e.first = append(e.first, len(e.cells))
		}
		at := slices.Index(e.cells[e.first[c.site]:], c)
		if at < 0 {
			at, e.cells = len(e.cells)-e.first[c.site], append(e.cells, c)
		}
		e.cellOf[i] = e.first[c.site] + at
	}
	e.first = append(e.first, len(e.cells))
	return e
}

// tally counts each row counts[row] times, or once if counts is nil.
func (e *electorate) tally(counts []int) tally {
	t := tally{make([]int, len(e.cells)), make([]int, len(e.points))}
	for i, c := range e.cellOf {
		t.cells[c] += weight(counts, i)
		t.sites[e.cells[c].site] += weight(counts, i)
	}
	return t
}

// shortlist holds, in order, every site that counts within a squared distance of some point.
type shortlist struct {
	found []neighbour
	bound float64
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
		found, bound := p.search.nearest(x)
		return shortlist{found, bound}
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
		return p.tally.sites[site] - 1
	}
	return p.tally.sites[site]
}

// vote returns the winning class at x, unless the list is too short to tell.
func (p *poll) vote(x []float64, list shortlist) (label float64, ok bool) {
	clear(p.votes)
	at := p.kth(list.found, p.k)
	if at < 0 {
		p.count(list.found)
		return p.winner(), math.IsInf(list.bound, 1)
	}
	squared := list.found[at].squared
	margin := blur(squared, length(x))
	lo, hi := at, at+1
	for lo > 0 && list.found[lo-1].squared >= squared-margin {
		lo--
	}
	for hi < len(list.found) && list.found[hi].squared <= squared+margin {
		hi++
	}
	// Rounding may have misordered the sites from lo to hi.
	needed := p.k - p.count(list.found[:lo])
	p.edge = append(p.edge[:0], list.found[lo:hi]...)
	if len(p.edge) > 1 {
		nearer := func(a, b neighbour) int { return compareDistances(x, p.points[a.site], p.points[b.site]) }
		p.edge = slices.DeleteFunc(p.edge, func(n neighbour) bool { return p.weight(n.site) == 0 })
		slices.SortFunc(p.edge, nearer)
		last := p.edge[p.kth(p.edge, needed)]
		p.edge = slices.DeleteFunc(p.edge, func(n neighbour) bool { return nearer(n, last) > 0 })
	}
	p.count(p.edge)
	return p.winner(), squared+margin <= list.bound
}

// count adds the votes of some sites, and returns how many there are.
func (p *poll) count(found []neighbour) (total int) {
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

// predict votes at each of X, from its shortlist if there is one that suffices.
func (e *electorate) predict(j job, t tally, X [][]float64, lists []shortlist) ([]float64, error) {
	out := make([]float64, len(X))
	return out, j.chunks(len(X), queryRows, func(lo, hi int) {
		p := e.poll(t, e.k)
		for i := lo; i < hi; i++ {
			ok := false
			if lists != nil {
				out[i], ok = p.vote(X[i], lists[i])
			}
			if !ok {
				out[i], _ = p.vote(X[i], p.shortlist(X[i]))
			}
		}
	})
}

func (r voting) fit(_ job, s sample) (model, error) {
	s.X = cloneRows(s.X)
	e := r.electorate(s)
	t := e.tally(nil)
	return func(j job, X [][]float64) ([]float64, error) { return e.predict(j, t, X, nil) }, nil
}

// crossPredict refits folds of more than one row, which searches once a row as it is.
func (r voting) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	return withClosedForm(j, s, folds, r.leaveOneOut, refitFolds(r))
}

// leaveOneOut searches once at each site, for k+1 rows.
func (r voting) leaveOneOut(j job, s sample) ([]float64, error) {
	e := r.electorate(s)
	t, byCell := e.tally(nil), make([]float64, len(e.cells))
	err := j.chunks(len(e.points), queryRows, func(lo, hi int) {
		p := e.poll(t, r.k+1)
		for _, site := range e.inLeafOrder(lo, hi) {
			list := p.shortlist(e.points[site])
			for p.absent = e.first[site]; p.absent < e.first[site+1]; p.absent++ {
				byCell[p.absent], _ = p.vote(e.points[site], list)
			}
		}
	})
	return pick(byCell, e.cellOf), err
}

// inLeafOrder returns a range of the sites, in an order where each is near the last.
func (e *electorate) inLeafOrder(lo, hi int) []int {
	if e.tree != nil {
		return e.tree.sites[lo:hi]
	}
	sites := upTo(hi - lo)
	for i := range sites {
		sites[i] += lo
	}
	return sites
}

// shortlistBudget is the most neighbours kept for all queries together: 128 MB.
const shortlistBudget = 1 << 23

// reweigh searches once around each distinct row of X, so far out that a resample
// seldom needs another search.
func (r voting) reweigh(j job, s sample, X [][]float64) (reweighed, job, error) {
	e := r.electorate(s)
	queries, of := newSites(X)
	t, lists := e.tally(nil), make([]shortlist, len(queries.points))
	depth, room := r.k+4*int(math.Sqrt(float64(r.k)))+8, shortlistBudget/len(lists)
	err := j.part(0.5).chunks(len(lists), queryRows, func(lo, hi int) {
		p := e.poll(t, depth)
		for i := lo; i < hi && min(depth, len(e.points)) <= room; i++ {
			if list := p.shortlist(queries.points[i]); len(list.found) <= room {
				lists[i] = shortlist{slices.Clone(list.found), list.bound}
			}
		}
	})
	return func(j job, counts []int) ([]float64, error) {
		predicted, err := e.predict(job{ctx: j.ctx}, e.tally(counts), queries.points, lists)
		return pick(predicted, of), err
	}, j.part(0.5), err
}
