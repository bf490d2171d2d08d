package estimators

import (
	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
	"github.com/fitcheck/fitcheck/estimators/internal/regression"
)

// shortcuts give what refitting would, sooner. Each may be nil.
type shortcuts struct {
	// folds predicts each of the disjoint folds by a fit on all other rows, fold after fold.
	folds func(j parallel.Job, s sample, folds [][]int) ([]float64, error)
	// leaveOneOut predicts each row by a fit on all others, or gives NaN where it is unsure.
	leaveOneOut func(j parallel.Job, s sample) ([]float64, error)
	// reweighted prepares to fit on the rows of s, counted in any way. It returns nil if it cannot.
	reweighted func(j parallel.Job, s sample) refitter
	// wide takes the place of reweighted and folds where there are many features.
	wide func(j parallel.Job, s sample) refitter
	// resampled prepares to predict the rows of s by fits on resamples of them.
	resampled func(j parallel.Job, s sample) resampled
	// isometric says that turning and moving the features changes no prediction.
	isometric bool
	// standardized are the shortcuts of the learner after [Standardized].
	standardized *shortcuts
}

// wideFeatures is where factoring and merging the folds begins to cost more than reading their rows.
const wideFeatures = 64

// fitter fits a model to a sample.
type fitter = func(j parallel.Job, s sample) (model, error)

// closedForm is a fit that can also predict each of its own rows by the others, or give NaN.
type closedForm interface {
	Predict(dst []float64, X [][]float64)
	LeaveOneOut(j parallel.Job, X [][]float64, y []float64) ([]float64, error)
}

// setFit makes l fit, and leave rows out, by a closed form.
func setFit[F closedForm](l *Learner, fit func(parallel.Job, sample) (F, error)) {
	l.fit = func(j parallel.Job, s sample) (model, error) {
		f, err := fit(j, s)
		if err != nil {
			return nil, err
		}
		return inChunks(f.Predict), nil
	}
	l.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) {
		f, err := fit(j.Part(0.5), s)
		if err != nil {
			return nil, err
		}
		return f.LeaveOneOut(j.Part(0.5), s.X, s.y)
	}
}

// model predicts rows that have been checked.
type model = func(j parallel.Job, X [][]float64) ([]float64, error)

// refitter fits on each row as often as it is counted, or once if counts is nil. It returns nil where it is unsure.
type refitter = func(counts []int) model

// resampled predicts by a fit on each row as often as it is counted.
type resampled = func(j parallel.Job, counts []int) ([]float64, error)

// inChunks makes a model that spreads its rows over the cores. Of nil it makes nil.
func inChunks(predict regression.Predictor) model {
	if predict == nil {
		return nil
	}
	return func(j parallel.Job, X [][]float64) ([]float64, error) {
		out := make([]float64, len(X))
		return out, j.Chunks(len(X), linalg.ChunkRows, func(lo, hi int) { predict(out[lo:hi], X[lo:hi]) })
	}
}
