// Package pipeline has the roles that can leak, pipeline and workflow. It puts them to the laws of package leak.
package pipeline

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

type (
	pipelineFunc = func(X [][]float64, y []float64, train, test []int) ([]float64, error)
	subject      = run.Typed[run.NoClaim, pipelineFunc]
)

// Pipeline is the role of a function that prepares features, fits on the training rows and predicts the test rows.
var Pipeline = run.Role[run.NoClaim, pipelineFunc]{
	Name:      "pipeline",
	Arguments: []call.Argument{call.X, call.Y, everyOtherRow("train", 0), everyOtherRow("test", 1)},
	Missing:   true,
	Options:   []string{"loss"},
	Varies:    []string{"groups", "time"},
	Laws: append([]run.Law[*subject]{{
		Name: leak.HeldOutLabels,
		Statement: "A held-out label never changes a prediction. " +
			"With time, no label changes a prediction for its own time or an earlier one.",
		Assumptions: "The training rows hold every class. " + onlyRepeats,
		Kinds:       pipelineKinds,
		Cases:       40,
		Start:       func(s *subject) run.Check { return heldOut(s, leak.HeldOutLabels) },
	}, {
		Name: leak.HeldOutFeatures,
		Statement: "One held-out row's features never change another's prediction. " +
			"With groups, that goes for groups; with time, for earlier predictions.",
		Assumptions: "Of predicted classes only the earlier are compared. " + onlyRepeats,
		Kinds:       pipelineKinds,
		Cases:       40,
		Start:       func(s *subject) run.Check { return heldOut(s, leak.HeldOutFeatures) },
	}}, run.Via(func(s *subject) study {
		return study{s.Prepared, func(c data.Case) (float64, error) { return heldOutLoss(s, c) }, false}
	}, noSignalLaw)...),
}

func everyOtherRow(name string, first int) call.Argument {
	return call.Argument{Name: name, Of: func(c data.Case) any {
		return data.Where(len(c.X), func(row int) bool { return row%2 == first })
	}}
}

const onlyRepeats = "For a random pipeline only a change that repeats counts, " +
	"and a false alarm has probability below 1e-9."

func pipelineKinds(s *subject) []gen.Kind { return gen.Pipelines(s.Classes(), s.Time) }

// merged is the one table that a pipeline gets. The test rows lie among the training rows as after a shuffled
// split, and two neighbours on one side make a group. In a series they come last, and the rows take turns among three
// groups.
func merged(s *subject, c data.Case) (all data.Case, sides split.Split) {
	add := func(side *[]int, x []float64, y, group float64) {
		if s.Time {
			group = float64(len(all.X) % 3)
		}
		*side = append(*side, len(all.X))
		all.X, all.Y = append(all.X, slices.Clone(x)), append(all.Y, y)
		all.Groups, all.Time = append(all.Groups, group), append(all.Time, float64(len(all.Time)))
	}
	first := 0 // the training row that the first test row follows
	if s.Time {
		first = len(c.X) - 1
	}
	for i := range max(len(c.X), first+len(c.TestX)) {
		if i < len(c.X) {
			add(&sides.Train, c.X[i], c.Y[i], float64(i/2*2))
		}
		if k := i - first; k >= 0 && k < len(c.TestX) {
			add(&sides.Test, c.TestX[k], c.TestY[k], float64(k/2*2+1))
		}
	}
	if !s.Groups {
		all.Groups = nil
	}
	if !s.Time {
		all.Time = nil
	}
	return all, sides
}

// A pipelineStudy is a pipeline on one table, as a source of records.
type pipelineStudy struct {
	*subject
	all   data.Case
	sides split.Split
	fatal *error // the first error that ends the case
}

// heldOut returns the check of one of the two held-out laws.
func heldOut(s *subject, law string) run.Check {
	// first has, for each case, the trial in which a prediction moved most. Reruns look at that prediction alone,
	// since a random subject's largest difference moves about even where all its predictions shift.
	first := map[string]leak.Trial{}
	return func(c data.Case) ([]string, error) {
		if len(c.Y) == 0 || len(c.TestY) == 0 || !data.All(c.TestY, data.Finite) {
			return nil, check.ErrSkip
		}
		all, sides := merged(s, c)
		classes := data.Distinct(c.Y)
		if !s.Accepts(all) || s.Classes() && (len(classes) < 2 || !slices.Equal(classes, data.Distinct(all.Y))) {
			return nil, check.ErrSkip
		}
		p := pipelineStudy{s, all, sides, new(error)}
		h := leak.HeldOut{Law: law, Table: p.table(), Study: p.records}
		t, rerun := first[c.Key()]
		if rerun {
			t = h.Repeat(t, rand.New(rand.NewPCG(uint64(s.Work), 0)))
		} else {
			t = p.search(h)
		}
		if *p.fatal != nil || t.Moved == nil {
			return nil, cmp.Or(*p.fatal, p.refusal(t.Err))
		}
		if !rerun {
			first[c.Key()] = t
		}
		return nil, p.miss(h, t)
	}
}

