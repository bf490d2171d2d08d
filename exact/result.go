package exact

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Result holds the figures of a [Study]. Every expectation is over samples of N independent rows.
type Result struct {
	Method string // the method that ran

	Apparent Figure // the expected training error
	Risk     Figure // the expected loss on a fresh row
	Optimism Figure // Risk − Apparent

	// Refused is the probability of a sample that the learner refuses. If it is not zero, the other figures are
	// conditional on a sample that the learner accepts.
	Refused *big.Rat

	Decomposition *Decomposition // nil unless the loss is squared
	Estimates     []Estimate     // one for each of Study.Estimators
	Joint         []Outcome      // if Study.Joint is set; sorted by apparent error, then by risk
}

// Terms are the parts of the risk under squared loss. μ(x) is the mean label at x, and g the fitted model.
type Terms struct {
	Noise    Figure // E[(y − μ(x))²]
	Bias2    Figure // (E[g(x)] − μ(x))²
	Variance Figure // E[(g(x) − E[g(x)])²]
}

// A Decomposition gives the terms averaged over x, and at each of [Population.Inputs].
type Decomposition struct {
	Terms
	At []InputTerms
}

// InputTerms are the terms at one input.
type InputTerms struct {
	X              []*big.Rat
	Probability    *big.Rat
	MeanLabel      *big.Rat // μ(x)
	MeanPrediction Figure   // E[g(x)]
	Terms
}

// An Estimate describes an estimator T of R(g), the risk of the model fitted on the same whole sample.
type Estimate struct {
	Estimator string
	Mean      Figure // E[T]
	Bias      Figure // E[T − R(g)]
	Variance  Figure // E[(T − E[T])²]
	MSE       Figure // E[(T − R(g))²]

	// Refused is the probability that refusals leave T or R(g) undefined. The figures are conditional on the contrary,
	// and are unset if Refused is 1.
	Refused *big.Rat

	// OutOfReach is empty unless Variance and MSE are unset for want of a method within the limits, and then says why.
	// That happens only to K-fold, whose mean and bias need no more than the risk does.
	OutOfReach string
}

// An Outcome is one value of a sample's apparent error and of its model's risk.
type Outcome struct{ Apparent, Risk, Probability *big.Rat }

// result returns the figures that follow from a method's moments.
func (s *Study) result(method string, m *study.Moments) *Result {
	r := &Result{Method: method, Refused: cmp.Or(m.Refused, new(big.Rat))}
	if m.First != nil {
		m.Risk, r.Decomposition = s.Population.decompose(m.First, m.Second)
	}
	r.Apparent, r.Risk, r.Optimism = Figure(m.Apparent), Figure(m.Risk), Figure(m.Risk.Minus(m.Apparent))
	for i, e := range m.Estimates {
		r.Estimates = append(r.Estimates, Estimate{
			Estimator: s.Estimators[i].name, Refused: cmp.Or(e.Refused, new(big.Rat)),
			Mean: Figure(e.Mean), Bias: Figure(e.Bias), Variance: Figure(e.Variance), MSE: Figure(e.MSE),
		})
	}
	for _, outcome := range m.Joint {
		r.Joint = append(r.Joint, Outcome(outcome))
	}
	return r
}

// decompose returns the risk under squared loss and its terms, each from its own definition, given E[g(x)] and E[g(x)²]
// at each input.
func (p *Population) decompose(first, second []arith.Bounds) (arith.Bounds, *Decomposition) {
	zero := arith.Exactly(new(big.Rat))
	risk, noise, bias2, variance := zero, zero, zero, zero
	labels, probabilities, d := p.table.Labels(), p.Probabilities(), new(Decomposition)
	for from, to := 0, 0; from < len(labels); from = to {
		i, mass, sum, squares, spread := p.table.Input[from], new(big.Rat), new(big.Rat), new(big.Rat), new(big.Rat)
		for ; to < len(labels) && p.table.Input[to] == i; to++ {
			weighed := arith.Mul(probabilities[to], labels[to])
			mass, sum, squares = arith.Add(mass, probabilities[to]), arith.Add(sum, weighed), arith.Add(squares, arith.Mul(weighed, labels[to]))
		}
		mean := arith.Quo(sum, mass)
		for k := from; k < to; k++ {
			spread.Add(spread, arith.Mul(probabilities[k], Squared.Of(labels[k], mean)))
		}
		bias2Here, varianceHere := first[i].Minus(arith.Exactly(mean)).Squared(), arith.Variance(first[i], second[i])
		terms := Terms{Figure(arith.Exactly(arith.Quo(spread, mass))), Figure(bias2Here), Figure(varianceHere)}
		d.At = append(d.At, InputTerms{p.Inputs()[i], mass, mean, Figure(first[i]), terms})
		risk = risk.Plus(second[i].Times(mass).Minus(first[i].Times(arith.Add(sum, sum)).Minus(arith.Exactly(squares))))
		noise, bias2, variance = noise.Plus(arith.Exactly(spread)), bias2.Plus(bias2Here.Times(mass)), variance.Plus(varianceHere.Times(mass))
	}
	d.Terms = Terms{Figure(noise), Figure(bias2), Figure(variance)}
	return risk, d
}

// A Figure is a number known to lie in [Low, High]. Nearly always the two are equal, and the figure is exact.
// They are proven bounds where the fraction would be longer than [Limits.Bits].
type Figure struct{ Low, High *big.Rat }

// Exact reports whether f is a single fraction.
func (f Figure) Exact() bool { return f.Low != nil && arith.Cmp(f.Low, f.High) == 0 }

// Rat returns the fraction, or nil if f is only bounded.
func (f Figure) Rat() *big.Rat {
	if f.Exact() {
		return f.Low
	}
	return nil
}

// Float64 returns the float64 nearest to the middle of f, or NaN if f is unset.
func (f Figure) Float64() float64 {
	if f.Low == nil {
		return math.NaN()
	}
	middle := f.Low
	if !f.Exact() {
		middle = arith.Quo(arith.Add(f.Low, f.High), arith.Rat(2))
	}
	value, _ := middle.Float64()
	return value
}

// String returns the fraction, such as "3/8", or the bounds as "[low, high]".
func (f Figure) String() string {
	switch {
	case f.Low == nil:
		return "<nil>"
	case f.Exact():
		return f.Low.RatString()
	}
	return fmt.Sprintf("[%s, %s]", f.Low.RatString(), f.High.RatString())
}
