package props

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/leak"
)

// RolePipeline is the role of a [Pipeline].
const RolePipeline Role = "pipeline"

// PipelineFunc returns predictions for the test rows.
type PipelineFunc = func(X [][]float64, y []float64, train, test []int) ([]float64, error)

// Pipeline prepares features, fits on the train rows and predicts the test rows.
// It sees all rows, and so can leak.
func Pipeline(name string, loss Loss, predict PipelineFunc) Subject {
	return Subject{Name: name, Role: RolePipeline, Loss: loss, Func: predict}
}

var pipelineRole = role{
	name:      RolePipeline,
	signature: reflect.TypeFor[PipelineFunc](),
	arguments: []string{"X", "y", "train", "test"},
	missing:   true,
	options:   []string{"loss"},
	judges:    func(*subject) []string { return []string{"groups", "time"} },
	laws: []law{{
		name:        leak.HeldOutLabels,
		statement:   "A held-out label never changes a prediction. With time, no label changes a prediction for its own time or an earlier one.",
		assumptions: "The training rows hold every class. " + onlyRepeats,
		kinds:       pipelineKinds,
		cases:       40,
		check:       plain(heldOutLabels),
	}, {
		name:        leak.HeldOutFeatures,
		statement:   "One held-out row's features never change another's prediction. With groups, that goes for groups; with time, for earlier predictions.",
		assumptions: "Of predicted classes only the earlier are compared. " + onlyRepeats,
		kinds:       pipelineKinds,
		cases:       40,
		check:       plain(heldOutFeatures),
	}, noSignalLaw},
}

const onlyRepeats = "For a random pipeline only a change that repeats counts, and a false alarm has probability below 1e-9."

func pipelineKinds(s *subject) []gen.Kind { return gen.Pipelines(s.classes(), s.Time) }

// merged is the one table that a pipeline gets. The test rows lie among the training rows as after a shuffled split,
// and two neighbours on one side make a group. In a series they come last, and the rows take turns among three groups.
func (s *subject) merged(c data.Case) (all data.Case, split Split) {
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
			add(&split.Train, c.X[i], c.Y[i], float64(i/2*2))
		}
		if k := i - first; k >= 0 && k < len(c.TestX) {
			add(&split.Test, c.TestX[k], c.TestY[k], float64(k/2*2+1))
		}
	}
	if !s.Groups {
		all.Groups = nil
	}
	if !s.Time {
		all.Time = nil
	}
	return all, split
}

// A change alters some rows of a table, and says how.
type change func(all *data.Case, rows []int) string

func heldOutLabels(s *subject, c data.Case) error {
	reach := float64(leak.Far)
	if s.classes() { // a classifier may be told the list of classes
		reach = 0
	}
	relabel := func(move leak.Move) change {
		return func(all *data.Case, rows []int) string {
			old := slices.Clone(all.Y)
			if move.Apply(all.Y, rows, reach, nil); s.classes() {
				leak.KeepOrder(old, all.Y)
			}
			return fmt.Sprintf("once the labels of the rows %s are %s", data.ShowAll(rows), data.ShowAll(data.Take(all.Y, rows)))
		}
	}
	cause := "held-out labels reach the predictions: a fit, an encoding, a threshold or a choice of features or model uses the test rows"
	if s.Time {
		cause = "a prediction uses a label of its own time or a later one, as a window does that is centred or not shifted"
	}
	return s.blindTo(c, leak.HeldOutLabels, cause, relabel(leak.Rotate), relabel(leak.Lower), relabel(leak.Raise))
}

func heldOutFeatures(s *subject, c data.Case) error {
	// Moving only every other feature changes how their scales compare.
	shift := func(move leak.Move, reach float64, first, step int) change {
		return func(all *data.Case, rows []int) string {
			for j := first; j < all.Width(); j += step {
				column := data.Column(all.X, j)
				move.Apply(column, rows, reach, nil)
				for _, i := range rows {
					all.X[i][j] = column[i]
				}
			}
			return fmt.Sprintf("once the features of the rows %s change, those of row %d to %s", data.ShowAll(rows), rows[0], data.ShowAll(all.X[rows[0]]))
		}
	}
	cause := "a step such as scaling, imputing or projecting is fitted before the split, or on the test rows"
	if s.Time {
		cause = "a prediction uses later features, as through a centred window, back-filling or a step fitted on all rows"
	}
	err := s.blindTo(c, leak.HeldOutFeatures, cause,
		shift(leak.Raise, leak.Far, 0, 2), shift(leak.Lower, leak.Far, 1, 2), shift(leak.Lower, leak.Far, 0, 1), shift(leak.Rotate, 0, 0, 1))
	// What reads the held-out labels reads their features too, and is the likelier cause.
	var miss, labels *check.Miss
	if errors.As(err, &miss) && errors.As(s.once("labels of "+c.Key(), func() error { return repeatedly(s, c, heldOutLabels) }), &labels) {
		miss.Cause = labels.Cause
	}
	return err
}

// repeatedly returns a law's miss if it shows ten times running, which is enough to choose a cause by.
func repeatedly(s *subject, c data.Case, law func(*subject, data.Case) error) error {
	var first, again *check.Miss
	for range 10 {
		if !errors.As(law(s, c), &again) {
			return nil
		}
		if first = cmp.Or(first, again); again.Sign != first.Sign {
			return nil
		}
	}
	return first
}

