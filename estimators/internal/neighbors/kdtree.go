package neighbors

import (
	"cmp"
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
	t.points = linalg.Clone(linalg.Pick(points, t.order))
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

// build halves the widest feature's range, until the leaves are small. It rearranges the order, and not the points.
func (t *kdTree) build(lo, hi int) {
	self, order := len(t.nodes), t.order[lo:hi]
	t.nodes = append(t.nodes, kdNode{lo: lo, hi: hi})
	if len(order) <= t.leafSize() {
		return
	}
	low, width := slices.Clone(t.points[order[0]]), slices.Clone(t.points[order[0]])
	for _, i := range order {
		vek.Minimum_Inplace(low, t.points[i])
		vek.Maximum_Inplace(width, t.points[i])
	}
	floats.Sub(width, low)
	c, left := floats.MaxIdx(width), 0
	below, above := math.Inf(-1), math.Inf(1)
	for at, i := range order {
		if v := t.points[i][c]; v-low[c] > width[c]/2 {
			above = min(above, v)
		} else {
			below, order[at], order[left] = max(below, v), order[left], i
			left++
		}
	}
	// A long tail would be cut into thousands of tiny leaves. Cutting at the median instead makes 10-fold on
	// 5,000 × 200 lognormal features three times as fast.
	if min(left, len(order)-left) < t.leafSize()/64 {
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(t.points[a][c], t.points[b][c]) })
		left = len(order) / 2
		below, above = t.points[order[left-1]][c], t.points[order[left]][c]
	}
	t.build(lo, lo+left)
	t.nodes[self] = kdNode{lo, hi, len(t.nodes), c, below, above, nil}
	t.build(lo+left, hi)
}
