package theorem

import (
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// meanLabel is μ(x).
func (s setting) meanLabel(x vector) fraction {
	return expected(rowsAt(s.rows, x), func(z row) fraction { return z.Y })
}

// squaredDistance is the mean of (f(x) − g(x))² over the rows.
func squaredDistance(rows []row, f, g exact.Model) fraction {
	return expected(rows, func(z row) fraction { return frac.Square(frac.Sub(f(z.X), g(z.X))) })
}

func sumOfTerms(t exact.Terms) fraction {
	return frac.Add(t.Noise.Rat(), frac.Add(t.Bias2.Rat(), t.Variance.Rat()))
}

func biasVarianceSum(s setting) {
	result, models := s.study(), s.models()
	for _, at := range result.Decomposition.At {
		equal(sumOfTerms(at.Terms), expected(models, s.over(rowsAt(s.rows, at.X)).risk),
			"the terms at an input do not add up to the expected loss there")
	}
	reports(result.Risk, sumOfTerms(result.Decomposition.Terms), "the terms do not add up to the risk")
}

func biasVarianceTerms(s setting) {
	got, models := s.study().Decomposition, s.models()
	predictions := func(x vector) vector { return data.Map(models, func(g exact.Model) fraction { return g(x) }) }
	meanPrediction := func(x vector) fraction { return mean(predictions(x)) }
	checkOn := func(rows []row, terms exact.Terms) {
		reports(terms.Noise, mean(s.losses(s.meanLabel, rows...)), "the noise is not Var(y | x)")
		reports(terms.Bias2, squaredDistance(rows, meanPrediction, s.meanLabel), "the bias² is not (E[g(x)] − μ(x))²")
		reports(terms.Variance, expected(rows, func(z row) fraction { return variance(predictions(z.X)) }),
			"the variance is not Var(g(x))")
	}
	total := zero
	for _, at := range got.At {
		rows := rowsAt(s.rows, at.X)
		checkOn(rows, at.Terms)
		equal(at.MeanLabel, s.meanLabel(at.X), "the mean label is not E[y | x]")
		reports(at.MeanPrediction, meanPrediction(at.X), "the mean prediction is not E[g(x)]")
		equal(at.Probability, divided(frac.Int(len(rows)), len(s.rows)),
			"the probability of an input is not its share of the rows")
		total = frac.Add(total, at.Probability)
	}
	equal(total, one, "the inputs are not listed once each")
	checkOn(s.rows, got.Terms)
}

// noise asks the oracle for the population's noise.
func (s setting) noise() fraction { return s.ask(s.design(1)).Decomposition.Noise.Rat() }

// oracleRisk asks the oracle for a model's risk.
func (s setting) oracleRisk(model exact.Model) fraction {
	return must(s.riskOf(s.population, model, s.learner.Loss))
}

// conditionalMean sets μ against a fitted model f.
func conditionalMean(s setting) {
	f := s.fixModel()
	equal(s.oracleRisk(s.meanLabel), s.noise(), "the risk of the conditional mean is not the noise")
	equal(s.oracleRisk(f), frac.Add(s.noise(), squaredDistance(s.rows, f, s.meanLabel)),
		"a model's risk is not the noise plus its squared distance from the conditional mean")
}

// featureLowersNoise hides the last feature.
func featureLowersNoise(s setting) {
	coarse := s.over(data.Map(s.rows, withoutLastFeature))
	explained := squaredDistance(s.rows, s.meanLabel, func(x vector) fraction { return coarse.meanLabel(x[:len(x)-1]) })
	equal(s.noise(), frac.Sub(coarse.noise(), explained), "the noise does not fall by what the feature explains")
}
