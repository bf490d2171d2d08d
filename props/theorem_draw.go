package props

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact"
)

// orderedLearners depend on the order of their rows, as no built-in learner does.
var orderedLearners = map[string]exact.Learner{
	"the mean that weighs row i by i": {Loss: exact.Squared, Fit: func(sample []exact.Row, _ []*big.Rat) (exact.Model, error) {
		var labels average
		for i, z := range sample {
			labels.addWeighted(z.Y, whole(i+1))
		}
		mean := labels.value()
		return func([]*big.Rat) *big.Rat { return mean }, nil
	}},
	"the first label seen at x, or else the last of all": {Loss: exact.ZeroOne, Fit: func(sample []exact.Row, _ []*big.Rat) (exact.Model, error) {
		sample = slices.Clone(sample)
		return func(x []*big.Rat) *big.Rat { return append(rowsAt(sample, x), sample[len(sample)-1])[0].Y }, nil
	}},
}

// rowsAt returns the rows whose input is x.
func rowsAt(rows []exact.Row, x []*big.Rat) []exact.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(z exact.Row) bool { return slices.CompareFunc(z.X, x, (*big.Rat).Cmp) != 0 })
}

// A form is a learner's name in which K, L or P stands for a number to draw.
var (
	builtInForms = exact.LearnerNames()
	allForms     = slices.Concat(builtInForms, slices.Sorted(maps.Keys(orderedLearners)))
	// minimiserForms minimise the training error over a class that owes nothing to the sample.
	minimiserForms = []string{"best-predictor", "majority", "histogram", "least-squares[:P]", "polynomial:K"}
)

// filled puts k in place of the letter in the form of a learner or an estimator.
func filled(form string, k int) string {
	number := ":" + strconv.Itoa(k)
	return strings.NewReplacer("[:P]", number, ":K", number, ":M", number, ":L", number+"/4").Replace(form)
}

func formLoss(form string) exact.Loss {
	if learner, ok := orderedLearners[form]; ok {
		return learner.Loss
	}
	if learnerLoss(filled(form, 1)) == ZeroOne {
		return exact.ZeroOne
	}
	return exact.Squared
}

func formsUnder(loss exact.Loss) []string {
	return slices.DeleteFunc(slices.Clone(allForms), func(form string) bool { return formLoss(form) != loss })
}

// extent is a population's number of rows, with N and M. Listing every sample takes rowsᴺ fits.
type extent struct{ rows, n, m int }

var (
	listable = []extent{{4, 3, 2}, {6, 2, 2}, {3, 4, 3}, {5, 2, 1}, {5, 1, 3}}
	// unlisted suits a theorem that makes one fit of its own, and leaves the listing of samples to the oracle.
	unlisted = []extent{{6, 3, 2}, {7, 2, 2}, {5, 4, 3}, {8, 1, 1}}
)

// drawPopulation draws rows from so few inputs and labels that both repeat, and whole rows too.
func drawPopulation(t *rapid.T, form string, e extent) Case {
	r := even(t)
	feature, label := spread(r, 3), spread(r, 9)
	values := []float64{label(), label() / 2, label() / 4}
	if formLoss(form) == exact.ZeroOne {
		values = Shape{}.classes(t, 3)
	}
	if form == "best-predictor" {
		feature, values = func() float64 { return float64(2*r.IntN(2) - 1) }, []float64{-1, 1}
	}
	inputs := matrix(e.rows/2+1+r.IntN(2), 2, feature)
	c := Case{N: e.n, M: e.m, Rule: filled(form, 1+r.IntN(2))}
	for i := range e.rows {
		c.X, c.Y = append(c.X, slices.Clone(inputs[i%len(inputs)])), append(c.Y, values[r.IntN(len(values))])
	}
	return c
}

// forOracle gives the inputs to the oracle, and none to a subject that only has its role.
func forOracle(inputs ...Inputs) func(Subject) Inputs {
	return func(s Subject) Inputs {
		if _, ok := s.Func.(oracle); !ok {
			return nil
		}
		return slices.Concat(inputs...)
	}
}

// populations has one kind of case for each learner. The twists then edit the case.
func populations(forms []string, extents []extent, twists ...func(*rapid.T, *Case)) Inputs {
	return mapped(forms, func(form string) *rapid.Generator[Case] {
		return rapid.Custom(func(t *rapid.T) Case {
			c := drawPopulation(t, form, pick(t, extents...))
			for _, twist := range twists {
				twist(t, &c)
			}
			return c
		})
	})
}

// noSignalPopulations pairs best-predictor with no-signal:M.
func noSignalPopulations(extents ...extent) Inputs {
	return kinds(func(t *rapid.T) Case {
		e := pick(t, extents...)
		return Case{N: e.n, M: e.m, Rule: "best-predictor"}
	})
}

// withOtherPopulation adds test rows, which mix the population's inputs and labels in other proportions.
func withOtherPopulation(t *rapid.T, c *Case) {
	r := even(t)
	for range 4 {
		c.TestX, c.TestY = append(c.TestX, slices.Clone(c.X[r.IntN(len(c.X))])), append(c.TestY, c.Y[r.IntN(len(c.Y))])
	}
}

// withFairLabels gives each input the labels −1 and +1 equally often.
func withFairLabels(_ *rapid.T, c *Case) {
	c.Y = slices.Concat(slices.Repeat([]float64{-1}, len(c.X)), slices.Repeat([]float64{1}, len(c.X)))
	c.X = cloneRows(slices.Concat(c.X, c.X))
}

// withCoarseFirstFeature lets the first feature merge inputs that the second tells apart.
func withCoarseFirstFeature(_ *rapid.T, c *Case) {
	c.rewrite(0, func(v float64) float64 { return min(max(v, 0), 1) })
}

// designs are samples for least squares, of full rank and not.
func designs(twists ...func(*rapid.T, *Case)) Inputs {
	g := regression{}
	return mapped([]func(*rapid.T) Case{g.tiny, g.fractions, g.redundant, g.wide, g.offsets}, func(draw func(*rapid.T) Case) *rapid.Generator[Case] {
		return rapid.Custom(func(t *rapid.T) Case {
			c := draw(t)
			c.TestX, c.Rule = nil, "least-squares"
			for _, twist := range twists {
				twist(t, &c)
			}
			return c
		})
	})
}

// withEvenNoise keeps a few rows, and lists in TestY equally likely vectors of noise, one value a row.
// Its values have equal variance. They are independent and skewed, or dependent though uncorrelated.
func withEvenNoise(t *rapid.T, c *Case) {
	scale, independent := pick(t, 1, 0.5, 3), pick(t, false, true)
	n := min(len(c.X), 5)
	if independent {
		n = min(n, 3)
	}
	c.X, c.Y = c.X[:n], c.Y[:n]
	if independent {
		for _, noise := range samples([]float64{-scale, -scale, 2 * scale}, n) {
			c.TestY = append(c.TestY, noise...)
		}
		return
	}
	for i := range 2 * n { // one row moves, up or down
		noise := make([]float64, n)
		noise[i/2] = scale * float64(1-i%2*2)
		c.TestY = append(c.TestY, noise...)
	}
}
