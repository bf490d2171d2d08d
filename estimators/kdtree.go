package estimators

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// kdTree finds the nearest of some distinct points.
type kdTree struct {
	p      int
	sites  []int     // the points' numbers, leaf by leaf
	coords []float64 // their features, in that order
	nodes  []kdNode  // a node's left child follows it
}

type kdNode struct {
	lo, hi       int // its range of sites
	right        int // 0 for a leaf
	feature      int
	below, above float64 // the left child's largest value of the feature, and the right's smallest
}

func newKDTree(points [][]float64) *kdTree {
	t := &kdTree{p: len(points[0]), sites: upTo(len(points)), coords: slices.Concat(points...)}
	t.build(0, len(points), grid(2, t.p))
	return t
}

func (t *kdTree) point(i int) []float64 { return t.coords[i*t.p : (i+1)*t.p] }

// build halves the widest feature's range, until the leaves are small.
func (t *kdTree) build(lo, hi int, box [][]float64) {
	self := len(t.nodes)
	t.nodes = append(t.nodes, kdNode{lo: lo, hi: hi})
	if hi-lo <= 16+4*t.p {
		return
	}
	low, width := box[0], box[1]
	copy(low, t.point(lo))
	copy(width, low)
	for i := lo; i < hi; i++ {
		for c, v := range t.point(i) {
			if v < low[c] {
				low[c] = v
			} else if v > width[c] {
				width[c] = v
			}
		}
	}
	floats.Sub(width, low)
	c := floats.MaxIdx(width)
	node := kdNode{lo: lo, hi: hi, feature: c, below: math.Inf(-1), above: math.Inf(1)}
	middle := lo
	for i := lo; i < hi; i++ {
		v := t.point(i)[c]
		if v-low[c] > width[c]/2 {
			node.above = min(node.above, v)
			continue
		}
		node.below = max(node.below, v)
		a, b := t.point(i), t.point(middle)
		for f := range a {
			a[f], b[f] = b[f], a[f]
		}
		t.sites[i], t.sites[middle] = t.sites[middle], t.sites[i]
		middle++
	}
	t.build(lo, middle, box)
	node.right = len(t.nodes)
	t.build(middle, hi, box)
	t.nodes[self] = node
}

// neighbour is a site and its squared distance.
type neighbour struct {
	site    int
	squared float64
}

// search is the working memory of one goroutine's queries.
type search struct {
	*kdTree
	weights []int // of each site
	k       int

	x, gaps []float64   // gaps holds each feature's distance to the current node's box
	size    float64     // ‖x‖
	found   []neighbour // in order of distance
	inner   int         // how many of found it takes to weigh k, or all of them
	weight  int         // of those
	bound   float64     // the squared distance past which nothing matters
}

func (t *kdTree) search(weights []int, k int) *search {
	return &search{kdTree: t, weights: weights, k: k, gaps: make([]float64, t.p)}
}

// nearest returns the nearest sites that weigh k together, and any that might tie
// with the last of them. It is complete up to the squared distance bound. The
// next call overwrites it.
func (s *search) nearest(x []float64) (found []neighbour, bound float64) {
	s.x, s.size, s.found, s.inner, s.weight, s.bound = x, length(x), s.found[:0], 0, 0, math.Inf(1)
	s.visit(0, 0)
	return s.found, s.bound
}

// visit searches a node whose box lies at the given squared distance.
func (s *search) visit(at int, squared float64) {
	node := &s.nodes[at]
	if node.right == 0 {
		s.scan(node.lo, node.hi)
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

// scan measures a leaf's points, four at once so that their sums overlap.
func (s *search) scan(lo, hi int) {
	x, last := s.x, hi-1
	for i := lo; i < hi; i += 4 {
		a, b := s.point(i)[:len(x)], s.point(min(i+1, last))[:len(x)]
		c, d := s.point(min(i+2, last))[:len(x)], s.point(min(i+3, last))[:len(x)]
		var sa, sb, sc, sd float64
		for f, v := range x {
			da, db, dc, dd := a[f]-v, b[f]-v, c[f]-v, d[f]-v
			sa, sb, sc, sd = sa+da*da, sb+db*db, sc+dc*dc, sd+dd*dd
		}
		if sa > s.bound && sb > s.bound && sc > s.bound && sd > s.bound {
			continue
		}
		for l, squared := range [4]float64{sa, sb, sc, sd} {
			if i+l < hi && squared <= s.bound && s.weights[s.sites[i+l]] > 0 {
				s.admit(neighbour{s.sites[i+l], squared})
			}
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
	s.weight += s.weights[n.site]
	if s.weight < s.k {
		return
	}
	for w := s.weights[s.found[s.inner-1].site]; s.weight-w >= s.k; w = s.weights[s.found[s.inner-1].site] {
		s.weight -= w
		s.inner--
	}
	edge := s.found[s.inner-1].squared
	s.bound = edge + blur(edge, s.size)
	for s.found[len(s.found)-1].squared > s.bound {
		s.found = s.found[:len(s.found)-1]
	}
}