func (p pipelineStudy) table() *leak.Table {
	label := p.all.Width()
	t := &leak.Table{Label: label, Labels: p.all.Y, Classes: p.Classes(), Groups: p.all.Groups, Times: p.all.Time}
	for j := range label {
		t.Features = append(t.Features, j)
	}
	t.Column = func(j int) leak.Column {
		if j == label {
			return leak.Column{Values: p.all.Y}
		}
		return leak.Column{Values: data.Column(p.all.X, j)}
	}
	return t
}

// edited is the table after an edit.
func (p pipelineStudy) edited(e leak.Edit) data.Case {
	c := p.all.Clone()
	c.Y = e.Apply(c.Width(), c.Y)
	for j := range c.Width() {
		for row, v := range e.Apply(j, data.Column(c.X, j)) {
			c.X[row][j] = v
		}
	}
	return c
}

// records is a [leak.Study].
func (p pipelineStudy) records(edits ...leak.Edit) []leak.Record {
	return data.Map(edits, func(e leak.Edit) leak.Record {
		if *p.fatal != nil {
			return leak.Record{Err: *p.fatal}
		}
		c := p.edited(e)
		predictions, err := p.On(c)(c.X, c.Y, p.sides.Train, p.sides.Test)
		switch {
		case err == nil:
		case !check.Crashed(err) && slices.ContainsFunc(c.X, floats.HasNaN):
			*p.fatal = check.ErrSkip // no pipeline has to cope with missing values
		case check.Crashed(err) || e == nil || check.Decisive(err) && !check.IsNotFinite(err):
			*p.fatal = err
		}
		tolerance := p.Tolerance.Margin(1e-5)*data.Largest(p.all.Y) + 1e-12
		series := leak.Series{Rows: p.sides.Test, Values: predictions, Tolerance: tolerance}
		return leak.Record{HeldOut: []leak.Series{series}, Err: err}
	})
}

// refusal is the outcome of a case whose changes the pipeline refused with err.
func (pipelineStudy) refusal(err error) error {
	if check.IsNotFinite(err) {
		return check.ErrSkip // a sound model can overflow on a row that is moved far out
	}
	return err
}

// search makes every change, and returns the trial in which a prediction moved most.
// It has an Err only if all changes were refused.
func (p pipelineStudy) search(h leak.HeldOut) (most leak.Trial) {
	h.Real, most.Err = p.records(nil)[0], check.ErrSkip
	changes := leak.Changes{Table: h.Table, Test: p.sides.Test, Rand: rand.New(rand.NewPCG(0, 0))}
	attempts := changes.Attempts(h.Law)
	// The earlier rows change too, unless a tie among classes could take its random number from a later row.
	if h.Law == leak.HeldOutFeatures && !p.Classes() && !p.Time {
		changes.Test = slices.Clone(changes.Test)
		slices.Reverse(changes.Test)
		attempts = append(attempts, changes.Attempts(h.Law)...)
	}
	for t := range h.Trials(attempts...) {
		if most.Err != nil || math.Abs(t.Moved.Gap()) > math.Abs(most.Moved.Gap()) {
			most = t
		}
	}
	return most
}

func (p pipelineStudy) miss(h leak.HeldOut, t leak.Trial) *check.Finding {
	after, rows, d := p.edited(t.Edit), data.ShowAll(t.Changed), t.Moved
	words := fmt.Sprintf("the labels of the rows %s are %s", rows, data.ShowAll(data.Take(after.Y, t.Changed)))
	if h.Law == leak.HeldOutFeatures {
		words = fmt.Sprintf("the features of the rows %s change, those of row %d to %s",
			rows, t.Changed[0], data.ShowAll(after.X[t.Changed[0]]))
	}
	_, cause := h.Cause()
	return &check.Finding{
		Input: fmt.Sprintf("%s\ntest = %s", p.all.Table(), data.ShowAll(p.sides.Test)),
		Got:   fmt.Sprintf("%s for row %d, once %s", d.After.Show(d.Place), d.Row(), words),
		Want:  d.Before.Show(d.Place) + ", as before",
		Cause: cause, Sign: fmt.Sprint(d.Gap() > 0),
	}
}

// heldOutLoss is a pipeline's mean loss on half of a table: every other row, the odd groups, or the later half.
func heldOutLoss(s *subject, c data.Case) (float64, error) {
	var sides split.Split
	for row := range c.X {
		held := row%2 == 1
		if s.Time {
			held = 2*row >= len(c.X)
		} else if s.Groups {
			held = int(c.Groups[row])%2 == 1
		}
		if held {
			sides.Test = append(sides.Test, row)
		} else {
			sides.Train = append(sides.Train, row)
		}
	}
	predictions, err := s.On(c)(c.X, c.Y, sides.Train, sides.Test)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i, row := range sides.Test {
		sum += s.RowLoss(c.Y[row], predictions[i])
	}
	return sum / float64(len(sides.Test)), nil
}
