package probe

import (
	"cmp"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Terms is a decomposition's answer.
type Terms struct{ Total, Noise, Bias2, Variance float64 }

// Decompose checks each term against its definition, under any reading of the record.
func (r Record) Decompose(answer Terms, digits check.Digits) error {
	if len(r.c.X) >= BeyondChance && data.All(r.Fits, func(f *Fit) bool { return f.hash == r.Fits[0].hash }) {
		return check.Broken("every fit on the same rows", "fits on different samples",
			"the variance cannot show without new training sets")
	}
	if len(r.Parts()) == 0 {
		return check.ErrSkip
	}
	inputs, _ := r.rows(r.c.TestX) // equal inputs have one number
	var first error
	for _, fits := range r.readings() {
		matches := func(name string, got float64, want fraction) error {
			_, err := digits.Match(name, got, check.Candidates{{Value: want}},
				check.Sum(want, float64(len(fits))), check.Sum(want, float64(len(inputs))))
			return err
		}
		noise, bias2, variance := r.terms(fits, inputs)
		err := cmp.Or(matches("total", answer.Total, frac.Add(noise, frac.Add(bias2, variance))),
			matches("noise", answer.Noise, noise), matches("bias²", answer.Bias2, bias2),
			matches("variance", answer.Variance, variance))
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return r.explain(first, inputs)
}

// terms returns the noise, the bias² and the variance of some fits, as means over the test rows. As they are exact,
// their sum is the mean squared error.
func (r Record) terms(fits []*Fit, inputs []int) (_, _, _ fraction) {
	labels := map[int][]float64{}
	for i, input := range inputs {
		labels[input] = append(labels[input], r.c.TestY[i])
	}
	var noise, bias2, variance frac.Average
	for input, ys := range labels {
		predictions, weight := data.Map(fits, func(f *Fit) float64 { return r.prediction(f, input) }), frac.Int(len(ys))
		meanLabel, labelVariance := frac.Moments(frac.Each(ys))
		meanPrediction, predictionVariance := frac.Moments(frac.Each(predictions))
		noise.AddWeighted(labelVariance, weight)
		bias2.AddWeighted(frac.Square(frac.Sub(meanPrediction, meanLabel)), weight)
		variance.AddWeighted(predictionVariance, weight)
	}
	return noise.Value(), bias2.Value(), variance.Value()
}
