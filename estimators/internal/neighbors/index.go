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
	labels []float64 // of the classes, ascending
	scores bool      // predict the second class's share of the votes
	tree   *kdTree
	cells  []cell
	cellOf []int // each row's
	first  []int // point i has the cells from first[i] to first[i+1]
}

type cell struct{ point, class int }

// New indexes rows by their first p features, given the place of each one's class among the labels. It keeps only
// the labels.
func New(k, p int, X [][]float64, class []int, labels []float64, scores bool) *Index {
	points, of := Distinct(X, p)
	ix := &Index{k: k, labels: labels, scores: scores, tree: newKDTree(points), cellOf: make([]int, len(X)),
		first: []int{0}}
	rows := make([][]int, len(points))
	for i, point := range of {
		rows[point] = append(rows[point], i)
	}
	for point, old := range ix.tree.order {
		for _, i := range rows[old] {
			c := cell{point, class[i]}
			if !slices.Contains(ix.cells[ix.first[point]:], c) {
				ix.cells = append(ix.cells, c)
			}
			ix.cellOf[i] = ix.first[point] + slices.Index(ix.cells[ix.first[point]:], c)
		}
		ix.first = append(ix.first, len(ix.cells))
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

// Classifier returns the model that counts each row counts[row] times, or once if counts is nil.
func (ix *Index) Classifier(counts []int) func(j parallel.Job, X [][]float64) ([]float64, error) {
	w := ix.weigh(counts)
	return func(j parallel.Job, X [][]float64) ([]float64, error) {
		return ix.predict(j, w, X, make([]candidates, len(X)))
	}
}

// predict votes at each row of X. It searches only where a row's list has too few candidates.
func (ix *Index) predict(j parallel.Job, w weights, X [][]float64, lists []candidates) ([]float64, error) {
	out := make([]float64, len(X))
	return out, j.Chunks(len(X), queryRows, func(lo, hi int) {
		v := ix.voter(w, ix.k)
		for i := lo; i < hi; i++ {
			var ok bool
			if out[i], ok = v.vote(X[i], lists[i]); !ok {
				out[i], _ = v.vote(X[i], v.nearest(X[i]))
			}
		}
	})
}

// LeaveOneOut predicts each indexed row by the others. It searches once at each point, for k+1 rows.
func (ix *Index) LeaveOneOut(j parallel.Job) ([]float64, error) {
	w, byCell := ix.weigh(nil), make([]float64, len(ix.cells))
	err := j.Chunks(len(ix.tree.order), queryRows, func(lo, hi int) {
		v := ix.voter(w, ix.k+1)
		for i := lo; i < hi; i++ {
			x := ix.tree.points[i]
			list := v.nearest(x)
			for v.absent = ix.first[i]; v.absent < ix.first[i+1]; v.absent++ {
				byCell[v.absent], _ = v.vote(x, list)
			}
		}
	})
	return linalg.Pick(byCell, ix.cellOf), err
}

// maxCandidates is the most neighbours kept for all queries together: 256 MB.
const maxCandidates = 1 << 24

// Resampled returns a function that predicts X from a resample's counts. It searches once
// around each row of X, so far out that a resample seldom needs another search.
func (ix *Index) Resampled(j parallel.Job, X [][]float64) (func(parallel.Job, []int) ([]float64, error), error) {
	w, lists := ix.weigh(nil), make([]candidates, len(X))
	err := j.Chunks(len(X), queryRows, func(lo, hi int) {
		v := ix.voter(w, ix.k+4*int(math.Sqrt(float64(ix.k)))+3)
		for i := lo; i < hi; i++ {
			if list := v.nearest(X[i]); len(list.found) <= maxCandidates/len(X) {
				list.found = slices.Clone(list.found)
				lists[i] = list
			}
		}
	})
	return func(j parallel.Job, counts []int) ([]float64, error) {
		return ix.predict(j.Quiet(), ix.weigh(counts), X, lists)
	}, err
}
