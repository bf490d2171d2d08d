package leak

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A study that scores something other than the label as the table has it can beat chance without a leak.
// The controls in this file take away one thing at a time. A gain that does not answer as a leak's does is undecided.

// A control is a change of a design, under which a leak's gain must stay or must go.
type control struct {
	draw     func() Edit
	null     Null
	stays    bool
	same     bool   // the gain must not grow either
	optional bool   // the study may refuse it
	words    string // what is changed, and what else would explain the gain
}

// explain returns the reason, if there is one, why the gain that was proved on d need not be a leak.
func (s *Shuffles) explain(d *design) string {
	if !s.Classes {
		if score := s.onOneLabel(); d.Gain(score) > 0 && !d.perfect(score) {
			return "it beats chance even when all labels are the same, so it may score something made from them"
		}
	}
	for _, c := range s.controls(d) {
		switch share, err := s.remaining(d, c); {
		case err == nil && (c.stays != (share > 0.5) || c.same && share > 1.5):
			return c.words
		case err != nil && !c.optional, errors.Is(err, ErrBudget):
			return fmt.Sprint("a control run gave no score: ", err)
		}
	}
	return ""
}

func (s *Shuffles) controls(d *design) []control {
	if d != s.shuffled {
		return []control{{
			draw: func() Edit { return s.drawLabels(data.UpTo(len(s.Labels))) }, null: d.Null,
			words: "it does as well if each row has its own label, so the groups are not the cause. Try without --group",
		}}
	}
	controls := []control{{
		draw: s.scramble, null: d.Null, stays: true,
		words: "the gain goes when each column is shuffled alone, so the script may score another column too",
	}}
	// Nothing but a leak predicts random classes perfectly, though a precision of 0/0 may be counted as 1.
	if !s.Classes || !d.perfect(d.Mean()) || s.Metric.Name == "precision" {
		plain := len(Levels(s.Labels)) == 2 && !slices.ContainsFunc(s.Labels, math.IsNaN)
		sure := s.Classes && (!byShares(s.Metric) || plain && s.Metric.Name == "accuracy") // of the chance level
		controls = append(controls, control{
			draw: s.flatten, null: d.Null, optional: sure && !d.Constant(),
			words: "the gain stays when the features say nothing. So the script may just as well drop, merge or " +
				"transform labels, score another class than --positive, or be lucky with its seeds",
		})
	}
	if s.Classes {
		return controls
	}
	// No feature predicts the sum of itself and a label of ±size, or the ratio of the two.
	size := math.Ceil(1000 * data.Largest(Levels(s.Labels)))
	null, _ := Shuffled(s.Metric, []float64{-size, size}, d.testSize) // two labels suit any metric of numbers
	return append(controls, control{
		draw: func() Edit {
			e, order := s.shuffle(), s.order()
			e[s.Label] = func(row int) Cell { return Cell{New, size * float64(2*(order[row]%2)-1)} }
			return e
		}, null: null, stays: true, same: true,
		words: "the gain changes with the scale of the labels, so the script may predict a ratio or a difference",
	})
}

// remaining is the share of d's gain that remains under a control. It repeats the run while the share may well lie
// on either side of a half. The error is that of a study that refuses the first run.
func (s *Shuffles) remaining(d *design, c control) (share float64, err error) {
	gain := d.Gain(d.Mean())
	for runs := 1.0; runs <= 4; runs++ {
		r := s.Study(c.draw())[0]
		if r.Err != nil && runs == 1 {
			return 0, r.Err
		} else if r.Err != nil {
			break
		}
		share += (c.null.Gain(r.Score)/c.null.MaxGain()*d.MaxGain()/gain - share) / runs
		if math.Abs(share-0.5)*gain > 1.5*stat.StdErr(stat.StdDev(d.Scores, nil), runs) {
			break
		}
	}
	return share, nil
}

// scramble is a shuffle in which no two features stay together.
func (s *Shuffles) scramble() Edit {
	e, order := s.shuffle(), s.order()
	for _, j := range s.Features {
		shift := s.Rand.IntN(len(order))
		e[j] = func(row int) Cell { return Cell{From: order[(row+shift)%len(order)]} }
	}
	return e
}

// flatten is a shuffle in which the features say next to nothing, and have no gaps. Each keeps two values,
// since many a study fails on a constant column, and all have the second in the same quarter of the rows.
func (s *Shuffles) flatten() Edit {
	e, order := s.shuffle(), s.order()
	for _, j := range s.Features {
		values := s.Column(j).Values
		first := max(slices.IndexFunc(values, known), 0)
		other := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v-values[first]) > 0 })
		e[j] = func(row int) Cell { return Cell{From: []int{first, max(other, first)}[order[row]%4/3]} }
	}
	return e
}

// onOneLabel is the score when every row has the median label.
func (s *Shuffles) onOneLabel() float64 {
	levels := Levels(s.Labels)
	return s.score(Edit{s.Label: constant(Cell{From: slices.Index(s.Labels, levels[(len(levels)-1)/2])})})
}

func constant(cell Cell) func(int) Cell { return func(int) Cell { return cell } }
