package exact

import "math/big"

// A Result holds the figures of a [Study]. Every expectation is over samples of N independent rows.
type Result struct {
	Method string // the method that ran

	Apparent Figure // the expected training error
	Risk     Figure // the expected loss on a fresh row
	Optimism Figure // Risk − Apparent

	// Refused is the probability of a sample that the learner refuses. If it is not zero, the other figures are
	// conditional on a sample that the learner accepts.
	Refused *big.Rat

	Decomposition *Decomposition // nil under zero-one loss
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
}

// An Outcome is one value of a sample's apparent error and of its model's risk.
type Outcome struct{ Apparent, Risk, Probability *big.Rat }

// squaredRisk returns E[(y − g(x))²], given E[g(x)] and E[g(x)²] at each input.
func (l *listing) squaredRisk(first, second []Figure) Figure {
	risk := exactly(new(big.Rat))
	for k := 0; k < len(l.rows); {
		i, mass, labels, squares := l.input[k], new(big.Rat), new(big.Rat), new(big.Rat)
		for ; k < len(l.rows) && l.input[k] == i; k++ {
			p, y := ratFrac(l.weights[k], l.total), l.rows[k].Y
			mass, labels, squares = ratAdd(mass, p), ratAdd(labels, ratMul(p, y)), ratAdd(squares, ratMul(p, ratMul(y, y)))
		}
		risk = risk.plus(second[i].times(mass).minus(first[i].times(ratAdd(labels, labels)).minus(exactly(squares))))
	}
	return risk
}

// decompose returns the decomposition, given E[g(x)] and E[g(x)²] at each input.
func (l *listing) decompose(first, second []Figure) *Decomposition {
	zero := exactly(new(big.Rat))
	d := &Decomposition{Terms{zero, zero, zero}, make([]InputTerms, len(l.inputs))}
	for i, x := range l.inputs {
		d.At[i] = InputTerms{X: x, Probability: new(big.Rat), MeanLabel: new(big.Rat), MeanPrediction: first[i]}
	}
	for k, row := range l.rows {
		at := &d.At[l.input[k]]
		at.Probability.Add(at.Probability, ratFrac(l.weights[k], l.total))
		at.MeanLabel.Add(at.MeanLabel, ratMul(ratFrac(l.weights[k], l.total), row.Y))
	}
	for i := range d.At {
		at := &d.At[i]
		at.MeanLabel.Quo(at.MeanLabel, at.Probability)
		at.Terms = Terms{zero, first[i].minus(exactly(at.MeanLabel)).squared(), varianceOf(first[i], second[i])}
	}
	for k, row := range l.rows {
		at := &d.At[l.input[k]]
		share := ratQuo(ratFrac(l.weights[k], l.total), at.Probability)
		at.Noise = at.Noise.plus(exactly(ratMul(share, Squared.Of(row.Y, at.MeanLabel))))
	}
	for _, at := range d.At {
		d.Noise = d.Noise.plus(at.Noise.times(at.Probability))
		d.Bias2 = d.Bias2.plus(at.Bias2.times(at.Probability))
		d.Variance = d.Variance.plus(at.Variance.times(at.Probability))
	}
	return d
}
