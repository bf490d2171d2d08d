package estimators

import (
	"context"
	"errors"
	"fmt"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/neighbors"
)

// Terms splits a squared error: Total = Noise + Bias2 + Variance. Each term comes
// from its own definition, averaged over the test rows.
type Terms struct {
	Total    float64 // the mean loss over the refits
	Noise    float64 // of a label about the mean test label at its input
	Bias2    float64 // of the mean prediction about that mean label
	Variance float64 // of a prediction about the mean prediction
}

// Decompose refits a regressor on bootstrap resamples of (X, y) and splits its
// error on the test rows. Noise shows only where test inputs repeat; at an input
// that occurs once it is counted in Bias2.
func Decompose(
	ctx context.Context, l Learner, X [][]float64, y []float64, testX [][]float64, testY []float64, opt Options,
) (Terms, error) {
	j, s, err := l.start(ctx, X, y, opt)
	if err != nil {
		return Terms{}, err
	}
	if err = checkData(testX, testY, l.missing); err == nil {
		err = checkRows(testX[:1], len(X[0]), l.missing)
	}
	if err != nil {
		return Terms{}, fmt.Errorf("test set: %w", err)
	}
	if l.loss != Squared {
		return Terms{}, prefix(l.name, errors.New("the decomposition is for squared loss"))
	}

	inputs, of := neighbors.Distinct(testX, len(X[0]))
	labels, predictions := make([]running, len(inputs)), make([]running, len(inputs))
	for i, input := range of {
		labels[input].add(testY[i], 1)
	}
	var t Terms
	_, err = eachResample(j, l, s, inputs, opt, func(_ []int, predicted []float64) (func(), error) {
		return func() {
			for input, p := range predicted {
				predictions[input].add(p, 1)
			}
			t.Total += Squared.metric().Of(testY, linalg.Pick(predicted, of), nil).Mean / float64(opt.resamples())
		}, nil
	})
	if err != nil {
		return Terms{}, prefix(l.name, err)
	}
	for input, label := range labels {
		p, share := predictions[input], label.n/float64(len(testY))
		bias := (p.first - label.first) + (p.mean - label.mean)
		t.Noise += share * label.variance()
		t.Bias2 += share * bias * bias
		t.Variance += share * p.variance()
	}
	j.Finish()
	return t, nil
}
