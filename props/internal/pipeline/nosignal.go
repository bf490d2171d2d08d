package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// study is a workflow, or a pipeline with a split and a loss, as the law no-signal sees both.
type study struct {
	*run.Prepared
	report    func(data.Case) (float64, error) // its score on a table
	ownSplits bool                             // it is a workflow
	optimism  float64                          // the most that any case has not ruled out

	// Each case sets these.
	gen.Noise
	metric metric.Metric
	random *rand.Rand
}

var noSignalLaw = run.Law[*study]{
	Name: leak.NoSignal,
	Statement: "On labels with no signal, a study is no better than chance on average in at least one of two " +
		"settings: with independent labels, or with fixed class counts.",
	Assumptions: "A split either ignores the labels, or is stratified and ignores the features. A stratified test " +
		"set holds a tenth of the rows or more, and its share of a rare class is within 10% of the sample's. " +
		"A prediction does not depend on its row's place in such a set. With groups, a group stays on one side. " +
		"A metric that is no mean over rows is taken on each test set, of a tenth of the rows or more, " +
		"and not pooled over folds. A false alarm has probability below 1e-9.",
	Kinds: func(s *study) []gen.Kind { return data.Map(s.noises(), gen.Noise.Kind) },
	Cases: 1,
	Check: noSignal,
}

// noises are the designs for s. Rare classes and groups leak only into a study that makes its own splits.
func (s *study) noises() []gen.Noise {
	return data.Filter(gen.Noises, func(d gen.Noise) bool {
		return d.Share == 0.5 && !d.Grouped ||
			s.ownSplits && (d.Grouped && s.Groups || d.Share < 0.5 && s.Classes())
	})
}

// lossMetrics are the metrics that the losses go by. An error rate is 1 − accuracy.
var lossMetrics = map[check.Loss]string{check.Squared: "mse", check.Absolute: "mae", check.ZeroOne: "accuracy"}

const (
	noiseAlarm = 1.6e-10 // of one design, of which there are six
	noiseCalls = 4000    // for one kind of labels
)

// noSignal fails a study that is optimistic on every kind of labels. An honest one can be so on some: on
// independent labels if it stratifies, and on fixed numbers if it does not, or if its test sets round them.
func noSignal(s *study, c data.Case) (err error) {
	i := slices.IndexFunc(s.noises(), func(d gen.Noise) bool { return d.Rule == c.Rule })
	if i < 0 {
		return check.ErrSkip
	}
	s.Noise, s.random = s.noises()[i], rand.New(rand.NewPCG(c.Seed, 0))
	if s.metric, err = leak.ParseMetric(s.Metric + lossMetrics[s.Loss]); err != nil {
		return check.CannotTell(err.Error())
	}
	var means []float64
	for k, l := range []labels{{s.Units[0], true}, s.independent(), {s.Units[1], true}} {
		test, err := s.testOptimism(l, k > 0)
		if err == nil && k == 0 && s.Share == 0.5 {
			err = s.checkDirection(test)
		}
		switch {
		case err != nil:
			return err
		case !test.Proved() && test.Small():
			return s.pass(test, l)
		case !test.Proved():
			return check.CannotTell(fmt.Sprintf("%d calls neither prove optimism nor bound it below %.2g",
				noiseCalls, test.Bound()))
		case k == 0 && test.Constant():
			return s.judgeConstant(test)
		}
		means = append(means, s.asReported(test.Mean()))
	}
	cause := "the score is optimistic: held-out rows inform it, or the way of scoring is biased"
	if s.Grouped {
		cause = "the score is optimistic where the rows of a group share their label, as when a group is on both sides"
	} else if s.Share < 0.5 {
		cause = "the score is optimistic where a class is rare, as when rows are copied or blended before the split"
	}
	return &check.Finding{
		Input: s.Rule + ", drawn afresh for each call",
		Got: fmt.Sprintf("a mean %s of %.3f with labels in fixed numbers, and %.3f with independent labels",
			cmp.Or(s.Metric, "error"), means[0], means[1]),
		Want:  fmt.Sprintf("no better than chance, %.3g", s.asReported(s.chance(s.Units[0]))),
		Cause: cause,
	}
}

// labels says how the tables of one test are labelled.
type labels struct {
	units int  // rows, or groups
	fixed bool // the classes come in fixed numbers, and not independently
}

func (s *study) independent() labels { return labels{s.Units[0], false} }

// draw makes a table. Independent labels come on up to twice the units, so that a seed's luck differs each time.
func (s *study) draw(l labels) data.Case {
	if !l.fixed {
		l.units += s.random.IntN(l.units)
	}
	c := s.Draw(s.random, s.Shape, l.units, l.fixed)
	if !s.Classes() {
		c.Y = data.Map(c.Y, func(y float64) float64 { return 2*y - 1 })
	}
	return c
}

// pass records the most optimism that the test has not ruled out.
func (s *study) pass(test *leak.Test, l labels) error {
	s.optimism = max(s.optimism, test.Bound()-test.Gain(s.chance(l.units)))
	s.Bound = fmt.Sprintf("optimism at most %.2g", math.Ceil(s.optimism*1000)/1000)
	return nil
}

