package props

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/leak"
)

// RoleWorkflow is the role of a [Workflow].
const RoleWorkflow Role = "workflow"

// WorkflowFunc returns the error, or the metric, that a study would report.
type WorkflowFunc = func(X [][]float64, y []float64) (float64, error)

// Workflow is a whole study: it returns the error that it would report.
func Workflow(name string, loss Loss, study WorkflowFunc) Subject {
	return Subject{Name: name, Role: RoleWorkflow, Loss: loss, Func: study}
}

var workflowRole = role{
	name:      RoleWorkflow,
	signature: reflect.TypeFor[WorkflowFunc](),
	arguments: []string{"X", "y"},
	returns:   []string{"the reported error"},
	options:   []string{"loss", "metric"},
	laws:      []law{noSignalLaw},
	judges:    func(*subject) []string { return []string{"groups", "time"} },
	unchecked: func(s *subject) []string {
		if s.Loss == ZeroOne || s.Metric == "accuracy" {
			return []string{"accuracy can hide oversampling before the split, which roc-auc and balanced-accuracy show"}
		}
		return nil
	},
}

var noSignalLaw = law{
	name: leak.NoSignal,
	statement: "On labels with no signal, a study does not beat chance on average both where the labels are independent " +
		"and where they come in fixed numbers.",
	assumptions: "Splits ignore the labels, or else ignore the features and give each test set the sample's class shares, " +
		"within a tenth of a rare class's. With groups, a group stays on one side. A metric that is no mean over rows is taken on each " +
		"test set, of a tenth of the rows or more, and not pooled over folds. A false alarm has probability below 1e-9.",
	cases: 1,
	check: plain(noSignal),
	kinds: func(s *subject) []gen.Kind { return data.Map(s.noises(), gen.Noise.Kind) },
}

// noises are the designs for s. Rare classes and groups leak only into a study that makes its own splits.
func (s *subject) noises() []gen.Noise {
	return data.Filter(gen.Noises, func(d gen.Noise) bool {
		return d.Share == 0.5 && !d.Grouped || s.Role == RoleWorkflow && (d.Grouped && s.Groups || d.Share < 0.5 && s.classes())
	})
}

// lossMetrics are the metrics that the losses go by. An error rate is 1 − accuracy.
var lossMetrics = map[Loss]string{Squared: "mse", Absolute: "mae", ZeroOne: "accuracy"}

const (
	noiseAlarm = 1e-10 // of one case
	noiseCalls = 4000  // for one kind of labels
)

// A noiseStudy is a subject at work on one design.
type noiseStudy struct {
	*subject
	gen.Noise
	metric metric.Metric
	r      *rand.Rand
}

// noSignal fails a study that is optimistic on every kind of labels. An honest one can be so on some: on
// independent labels if it stratifies, and on fixed numbers if it does not, or if its test sets round them.
func noSignal(s *subject, c data.Case) error {
	i := slices.IndexFunc(s.noises(), func(d gen.Noise) bool { return d.Rule == c.Rule })
	if i < 0 {
		return ErrSkip
	}
	m, err := leak.ParseMetric(s.Metric + lossMetrics[s.Loss])
	if err != nil {
		return check.CannotTell(err.Error())
	}
	study := noiseStudy{s, s.noises()[i], m, rand.New(rand.NewPCG(c.Seed, 0))}
	var tests []*leak.Test
	for _, kind := range []struct {
		units int
		fixed bool
	}{{study.Units[0], true}, {study.Units[0], false}, {study.Units[1], true}} {
		test, err := study.bet(kind.units, kind.fixed, tests != nil)
		if err == nil && tests == nil && study.Share == 0.5 {
			err = study.upsideDown(test)
		}
		switch {
		case err != nil:
			return err
		case test.Proved():
			tests = append(tests, test)
		case !test.Bounded():
			return check.CannotTell(fmt.Sprintf("%d calls neither prove optimism nor bound it below %.2g", noiseCalls, test.Bound()))
		default:
			s.optimism = max(s.optimism, test.Bound()-test.Gain(study.chance(kind.units)))
			s.bound = fmt.Sprintf("optimism at most %.2g", math.Ceil(1000*s.optimism)/1000)
			return nil
		}
	}
	return study.miss(tests)
}

