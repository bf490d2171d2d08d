package estimators

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A Simulation draws samples of N independent rows from a population, to learn how a learner and the estimates of its
// error behave. The risk of each fitted model is its mean loss, or other metric, over the whole population.
type Simulation struct {
	X          [][]float64
	Y, Weights []float64 // a row is drawn in proportion to its weight; nil weights are equal
	N, Samples int

	// Options are passed on to the estimators, and the seed also fixes the samples. Groups has an entry for each row of
	// the population. Copies is ignored.
	Options

	// Level is that of the intervals whose coverage is measured; 0 means 0.95. They are those of [Evaluate]. If Interval
	// is set, they are instead made by that method, as if the held-out errors were independent.
	Level    float64
	Interval *IntervalMethod

	PerInput bool // whether to fill in [Simulated].Inputs

	signs int // if not 0, rows are not drawn from X: they are so many random signs, and a random label
}

// NoSignal sets the population to d features and a label that are independent, and each −1 or +1 with equal
// probability. Past d = 8, the risk is measured on 256 random inputs with both labels, which is exact for a classifier.
func (s *Simulation) NoSignal(d int) {
	s.X, s.Y, s.Weights, s.signs = nil, nil, nil, d
	r := rand.New(stream(0, 0))
	for i := range 1 << min(d, 8) {
		x := randomSigns(r, d)
		for j := range min(d, 8) {
			x[j] = float64(i>>j&1)*2 - 1
		}
		s.X, s.Y = append(s.X, x, x), append(s.Y, -1, 1)
	}
}

// ParseEstimator is the function of that name, but it also reads "test:M", the metric on M further rows.
func (Simulation) ParseEstimator(name string) (Estimator, error) {
	if !strings.HasPrefix(name, "test:") {
		return ParseEstimator(name)
	}
	return parse[Estimator](map[string]any{"test:M": func(m int) Estimator {
		return Estimator{name: name, fresh: m, formula: onlySimulated, err: atLeast(1, m, "the number of test rows")}
	}}, "estimator", name)
}

func onlySimulated(*study) (float64, error) {
	return 0, errors.New("only a simulation has further rows")
}

// Inputs returns the number of distinct inputs in the population.
func (s Simulation) Inputs() int { return len(s.inputs()) }

// Forecast is the function of that name for a whole simulation.
func (s Simulation) Forecast(l Learner, estimators ...Estimator) Cost {
	shape := Shape{Rows: s.N, Features: len(s.X[0]), Classes: 2}
	cost, rows := Forecast(l, shape, s.Options, estimators...), float64(s.N)+float64(len(s.Y))
	for _, e := range estimators {
		rows += float64(e.fresh)
	}
	cost.Work = float64(s.Samples) * (cost.Work + 1e4 + rows*float64(10+shape.Features))
	cost.Memory += rows * float64(200+16*shape.Features)
	return cost
}

// Run applies all the estimators to the same samples. Its memory does not grow with their number.
func (s Simulation) Run(ctx context.Context, l Learner, estimators ...Estimator) (*Simulated, error) {
	p, err := s.population(ctx, l)
	if err != nil {
		return nil, err
	}
	var inputs []input
	if l.loss == Squared {
		inputs = s.inputs()
	}
	first := learnerColumns + len(estimators)*(estimatorColumns+len(estimators)) // the inputs' first column
	all, err := p.run(first+len(inputs), func(j parallel.Job, r *rand.Rand) ([]float64, error) {
		train := p.draw(r, s.N)
		t, err := p.train(j, l, train, train)
		if err != nil {
			return nil, err
		}
		estimates, err := t.estimates(r, train, estimators)
		observed := append(t.observe(), estimates...)
		for _, in := range inputs {
			observed = append(observed, t.predicted[in.row]-in.mean)
		}
		return observed, err
	})
	if err != nil {
		return nil, err
	}
	result := all.learner()
	result.Estimates, result.Best = all.estimators(len(estimators))
	if inputs != nil {
		result.Noise, result.Bias2, result.Variance = all.terms(inputs, first)
	}
	for i := 0; s.PerInput && i < len(inputs); i++ {
		at := SimulatedInput{X: s.X[inputs[i].row], Probability: inputs[i].weight, MeanLabel: inputs[i].mean}
		at.Noise, at.Bias2, at.Variance = all.terms(inputs[i:i+1], first+i)
		at.MeanPrediction = all.of(first+i, tally.mean)
		at.MeanPrediction.Value += at.MeanLabel
		result.Inputs = append(result.Inputs, at)
	}
	return result, nil
}

// Select fits every learner on each sample, and chooses the one that scores best on m further rows, or the first of
// those that tie. The result describes the winner, and its Apparent is the winning score.
func (s Simulation) Select(ctx context.Context, learners []Learner, m int) (*Simulated, error) {
	p, err := s.population(ctx, best(learners, s.Options, Apparent()))
	if err := cmp.Or(err, atLeast(1, m, "the number of validation rows")); err != nil {
		return nil, err
	}
	all, err := p.run(learnerColumns+len(learners), func(j parallel.Job, r *rand.Rand) ([]float64, error) {
		train, validation := p.draw(r, s.N), p.draw(r, m)
		var winner *trial
		won := make([]float64, len(learners))
		for i, l := range learners {
			t, err := p.train(j, l, train, validation)
			if err != nil {
				return nil, err
			}
			if i == 0 || l.loss.worseBy(winner.apparent, t.apparent) > 1e-12*math.Abs(winner.apparent) { // not by rounding
				clear(won)
				winner, won[i] = t, 1
			}
		}
		return append(winner.observe(), won...), nil
	})
	if err != nil {
		return nil, err
	}
	result := all.learner()
	for i := range learners {
		result.Chosen = append(result.Chosen, all.of(learnerColumns+i, tally.mean))
	}
	return result, nil
}

// worseBy returns how much worse a is than b.
func (loss Loss) worseBy(a, b float64) float64 {
	return loss.metric().Regret(a) - loss.metric().Regret(b)
}
