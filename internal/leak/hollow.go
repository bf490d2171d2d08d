package leak

import (
	"fmt"
	"math"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A study can stay at or below chance for a reason that says nothing of its honesty. The checks in this file find
// such studies. They can only keep a study from passing, so they leave the bound on false alarms as it is.

// maxTries limits the runs in which a study can clear itself of one doubt.
const maxTries = 3

// mayOversample reports whether the study seems to balance the classes of its test set, as oversampling before the
// split does. A score must then be held to the chance level of equal classes, which may be far easier to beat than
// the table's. Such a study beats that level on noise, and falls back to it when the features say nothing.
// A study whose test set has the table's shares stays far from that level, whichever class it then predicts.
func (s *Shuffles) mayOversample(d *design) bool {
	even, _ := Shuffled(s.Metric, Levels(s.Labels), d.testSize)
	gain := even.Gain(d.Mean())
	return s.Classes && even.Gain(d.Chance) > 0.2*even.MaxGain() && gain > 0.1*even.MaxGain() &&
		!data.Any(maxTries, func(int) bool { return math.Abs(even.Gain(s.score(s.flatten()))) > gain/2 })
}

// mayLackTestSet reports whether the study seems to score its training rows, with a model too simple to gain much by
// that. Such a study is no worse than chance on noise, and has the same real score in any order of the rows.
// So has an honest one that splits by groups or by time, and one whose real score is trivial.
func (s *Shuffles) mayLackTestSet(d *design, real float64) bool {
	differs := func(score float64) bool { return math.Abs(score-real) > 1e-9*d.MaxGain() }
	return s.Groups == nil && !s.inPlace && d.limit(0.1) > -d.rounding-1e-9 && differs(d.Mean()) && !d.perfect(real) &&
		!data.Any(maxTries, func(int) bool { return differs(s.score(s.everyColumn(copies(s.order())))) })
}

// readsLabels makes sure that the score depends on the labels. With one label throughout, a study that reads them
// fails, or scores perfectly, or scores no better than chance and otherwise than before.
func (s *Shuffles) readsLabels(real float64) error {
	d, score := s.shuffled, s.onOneLabel()
	if d.resembles(score) && !d.perfect(score) && (d.Gain(score) > 0 || score == real && score != 0) {
		return fmt.Errorf("its score ignores the labels: it is %.4g even when every %s is the same", score, s.Names[s.Label])
	}
	if d.perfect(real) && d.perfect(score) && d.resembles(s.score(s.everyColumn(constant(Cell{New, math.NaN()})))) {
		return fmt.Errorf("its score ignores the labels: it is %.4g even when the file is empty", real)
	}
	return nil
}