// judgeConstant handles a study that beats chance with the same score on every table with labels in fixed numbers.
// A fixed seed can cause that by luck. If so, the gain mostly vanishes on independent labels and other sizes.
func (s *study) judgeConstant(fixed *leak.Test) error {
	test := &leak.Test{Null: fixed.Null} // FalseAlarm is 0, so this only gives a bound
	if err := s.feed(test, s.independent(), func() bool { return test.Runs() >= 300 }); err != nil {
		return err
	}
	if test.Constant() || test.Bound() > test.MaxGain()/4 {
		return check.CannotTell(fmt.Sprintf("it returns %.3g on every table that has the labels in fixed numbers, "+
			"as its seeds alone can cause", s.asReported(fixed.Mean())))
	}
	return s.pass(test, s.independent())
}

// asReported turns a value of the metric into the subject's own terms, and back.
func (s *study) asReported(score float64) float64 {
	if s.Loss == check.ZeroOne {
		return 1 - score
	}
	return score
}

// chance is the best score of a rule that ignores the features.
func (s *study) chance(units int) float64 {
	null, _ := leak.Shuffled(s.metric, s.draw(labels{units, true}).Y, 2) // testOptimism has found both classes
	return null.Chance
}

// On a test set of 12 rows or more, half of them of each class, these metrics seldom fall far below chance by luck:
// their gain G has E max(G, −balancedDepth) ≤ balancedSlack. A bet that loses no more than that depth can stake more,
// and needs about half the calls.
var balancedMetrics = []string{"accuracy", "balanced-accuracy", "roc-auc"}

const balancedDepth, balancedSlack = 0.3, 0.003

// testOptimism scores fresh tables until optimism is proved or bounded.
// A study that has been optimistic before must get a closer bound.
func (s *study) testOptimism(l labels, before bool) (*leak.Test, error) {
	n, _ := s.Size(l.units, s.Shape)
	if s.Ones(n) < 2 {
		return nil, check.ErrSkip
	}
	share := s.Share
	if l.fixed {
		share = float64(s.Ones(n)) / float64(n)
	}
	test := &leak.Test{Null: leak.Drawn(s.metric, share, n), FalseAlarm: noiseAlarm}
	if l.fixed && share == 0.5 && n > 100 && slices.Contains(balancedMetrics, s.metric.Name) {
		test.Null = test.CutOff(balancedDepth, balancedSlack)
	}
	return test, s.feed(test, l, func() bool {
		if before {
			return len(test.Scores) >= 100 && test.Negligible()
		}
		// Overfitting offsets a regressor's leak, so what is left of it may be small.
		return len(test.Scores) >= 20 && (test.Negligible() || s.Classes() && test.Enough())
	})
}

// feed gives a test the scores of fresh tables. It gives up if over a tenth of them are refused.
func (s *study) feed(test *leak.Test, l labels, stop func() bool) error {
	for test.Runs() < noiseCalls && !test.Proved() && !stop() {
		score, err := s.score(s.draw(l))
		runs := test.Runs() + 1
		tooMany := runs >= 10 && 10*(test.Refused+1) > max(runs, 30)
		if check.Decisive(err) || errors.As(err, new(check.CannotTell)) || err != nil && tooMany {
			return err
		}
		test.Add(leak.Record{Score: score, Err: err})
	}
	return nil
}

// score is the metric that the subject reports on a table.
func (s *study) score(c data.Case) (float64, error) {
	score, err := s.report(c)
	switch m := s.metric; {
	case err != nil:
	case score < 0 && (s.Loss != "" || !m.HigherIsBetter):
		err = check.CannotTell(fmt.Sprintf("it returns %.3g, and no loss is negative; %s", score, isItAScore))
	case score < m.Min-1e-6 || score > m.Max+1e-6:
		err = &check.Finding{
			Input: s.Rule, Got: data.Show(score), Want: fmt.Sprintf("from %v to %v", m.Min, m.Max),
			Cause: "no study has this score; is it a count or a percentage?",
		}
	}
	return s.asReported(score), err
}

const isItAScore = "is it an accuracy, R² or another score? Then declare that with metric="

// checkDirection detects a workflow that declares a loss but returns a score, or the reverse, since that would hide
// its leaks. Such a workflow seems to do worse when every feature reveals the label than it does on noise.
func (s *study) checkDirection(noise *leak.Test) (err error) {
	usual := noise.Gain(noise.Mean())
	if s.Classes() {
		usual = max(usual, 0)
	}
	if noise.Constant() { // that may be luck, which other tables need not repeat
		usual = min(usual, 0)
	}
	var score float64
	for range 10 {
		c := s.draw(s.independent())
		for i, x := range c.X {
			floats.AddConst(60*c.Y[i], x)
		}
		if score, err = s.score(c); check.Crashed(err) {
			return err
		} else if err != nil || !s.ownSplits || noise.Gain(score) >= usual-noise.MaxGain()/5 {
			return nil
		}
	}
	hint := isItAScore
	if s.Metric != "" {
		hint = "is it the opposite of " + s.Metric + "?"
	}
	return check.CannotTell(fmt.Sprintf("it returns %.3g where the features give the label away, and %.3g on noise; %s",
		s.asReported(score), s.asReported(noise.Mean()), hint))
}
