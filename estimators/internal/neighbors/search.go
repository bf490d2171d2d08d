package neighbors

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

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
	factors, rough []float64 // for scan
	inner          int       // how many of found it takes to weigh k, or all of them
	weight         int       // of those
}

func (t *kdTree) search(weights prefixSums, k int) *search {
	return &search{kdTree: t, weights: weights, k: k, gaps: make([]float64, t.p),
		factors: slices.Repeat([]float64{1}, t.p+1), rough: make([]float64, t.leafSize())}
}

// nearest returns the nearest points that weigh k together, and any that might tie
// with the last of them. The next call overwrites it.
func (s *search) nearest(x []float64) candidates {
	s.x, s.size, s.found, s.inner, s.weight, s.bound = x, linalg.Norm(x), s.found[:0], 0, 0, math.Inf(1)
	s.visit(0, 0)
	return s.candidates
}

// visit searches a node whose box lies at the given squared distance.
func (s *search) visit(at int, squared float64) {
	node := &s.nodes[at]
	if s.weights[node.lo] == s.weights[node.hi] {
		return
	}
	if node.right == 0 {
		s.scan(node)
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

// scan measures a leaf's points. With u and v the offsets of x and of a point from
// the leaf's first, one matrix product gives every ‖v‖² − 2u·v. That is only a
// sieve, since it cancels: the points that pass are measured directly.
func (s *search) scan(leaf *kdNode) {
	n, own := leaf.hi-leaf.lo, 0.0
	for c, v := range s.coordinates(leaf.lo) {
		u := s.x[c] - v
		s.factors[c] = -2 * u
		own += u * u
	}
	rough := s.rough[:n]
	blas64.Implementation().Dgemv(blas.Trans, s.p+1, n, 1, s.offsets[leaf.lo*(s.p+1):], n, s.factors, 1, 0, rough, 1)
	limit := s.bound - own + 8*linalg.Epsilon*float64(s.p+2)*(own+leaf.radius)
	for i, v := range rough {
		if v > limit || s.weights.of(leaf.lo+i) == 0 {
			continue
		}
		squared := 0.0
		for c, v := range s.coordinates(leaf.lo + i) {
			squared += (v - s.x[c]) * (v - s.x[c])
		}
		if squared <= s.bound {
			s.admit(neighbor{leaf.lo + i, squared})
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
