package estimators

import (
	"cmp"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A summary is the moments of some rows: of each class for a classifier, and of all of them for a regressor.
type summary []linalg.Moments

// merge returns the summary of both sets of rows.
func (a summary) merge(b summary) summary {
	both := slices.Clone(a)
	for k, m := range b {
		both[k] = both[k].Merge(m)
	}
	return both
}

// A summarizer is a learner that needs only a summary of its rows. Summaries are merged and never subtracted,
// so a fold that takes a class or a rank with it is no special case.
type summarizer struct {
	// summarize takes the given rows, each counts[row] times, or once if counts is nil.
	summarize func(j parallel.Job, s sample, rows, counts []int) (summary, error)
	solve     func(s sample, moments summary) model
}

func (m summarizer) shortcuts() shortcuts {
	return shortcuts{folds: m.folds, reweighted: func(j parallel.Job, s sample) refitter {
		return func(counts []int) model {
			moments, err := m.summarize(j, s, linalg.Counted(len(s.y), counts), counts)
			if err != nil {
				return nil // the plain fit will give the same error
			}
			return m.solve(s, moments)
		}
	}}
}

// standardized are the shortcuts of m after [Standardized], which scale the summary and not the rows: ridge's
// 10-fold on 100,000 × 20 is then 7 times as fast. They leave the features uncentred, so the fit must have an
// intercept. The summary's last columns are so many labels, and stay as they are.
func (m summarizer) standardized(labels int) *shortcuts {
	scaled := summarizer{m.summarize, func(s sample, sets summary) model {
		all := linalg.Pool(sets)
		scale, rescaled := make([]float64, len(all.Root)-labels), summary{}
		for c := range scale {
			scale[c] = cmp.Or(linalg.Norm(all.Root[c])/math.Sqrt(all.N), 1)
		}
		for _, set := range sets {
			rescaled = append(rescaled, set.Rescaled(all.Shift, scale))
		}
		return transform{width: len(scale), fill: func(dst, x []float64) {
			for c := range dst {
				dst[c] = (x[c] - all.Shift[c]) / scale[c]
			}
		}}.then(m.solve(s, rescaled))
	}}.shortcuts()
	return &scaled
}

// maxSummaries is the most folds whose summaries are held at once.
const maxSummaries = 16

func (m summarizer) folds(j parallel.Job, s sample, folds [][]int) ([]float64, error) {
	rest, err := m.summarize(j.Quiet(), s, without(len(s.y), slices.Concat(folds...)), nil)
	if err != nil {
		return nil, err
	}
	return m.descend(j, s, folds, rest)
}

// descend divides the folds into a few batches, summarizes each, and descends into each with the merged summary of
// all that lies outside it. K folds so take log K / log maxSummaries passes over the rows, and not K.
func (m summarizer) descend(j parallel.Job, s sample, folds [][]int, outside summary) ([]float64, error) {
	if len(folds) == 1 {
		return m.solve(s, outside)(j, linalg.Pick(s.X, folds[0]))
	}
	batches := slices.Collect(slices.Chunk(folds, (len(folds)+maxSummaries-1)/maxSummaries))
	k := len(batches)
	own, err := parallel.Map(j.Quiet(), k, func(j parallel.Job, b int) (summary, error) {
		return m.summarize(j, s, slices.Concat(batches[b]...), nil)
	})
	if err != nil {
		return nil, err
	}
	// before[b] holds outside and the batches before b, and after[b] the batches after b.
	before, after := make([]summary, k), make([]summary, k)
	before[0] = outside
	for b := 1; b < k; b++ {
		before[b], after[k-1-b] = before[b-1].merge(own[b-1]), own[k-b].merge(after[k-b])
	}
	predicted, err := parallel.Map(j, k, func(j parallel.Job, b int) ([]float64, error) {
		return m.descend(j.Serial(), s, batches[b], before[b].merge(after[b]))
	})
	return slices.Concat(predicted...), err
}
