package neighbors

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// kdTree finds the nearest of some distinct points, 2 to 10 times as fast as gonum's kdtree.
type kdTree struct {
	p      int         // how many features there are
	order  []int       // where each point stood among the ones given
	points linalg.Rows // leaf by leaf
	nodes  []kdNode    // a node's left child follows it
}

type kdNode struct {
	lo, hi       int // its range of points
	right        int // 0 for a leaf
	feature      int
	below, above float64 // the left child's largest value of the feature, and the right's smallest
	*sieve               // of a leaf, or nil
}

func newKDTree(points linalg.Rows) *kdTree {
	t := &kdTree{p: len(points[0]), order: linalg.Indices(len(points)), points: points}
	t.build(0, len(points))
	t.points = linalg.Clone(points)
	for at, node := range t.nodes {
		if node.right == 0 && t.p >= minSieveFeatures {
			t.nodes[at].sieve = newSieve(t.points[node.lo:node.hi])
		}
	}
	return t
}

// With fewer features than this, measuring a point is as quick as sieving it.
const minSieveFeatures = 5

// leafSize grows with the features, since a box then rules out less.
func (t *kdTree) leafSize() int { return max(32, min(4*t.p*t.p, 1024)) }

// build halves the widest feature's range, until the leaves are small. It reorders the points.
func (t *kdTree) build(lo, hi int) {
	self := len(t.nodes)
	t.nodes = append(t.nodes, kdNode{lo: lo, hi: hi})
	if hi-lo <= t.leafSize() {
		return
	}
	low, width := slices.Clone(t.points[lo]), slices.Clone(t.points[lo])
	for _, x := range t.points[lo:hi] {
		vek.Minimum_Inplace(low, x)
		vek.Maximum_Inplace(width, x)
	}
	floats.Sub(width, low)
	c, middle := floats.MaxIdx(width), lo
	below, above := math.Inf(-1), math.Inf(1)
	for i := lo; i < hi; i++ {
		if v := t.points[i][c]; v-low[c] > width[c]/2 {
			above = min(above, v)
		} else {
			below = max(below, v)
			t.points[i], t.points[middle] = t.points[middle], t.points[i]
			t.order[i], t.order[middle] = t.order[middle], t.order[i]
			middle++
		}
	}
	t.build(lo, middle)
	t.nodes[self] = kdNode{lo, hi, len(t.nodes), c, below, above, nil}
	t.build(middle, hi)
}
