package leak

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

// A Budget limits the runs of no-signal.
type Budget struct {
	Runs  int
	Batch int  // the runs between two looks at the bet
	Brief bool // another law has failed, so a design that shows nothing in its first runs gets no more
}

// Judge runs the study on labels with no signal. Its score on the real table was real.
// An error means that the score owes nothing to the labels of the table.
func (s *Shuffles) Judge(real float64, b Budget) (r Result, err error) {
	if proved := s.play(b); proved != nil {
		r = s.failure(proved)
	} else {
		r = s.unproved(real)
	}
	// A real score far from all the others shows that the study reads its labels.
	if d := s.shuffled; len(d.Scores) >= 3 && d.resembles(real) {
		err = s.readsLabels(real)
	}
	for _, d := range s.designs {
		r.Noise = append(r.Noise, Noise{d.name, d.Chance, append([]float64{}, d.Scores...), d.Refused, d.testSize})
	}
	return r, err
}

// play runs the study in batches, and returns the design on which optimism is proved, or nil.
// A design that is new, or whose bet is winning, goes first. The others take turns.
func (s *Shuffles) play(b Budget) *design {
	turn := func(d *design) int {
		if d.Evidence() < 0 {
			return d.Runs()
		}
		return 0
	}
	left := b.Runs - 4 // the rest are kept for the controls, of which classes need fewer
	if s.Classes {
		left += 2
	}
	for ; left > 0; left -= b.Batch {
		open := slices.DeleteFunc(slices.Clone(s.designs), func(d *design) bool {
			return b.Brief && turn(d) > 0 || d.Enough() || d.Refused > 2*len(d.Scores)+b.Batch
		})
		if len(open) == 0 {
			break
		}
		d := slices.MinFunc(open, func(d, e *design) int { return turn(d) - turn(e) })
		// A study that refuses rows in another order, as one of a series may, gets them in their own.
		s.inPlace = s.inPlace || d.Refused > 0 && d.Scores == nil
		for _, r := range s.Study(data.Times(min(b.Batch, left), func(int) Edit { return d.draw() })...) {
			d.Add(r)
		}
		if d.Proved() {
			return d
		}
	}
	return nil
}

// failure judges a design on which optimism is proved. That is a leak unless a control finds another explanation.
func (s *Shuffles) failure(d *design) Result {
	f := &Finding{
		Kind: "optimism", Columns: []string{},
		Cause: "the score beats chance on labels with no signal, so the labels that it is taken on inform it",
		Got:   fmt.Sprintf("a mean %s of %.4g on labels with no signal", s.Metric.Name, d.Mean()),
		Want:  fmt.Sprintf("no better than chance, %.4g", d.Chance),
	}
	if d != s.shuffled {
		f.Kind, f.Cause = "group", "a group is on both sides of the split"
	}
	if reason := s.explain(d); reason != "" {
		return Undecided(NoSignal, fmt.Sprintf("the script has %s, where chance is %.4g. That may be a leak, but %s",
			f.Got, d.Chance, reason))
	}
	return Result{Law: NoSignal, Verdict: verdict.Fail, Finding: f}
}

// unproved judges a study whose scores prove no optimism. It passes unless there is a reason for doubt.
func (s *Shuffles) unproved(real float64) Result {
	bound := 0.0
	for _, d := range s.designs {
		if reason := s.doubt(d, real); reason != "" {
			return Undecided(NoSignal, reason)
		}
		bound = max(bound, d.Bound())
	}
	return Result{Law: NoSignal, Verdict: verdict.Pass, Bound: &bound}
}

// resembles reports whether a score could be one more of d's.
func (d *design) resembles(score float64) bool {
	return math.Abs(score-d.Mean()) <= max(6*stat.StdDev(d.Scores, nil), d.Gain(d.Mean())/2, 1e-9*d.MaxGain())
}

// doubt says why d's scores, which prove no leak, make no pass either. It is empty if they do.
func (s *Shuffles) doubt(d *design, real float64) string {
	even := 1 / float64(len(Levels(s.Labels)))
	guess := map[string]float64{"roc-auc": 0.5, "accuracy": even, "balanced-accuracy": even}[s.Metric.Name]
	const hint = "; is the number that was read that metric? --pattern says where the score is"
	mean := fmt.Sprintf("the mean %s on labels with no signal is %.4g", s.Metric.Name, d.Mean())
	switch {
	case d.Refused > len(d.Scores):
		return fmt.Sprintf("the script gave no score in %d of %d runs on labels with no signal: %v",
			d.Refused, d.Runs(), d.Refusal)
	case len(d.Scores) < 3:
		return ErrBudget.Error()
	case d.BeatsChance():
		return fmt.Sprintf("%s where chance is %.4g, but the runs do not prove a leak. "+
			"Give more --runs, or the real share of a test set with --test-size", mean, d.Chance)
	case d.Bound() >= d.MaxGain():
		return "the scores on labels with no signal vary too much to tell; --runs gives more"
	case d.Mean() < 0.6*guess && guess > 0:
		return mean + ", far below a guess" + hint
	case d != s.shuffled:
	case s.Classes && !d.resembles(real) && d.Gain(d.Mean())-d.Gain(real) > d.MaxGain()/4:
		return mean + ", better than on the real ones" + hint
	case s.mayOversample(d):
		return mean + ". That is no better than chance for the file's classes, but the test set seems to have equal " +
			"ones, so oversampling before the split could hide in it. roc-auc and balanced-accuracy would show that"
	case s.mayLackTestSet(d, real):
		return mean + ", no worse than chance, and the real score is the same in any order of the rows. " +
			"So the script may have no test set. If it splits by groups, name them with --group"
	}
	return ""
}
