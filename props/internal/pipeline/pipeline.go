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
)

type (
	pipelineFunc = func(X [][]float64, y []float64, train, test []int) ([]float64, error)
	typed        = run.Typed[run.NoClaim, pipelineFunc]
)

// Pipeline is the role of a function that prepares features, fits on the training rows and predicts the test rows.
var Pipeline = run.Role[run.NoClaim, pipelineFunc]{
	Name:      "pipeline",
	Arguments: []call.Argument{call.X, call.Y, everyOtherRow("train", 0), everyOtherRow("test", 1)},
	Missing:   true,
	Options:   []string{"loss"},
	Varies:    []string{"groups", "time"},
	Laws: run.Via(func(s *typed) *subject { return &subject{s, map[string]leak.Trial{}} },
		heldOutLaw(leak.HeldOutLabels, "A held-out label never changes a prediction. "+
			"In a time series, no label changes a prediction for its own time or an earlier one.",
			"The training rows hold every class."),
		heldOutLaw(leak.HeldOutFeatures, "One held-out row's features never change another's prediction. "+
			"The same holds for groups. In a time series, features never change an earlier prediction.",
			"For a classifier, only the predictions that come before the changed rows are compared."),
		run.Via(func(s *subject) *study { return &study{Prepared: s.Prepared, report: s.heldOutLoss} }, noSignalLaw)[0]),
}

// subject is a pipeline as one law sees it.
type subject struct {
	*typed

	// moved has, for each case, the trial in which a prediction moved most. Reruns look at that prediction alone,
	// since a random subject's largest difference moves about even where all its predictions shift.
	moved map[string]leak.Trial
}

func heldOutLaw(name, statement, assumptions string) run.Law[*subject] {
	return run.Law[*subject]{
		Name:      name,
		Statement: statement,
		Assumptions: assumptions + " For a random pipeline only a change that repeats counts, " +
			"and a false alarm has probability below 1e-9.",
		Kinds: func(s *subject) []gen.Kind { return gen.Pipelines(s.Classes(), s.Time) },
		Cases: 40,
		Check: func(s *subject, c data.Case) error { return s.heldOut(name, c) },
	}
}

func everyOtherRow(name string, first int) call.Argument {
	return call.Argument{Name: name, Of: func(c data.Case) any {
		return data.Where(len(c.X), func(row int) bool { return row%2 == first })
	}}
}

// A pipelineStudy is a pipeline on one table, as a source of records.
type pipelineStudy struct {
	*subject
	all         data.Case
	train, test []int
	fatal       error // the first error that ends the case
}

// merged makes the one table that a pipeline gets. The test rows lie among the training rows as after a shuffled
// split, and two neighbours on one side make a group. In a series they come last, and the rows take turns among three
// groups.
func merged(s *subject, c data.Case) *pipelineStudy {
	p := &pipelineStudy{subject: s}
	add := func(side *[]int, x []float64, y float64, group int) {
		all, row := &p.all, len(p.all.X)
		*side, all.X, all.Y = append(*side, row), append(all.X, x), append(all.Y, y)
		if s.Time {
			all.Time, group = append(all.Time, float64(row)), row%3
		}
		if s.Groups {
			all.Groups = append(all.Groups, float64(group))
		}
	}
	first := 0 // the training row that the first test row follows
	if s.Time {
		first = len(c.X) - 1
	}
	for i := range len(c.X) + len(c.TestX) {
		if i < len(c.X) {
			add(&p.train, c.X[i], c.Y[i], i/2*2)
		}
		if k := i - first; k >= 0 && k < len(c.TestX) {
			add(&p.test, c.TestX[k], c.TestY[k], k/2*2+1)
		}
	}
	return p
}

// heldOut checks one of the two held-out laws.
func (s *subject) heldOut(law string, c data.Case) error {
	if len(c.Y) == 0 || len(c.TestY) == 0 {
		return check.ErrSkip
	}
	p, classes := merged(s, c), data.Levels(c.Y)
	if !s.Accepts(p.all) || s.Classes() && (classes < 2 || classes < data.Levels(p.all.Y)) {
		return check.ErrSkip
	}
	h := leak.HeldOut{Law: law, Table: p.table(), Study: p.records}
	t, rerun := s.moved[c.Key()]
	if rerun {
		t = h.Repeat(t, rand.New(rand.NewPCG(uint64(s.Work), 0)))
	} else {
		t = p.search(h)
	}
	if check.IsNotFinite(t.Err) {
		t.Err = check.ErrSkip // a sound model can overflow on a row that is moved far out
	}
	if p.fatal != nil || t.Moved == nil {
		return cmp.Or(p.fatal, t.Err)
	}
	s.moved[c.Key()] = t
	return p.miss(h, t)
}

