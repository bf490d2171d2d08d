package learner

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

const (
	signalRows, leastSignalRows = 120, 40
	signalGap                   = 8   // between the low and the high values of the feature that has the signal
	mostLossLeft                = 0.9 // of the least that a model has without that feature
)

var plainSignal = law{
	Name:      "plain-signal",
	Statement: "Where one feature alone gives the label, a learner does clearly better than any that ignores it.",
	Assumptions: "The learner is no declared baseline. It must remove a tenth of such a model's least loss, " +
		"on a gap of 8 in a feature whose noise is at most 1.",
	Applies: func(s *subject) bool { return s.learns && s.Shape.MostRows() >= leastSignalRows },
	Kinds: func(*subject) []gen.Kind {
		return data.Map([]int{3, 8}, func(width int) gen.Kind {
			return gen.Ordinary("a signal in each feature in turn", func(r *gen.Source) data.Case {
				return data.Case{Features: r.Features(gen.Between(width, width)), Seed: r.Uint64()}
			})
		})
	},
	Cases: 2,
	Check: func(s *subject, c data.Case) error {
		if c.Features < 1 || !s.Shape.AllowsFeatures(c.Features) {
			return check.ErrSkip
		}
		rows := gen.Between(signalRows, signalRows).Within(s.Shape.MinRows, s.Shape.MaxRows).Lo
		for j := range min(c.Features, 8) {
			if err := s.learnsFrom(signalIn(j, rows, c.Features, s.Classes(), c.Seed), j); err != nil {
				return err
			}
		}
		return nil
	},
}

// signalIn draws a sample whose label depends on feature j alone, which is low in one half of the rows and high in
// the other. The test rows are pairs that differ only there: a row of the sample, and the same in the other half.
func signalIn(j, rows, width int, classes bool, seed uint64) (c data.Case) {
	r := rand.New(rand.NewPCG(seed, uint64(j)))
	inHalf := func(x []float64, half int) ([]float64, float64) {
		x = slices.Clone(x)
		x[j] = float64(int(x[j])%2 + half*signalGap)
		if classes {
			return x, float64(half)
		}
		return x, 2 + 2*x[j]
	}
	for i, place := range r.Perm(rows) {
		noise := gen.Vector(width, func() float64 { return float64(r.IntN(4)) })
		x, y := inHalf(noise, place%2)
		c.X, c.Y = append(c.X, x), append(c.Y, y)
		if i < leastSignalRows {
			twin, label := inHalf(noise, 1-place%2)
			c.TestX, c.TestY = append(c.TestX, x, twin), append(c.TestY, y, label)
		}
	}
	return c
}

// learnsFrom checks that the mean loss on the test rows is below that of a model which gives both rows of a pair the
// best single prediction. No model that ignores feature j does better than that one.
func (s *subject) learnsFrom(c data.Case, j int) error {
	predictions, err := s.predict(c, likeliestClass)
	if err != nil {
		return err
	}
	loss, blind := 0.0, 0.5
	if !s.Classes() {
		blind = signalGap * signalGap // the two labels of a pair are twice the gap apart
	}
	for i, y := range c.TestY {
		loss += s.RowLoss(y, predictions[i]) / float64(len(c.TestY))
	}
	if loss <= mostLossLeft*blind {
		return nil
	}
	finding := check.Broken(
		fmt.Sprintf("a mean loss of %.4g on %d test rows", loss, len(c.TestY)),
		fmt.Sprintf("at most %.4g, as ignoring x%d can reach %v", mostLossLeft*blind, j, blind),
		"a plain signal is not learnt; if that is meant, claim baseline-"+s.Claim)
	finding.Input = fmt.Sprintf("%d rows, in which only x%d bears on the label. The first are\n%s",
		len(c.X), j, data.Case{X: c.X[:6], Y: c.Y[:6]}.Table())
	return finding
}