// scopes says which rows a law changes. In a series it changes the future of the first test row, and of one in the middle.
func (s *subject) scopes(law string, all data.Case, test []int) []leak.Scope {
	switch {
	case s.Time:
		return data.Map(slices.Compact([]int{test[0], test[(len(test)-1)/2]}), func(now int) leak.Scope { return leak.Future(law, test, all.Time, all.Time[now]) })
	case law == leak.HeldOutLabels:
		return []leak.Scope{leak.AllHeldOut(test)}
	}
	later := leak.LaterHalf(test, all.Groups)
	if s.classes() { // an earlier row's tie may take a random number from a later one's
		return []leak.Scope{later}
	}
	return []leak.Scope{later, {Changed: later.Kept, Kept: later.Changed}}
}

// A variant is a table that a pipeline is called on, with its answer.
type variant struct {
	table data.Case
	kept  []int // the rows whose predictions must stay
	words string
	said  []float64 // for each row of the table, and 0 for a training row
	err   error
}

// A suspect is the prediction that moved most when a case was first tried. Reruns look at it alone,
// since a random subject's largest difference moves about even where all its predictions shift.
type suspect struct{ variant, row int }

// blindTo checks that a pipeline's predictions survive each change.
func (s *subject) blindTo(c data.Case, law, cause string, changes ...change) error {
	if len(c.Y) == 0 || len(c.TestY) == 0 || !data.All(c.TestY, data.Finite) {
		return ErrSkip
	}
	all, split := s.merged(c)
	if classes := data.Distinct(c.Y); !s.accepts(all) || s.classes() && (len(classes) < 2 || !slices.Equal(classes, data.Distinct(all.Y))) {
		return ErrSkip
	}
	variants := []variant{{table: all}}
	for _, scope := range s.scopes(law, all, split.Test) {
		for i := 0; i < len(changes) && len(scope.Changed) > 0 && len(scope.Kept) > 0; i++ {
			v := variant{table: all.Clone(), kept: scope.Kept}
			v.words = changes[i](&v.table, scope.Changed)
			variants = append(variants, v)
		}
	}
	key := law + c.Key()
	known, rerun := s.suspects[key]
	if rerun {
		variants = []variant{variants[0], variants[known.variant]}
		variants[1].kept = []int{known.row}
	}
	if err := s.answer(variants, split); err != nil {
		return err
	}

	var miss *check.Miss
	tolerance := s.digits.Margin(1e-5)*floats.Norm(c.Y, math.Inf(1)) + 1e-12
	for i, v := range variants {
		if i == 0 || v.err != nil {
			continue
		}
		d := leak.Moved(data.Take(variants[0].said, v.kept), data.Take(v.said, v.kept), tolerance)
		if d == nil {
			continue
		}
		if tolerance = math.Abs(d.After - d.Before); !rerun { // only a larger difference replaces this one
			s.suspects[key] = suspect{i, v.kept[d.Place]}
		}
		miss = &check.Miss{
			Input: fmt.Sprintf("%s\ntest = %s", all.Table(), data.ShowAll(split.Test)),
			Got:   fmt.Sprintf("%.6g for row %d, %s", d.After, v.kept[d.Place], v.words),
			Want:  fmt.Sprintf("%.6g, as before", d.Before),
			Cause: cause, Sign: fmt.Sprint(d.After > d.Before),
		}
	}
	if miss == nil {
		return nil
	}
	return miss
}

// answer calls a pipeline on each variant. It returns nil if there are answers for the first and for another.
func (s *subject) answer(variants []variant, split Split) error {
	// The calls come in a fresh order each time, so that no state which the subject keeps can favour one sign.
	for _, i := range rand.New(rand.NewPCG(uint64(s.work), 0)).Perm(len(variants)) {
		v := &variants[i]
		said, err := bind[PipelineFunc](s, v.table)(v.table.X, v.table.Y, split.Train, split.Test)
		switch v.said, v.err = make([]float64, len(v.table.X)), err; {
		case err == nil:
			for k, row := range split.Test {
				v.said[row] = said[k]
			}
		case errors.Is(err, ErrProcess):
			return err
		case slices.ContainsFunc(v.table.X, floats.HasNaN):
			return ErrSkip // no pipeline has to cope with missing values
		case i == 0 || decisive(err) && !notFinite(err): // a sound model can overflow on a row that is moved far out
			return err
		}
	}
	outcome := ErrSkip
	for _, v := range variants[1:] {
		if v.err == nil {
			return nil
		} else if !notFinite(v.err) {
			outcome = v.err
		}
	}
	return outcome
}

// heldOutLoss is a pipeline's mean loss on half of a table: every other row, the odd groups, or the later half.
func (s *subject) heldOutLoss(c data.Case) (float64, error) {
	var split Split
	for row := range c.X {
		held := row%2 == 1
		if s.Time {
			held = 2*row >= len(c.X)
		} else if s.Groups {
			held = int(c.Groups[row])%2 == 1
		}
		if held {
			split.Test = append(split.Test, row)
		} else {
			split.Train = append(split.Train, row)
		}
	}
	said, err := bind[PipelineFunc](s, c)(c.X, c.Y, split.Train, split.Test)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i, row := range split.Test {
		sum += s.loss(c.Y[row], said[i])
	}
	return sum / float64(len(split.Test)), nil
}
