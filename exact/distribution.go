package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Distribution is the joint distribution of an estimate T and of R(g), the risk of the model fitted on the same whole
// sample. If the learner refuses some samples, it is conditional on both being defined.
type Distribution struct {
	Estimator string
	Points    []Point // sorted by estimate, then by risk

	// Trials is the number of rows that the estimator holds out, if T is the share of errors among them.
	// It is 0 for the apparent error, for a bootstrap, and for any loss but zero-one.
	Trials int
}

// A Point is one value of an estimate and of the risk. Its fields Estimate, Risk and Probability are fractions.
type Point = study.Point

// Distributions returns the distribution of each of the study's Estimators. It fits every sample, whatever the Method.
func (s Study) Distributions(ctx context.Context) ([]Distribution, error) {
	if len(s.Estimators) == 0 {
		return nil, errors.New("the study has no estimator to give the distribution of")
	}
	fits, err := s.fitEverySample(ctx, 0)
	if err != nil {
		return nil, err
	}
	var distributions []Distribution
	for i, e := range s.Estimators {
		points, err := fits.Distribution(ctx, i)
		if err != nil {
			return nil, err
		}
		distributions = append(distributions, Distribution{e.Name, points, s.Trials(e)})
	}
	fits.Pool.Meter.Finish()
	return distributions, nil
}

// Trials returns what [Distribution.Trials] would be for the estimator.
func (s Study) Trials(e Estimator) int {
	if s.Learner.Loss != ZeroOne {
		return 0
	}
	return e.HeldOut(s.N)
}

// Coverage returns the probability that the interval from the held-out errors contains R(g).
// The interval takes the errors for independent trials at that rate, which in cross-validation they are not.
func (d Distribution) Coverage(interval Interval) (*big.Rat, error) {
	switch {
	case interval == nil:
		return nil, errors.New("no interval given")
	case d.Trials == 0:
		return nil, fmt.Errorf("an interval needs a count of held-out errors, which %s does not give", d.Estimator)
	case len(d.Points) == 0:
		return nil, fmt.Errorf("%s is never defined: %w", d.Estimator, ErrRefused)
	}
	covered := new(big.Rat)
	for _, p := range d.Points {
		errs := arith.Mul(p.Estimate, arith.Rat(d.Trials))
		if interval(int(errs.Num().Int64()), d.Trials, p.Risk) {
			covered.Add(covered, p.Probability)
		}
	}
	return covered, nil
}

// IntervalNames lists the names that [ParseInterval] accepts.
func IntervalNames() []string { return []string{"wald", "wilson", "clopper-pearson"} }

// ParseInterval returns the named interval at a confidence level such as 95/100. The normal quantile of [Wald] and
// [Wilson] is irrational, so they take it as a float64, which needs a level of at most 1 − 10⁻⁹.
func ParseInterval(name string, level *big.Rat) (Interval, error) {
	switch {
	case !slices.Contains(IntervalNames(), name):
		return nil, fmt.Errorf("unknown interval %.40q; choose from wald, wilson, clopper-pearson", name)
	case level == nil || level.Sign() <= 0 || level.Cmp(big.NewRat(1e9-1, 1e9)) > 0:
		return nil, errors.New("the confidence level must be above 0 and at most 0.999999999, such as 0.95")
	case name == "clopper-pearson":
		return ClopperPearson(level)
	}
	rough, _ := level.Float64()
	z := new(big.Rat).SetFloat64(math.Sqrt2 * math.Erfinv(rough))
	if name == "wald" {
		return Wald(z)
	}
	return Wilson(z)
}
