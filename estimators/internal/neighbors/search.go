package neighbors

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// neighbor is a point and its squared distance.
type neighbor struct {
	point   int
	squared float64
}

// candidates holds, in order, every point that counts within a squared distance of x.
type candidates struct {
	x     []float64
	size  float64 // the length of x
	found []neighbor
	bound float64
}

// emptyLists returns a list for each row of X. A bound of −∞ says that it must be searched for.
func emptyLists(X linalg.Rows, bound float64) []candidates {
	lists := make([]candidates, len(X))
	for i, x := range X {
		lists[i] = candidates{x, linalg.Norm(x), nil, bound}
	}
	return lists
}

// searcher is the working memory of one goroutine's searches and votes.
type searcher struct {
	*Index
	weights
	depth  int // how many rows a search must find
	absent int // a cell that counts one row fewer, or −1

	list            candidates
	gaps            []float64 // each feature's distance to the current node's box
	query, products []float32 // for a sieve
	sifted          int       // how many points have been through one
	votes           []int
}

func (ix *Index) searcher(w weights, depth int) *searcher {
	return &searcher{Index: ix, weights: w, depth: depth, absent: -1, gaps: vek.Zeros(ix.p), query: vek32.Ones(ix.p + 1),
		products: vek32.Zeros(ix.leafSize() + 31), votes: make([]int, len(ix.labels))}
}

// weight is how many rows count at a point.
func (s *searcher) weight(point int) int {
	rows := s.before[point+1] - s.before[point]
	if s.absent >= 0 && s.cells[s.absent].point == point {
		return rows - 1
	}
	return rows
}

// kth returns the place of the neighbor at which the rows counted reach k, or −1.
func (s *searcher) kth(found []neighbor, k int) int {
	for at, n := range found {
		if k -= s.weight(n.point); k <= 0 {
			return at
		}
	}
	return -1
}

// nearest returns the nearest points that have the searcher's depth in rows, and any that might tie with the last of
// them. The next call overwrites them.
func (s *searcher) nearest(x []float64) candidates {
	s.list, s.absent = candidates{x[:s.p], linalg.Norm(x), s.list.found[:0], math.Inf(1)}, -1
	if s.k == 0 { // only an equal point has a vote
		s.list.bound = 0
	}
	s.visit(0, 0)
	return s.list
}

// visit searches a node whose box lies at the given squared distance.
func (s *searcher) visit(at int, squared float64) {
	node := &s.nodes[at]
	switch {
	case s.before[node.lo] == s.before[node.hi]:
		return
	case node.sieve != nil:
		products, offset, scale := s.sift(node, s.list.x)
		for i, product := range products {
			if !((float64(product)+offset)*scale > s.list.bound) {
				s.offer(&s.list, node.lo+i, node.lo+i+1)
			}
		}
		return
	case node.right == 0:
		s.offer(&s.list, node.lo, node.hi)
		return
	}
	v := s.list.x[node.feature]
	near, far, gap := at+1, node.right, node.above-v
	if v-node.below > gap {
		near, far, gap = far, near, v-node.below
	}
	s.visit(near, squared)
	old := s.gaps[node.feature]
	if squared += (gap - old) * (gap + old); squared <= s.list.bound {
		s.gaps[node.feature] = gap
		s.visit(far, squared)
		s.gaps[node.feature] = old
	}
}

// offer measures the points from lo to hi. It adds to the list those that count and lie within its bound, and then
// tightens that.
func (s *searcher) offer(list *candidates, lo, hi int) {
	x := list.x
	for point := lo; point < hi; point++ {
		squared := 0.0
		if len(x) < 16 {
			for c, v := range s.points[point][:len(x)] {
				squared += (v - x[c]) * (v - x[c])
			}
		} else {
			squared = vek.Distance(x, s.points[point])
			squared *= squared
		}
		if squared > list.bound || s.weight(point) == 0 || s.k == 0 && !slices.Equal(x, s.points[point]) {
			continue
		}
		list.found = slices.Insert(list.found, within(list.found, squared), neighbor{point, squared})
		if s.depth >= 16 && len(list.found)%8 > 0 { // a long list is slow to count, so it is cut back less often
			continue
		}
		if at := s.kth(list.found, s.depth); at >= 0 {
			list.bound = list.found[at].squared + tolerance(list.found[at].squared, list.size)
			list.found = list.found[:within(list.found, list.bound)]
		}
	}
}

// within returns how many of some neighbors, which are in order, lie within a squared distance.
func within(found []neighbor, squared float64) int {
	n := len(found)
	for n > 0 && found[n-1].squared > squared {
		n--
	}
	return n
}
