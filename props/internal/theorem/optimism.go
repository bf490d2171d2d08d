package theorem

import (
	"math/big"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

var zero, half, one = frac.Int(0), big.NewRat(1, 2), frac.Int(1)

func symmetric(s setting) bool { return s.learner.Symmetric }

func minimiser(s setting) bool {
	kind, _, _ := strings.Cut(s.Rule, ":")
	return slices.ContainsFunc(minimiserForms, func(form string) bool { return strings.HasPrefix(form, kind) })
}

// minimiserOptimism finds the least risk in the class by fitting the population itself.
func minimiserOptimism(s setting) {
	result, least := s.study(), s.trainingError()
	atMost(result.Apparent.Rat(), least, "the expected training error is above the least risk in the class")
	atMost(least, result.Risk.Rat(), "the least risk in the class is above the learner's")
	atMost(zero, result.Optimism.Rat(), "the optimism is negative")
}

func fixedRuleOptimism(s setting) {
	model := s.fixModel()
	result := s.study()
	reports(result.Apparent, s.risk(model), "the expected training error of a fixed rule is not its risk")
	reports(result.Optimism, zero, "a fixed rule has optimism")
}

// correctionUnbiased takes the optimism from one study, and each sample's errors from another.
func correctionUnbiased(s setting) {
	known := s.study()
	var corrected, risk frac.Average
	for _, o := range s.joint().Joint {
		corrected.AddWeighted(frac.Add(o.Apparent, known.Optimism.Rat()), o.Probability)
		risk.AddWeighted(o.Risk, o.Probability)
	}
	equal(&risk.Weight, one, "the probabilities of the outcomes do not add up to 1")
	reports(known.Risk, &risk.Sum, "the risks of the outcomes do not average to the risk")
	equal(&corrected.Sum, &risk.Sum, "the corrected training error is biased")
}

// fairLabels reports whether a classifier meets two classes that are equally likely at every input.
func fairLabels(s setting) bool {
	classes := s.population.Classes()
	return s.learner.Loss == exact.ZeroOne && len(classes) == 2 &&
		data.All(s.rows, func(z row) bool { return s.meanLabel(z.X).Cmp(mean(classes)) == 0 })
}

func noSignalRisk(s setting) {
	const cause = "a model's risk is not that of a guess"
	result := s.joint()
	for _, o := range result.Joint {
		equal(o.Risk, half, cause)
	}
	reports(result.Risk, half, cause)
}

func noSignal(s setting) bool { return s.Features > 0 }

// bestPredictorOptimism lists the n·m products y·x_j, which are independent fair signs.
func bestPredictorOptimism(s setting) {
	sums := data.Map(data.Sequences([]float64{-1, 1}, s.N), floats.Sum)
	largest := mean(frac.Each(data.Map(data.Sequences(sums, s.Features), data.Largest)))
	reports(s.study().Optimism, divided(largest, 2*s.N), "the optimism is not E[max |S_j|]/2n")
}
