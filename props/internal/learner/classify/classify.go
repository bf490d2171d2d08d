// Package classify gives the classes that a rule allows in exact arithmetic, under each accepted convention.
package classify

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Rule returns one reading of a sample for each accepted convention, or skips a sample that it does not take.
type Rule func(c data.Case, digits check.Digits) ([]Reading, error)

// Reading is what a rule allows on a sample, under one convention.
type Reading struct {
	Convention string
	Open       bool                        // any class is allowed at every x
	Allowed    func(x []float64) []float64 // one class, or several at a tie
	Posterior  func(x []float64) []float64 // by Bayes' rule, if the rule has one
}

// Vote is the oracle's learner of the given name, with ties going to any class.
func Vote(name string) Rule {
	return func(c data.Case, _ check.Digits) ([]Reading, error) { return anyTie(name, c, data.Distinct(c.Y), 1) }
}

// BestPredictor lets ties go to any sign and any feature.
func BestPredictor(c data.Case, _ check.Digits) ([]Reading, error) {
	cells := slices.Concat(c.Y, slices.Concat(c.X...), slices.Concat(c.TestX...))
	if !data.All(cells, func(v float64) bool { return math.Abs(v) == 1 }) {
		return nil, check.ErrSkip
	}
	return anyTie("best-predictor", c, []float64{-1, 1}, c.Width())
}

// Neighbours allows any class where the k-th nearest row and the next are equally
// near, to the four digits at which some libraries call it a tie.
func Neighbours(k int) Rule {
	return func(c data.Case, digits check.Digits) ([]Reading, error) {
		c = c.Expanded()
		readings, err := Vote(fmt.Sprint("knn:", k))(c, digits)
		return []Reading{{Allowed: func(x []float64) []float64 {
			distances := data.Map(c.X, func(row []float64) float64 { return floats.Distance(row, x, 2) })
			if slices.Sort(distances); k < len(distances) && distances[k] <= distances[k-1]*(1+digits.Margin(1e-4)) {
				return data.Distinct(c.Y)
			}
			return readings[0].Allowed(x)
		}}}, err
	}
}

// anyTie fits a learner once with each class, and each of so many features, put first, where the oracle sends ties.
// Repeating every row changes no vote.
func anyTie(name string, c data.Case, classes []float64, features int) ([]Reading, error) {
	learner, err := exact.ParseLearner(name)
	if err != nil {
		return nil, err
	}
	var rules []func(x []float64) float64
	for feature := range features {
		for _, class := range classes {
			swapClass := func(label float64) float64 {
				switch label {
				case class:
					return classes[0]
				case classes[0]:
					return class
				}
				return label
			}
			swapFeature := func(x []float64) []*big.Rat {
				swapped := frac.Each(x)
				swapped[0], swapped[feature] = swapped[feature], swapped[0]
				return swapped
			}
			rows := data.Times(len(c.X), func(i int) exact.Row {
				return exact.Row{X: swapFeature(c.X[i]), Y: frac.Of(swapClass(c.Y[i]))}
			})
			model, err := learner.Fit(rows, frac.Each(classes))
			if err != nil {
				return nil, err
			}
			rules = append(rules, func(x []float64) float64 { return swapClass(frac.Float(model(swapFeature(x)))) })
		}
	}
	return []Reading{{Allowed: func(x []float64) []float64 {
		return data.Distinct(data.Map(rules, func(rule func([]float64) float64) float64 { return rule(x) }))
	}}}, nil
}

// Discriminant allows any class if a covariance is singular, unless that is only for a constant
// or copied last feature: every generalised inverse then decides as if the feature were absent.
func Discriminant(quadratic bool) Rule {
	return func(c data.Case, digits check.Digits) ([]Reading, error) {
		c = c.Expanded()
		all, d := slices.Concat(c.X, c.TestX), c.Width()
		if last := data.Column(all, d-1); d > 1 && (data.Levels(last) == 1 || slices.Equal(last, data.Column(all, 0))) {
			d--
			c.X = data.Map(c.X, func(x []float64) []float64 { return x[:d] })
		}
		// A log posterior this near the best is a tie. Libraries treat posteriors within 1e-5 as equal.
		margin := 10 * digits.Margin(1e-5)
		classes, rows := data.Distinct(c.Y), frac.Rows(c.X, c.Y)
		var readings []Reading
		for i, convention := range []string{
			"covariance with the degrees-of-freedom correction", "covariance divided by the row count",
		} {
			fit, err := exact.FitDiscriminant(rows, frac.Each(classes),
				exact.DiscriminantOptions{Quadratic: quadratic, Uncorrected: i == 1})
			if err != nil {
				return nil, err
			}
			allowed := func(x []float64) []float64 {
				if fit.Singular {
					return classes
				}
				scores := fit.Scores(frac.Each(x[:d]))
				return data.Take(classes, data.Where(len(classes), func(k int) bool { return scores[k] >= -margin }))
			}
			posterior := func(x []float64) []float64 {
				p := data.Map(fit.Scores(frac.Each(x[:d])), math.Exp)
				return floats.ScaleTo(p, 1/floats.Sum(p), p)
			}
			readings = append(readings, Reading{convention, fit.Singular, allowed, posterior})
		}
		return readings, nil
	}
}