func (p *pipelineStudy) table() *leak.Table {
	c, label := p.all, p.all.Width()
	return &leak.Table{
		Features: data.UpTo(label), Label: label, Labels: c.Y, Classes: p.Classes(), Groups: c.Groups, Times: c.Time,
		Column: func(j int) leak.Column {
			if j == label {
				return leak.Column{Values: c.Y}
			}
			return leak.Column{Values: data.Column(c.X, j)}
		},
	}
}

// edited is the table after an edit.
func (p *pipelineStudy) edited(e leak.Edit) data.Case {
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
func (p *pipelineStudy) records(edits ...leak.Edit) []leak.Record {
	return data.Map(edits, func(e leak.Edit) leak.Record {
		if p.fatal != nil {
			return leak.Record{Err: p.fatal}
		}
		c := p.edited(e)
		predictions, err := p.On(c)(c.X, c.Y, p.train, p.test)
		switch {
		case err != nil && !check.Crashed(err) && slices.ContainsFunc(c.X, floats.HasNaN):
			p.fatal = check.ErrSkip // no pipeline has to cope with missing values
		case e == nil || check.Decisive(err) && !check.IsNotFinite(err):
			p.fatal = err
		}
		tolerance := p.Tolerance.Margin(1e-5)*data.Largest(p.all.Y) + 1e-12
		return leak.Record{HeldOut: []leak.Series{{Rows: p.test, Values: predictions, Tolerance: tolerance}}, Err: err}
	})
}

// search makes every change, and returns the trial in which a prediction moved most.
// It has an Err only if all changes were refused.
func (p *pipelineStudy) search(h leak.HeldOut) (most leak.Trial) {
	h.Real, most.Err = p.records(nil)[0], check.ErrSkip
	changes := leak.Changes{Table: h.Table, Test: p.test, Rand: rand.New(rand.NewPCG(0, 0))}
	attempts := changes.Attempts(h.Law)
	// The earlier rows change too, unless a tie among classes could take its random number from a later row.
	if h.Law == leak.HeldOutFeatures && !p.Classes() && !p.Time {
		changes.Test = slices.Clone(p.test)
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

func (p *pipelineStudy) miss(h leak.HeldOut, t leak.Trial) error {
	after, rows, d := p.edited(t.Edit), data.ShowAll(t.Changed), t.Moved
	words := fmt.Sprintf("the labels of the rows %s are %s", rows, data.ShowAll(data.Take(after.Y, t.Changed)))
	if row := t.Changed[0]; h.Law == leak.HeldOutFeatures {
		words = fmt.Sprintf("the features of the rows %s change, those of row %d to %s",
			rows, row, data.ShowAll(after.X[row]))
	}
	_, cause := h.Cause()
	return &check.Finding{
		Input: p.all.Table() + "\ntest = " + data.ShowAll(p.test),
		Got:   fmt.Sprintf("%s for row %d, once %s", d.After.Show(d.Place), d.Row(), words),
		Want:  d.Before.Show(d.Place) + ", as before",
		Cause: cause, Sign: fmt.Sprint(d.Gap() > 0),
	}
}

// heldOutLoss is a pipeline's mean loss on half of a table: every other row, the odd groups, or the later half.
func (s *subject) heldOutLoss(c data.Case) (loss float64, _ error) {
	var halves [2][]int
	for row := range c.X {
		half := row % 2
		if s.Time {
			half = 2 * row / len(c.X)
		} else if s.Groups {
			half = int(c.Groups[row]) % 2
		}
		halves[half] = append(halves[half], row)
	}
	train, test := halves[0], halves[1]
	predictions, err := s.On(c)(c.X, c.Y, train, test)
	if err != nil {
		return 0, err
	}
	for i, row := range test {
		loss += s.RowLoss(c.Y[row], predictions[i])
	}
	return loss / float64(len(test)), nil
}
