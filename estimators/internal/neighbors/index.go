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
	*kdTree
	cells           []cell
	cellOf, pointOf []int // each row's
	first           []int // point i has the cells from first[i] to first[i+1]
}

type cell struct{ point, class int }

// New indexes rows by their first p features, given the place of each one's class among the labels. It keeps only
// the labels, and copies the rest.
func New(k, p int, X linalg.Rows, class []int, labels []float64, scores bool) *Index {
	points, of := Distinct(X, p)
	ix := &Index{k: k, labels: labels, scores: scores, kdTree: newKDTree(points), cellOf: make([]int, len(X)),
		pointOf: of, first: []int{0}}
	rows := make([][]int, len(points))
	for i, point := range of {
		rows[point] = append(rows[point], i)
	}
	for point, old := range ix.order {
		for _, i := range rows[old] {
			c := cell{point, class[i]}
			if !slices.Contains(ix.cells[ix.first[point]:], c) {
				ix.cells = append(ix.cells, c)
			}
			ix.cellOf[i], ix.pointOf[i] = ix.first[point]+slices.Index(ix.cells[ix.first[point]:], c), point
		}
		ix.first = append(ix.first, len(ix.cells))
	}
	return ix
}

// weights is how many rows count in each cell, and at all the points before each point.
type weights struct{ rows, before []int }

func (ix *Index) weigh(counts []int) weights {
	w := weights{make([]int, len(ix.cells)), make([]int, len(ix.first))}
	for i, c := range ix.cellOf {
		w.rows[c] += linalg.Count(counts, i)
	}
	sum := 0
	for c, rows := range w.rows {
		sum += rows
		w.before[ix.cells[c].point+1] = sum
	}
	return w
}

// queryRows is how many searches are worth a task.
const queryRows = 128

// Classifier returns the model that counts each row counts[row] times, or once if counts is nil.
func (ix *Index) Classifier(counts []int) func(j parallel.Job, X linalg.Rows) ([]float64, error) {
	w := ix.weigh(counts)
	return func(j parallel.Job, X linalg.Rows) ([]float64, error) {
		return ix.predict(j, w, emptyLists(X, math.Inf(-1)))
	}
}

// predict votes on each list. It searches only where a list has too few candidates.
func (ix *Index) predict(j parallel.Job, w weights, lists []candidates) ([]float64, error) {
	out := make([]float64, len(lists))
	return out, j.Chunks(len(lists), queryRows, func(lo, hi int) {
		s := ix.searcher(w, ix.k)
		for i := lo; i < hi; i++ {
			var ok bool
			if out[i], ok = s.vote(lists[i]); !ok {
				out[i], _ = s.vote(s.nearest(lists[i].x))
			}
		}
	})
}

// Folds predicts each of some disjoint folds of the indexed rows by all the other rows, fold after fold.
func (ix *Index) Folds(j parallel.Job, folds [][]int) ([]float64, error) {
	lists := emptyLists(ix.points, math.Inf(-1))
	if len(folds) > 3 && !ix.prunes() {
		lists = ix.join(j, ix.k+2*ix.k/len(folds)+2) // few points have more of those in their own fold
	}
	predicted, err := parallel.Map(j, len(folds), func(j parallel.Job, f int) ([]float64, error) {
		w := ix.weigh(linalg.Without(len(ix.cellOf), folds[f]))
		return ix.predict(j, w, linalg.Pick(lists, linalg.Pick(ix.pointOf, folds[f])))
	})
	return slices.Concat(predicted...), err
}

// LeaveOneOut predicts each indexed row by the others. It searches once at each point, for k+1 rows.
func (ix *Index) LeaveOneOut(j parallel.Job) ([]float64, error) {
	w, byCell := ix.weigh(nil), make([]float64, len(ix.cells))
	err := j.Chunks(len(ix.points), queryRows, func(lo, hi int) {
		s := ix.searcher(w, ix.k+1)
		for i := lo; i < hi; i++ {
			list := s.nearest(ix.points[i])
			for s.absent = ix.first[i]; s.absent < ix.first[i+1]; s.absent++ {
				byCell[s.absent], _ = s.vote(list)
			}
		}
	})
	return linalg.Pick(byCell, ix.cellOf), err
}

// Resampled returns a function that predicts the indexed rows from a resample's counts. It searches once around each
// point, so far out that a resample seldom needs another search.
func (ix *Index) Resampled(j parallel.Job) func(j parallel.Job, counts []int) ([]float64, error) {
	w, lists := ix.weigh(nil), emptyLists(ix.points, math.Inf(-1))
	_ = j.Chunks(len(lists), queryRows, func(lo, hi int) { // the votes report a cancellation
		s := ix.searcher(w, ix.k+4*int(math.Sqrt(float64(ix.k)))+3)
		for i := lo; i < hi; i++ {
			if list := s.nearest(ix.points[i]); len(list.found) <= maxCandidates/len(lists) {
				lists[i], s.list.found = list, nil
			}
		}
	})
	lists = linalg.Pick(lists, ix.pointOf)
	return func(j parallel.Job, counts []int) ([]float64, error) { return ix.predict(j, ix.weigh(counts), lists) }
}
