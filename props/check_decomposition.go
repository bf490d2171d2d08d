package props

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"pgregory.net/rapid"
)

// decompositionSamples have test inputs outside the sample. For a subject that
// reports noise they repeat unevenly, in any order, and may share a first feature.
func decompositionSamples(s Subject) Inputs {
	sample := func(rows, inputs span) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			c, r := s.probeSample(t, s.Shape.rows(rows).draw(t), ""), even(t)
			d := c.features()
			for i := range inputs.draw(t) {
				x, times := vector(d, func() float64 { return float64(i) }), 1
				x[0] = float64(len(c.X) + i/d)
				if s.Claim == "noise" {
					times += r.IntN(4)
				}
				c.TestX = append(c.TestX, cloneRows(slices.Repeat([][]float64{x}, times))...)
			}
			r.Shuffle(len(c.TestX), func(i, j int) { c.TestX[i], c.TestX[j] = c.TestX[j], c.TestX[i] })
			c.TestY = s.targets(t, r, len(c.TestX))
			return c
		}
	}
	return kinds(sample(span{3, 8}, span{2, 4}), sample(span{beyondChance, beyondChance + 5}, span{1, 9}))
}

func decompose(s Subject, c Case) (Terms, *probe, []*probeFit, error) {
	p, err := newProbe(s, c)
	if err != nil {
		return Terms{}, nil, nil, err
	}
	if s.Claim != "noise" && len(p.index) < len(c.X)+len(c.TestX) {
		return Terms{}, nil, nil, ErrSkip
	}
	var got Terms
	fits, err := p.record(func(model Fit, sample Case) (err error) {
		got, err = s.Func.(DecompositionFunc)(model, sample.X, sample.Y, c.TestX, c.TestY)
		return err
	})
	return got, p, fits, err
}

func termsAddUp(s Subject, c Case) error {
	got, _, _, err := decompose(s, c)
	if err != nil {
		return err
	}
	if sum := got.Noise + got.Bias2 + got.Variance; !near(sum, got.Total) {
		return &Finding{
			Got:   fmt.Sprintf("noise %s + bias² %s + variance %s = %s", decimal(got.Noise), decimal(got.Bias2), decimal(got.Variance), decimal(sum)),
			Want:  "the total, " + decimal(got.Total),
			Cause: "the terms do not add up",
		}
	}
	return nil
}

// terms computes the total, noise, bias² and variance over some fits, each from its definition.
func (p *probe) terms(fits []*probeFit) [4]*big.Rat {
	labels := map[int][]*big.Rat{}
	for i, input := range p.testRows() {
		labels[input] = append(labels[input], rat(p.c.TestY[i]))
	}
	var total, noise, bias2, variance average
	for input, ys := range labels {
		predictions, weight := make([]*big.Rat, len(fits)), whole(len(ys))
		for b, f := range fits {
			prediction, sum := p.prediction(f, input), 0.0
			for _, y := range ys {
				sum += Squared.of(prediction, float(y))
			}
			predictions[b] = rat(prediction)
			total.addWeighted(quo(rat(sum), weight), weight)
		}
		meanLabel, labelVariance := moments(ys)
		meanPrediction, predictionVariance := moments(predictions)
		noise.addWeighted(labelVariance, weight)
		bias2.addWeighted(square(sub(meanPrediction, meanLabel)), weight)
		variance.addWeighted(predictionVariance, weight)
	}
	return [4]*big.Rat{total.value(), noise.value(), bias2.value(), variance.value()}
}

func termsRecomputed(s Subject, c Case) error {
	got, p, fits, err := decompose(s, c)
	if err != nil {
		return err
	}
	if len(c.X) >= beyondChance && !slices.ContainsFunc(fits, func(f *probeFit) bool { return f.hash != fits[0].hash }) {
		return &Finding{Got: "every fit on the same rows", Want: "fits on different samples", Cause: "the variance cannot show without new training sets"}
	}
	if len(parts(fits)) == 0 {
		return ErrSkip
	}
	var first error
	for _, reading := range readings(fits) {
		err := sameTerms(got, p.terms(reading))
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return p.explain(first, fits, p.testRows())
}

// testRows returns the probe's number for each test row. Equal inputs have one number.
func (p *probe) testRows() []int {
	rows := make([]int, len(p.c.TestX))
	for i, x := range p.c.TestX {
		rows[i], _ = p.row(x)
	}
	return rows
}

func sameTerms(got Terms, want [4]*big.Rat) error {
	for i, v := range [4]float64{got.Total, got.Noise, got.Bias2, got.Variance} {
		if name := [4]string{"total", "noise", "bias²", "variance"}[i]; !near(v, float(want[i])) {
			return &Finding{Got: name + " " + decimal(v), Want: fraction(want[i]), Cause: "the " + name + " is not what its definition gives for the model's predictions"}
		}
	}
	return nil
}
