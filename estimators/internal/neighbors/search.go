package neighbors

import (
	"sort"

	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// prefixSums holds at i the weight of all the points before point i.
type prefixSums []int

func (t prefixSums) of(point int) int { return t[point+1] - t[point] }

// neighbor is a point and its squared distance.
type neighbor struct {
	point   int
	squared float64
}

// search is the working memory of one goroutine's queries.
type search struct {
	*kdTree
	weights prefixSums
	k       int

	x, gaps []float64 // gaps holds each feature's distance to the current node's box
	candidates
	query, products []float32 // for a sieve
	inner           int       // how many of found it takes to weigh k, or all of them
	weight          int       // of those
}

func (t *kdTree) search(weights prefixSums, k int) *search {
	return &search{kdTree: t, weights: weights, k: k, gaps: make([]float64, t.p),
		query: vek32.Ones(t.p + 1), products: make([]float32, t.leafSize()+31)}
}

// nearest returns the nearest points that weigh k together, and any that might tie
// with the last of them, within a squared distance. The next call overwrites it.
func (s *search) nearest(x []float64, bound float64) candidates {
	s.x, s.size, s.found, s.inner, s.weight, s.bound = x[:s.p], linalg.Norm(x), s.found[:0], 0, 0, bound
	s.visit(0, 0)
	return s.candidates
}

// visit searches a node whose box lies at the given squared distance.
func (s *search) visit(at int, squared float64) {
	node := &s.nodes[at]
	switch {
	case s.weights[node.lo] == s.weights[node.hi]:
		return
	case node.sieve != nil:
		s.sift(node)
		return
	case node.right == 0:
		s.measure(node.lo, node.hi)
		return
	}
	v := s.x[node.feature]
	near, far, gap := at+1, node.right, node.above-v
	if v-node.below > gap {
		near, far, gap = far, near, v-node.below
	}
	s.visit(near, squared)
	old := s.gaps[node.feature]
	if squared += (gap - old) * (gap + old); squared <= s.bound {
		s.gaps[node.feature] = gap
		s.visit(far, squared)
		s.gaps[node.feature] = old
	}
}

// measure admits the points from lo to hi that count and lie within the bound.
func (s *search) measure(lo, hi int) {
	x := s.x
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
		if squared <= s.bound && s.weights.of(point) > 0 {
			s.admit(neighbor{point, squared})
		}
	}
}

func (s *search) admit(n neighbor) {
	at := sort.Search(len(s.found), func(i int) bool { return s.found[i].squared > n.squared })
	s.found = append(s.found, n)
	copy(s.found[at+1:], s.found[at:])
	s.found[at] = n
	if at >= s.inner && s.weight >= s.k {
		return
	}
	s.inner++
	s.weight += s.weights.of(n.point)
	if s.weight < s.k {
		return
	}
	for s.weight-s.weights.of(s.found[s.inner-1].point) >= s.k {
		s.inner--
		s.weight -= s.weights.of(s.found[s.inner].point)
	}
	edge := s.found[s.inner-1].squared
	s.bound = edge + tolerance(edge, s.size)
	for s.found[len(s.found)-1].squared > s.bound {
		s.found = s.found[:len(s.found)-1]
	}
}
