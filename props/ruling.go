package props

import (
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
)

// ruling is what a classifier's claim allows on a sample, under one convention.
type ruling struct {
	convention string
	classes    []float64
	open       bool // any class is allowed at every x
	allows     func(x []float64, class float64) bool
}

// right lists the classes that are allowed at x: one, or several at a tie.
func (r ruling) right(x []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(r.classes), func(class float64) bool { return !r.allows(x, class) })
}

// classifiable reports whether c is an input for the claim. Few classifiers take a sample of one class.
func classifiable(s Subject, c Case) bool {
	if s.kind() == "best-predictor" {
		all := slices.Concat(c.Y, slices.Concat(c.X...), slices.Concat(c.TestX...))
		return !slices.ContainsFunc(all, func(v float64) bool { return math.Abs(v) != 1 })
	}
	return multiples(c.Y, 1) && len(distinct(c.Y)) > 1
}

// rulings returns one ruling for each accepted convention. c must be classifiable.
func rulings(s Subject, c Case) ([]ruling, error) {
	if s.kind() == "lda" || s.kind() == "qda" {
		return discriminantRulings(s.kind() == "qda", c)
	}
	learner, err := exact.ParseLearner(s.Claim)
	if err != nil {
		return nil, err
	}
	classes, leaders := distinct(c.Y), 1
	if s.kind() == "best-predictor" {
		classes, leaders = []float64{-1, 1}, c.features()
	}
	var rules []func([]float64) float64
	for j := range leaders {
		for _, class := range classes {
			rule, err := favouring(learner, c, classes, class, j)
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule)
		}
	}
	return []ruling{{classes: classes, allows: func(x []float64, class float64) bool {
		return slices.ContainsFunc(rules, func(rule func([]float64) float64) bool { return rule(x) == class }) ||
			s.kind() == "knn" && slices.Contains(classes, class) && neighboursTie(c, s.number(), x)
	}}}, nil
}

// favouring returns the exact rule with ties going to the given class and feature.
// The oracle gives them to the first of each, so these swap places with the first.
// The learners that come here decide the same however often the rows are repeated.
func favouring(learner exact.Learner, c Case, classes []float64, class float64, feature int) (func([]float64) float64, error) {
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
		swapped := rats(x)
		swapped[0], swapped[feature] = swapped[feature], swapped[0]
		return swapped
	}
	rows := make([]exact.Row, len(c.X))
	for i, x := range c.X {
		rows[i] = exact.Row{X: swapFeature(x), Y: rat(swapClass(c.Y[i]))}
	}
	model, err := learner.Fit(rows, rats(classes))
	return func(x []float64) float64 { return swapClass(float(model(swapFeature(x)))) }, err
}

// neighboursTie reports whether the k-th nearest row and the next are equally near x,
// to the four digits at which some libraries call it a tie.
func neighboursTie(c Case, k int, x []float64) bool {
	distances := make([]float64, len(c.X))
	for i, row := range c.X {
		distances[i] = floats.Distance(row, x, 2)
	}
	slices.Sort(distances)
	return k < len(distances) && distances[k] <= distances[k-1]*(1+1e-4)
}

// discriminantMargin is how far a class's log posterior may trail the best and still count as a tie.
// Libraries treat posteriors within 1e-5 as equal.
const discriminantMargin = 1e-4

// discriminantRulings allows any class if a covariance is singular, unless that is only for a constant
// or copied last feature: every generalised inverse then decides as if the feature were absent.
func discriminantRulings(quadratic bool, c Case) ([]ruling, error) {
	all, d := slices.Concat(c.X, c.TestX), c.features()
	if last := column(all, d-1); d > 1 && (len(distinct(last)) == 1 || slices.Equal(last, column(all, 0))) {
		d--
		c = c.clone()
		c.dropFeature(d)
	}
	classes, rows := distinct(c.Y), exactRows(c.Sample())
	var rulings []ruling
	for i, convention := range []string{"covariance with the degrees-of-freedom correction", "covariance divided by the row count"} {
		fit, err := exact.FitDiscriminant(rows, rats(classes), exact.DiscriminantOptions{Quadratic: quadratic, Uncorrected: i == 1})
		if err != nil {
			return nil, err
		}
		rulings = append(rulings, ruling{convention, classes, fit.Singular, func(x []float64, class float64) bool {
			k := slices.Index(classes, class)
			return k >= 0 && (fit.Singular || float(fit.Predict(rats(x[:d]))) == class || fit.Scores(rats(x[:d]))[k] >= -discriminantMargin)
		}})
	}
	return rulings, nil
}
