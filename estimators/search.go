package estimators

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// totals holds at i the weight of all the sites before site i.
type totals []int

func (t totals) of(site int) int { return t[site+1] - t[site] }

// neighbour is a site and its squared distance.
type neighbour struct {
	site    int
	squared float64
}

// search is the working memory of one goroutine's queries.
type search struct {
	*kdTree
	weights totals
	k       int

	x, gaps []float64 // gaps holds each feature's distance to the current node's box
	shortlist
	factors, rough []float64 // for scan
	inner          int       // how many of found it takes to weigh k, or all of them
	weight         int       // of those
}

func (t *kdTree) search(weights totals, k int) *search {
	return &search{kdTree: t, weights: weights, k: k, gaps: make([]float64, t.p),
		factors: slices.Repeat([]float64{1}, t.p+1), rough: make([]float64, t.leafSize())}
}

// nearest returns the nearest sites that weigh k together, and any that might tie
// with the last of them. The next call overwrites it.
func (s *search) nearest(x []float64) shortlist {
	s.x, s.size, s.found, s.inner, s.weight, s.bound = x, length(x), s.found[:0], 0, 0, math.Inf(1)
	s.visit(0, 0)
	return s.shortlist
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
	for c, v := range s.point(leaf.lo) {
		u := s.x[c] - v
		s.factors[c] = -2 * u
		own += u * u
	}
	rough := s.rough[:n]
	blas64.Implementation().Dgemv(blas.Trans, s.p+1, n, 1, s.offsets[leaf.lo*(s.p+1):], n, s.factors, 1, 0, rough, 1)
	limit := s.bound - own + 8*epsilon*float64(s.p+2)*(own+leaf.radius)
	for i, v := range rough {
		if v > limit || s.weights.of(leaf.lo+i) == 0 {
			continue
		}
		squared := 0.0
		for c, v := range s.point(leaf.lo + i) {
			squared += (v - s.x[c]) * (v - s.x[c])
		}
		if squared <= s.bound {
			s.admit(neighbour{leaf.lo + i, squared})
		}
	}
}

func (s *search) admit(n neighbour) {
	at := sort.Search(len(s.found), func(i int) bool { return s.found[i].squared > n.squared })
	s.found = append(s.found, n)
	copy(s.found[at+1:], s.found[at:])
	s.found[at] = n
	if at >= s.inner && s.weight >= s.k {
		return
	}
	s.inner++
	s.weight += s.weights.of(n.site)
	if s.weight < s.k {
		return
	}
	for s.weight-s.weights.of(s.found[s.inner-1].site) >= s.k {
		s.inner--
		s.weight -= s.weights.of(s.found[s.inner].site)
	}
	edge := s.found[s.inner-1].squared
	s.bound = edge + blur(edge, s.size)
	for s.found[len(s.found)-1].squared > s.bound {
		s.found = s.found[:len(s.found)-1]
	}
}
