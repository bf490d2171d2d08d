package props

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

// pipelineSamples have what preparation steps act on: many features, categories,
// unequal classes and, if asked, missing values in the training rows.
func pipelineSamples(s Subject) Inputs {
	sample := func(rows, features span, bound int, missing bool) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			n, d, r := s.Shape.rows(rows).draw(t), s.Shape.features(features).draw(t), even(t)
			value := spread(r, bound)
			if bound < 5 { // levels of a category
				value = func() float64 { return float64(r.IntN(bound)) }
			}
			c := Case{X: matrix(n, d, value), Y: s.targets(t, r, n)}
			m := span{2, max(n/2, 2)}.draw(t)
			c.TestX, c.TestY = matrix(m, d, value), vector(m, func() float64 { return c.Y[r.IntN(n)] })
			for i := 0; missing && i < n; i += 3 {
				c.X[i][r.IntN(d)] = math.NaN()
			}
			return c
		}
	}
	few, some := span{5, 10}, span{12, 30}
	return kinds(sample(few, span{2, 3}, 9, false), sample(some, span{1, 3}, 4, false), sample(some, span{6, 14}, 20, false),
		sample(span{8, 20}, span{2, 4}, 20, true), sample(some, span{2, 4}, 50, false))
}

// merged lays the test rows among the training rows, as a shuffled split would.
func merged(c Case) (X [][]float64, y []float64, split Split) {
	for i := range max(len(c.X), len(c.TestX)) {
		if i < len(c.X) {
			X, y, split.Train = append(X, c.X[i]), append(y, c.Y[i]), append(split.Train, len(X))
		}
		if i < len(c.TestX) {
			X, y, split.Test = append(X, c.TestX[i]), append(y, c.TestY[i]), append(split.Test, len(X))
		}
	}
	return X, y, split
}

// change alters the test rows. It returns how many of their predictions, from the first, must stay, and words for itself.
type change func(Subject, *Case) (kept int, what string)

// blindTo makes a check that a pipeline's predictions survive each change.
func blindTo(cause string, changes ...change) func(Subject, Case) ([]string, error) {
	return plain(func(s Subject, c Case) error {
		X, y, split := merged(c)
		if !s.accepts(Case{X: X, Y: y}) || s.Loss == ZeroOne && !(multiples(y, 1) && len(distinct(c.Y)) > 1 && slices.Equal(distinct(c.Y), distinct(y))) {
			return ErrSkip
		}
		// No pipeline has to cope with missing values. One that does must not leak through them.
		predict := func(X [][]float64, y []float64) ([]float64, error) {
			got, err := s.Func.(PipelineFunc)(X, y, split.Train, split.Test)
			if err != nil && !errors.Is(err, ErrProcess) && slices.ContainsFunc(c.X, floats.HasNaN) {
				err = ErrSkip
			}
			return got, err
		}
		before, err := predict(X, y)
		if err != nil {
			return err
		}
		outcome := ErrSkip
		for i, change := range changes {
			changed := c.clone()
			kept, what := change(s, &changed)
			if kept == 0 {
				continue
			}
			otherX, otherY, _ := merged(changed)
			after, err := predict(otherX, otherY)
			if err == nil {
				err = sameAnswers(before[:kept], after[:kept], c, cause)
			}
			var f *Finding
			if errors.As(err, &f) && f.Cause == notFinite && kept < len(before) {
				continue // a sound model can overflow on a row moved far out
			} else if f != nil {
				if f.sign != "" {
					f.sign += fmt.Sprint(" ", i)
				}
				f.Input = fmt.Sprintf("%s   train = %v   test = %v", Case{X: X, Y: y}, split.Train, split.Test)
				f.Got += ", " + what
			}
			if decisive(err) {
				return err
			}
			if outcome != nil {
				outcome = err
			}
		}
		return outcome
	})
}

// relabel gives every test row another label, chosen by its place among the training labels.
// Classes stay within those of the training rows, since a classifier may be told the whole list.
func relabel(next func(labels []float64, at int) float64) change {
	return func(s Subject, c *Case) (int, string) {
		labels := distinct(c.Y)
		for i, y := range c.TestY {
			at, _ := slices.BinarySearch(labels, y)
			if c.TestY[i] = next(labels, at); s.Loss == ZeroOne {
				c.TestY[i] = min(max(c.TestY[i], labels[0]), labels[len(labels)-1])
			}
		}
		return len(c.TestY), "once the test labels are " + showAll(c.TestY)
	}
}

var labelChanges = []change{
	relabel(func(labels []float64, at int) float64 { return labels[(at+(len(labels)+1)/2)%len(labels)] }),
	relabel(func(labels []float64, _ int) float64 { return labels[0] - 100 }),
	relabel(func(labels []float64, _ int) float64 { return labels[len(labels)-1] + 100 }),
}

// move changes the features of the last test row.
func move(to func(c *Case, j int) float64) change {
	return func(_ Subject, c *Case) (int, string) {
		last := len(c.TestX) - 1
		for j := range c.TestX[last] {
			c.TestX[last][j] = to(c, j)
		}
		return last, "once the last test row is " + showAll(c.TestX[last])
	}
}

// featureChanges shift a mean, a scale, an extreme or a median, in all columns or unevenly.
var featureChanges = []change{
	move(func(_ *Case, j int) float64 { return float64(1000 * (1 - j%2)) }),
	move(func(_ *Case, j int) float64 { return float64(-1000 * (j % 2)) }),
	move(func(*Case, int) float64 { return -100 }),
	move(func(c *Case, j int) float64 { return c.TestX[0][j] }),
}
