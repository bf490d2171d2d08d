package neighbors

import (
	"math"
	"slices"
)

// candidates holds, in order, every point that counts within a squared distance of some point.
type candidates struct {
	found []neighbor
	bound float64
	size  float64 // the point's length
}

// voter is the working memory of one goroutine's votes.
type voter struct {
	*Index
	weights weights
	search  *search
	absent  int // a cell that counts one row fewer, or −1
	votes   []int
	edge    []neighbor
}

// voter's searches find points that weigh depth together.
func (ix *Index) voter(w weights, depth int) *voter {
	return &voter{Index: ix, weights: w, search: ix.tree.search(w.points, depth), absent: -1,
		votes: make([]int, len(ix.labels))}
}

// nearest searches around x. The next call overwrites the result.
func (v *voter) nearest(x []float64) candidates {
	if v.k > 0 {
		return v.search.nearest(x, math.Inf(1))
	}
	return candidates{found: v.search.nearest(x, 0).found, bound: math.Inf(1)} // no other point has a vote
}

// kth returns the place of the neighbor at which the rows counted reach k, or −1.
func (v *voter) kth(found []neighbor, k int) int {
	for at, n := range found {
		if k -= v.weight(n.point); k <= 0 {
			return at
		}
	}
	return -1
}

func (v *voter) weight(point int) int {
	if v.absent >= 0 && v.cells[v.absent].point == point {
		return v.weights.points.of(point) - 1
	}
	return v.weights.points.of(point)
}

// vote returns the winning class at x, unless the list is too short to tell.
func (v *voter) vote(x []float64, list candidates) (label float64, ok bool) {
	clear(v.votes)
	at := v.kth(list.found, v.k)
	if at < 0 || v.k == 0 {
		v.addVotes(list.found)
		return v.winner(), math.IsInf(list.bound, 1)
	}
	squared := list.found[at].squared
	margin := tolerance(squared, list.size)
	lo, hi := at, at+1
	for lo > 0 && list.found[lo-1].squared >= squared-margin {
		lo--
	}
	for hi < len(list.found) && list.found[hi].squared <= squared+margin {
		hi++
	}
	// Rounding may have misordered the points from lo to hi.
	needed := v.k - v.addVotes(list.found[:lo])
	v.edge = append(v.edge[:0], list.found[lo:hi]...)
	if len(v.edge) > 1 {
		nearer := func(a, b neighbor) int {
			return compareDistances(x, v.tree.points[a.point], v.tree.points[b.point])
		}
		v.edge = slices.DeleteFunc(v.edge, func(n neighbor) bool { return v.weight(n.point) == 0 })
		slices.SortFunc(v.edge, nearer)
		last := v.edge[v.kth(v.edge, needed)]
		v.edge = slices.DeleteFunc(v.edge, func(n neighbor) bool { return nearer(n, last) > 0 })
	}
	v.addVotes(v.edge)
	return v.winner(), squared+margin <= list.bound
}

// addVotes adds the votes of some points, and returns how many there are.
func (v *voter) addVotes(found []neighbor) (total int) {
	for _, n := range found {
		for c := v.first[n.point]; c < v.first[n.point+1]; c++ {
			votes := v.weights.cells[c]
			if c == v.absent {
				votes--
			}
			v.votes[v.cells[c].class] += votes
			total += votes
		}
	}
	return total
}

func (v *voter) winner() float64 {
	switch {
	case !v.scores:
		return v.labels[slices.Index(v.votes, slices.Max(v.votes))]
	case v.votes[0] == v.votes[1]: // perhaps there are none
		return 0.5
	}
	return float64(v.votes[1]) / float64(v.votes[0]+v.votes[1])
}
