package props

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact"
)

// ruling is what a classifier's claim allows, under one convention: for each test row, the classes that are right.
type ruling struct {
	convention string
	right      [][]float64
}

// rulings skips a case that is no input for the claim.
func rulings(s Subject, c Case) ([]ruling, error) {
	classes := distinct(c.Y)
	switch s.kind() {
	case "lda", "qda":
		return discriminantRulings(s.kind() == "qda", c)
	case "best-predictor":
		classes = []float64{-1, 1}
		if slices.ContainsFunc(slices.Concat(c.Y, slices.Concat(c.X...), slices.Concat(c.TestX...)), func(v float64) bool { return math.Abs(v) != 1 }) {
			return nil, ErrSkip
		}
	}
	learner, err := exact.ParseLearner(s.Claim)
	if err != nil {
		return nil, err
	}
	right := make([][]float64, len(c.TestX))
	for _, c := range firstColumns(s, c) {
		for _, class := range classes {
			wins, err := winsWhenFirst(learner, c, classes, class)
			if err != nil {
				return nil, err
			}
			for i := range right {
				if wins[i] || s.kind() == "knn" && neighboursTie(c, s.number(), c.TestX[i]) {
					right[i] = distinct(append(right[i], class))
				}
			}
		}
	}
	return []ruling{{right: right}}, nil
}

// winsWhenFirst reports for each test row whether the class wins or ties. The oracle
// gives ties to the smallest class, so this swaps the class with that one and asks.
// The rules that come here decide the same however often the rows are repeated.
func winsWhenFirst(learner exact.Learner, c Case, classes []float64, class float64) ([]bool, error) {
	y := slices.Clone(c.Y)
	for i, label := range y {
		switch label {
		case class:
			y[i] = classes[0]
		case classes[0]:
			y[i] = class
		}
	}
	model, err := learner.Fit(exactRows(c.X, y), rats(classes))
	if err != nil {
		return nil, err
	}
	wins := make([]bool, len(c.TestX))
	for i, x := range c.TestX {
		wins[i] = float(model(rats(x))) == classes[0]
	}
	return wins, nil
}

// firstColumns returns c with each column first in turn, for the rule whose ties go to the first.
func firstColumns(s Subject, c Case) []Case {
	cases := []Case{c}
	for j := 1; j < c.features() && s.kind() == "best-predictor"; j++ {
		turned := c.clone()
		for _, x := range slices.Concat(turned.X, turned.TestX) {
			x[0], x[j] = x[j], x[0]
		}
		cases = append(cases, turned)
	}
	return cases
}

// neighboursTie reports whether the k-th nearest row and the next are equally near x, up to rounding.
func neighboursTie(c Case, k int, x []float64) bool {
	distances := make([]float64, len(c.X))
	for i, row := range c.X {
		distances[i] = floats.Distance(row, x, 2)
	}
	slices.Sort(distances)
	return k < len(distances) && distances[k] <= distances[k-1]*(1+1e-9)
}

// discriminantMargin is how far a class's log posterior may trail the best and still count as a tie.
// Libraries treat posteriors within 1e-5 as equal.
const discriminantMargin = 1e-4

// discriminantRulings allows any class if a covariance is singular, unless that is only
// for a constant or copied feature: every generalised inverse then decides as if it were absent.
func discriminantRulings(quadratic bool, c Case) ([]ruling, error) {
	c = withoutPadding(c)
	classes, rows := distinct(c.Y), exactRows(c.Sample())
	var all []ruling
	for _, convention := range []string{"covariance with the degrees-of-freedom correction", "covariance divided by the row count"} {
		fit, err := exact.FitDiscriminant(rows, rats(classes), exact.DiscriminantOptions{Quadratic: quadratic, Uncorrected: len(all) == 1})
		if err != nil {
			return nil, err
		}
		r := ruling{convention: convention}
		for _, x := range c.TestX {
			r.right = append(r.right, leaders(fit, rats(x), classes))
		}
		all = append(all, r)
	}
	return all, nil
}

func leaders(fit *exact.Discriminant, x []*big.Rat, classes []float64) []float64 {
	if fit.Singular {
		return classes
	}
	scores := fit.Scores(x)
	best := slices.Max(scores)
	var right []float64
	for k, score := range scores {
		if score >= best-discriminantMargin {
			right = append(right, classes[k])
		}
	}
	return right
}

// withoutPadding drops the last feature if it is constant or a copy of the first, in the test rows too.
func withoutPadding(c Case) Case {
	all, last := slices.Concat(c.X, c.TestX), c.features()-1
	if last == 0 || len(distinct(column(all, last))) > 1 && !slices.Equal(column(all, 0), column(all, last)) {
		return c
	}
	c = c.clone()
	c.dropFeature(last)
	return c
}

// classify fits the subject and predicts the test rows. It skips a sample with one class, which few classifiers take.
func classify(s Subject, c Case) ([]float64, error) {
	if !multiples(c.Y, 1) || len(distinct(c.Y)) < 2 && s.kind() != "best-predictor" {
		return nil, ErrSkip
	}
	model, err := s.Func.(Fit)(c.Sample())
	if err != nil {
		return nil, err
	}
	return model(c.TestX)
}

func exactDecision(s Subject, c Case) ([]string, error) {
	allowed, err := rulings(s, c)
	if err != nil {
		return nil, err
	}
	got, err := classify(s, c)
	if err != nil {
		return nil, err
	}
	var matched []string
	var first *Finding
	for _, r := range allowed {
		if miss := r.judge(c, got); miss == nil {
			matched = append(matched, r.convention)
		} else if first == nil {
			first = miss
		}
	}
	if matched == nil {
		return nil, first
	}
	return matched, nil
}

func (r ruling) judge(c Case, got []float64) *Finding {
	for i, class := range got {
		if !slices.Contains(r.right[i], class) {
			return &Finding{
				Got:   fmt.Sprintf("class %s at x = %s", show(class), showAll(c.TestX[i])),
				Want:  "a class in " + showAll(r.right[i]),
				Cause: "the rule decides otherwise, however ties are broken",
			}
		}
	}
	return nil
}

func knownClasses(s Subject, c Case) error {
	got, err := classify(s, c)
	if err != nil {
		return err
	}
	classes := distinct(c.Y)
	for _, class := range got {
		if !slices.Contains(classes, class) {
			return &Finding{Got: "class " + show(class), Want: "a class in " + showAll(classes), Cause: "the prediction is no label of the sample; is a coding such as 0/1 assumed?"}
		}
	}
	return nil
}
