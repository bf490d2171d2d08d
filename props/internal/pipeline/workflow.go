package pipeline

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	workflowFunc = func(X [][]float64, y []float64) (float64, error)
	workflow     = run.Typed[run.NoClaim, workflowFunc]
)

// Workflow is the role of a whole study, which returns the error or the metric that it would report.
var Workflow = run.Role[run.NoClaim, workflowFunc]{
	Name:      "workflow",
	Arguments: []call.Argument{call.X, call.Y},
	Results:   []string{"the reported error"},
	Options:   []string{"loss", "metric"},
	Varies:    []string{"groups", "time"},
	Laws:      run.Via(asStudy, noSignalLaw),
	Complete: func(s *workflow) error {
		if s.Loss == check.ZeroOne || s.Metric == "accuracy" {
			s.Unchecked = []string{
				"accuracy can hide oversampling before the split, which roc-auc and balanced-accuracy show",
			}
		}
		return nil
	},
}

// study is a workflow, or a pipeline with a split and a loss, as the law no-signal sees both.
type study struct {
	*run.Prepared
	report    func(data.Case) (float64, error) // its score on a table
	ownSplits bool                             // it is a workflow
}

func asStudy(s *workflow) study {
	return study{s.Prepared, func(c data.Case) (float64, error) {
		score, err := s.On(c)(c.X, c.Y)
		if check.IsNotFinite(err) {
			err = errors.New("the score is NaN or infinite") // as scikit-learn's is when a fold lacks a class
		}
		return score, err
	}, true}
}

var noSignalLaw = run.Law[study]{
	Name: leak.NoSignal,
	Statement: "On labels with no signal, a study does not beat chance on average both where the labels are " +
		"independent and where they come in fixed numbers.",
	Assumptions: "Splits ignore the labels, or else ignore the features and give each test set the sample's class " +
		"shares, within a tenth of a rare class's. In the second case, a prediction does not depend on its row's place " +
		"in the test set. With groups, a group stays on one side. A metric that is no mean over rows is taken on each " +
		"test set, of a tenth of the rows or more, and not pooled over folds. A false alarm has probability below 1e-9.",
	Cases: 1,
	Start: func(s study) run.Check {
		optimism := 0.0
		return func(c data.Case) ([]string, error) { return nil, noSignal(s, c, &optimism) }
	},
	Kinds: func(s study) []gen.Kind { return data.Map(s.noises(), gen.Noise.Kind) },
}

// noises are the designs for s. Rare classes and groups leak only into a study that makes its own splits.
func (s study) noises() []gen.Noise {
	return data.Filter(gen.Noises, func(d gen.Noise) bool {
		return d.Share == 0.5 && !d.Grouped ||
			s.ownSplits && (d.Grouped && s.Groups || d.Share < 0.5 && s.Classes())
	})
}

// lossMetrics are the metrics that the losses go by. An error rate is 1 − accuracy.
var lossMetrics = map[check.Loss]string{check.Squared: "mse", check.Absolute: "mae", check.ZeroOne: "accuracy"}

const (
	noiseAlarm = 1e-10 // of one case
	noiseCalls = 4000  // for one kind of labels
)

// A noiseStudy is a subject, and one kind of table with no signal to run it on.
type noiseStudy struct {
	study
	gen.Noise
	metric metric.Metric
	r      *rand.Rand

	optimism *float64 // the most that any case of the law has not ruled out
}

// noSignal fails a study that is optimistic on every kind of labels. An honest one can be so on some: on
// independent labels if it stratifies, and on fixed numbers if it does not, or if its test sets round them.
func noSignal(s study, c data.Case, optimism *float64) error {
	i := slices.IndexFunc(s.noises(), func(d gen.Noise) bool { return d.Rule == c.Rule })
	if i < 0 {
		return check.ErrSkip
	}
	m, err := leak.ParseMetric(s.Metric + lossMetrics[s.Loss])
	if err != nil {
		return check.CannotTell(err.Error())
	}
	study := noiseStudy{s, s.noises()[i], m, rand.New(rand.NewPCG(c.Seed, 0)), optimism}
	var tests []*leak.Test
	for k, units := range []int{study.Units[0], study.Units[0], study.Units[1]} {
		if k > 0 && tests[0].Constant() {
			return study.judgeConstant(tests[0])
		}
		test, err := study.testOptimism(units, k != 1, k > 0)
		if err == nil && k == 0 && study.Share == 0.5 {
			err = study.checkDirection(test)
		}
		switch {
		case err != nil:
			return err
		case test.Proved():
			tests = append(tests, test)
		case test.Small():
			return study.pass(test, units)
		default:
			return check.CannotTell(fmt.Sprintf("%d calls neither prove optimism nor bound it below %.2g",
				noiseCalls, test.Bound()))
		}
	}
	return study.miss(tests)
}

// pass records the most optimism that the test has not ruled out.
func (s noiseStudy) pass(test *leak.Test, units int) error {
	*s.optimism = max(*s.optimism, test.Bound()-test.Gain(s.chance(units)))
	s.Bound = fmt.Sprintf("optimism at most %.2g", math.Ceil(*s.optimism*1000)/1000)
	return nil
}

