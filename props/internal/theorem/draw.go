package theorem

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// orderedLearners depend on the order of their rows, as no built-in learner does.
var orderedLearners = map[string]exact.Learner{
	"the mean that weighs row i by i": {Loss: exact.Squared, Fit: func(sample []row, _ vector) (exact.Model, error) {
		var labels frac.Average
		for i, z := range sample {
			labels.AddWeighted(z.Y, frac.Int(i+1))
		}
		return func(vector) fraction { return labels.Value() }, nil
	}},
	"the first label seen at x, or else the last of all": {Loss: exact.ZeroOne,
		Fit: func(sample []row, _ vector) (exact.Model, error) {
			sample = slices.Clone(sample)
			return func(x vector) fraction { return append(rowsAt(sample, x), sample[len(sample)-1])[0].Y }, nil
		}},
}

// rowsAt returns the rows whose input is x.
func rowsAt(rows []row, x vector) []row {
	return data.Filter(rows, func(z row) bool { return slices.CompareFunc(z.X, x, fraction.Cmp) == 0 })
}

// A form is a learner's name in which K, L or P stands for a number to draw.
var (
	builtInForms = exact.LearnerNames()
	allForms     = slices.Concat(builtInForms, slices.Sorted(maps.Keys(orderedLearners)))

	classifierForms = data.Filter(allForms, classifies)
	regressorForms  = slices.DeleteFunc(slices.Clone(allForms), classifies)
	// minimiserForms minimise the training error over a class that does not depend on the sample.
	minimiserForms = []string{"best-predictor", "majority", "histogram", "least-squares[:P]", "polynomial:K"}
)

// filled puts k in place of the letter in the form of a learner or an estimator.
func filled(form string, k int) string {
	number := ":" + strconv.Itoa(k)
	return strings.NewReplacer("[:P]", number, ":K", number, ":M", number, ":L", number+"/4").Replace(form)
}

func classifies(form string) bool {
	learner, ordered := orderedLearners[form]
	if !ordered {
		learner, _ = exact.ParseLearner(filled(form, 1))
	}
	return learner.Loss == exact.ZeroOne
}

// extent is a population's number of rows, with N and M. Listing every sample takes rowsᴺ fits.
type extent struct{ rows, n, m int }

var (
	listable = []extent{{4, 3, 2}, {6, 2, 2}, {3, 4, 3}, {5, 2, 1}, {5, 1, 3}}
	// unlisted suits a theorem that makes one fit of its own, and leaves the listing of samples to the oracle.
	unlisted = []extent{{6, 3, 2}, {7, 2, 2}, {5, 4, 3}, {8, 1, 1}}

	anyListable, anyUnlisted = populations(allForms, listable), populations(allForms, unlisted)
)

// populations has one kind of case for each learner. Its rows have so few inputs and labels that both repeat, and
// whole rows too.
func populations(forms []string, extents []extent) []gen.Kind {
	return data.Map(forms, func(form string) gen.Kind {
		return gen.Ordinary("a population for "+form, func(s *gen.Source) data.Case {
			e, feature, label := gen.Pick(s, extents...), s.Whole(3), s.Whole(9)
			values := []float64{label(), label() / 2, label() / 4}
			if classifies(form) {
				s.On = data.Degenerate // for every coding
				values = s.Classes(3)
			}
			if form == "best-predictor" {
				feature, values = s.OneOf(-1, 1), []float64{-1, 1}
			}
			inputs := gen.Matrix(e.rows/2+1+s.IntN(2), 2, feature)
			c := data.Case{N: e.n, M: e.m, Rule: filled(form, 1+s.IntN(2))}
			for i := range e.rows {
				c.X, c.Y = append(c.X, slices.Clone(inputs[i%len(inputs)])), append(c.Y, gen.Pick(s, values...))
			}
			return c
		})
	})
}

// withoutSignal pairs best-predictor with the population no-signal:m, for one of the given pairs of n and m.
func withoutSignal(sizes [][2]int) gen.Kind {
	return gen.Ordinary("no signal", func(s *gen.Source) data.Case {
		size := gen.Pick(s, sizes...)
		return data.Case{N: size[0], Features: size[1], Rule: "best-predictor"}
	})
}

func withFolds(_ *gen.Source, c *data.Case) { c.Folds, c.M = c.M, 0 }

// withOtherPopulation adds test rows, which mix the population's inputs and labels in other proportions.
func withOtherPopulation(s *gen.Source, c *data.Case) {
	for range 4 {
		c.TestX, c.TestY = append(c.TestX, slices.Clone(gen.Pick(s, c.X...))), append(c.TestY, gen.Pick(s, c.Y...))
	}
}

// withFairLabels gives each input the labels −1 and +1 equally often.
func withFairLabels(_ *gen.Source, c *data.Case) {
	c.Repeat = 2
	*c = c.Expanded()
	c.Y = slices.Repeat([]float64{-1, 1}, len(c.X)/2)
}

// withCoarseFirstFeature lets the first feature merge inputs that the second tells apart.
func withCoarseFirstFeature(_ *gen.Source, c *data.Case) {
	c.Rewrite(0, func(v float64) float64 { return min(max(v, 0), 1) })
}

// designs are samples for least squares, of full rank and not.
var designs = gen.Then([]gen.Kind{gen.Tiny, gen.Fractions, gen.Spanned, gen.Wide, gen.Offsets},
	func(_ *gen.Source, c *data.Case) { c.TestX, c.Rule = nil, "least-squares" })

// withEvenNoise keeps a few rows, and lists equally likely vectors of noise.
// Its values have equal variance. They are independent and skewed, or dependent though uncorrelated.
func withEvenNoise(s *gen.Source, c *data.Case) {
	scale, rows := gen.Pick(s, 1, 0.5, 3), gen.Pick(s, 3, 5)
	*c = c.Take(data.UpTo(min(len(c.X), rows)))
	if rows == 3 {
		c.Noise = data.Sequences([]float64{-scale, -scale, 2 * scale}, len(c.X))
		return
	}
	for row := range c.X {
		for _, move := range []float64{scale, -scale} {
			noise := make([]float64, len(c.X))
			noise[row] = move
			c.Noise = append(c.Noise, noise)
		}
	}
}
