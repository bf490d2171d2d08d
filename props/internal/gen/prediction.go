package gen

import (
	"iter"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
)

// LabelsFor draws n labels for predictions of the given kind.
func (s *Source) LabelsFor(n int, takes metric.Kind) []float64 {
	if takes == metric.Numbers || takes == metric.Classes {
		return s.Targets(n, takes == metric.Classes)
	}
	return s.Labels(n, []float64{0, 1})
}

// Predicted draws rows whose first feature is a prediction of the label. Scores and probabilities take so many levels.
func Predicted(takes metric.Kind, rows Range, levels int) Draw {
	return func(s *Source) data.Case {
		n := s.Rows(rows)
		c := data.Case{X: Matrix(n, s.Features(Range{1, 2}), s.Whole(9)), Y: s.LabelsFor(n, takes)}
		guesses, skill, unit := slices.Clone(c.Y), Pick(s, 0, 0.3, 0.6), Pick(s, 0.5, 1, 8)
		if s.On == data.Degenerate && takes == metric.Classes {
			guesses = append(guesses, slices.Max(c.Y)+1) // a class that is only predicted
		}
		for i, x := range c.X {
			if x[0] = Pick(s, guesses...); s.Float64() < skill {
				x[0] = c.Y[i]
			}
			level := float64(s.IntN(levels/2)) + x[0]*float64(s.IntN(levels/2)) + 1
			switch {
			case takes == metric.Numbers:
				x[0] += unit * s.Small(9)()
			case takes == metric.Scores && unit != 1:
				x[0] = (level - float64(levels/2)) * unit
			case takes == metric.Scores: // shares of votes, which no short decimal holds
				x[0] = level / float64(levels+1)
			case takes == metric.Probabilities:
				x[0] = level / float64(levels)
			}
		}
		return c
	}
}

// Predictions are the kinds for code that scores predictions.
func Predictions(takes metric.Kind) []Kind {
	some, few := Predicted(takes, Range{12, 60}, 1024), Predicted(takes, Range{8, 14}, 16)
	kinds := []Kind{
		Ordinary("dozens of rows", some),
		Ordinary("many ties", Predicted(takes, Range{12, 40}, 8)),
		Degenerate("a tiny sample", Predicted(takes, Range{1, 6}, 8)),
		Degenerate("rare classes, other codings and zero weights", Predicted(takes, Range{6, 30}, 16)),
		Ordinary("hundreds of rows", Predicted(takes, Range{130, 400}, 1024)),
		Ordinary("thousands of rows", Repeated(few, 5000)),
		Extreme("very many rows", func(s *Source) data.Case { return Repeated(few, Pick(s, 300_000, 110_000))(s) }),
	}
	switch takes {
	case metric.Numbers:
		return append(kinds, Extreme("far offsets", Edited(few, func(_ *Source, c *data.Case) {
			c.Move(0, 1, 1e8)
			c.Move(c.Width(), 1, 1e8)
		})))
	case metric.Scores:
		return append(kinds, Extreme("scores that agree to nine digits", Edited(some, func(_ *Source, c *data.Case) {
			c.Move(0, 0x1p-30, 0.5)
		})))
	case metric.Probabilities:
		return append(kinds, Extreme("probabilities near 0 and 1", Edited(few, func(s *Source, c *data.Case) {
			c.Rewrite(0, func(v float64) float64 { return Pick(s, v, 0x1p-21, 0x1p-12, 1-0x1p-21) })
		})))
	}
	return kinds
}

// PatternRows is the number of rows up to which [Patterns] goes.
func PatternRows(takes metric.Kind) int {
	if takes == metric.Numbers || takes == metric.Classes {
		return 5
	}
	return 6
}

// Patterns yields every multiset of rows that differ in their labels and in the order and ties of their
// predictions, each in random order. Numbers and classes take three values.
func Patterns(s *Source, takes metric.Kind, rows int) iter.Seq[data.Case] {
	labels, levels, ranked := 2, 2, takes == metric.Scores || takes == metric.Probabilities
	if ranked {
		levels = rows
	} else if takes != metric.Binary {
		labels, levels = 3, 3
	}
	return func(yield func(data.Case) bool) {
		for n := 1; n <= rows; n++ {
			// Less 0, 1, …, n−1, the subsets of size n are the multisets of cells. A cell is a label and a level.
			for _, subset := range combin.Combinations(labels*levels+n-1, n) {
				var y, predictions []float64
				for _, cell := range Shuffle(s, data.Times(n, func(i int) int { return subset[i] - i })) {
					y, predictions = append(y, float64(cell%labels)), append(predictions, float64(cell/labels))
				}
				if takes == metric.Classes && !gapless(slices.Concat(y, predictions)) || ranked && !gapless(predictions) {
					continue
				}
				if ranked { // sixteenths include 0, 1 and the edges of bins
					values := data.Distinct(data.Floats(s.Perm(17)[:data.Levels(predictions)]))
					predictions = data.Map(predictions, func(rank float64) float64 { return values[int(rank)] / 16 })
				}
				if !yield(data.Case{X: data.AsRows(predictions), Y: y, Kind: "a small pattern", On: data.Degenerate}) {
					return
				}
			}
		}
	}
}

// gapless reports whether the values that occur are 0, 1, ….
func gapless(values []float64) bool { return data.Levels(values) == int(slices.Max(values))+1 }