func (s noiseStudy) miss(tests []*leak.Test) *check.Miss {
	what := s.Metric
	if s.Metric == "" {
		what = "error"
	}
	cause := "the score is optimistic: held-out rows inform the fit or the choice of features or model, or the estimator is biased" + tests[0].Caveat()
	switch {
	case s.Grouped:
		cause = "a group is on both sides of a split"
	case s.Share < 0.5:
		cause = "the score is optimistic where a class is rare, as when rows are copied or blended before the split"
	}
	return &check.Miss{
		Input: s.Rule + ", drawn afresh for each call",
		Got: fmt.Sprintf("a mean %s of %.3f with labels in fixed numbers, and %.3f with independent labels",
			what, s.asReported(tests[0].Mean()), s.asReported(tests[1].Mean())),
		Want:  fmt.Sprintf("no better than chance, %.3g", s.asReported(s.chance(s.Units[0]))),
		Cause: cause,
	}
}

// asReported turns a value of the metric into the subject's own terms, and back.
func (s noiseStudy) asReported(score float64) float64 {
	if s.Loss == ZeroOne {
		return 1 - score
	}
	return score
}

// chance is the best score of a rule that ignores the features.
func (s noiseStudy) chance(units int) float64 {
	null, _ := leak.Shuffled(s.metric, s.draw(units, true).Y, 2) // a bet has found both classes
	return null.Chance
}

func (s noiseStudy) draw(units int, fixed bool) data.Case {
	c := s.Draw(s.r, gen.Shape(s.Shape), units, fixed)
	if !s.classes() {
		c.Y = data.Map(c.Y, func(y float64) float64 { return 2*y - 1 })
	}
	return c
}

// bet scores fresh tables until optimism is proved or bounded. A study that has been optimistic before must get a closer bound.
func (s noiseStudy) bet(units int, fixed, before bool) (*leak.Test, error) {
	n, _ := s.Size(units, gen.Shape(s.Shape))
	if s.Ones(n) < 2 {
		return nil, ErrSkip
	}
	null, err := leak.Drawn(s.metric, float64(s.Ones(n))/float64(n), n)
	test := &leak.Test{Null: null, FalseAlarm: noiseAlarm}
	enough := func() bool {
		if before {
			return len(test.Scores) >= 100 && test.Cleared()
		}
		// Overfitting offsets a regressor's leak, so what is left of it may be small.
		return len(test.Scores) >= 20 && (test.Cleared() || s.classes() && test.Settled())
	}
	for calls := 1; err == nil && calls <= noiseCalls && !test.Proved() && !enough(); calls++ {
		score, refusal := s.score(s.draw(units, fixed))
		test.Add(score, 0)
		if decisive(refusal) || errors.As(refusal, new(check.CannotTell)) || calls >= 10 && 10*test.Refused > max(calls, 30) {
			err = refusal
		}
	}
	return test, err
}

// score is the metric that the subject reports on a table, or NaN with an error.
func (s noiseStudy) score(c data.Case) (score float64, err error) {
	if s.Role == RolePipeline {
		score, err = s.heldOutLoss(c)
	} else if score, err = bind[WorkflowFunc](s.subject, c)(c.X, c.Y); notFinite(err) {
		err = errors.New("the score is NaN or infinite") // as scikit-learn's is when a fold lacks a class
	}
	switch m := s.metric; {
	case err != nil:
	case score < 0 && (s.Loss != "" || !m.HigherIsBetter):
		err = check.CannotTell(fmt.Sprintf("it returns %.3g, and no loss is negative; %s", score, isItAScore))
	case score < m.Min-1e-6 || score > m.Max+1e-6:
		err = &check.Miss{Input: s.Rule, Got: data.Show(score), Want: fmt.Sprintf("from %v to %v", m.Min, m.Max), Cause: "no study has this score; is it a count or a percentage?"}
	default:
		return s.asReported(score), nil
	}
	return math.NaN(), err
}

const isItAScore = "is it an accuracy, R² or another score? Then declare that with metric="

// upsideDown finds a workflow that returns a score for a loss, or a loss for a score, whose leaks would look like caution.
// Where every feature gives the label away, it does worse each time than on noise, or for classes than a coin.
func (s noiseStudy) upsideDown(noise *leak.Test) error {
	usual := noise.Gain(noise.Mean())
	if s.classes() {
		usual = max(usual, 0)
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
		if score, err = s.score(c); errors.Is(err, ErrProcess) {
			return err
		}
		if err != nil || s.Role != RoleWorkflow || noise.Gain(score) >= usual-noise.Room()/5 {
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
