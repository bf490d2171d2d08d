// Package neighbors classifies by the vote of the nearest rows. One index serves every fold
// and resample, each of which only counts the rows anew.
package neighbors

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Index lets the k nearest rows vote or, if k is 0, those at distance 0. It gathers equal rows
// into points, and those of one class at a point into a cell, so that repeats cost nothing.
type Index struct {
	k      int
	labels []float64      // of the classes, ascending
	tree   *kdTree        // nil if k is 0
	places map[string]int // of the points, if k is 0
	cells  []cell
	cellOf []int // each row's
	first  []int // point i has the cells from first[i] to first[i+1]
}

type cell struct{ point, class int }

// New indexes rows, given the place of each one's class among the labels. It keeps only the labels.
func New(k int, X [][]float64, class []int, labels []float64) *Index {
	points, of, places := distinct(X)
	ix := &Index{k: k, labels: labels, places: places, cellOf: make([]int, len(X)), first: make([]int, len(points)+1)}
	order := linalg.Indices(len(points))
	if k > 0 {
		ix.tree, ix.places = newKDTree(points), nil
		order = ix.tree.order
	}
	// Chain the rows of each point: latest[point] and earlier[row] are a row plus 1, or 0.
	latest, earlier := make([]int, len(order)), make([]int, len(of))
	for i, point := range of {
		latest[point], earlier[i] = i+1, latest[point]
	}
	for point, old := range order {
		for i := latest[old] - 1; i >= 0; i = earlier[i] - 1 {
			c := cell{point, class[i]}
			at := slices.Index(ix.cells[ix.first[point]:], c)
			if at < 0 {
				at, ix.cells = len(ix.cells)-ix.first[point], append(ix.cells, c)
			}
			ix.cellOf[i] = ix.first[point] + at
		}
		ix.first[point+1] = len(ix.cells)
	}
	return ix
}

// weights is how many rows count in each cell, and at each point.
type weights struct {
	cells  []int
	points prefixSums
}

func (ix *Index) weigh(counts []int) weights {
	w := weights{make([]int, len(ix.cells)), make(prefixSums, len(ix.first))}
	for i, c := range ix.cellOf {
		w.cells[c] += linalg.Count(counts, i)
	}
	sum := 0
	for c, rows := range w.cells {
		sum += rows
		w.points[ix.cells[c].point+1] = sum
	}
	return w
}

// queryRows is how many searches are worth a task.
const queryRows = 128

// queries are the distinct rows of some X, in a good order to search in.
type queries struct {
	points [][]float64
	of     []int        // each row's place among the points
	lists  []candidates // nil, or one for each point
}

func (ix *Index) queries(X [][]float64) queries {
	if ix.tree == nil {
		return queries{points: X, of: linalg.Indices(len(X))}
	}
	points, of := Distinct(X)
	order, place := ix.tree.byLeaf(points), make([]int, len(points))
	for k, i := range order {
		place[i] = k
	}
	return queries{points: linalg.Pick(points, order), of: linalg.Pick(place, of)}
}

// Classifier returns the model that counts each row counts[row] times, or once if counts is nil.
func (ix *Index) Classifier(counts []int) func(j parallel.Job, X [][]float64) ([]float64, error) {
	w := ix.weigh(counts)
	return func(j parallel.Job, X [][]float64) ([]float64, error) { return ix.predict(j, w, ix.queries(X)) }
}

// predict votes at each query, from its candidates if it has enough.
func (ix *Index) predict(j parallel.Job, w weights, q queries) ([]float64, error) {
	out := make([]float64, len(q.points))
	err := j.Chunks(len(out), queryRows, func(lo, hi int) {
		v := ix.voter(w, ix.k)
		for i := lo; i < hi; i++ {
			ok := false
			if q.lists != nil {
				out[i], ok = v.vote(q.points[i], q.lists[i])
			}
			if !ok {
				out[i], _ = v.vote(q.points[i], v.candidates(q.points[i]))
			}
		}
	})
	return linalg.Pick(out, q.of), err
}

// LeaveOneOut predicts each indexed row, X, by the others. It searches once at each point, for k+1 rows.
func (ix *Index) LeaveOneOut(j parallel.Job, X [][]float64) ([]float64, error) {
	w, byCell, points := ix.weigh(nil), make([]float64, len(ix.cells)), make([][]float64, len(ix.first)-1)
	for i, c := range ix.cellOf {
		points[ix.cells[c].point] = X[i]
	}
	err := j.Chunks(len(points), queryRows, func(lo, hi int) {
		v := ix.voter(w, ix.k+1)
		for i := lo; i < hi; i++ {
			list := v.candidates(points[i])
			for v.absent = ix.first[i]; v.absent < ix.first[i+1]; v.absent++ {
				byCell[v.absent], _ = v.vote(points[i], list)
			}
		}
	})
	return linalg.Pick(byCell, ix.cellOf), err
}

// maxCandidates is the most neighbours kept for all queries together: 256 MB.
const maxCandidates = 1 << 24

// Resampled returns a function that predicts X from a resample's counts. It searches once
// around each row of X, so far out that a resample seldom needs another search.
func (ix *Index) Resampled(j parallel.Job, X [][]float64) (func(j parallel.Job, counts []int) ([]float64, error), error) {
	w, q := ix.weigh(nil), ix.queries(X)
	q.lists = make([]candidates, len(q.points))
	depth, room := ix.k+4*int(math.Sqrt(float64(ix.k)))+3, maxCandidates/len(q.lists)
	err := j.Chunks(len(q.lists), queryRows, func(lo, hi int) {
		v := ix.voter(w, depth)
		for i := lo; i < hi && min(depth, len(ix.first)-1) <= room; i++ {
			if list := v.candidates(q.points[i]); len(list.found) <= room {
				list.found = slices.Clone(list.found)
				q.lists[i] = list
			}
		}
	})
	return func(j parallel.Job, counts []int) ([]float64, error) {
		return ix.predict(j.Quiet(), ix.weigh(counts), q)
	}, err
}
