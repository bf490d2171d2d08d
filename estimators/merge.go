package estimators

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// summarizer is a rule that needs only a summary S of its rows, where the summaries of two sets of rows
// merge into that of both. Nothing is ever subtracted, so a fold that takes a class or a rank with it is no special case.
type summarizer[S any] struct {
	// summarize takes the given rows, each counts[row] times, or once if counts is nil.
	summarize func(j parallel.Job, s sample, rows, counts []int) (S, error)
	merge     func(a, b S) S // changes neither
	solve     func(s sample, summary S) model
}

func (m summarizer[S]) rule() rule {
	return rule{m.fit, shortcuts{folds: m.folds, resampled: m.resampled}}
}

func (m summarizer[S]) fit(j parallel.Job, s sample) (model, error) {
	summary, err := m.summarize(j, s, linalg.Indices(len(s.y)), nil)
	if err != nil {
		return nil, err
	}
	return m.solve(s, summary), nil
}

func (m summarizer[S]) resampled(_ parallel.Job, s sample, X [][]float64) (resampled, error) {
	return func(j parallel.Job, counts []int) ([]float64, error) {
		rows, n := make([]int, len(counts)), 0
		for i, c := range counts {
			rows[n] = i
			n += min(c, 1)
		}
		summary, err := m.summarize(j.Quiet(), s, rows[:n], counts)
		if err != nil {
			return nil, err
		}
		return m.solve(s, summary)(j.Quiet(), X)
	}, nil
}

// momentsRule is the rule whose summary is the moments of some sets of rows: of their features, and of so many labels.
// Its standardized shortcuts leave the features uncentred, so the fit must have an intercept.
func momentsRule(labels int, summarize func(parallel.Job, sample, []int, []int) ([]linalg.Moments, error), solve func(sample, []linalg.Moments) model) rule {
	m := summarizer[[]linalg.Moments]{summarize, mergeEach, solve}
	r := m.rule()
	m.solve = func(s sample, sets []linalg.Moments) model {
		p := len(slices.MaxFunc(sets, func(a, b linalg.Moments) int { return cmp.Compare(a.N, b.N) }).Mean) - labels
		scaled, apply := linalg.Standardize(sets, p)
		predict := solve(s, scaled)
		return func(j parallel.Job, X [][]float64) ([]float64, error) { return predict(j, linalg.MapRows(X, p, apply)) }
	}
	r.standardized = &shortcuts{folds: m.folds, resampled: m.resampled}
	return r
}

func mergeEach(a, b []linalg.Moments) []linalg.Moments {
	both := make([]linalg.Moments, len(a))
	for k := range both {
		both[k] = a[k].Merge(b[k])
	}
	return both
}

// fewFolds is the most folds whose summaries are held at once.
const fewFolds = 16

// folds divides the folds into a few batches, summarizes each, and
// descends into each with the merged summary of all that lies outside it.
// K folds so take log K / log fewFolds passes over the rows, not K.
func (m summarizer[S]) folds(j parallel.Job, s sample, folds [][]int) ([]float64, error) {
	rest, err := m.summarize(j.Part(0), s, without(len(s.y), folds...), nil)
	if err != nil {
		return nil, err
	}
	return m.descend(j, s, folds, rest, false)
}

func (m summarizer[S]) descend(j parallel.Job, s sample, folds [][]int, outside S, serial bool) ([]float64, error) {
	if len(folds) == 1 {
		return m.solve(s, outside)(j, linalg.Pick(s.X, folds[0]))
	}
	batches := slices.Collect(slices.Chunk(folds, (len(folds)+fewFolds-1)/fewFolds))
	k := len(batches)
	own := make([]S, k)
	err := j.Part(1/float64(len(folds[0])+len(folds)/k)).Each(k, serial, func(j parallel.Job, b int) (err error) {
		own[b], err = m.summarize(j, s, slices.Concat(batches[b]...), nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	// before[b] holds outside and the batches before b; after[b], the batches from b on.
	before, after := make([]S, k), slices.Clone(own)
	before[0] = outside
	for b := 1; b < k; b++ {
		before[b] = m.merge(before[b-1], own[b-1])
	}
	for b := k - 2; b > 0; b-- {
		after[b] = m.merge(own[b], after[b+1])
	}
	predicted := make([][]float64, k)
	err = j.Each(k, serial, func(j parallel.Job, b int) (err error) {
		others := before[b]
		if b+1 < k {
			others = m.merge(others, after[b+1])
		}
		predicted[b], err = m.descend(j, s, batches[b], others, true)
		return err
	})
	return slices.Concat(predicted...), err
}
