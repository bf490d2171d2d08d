package estimators

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Figure is the result of a simulation, with its Monte Carlo standard error. Either is NaN if it is undefined.
type Figure struct{ Value, StdErr float64 }

// Simulated holds the figures of a [Simulation]. They are averages over the samples that the learner could fit.
type Simulated struct {
	Apparent, Risk Figure
	Optimism       Figure // how much better the apparent figure is than the risk
	Refused        Figure // the share of samples on which the fit, or its apparent figure, is undefined
	Refusal        error  // why a fit or an estimate was undefined on one of the samples, or nil

	Noise, Bias2, Variance Figure           // the terms of the risk, only under squared loss
	Inputs                 []SimulatedInput // likewise, and only if PerInput is set

	Estimates []SimulatedEstimate

	// Best lists the estimator of least MSE, and any that a paired test at the 1% level does not show to be worse.
	Best []int

	Chosen []Figure // only from [Simulation.Select]: how often each learner wins
}

// A SimulatedInput holds the terms of the risk at one of the population's distinct inputs.
type SimulatedInput struct {
	X                                      []float64
	Probability, MeanLabel                 float64
	MeanPrediction, Noise, Bias2, Variance Figure
}

// A SimulatedEstimate describes an estimate T of R, the risk of the model that is fitted on the same sample.
type SimulatedEstimate struct {
	Mean, Variance Figure // of T
	Bias, MSE      Figure // the means of T − R and of its square
	Excess         Figure // the MSE minus that of the estimator whose MSE is least, on the samples that both accept
	Coverage       Figure // how often T's interval holds R, among the samples on which it has one
	Refused        Figure // the share of samples on which T is undefined; the other figures leave those out
}

// Each sample gives a row of observations, which are NaN where they are undefined. These are its first columns.
// Those of each estimator follow, and then one for each input.
const (
	drawnColumn = iota // always 1
	apparentColumn
	riskColumn
	optimismColumn
	learnerColumns
)

// The columns of one estimator. For each estimator in turn, one more holds the difference of their squared errors.
const (
	estimateColumn = iota
	errorColumn
	coveredColumn
	estimatorColumns
)

// A tally sums up a column over some samples.
type tally struct{ n, sum, squares float64 }

func (t *tally) add(v float64) {
	if !math.IsNaN(v) {
		t.n, t.sum, t.squares = t.n+1, t.sum+v, t.squares+v*v
	}
}

func (t tally) plus(o tally, times float64) tally {
	return tally{t.n + times*o.n, t.sum + times*o.sum, t.squares + times*o.squares}
}

func (t tally) mean() float64       { return t.sum / t.n }
func (t tally) meanSquare() float64 { return t.squares / t.n }
func (t tally) variance() float64   { return max(0, t.squares-t.sum*t.mean()) / (t.n - 1) }

// squaredMean has no bias: the square of a mean is too large by the variance of that mean, so that is taken off.
func (t tally) squaredMean() float64 { return (t.sum*t.sum - t.squares) / (t.n * (t.n - 1)) }

// batches holds the tallies of all the samples, and for each batch of samples those without that batch.
type batches struct {
	total   []tally
	without [][]tally
	refusal error
}

// figure returns a function of the tallies. Its standard error is the jackknife's: with f_b the value without batch b
// of B, the variance is (B − 1)/B · Σ (f_b − f̄)². All figures use the same batches, so differences are paired.
func (all batches) figure(f func(tallies []tally) float64) Figure {
	var values []float64
	for _, tallies := range all.without {
		values = append(values, f(tallies))
	}
	figure := Figure{f(all.total), stat.PopStdDev(values, nil) * math.Sqrt(float64(len(values)-1))}
	if figure.StdErr < 1e-13*math.Abs(figure.Value) { // it is only rounding
		figure.StdErr = 0
	}
	return figure
}

// of returns a statistic of one column.
func (all batches) of(column int, statistic func(tally) float64) Figure {
	return all.figure(func(tallies []tally) float64 { return statistic(tallies[column]) })
}

func (all batches) learner() *Simulated {
	return &Simulated{
		Apparent: all.of(apparentColumn, tally.mean), Risk: all.of(riskColumn, tally.mean),
		Optimism: all.of(optimismColumn, tally.mean), Refused: all.refused(riskColumn), Refusal: all.refusal,
	}
}

// refused is the share of the samples on which a column is undefined.
func (all batches) refused(column int) Figure {
	return all.figure(func(tallies []tally) float64 { return 1 - tallies[column].n/tallies[drawnColumn].n })
}

func (all batches) estimators(count int) (estimates []SimulatedEstimate, best []int) {
	first := func(k int) int { return learnerColumns + k*(estimatorColumns+count) }
	least, lowest := 0, math.Inf(1)
	for k := range count {
		if mse := all.total[first(k)+errorColumn].meanSquare(); mse < lowest {
			least, lowest = k, mse
		}
	}
	// The test is two-sided, which allows for having picked the least MSE.
	t := distuv.StudentsT{Sigma: 1, Nu: float64(len(all.without) - 1)}.Quantile(0.995)
	for k := range count {
		estimate, miss := first(k)+estimateColumn, first(k)+errorColumn
		e := SimulatedEstimate{
			Mean: all.of(estimate, tally.mean), Variance: all.of(estimate, tally.variance),
			Bias: all.of(miss, tally.mean), MSE: all.of(miss, tally.meanSquare),
			Excess:   all.of(first(k)+estimatorColumns+least, tally.mean),
			Coverage: all.of(first(k)+coveredColumn, tally.mean), Refused: all.refused(estimate),
		}
		if !math.IsNaN(e.MSE.Value) && !(e.Excess.Value > t*e.Excess.StdErr+1e-9*e.MSE.Value) {
			best = append(best, k)
		}
		estimates = append(estimates, e)
	}
	return estimates, best
}

// terms returns the terms of the risk, averaged over some inputs. From first on, each has a column that holds its
// prediction minus its mean label.
func (all batches) terms(inputs []input, first int) (noise, bias2, variance Figure) {
	overInputs := func(term func(input, tally) float64) Figure {
		return all.figure(func(tallies []tally) float64 {
			var mean average
			for i, in := range inputs {
				mean.add(term(in, tallies[first+i]), in.weight)
			}
			return mean.mean()
		})
	}
	return overInputs(func(in input, _ tally) float64 { return in.noise }),
		overInputs(func(_ input, t tally) float64 { return t.squaredMean() }),
		overInputs(func(_ input, t tally) float64 { return t.variance() })
}