// judgeConstant handles a study that beats chance with the same score on every table with labels in fixed numbers.
// A fixed seed can cause that by luck. If so, the gain mostly vanishes on independent labels and other sizes.
func (s noiseStudy) judgeConstant(fixed *leak.Test) error {
	test := &leak.Test{Null: fixed.Null} // FalseAlarm is 0, so this only gives a bound
	if err := s.feed(test, s.Units[0], false, func() bool { return test.Runs() >= 300 }); err != nil {
		return err
	}
	if test.Constant() || test.Bound() > test.MaxGain()/4 {
		return check.CannotTell(fmt.Sprintf("it returns %.3g on every table that has the labels in fixed numbers, "+
			"as its seeds alone can cause", s.asReported(fixed.Mean())))
	}
	return s.pass(test, s.Units[0])
}

func (s noiseStudy) miss(tests []*leak.Test) *check.Finding {
	what := s.Metric
	if s.Metric == "" {
		what = "error"
	}
	cause := "the score is optimistic: held-out rows inform it, or the way of scoring is biased"
	switch {
	case s.Grouped:
		cause = "the score is optimistic where the rows of a group share their label, as when a group is on both sides"
	case s.Share < 0.5:
		cause = "the score is optimistic where a class is rare, as when rows are copied or blended before the split"
	}
	return &check.Finding{
		Input: s.Rule + ", drawn afresh for each call",
		Got: fmt.Sprintf("a mean %s of %.3f with labels in fixed numbers, and %.3f with independent labels",
			what, s.asReported(tests[0].Mean()), s.asReported(tests[1].Mean())),
		Want:  fmt.Sprintf("no better than chance, %.3g", s.asReported(s.chance(s.Units[0]))),
		Cause: cause,
	}
}

// asReported turns a value of the metric into the subject's own terms, and back.
func (s noiseStudy) asReported(score float64) float64 {
	if s.Loss == check.ZeroOne {
		return 1 - score
	}
	return score
}

// chance is the best score of a rule that ignores the features.
func (s noiseStudy) chance(units int) float64 {
	null, _ := leak.Shuffled(s.metric, s.draw(units, true).Y, 2) // testOptimism has found both classes
	return null.Chance
}

// draw makes a table. Independent labels come on up to twice the units, so that a seed's luck differs each time.
func (s noiseStudy) draw(units int, fixed bool) data.Case {
	if !fixed {
		units += s.r.IntN(units)
	}
	c := s.Draw(s.r, s.Shape, units, fixed)
	if !s.Classes() {
		c.Y = data.Map(c.Y, func(y float64) float64 { return 2*y - 1 })
	}
	return c
}

// testOptimism scores fresh tables until optimism is proved or bounded.
// A study that has been optimistic before must get a closer bound.
func (s noiseStudy) testOptimism(units int, fixed, before bool) (*leak.Test, error) {
	n, _ := s.Size(units, s.Shape)
	if s.Ones(n) < 2 {
		return nil, check.ErrSkip
	}
	share := s.Share
	if fixed {
		share = float64(s.Ones(n)) / float64(n)
	}
	null := leak.Drawn(s.metric, share, n)
	test := &leak.Test{Null: null, FalseAlarm: noiseAlarm}
	return test, s.feed(test, units, fixed, func() bool {
		if before {
			return len(test.Scores) >= 100 && test.Negligible()
		}
		// Overfitting offsets a regressor's leak, so what is left of it may be small.
		return len(test.Scores) >= 20 && (test.Negligible() || s.Classes() && test.Enough())
	})
}

// feed gives a test the scores of fresh tables. It gives up if over a tenth of them are refused.
func (s noiseStudy) feed(test *leak.Test, units int, fixed bool, stop func() bool) error {
	for test.Runs() < noiseCalls && !test.Proved() && !stop() {
		score, err := s.score(s.draw(units, fixed))
		tooMany := 10*(test.Refused+1) > max(test.Runs()+1, 30) && test.Runs() >= 9
		if check.Decisive(err) || errors.As(err, new(check.CannotTell)) || err != nil && tooMany {
			return err
		}
		test.Add(leak.Record{Score: score, Err: err})
	}
	return nil
}

// score is the metric that the subject reports on a table, or NaN with an error.
func (s noiseStudy) score(c data.Case) (score float64, err error) {
	score, err = s.report(c)
	switch m := s.metric; {
	case err != nil:
	case score < 0 && (s.Loss != "" || !m.HigherIsBetter):
		err = check.CannotTell(fmt.Sprintf("it returns %.3g, and no loss is negative; %s", score, isItAScore))
	case score < m.Min-1e-6 || score > m.Max+1e-6:
		err = &check.Finding{
			Input: s.Rule, Got: data.Show(score), Want: fmt.Sprintf("from %v to %v", m.Min, m.Max),
			Cause: "no study has this score; is it a count or a percentage?",
		}
	default:
		return s.asReported(score), nil
	}
	return math.NaN(), err
}

const isItAScore = "is it an accuracy, R² or another score? Then declare that with metric="

// checkDirection detects a workflow that declares a loss but returns a score, or the reverse, since that would hide
// its leaks. Such a workflow seems to do worse when every feature reveals the label than it does on noise.
func (s noiseStudy) checkDirection(noise *leak.Test) error {
	usual := noise.Gain(noise.Mean())
	if s.Classes() {
		usual = max(usual, 0)
	}
	if noise.Constant() { // that may be luck, which other tables need not repeat
		usual = min(usual, 0)
	}
	var score float64
	for range 10 {
		c := s.draw(s.Units[0], false)
		for i, x := range c.X {
			for j := range x {
				x[j] += 60 * c.Y[i]
			}
		}
		var err error
		if score, err = s.score(c); check.Crashed(err) {
			return err
		}
		if err != nil || !s.ownSplits || noise.Gain(score) >= usual-noise.MaxGain()/5 {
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
