package remote

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// Learner is a subject with the role learner, bound to a population for package exact.
type Learner struct {
	*caller
	population *exact.Population
	codes      []float64      // a classifier's label for each class
	inputs     [][]float64    // the population's, at which every model is asked once
	position   map[string]int // of each input
	refusal    atomic.Value   // the first
}

// learner returns the caller of the named learner.
func (s *Session) learner(name string) (*caller, error) {
	learners := data.Filter(s.declared, func(d declaration) bool { return d.Role == props.RoleLearner })
	names := data.Map(learners, func(d declaration) string { return d.Name })
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("the command has no learner %q; its learners are %q", name, names)
	}
	c, err := newCaller(s, learners[i])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// fitSample fits a learner, which is spared a number of rows that it does not accept.
func (c *caller) fitSample(X [][]float64, y []float64) (props.Predict, error) {
	if !c.subject.Shape.AllowsRows(len(y)) {
		return nil, refusal(fmt.Sprintf("a sample of %d rows, outside the shape that it accepts", len(y)))
	}
	return c.fit(c.request(X, y))
}

// Learner returns the named learner, to be studied on p.
func (s *Session) Learner(name string, p *exact.Population) (*Learner, error) {
	c, err := s.learner(name)
	if err != nil {
		return nil, err
	}
	l := &Learner{caller: c, population: p, position: map[string]int{}, codes: rounded(p.Classes())}
	switch d, k, shape := p.Features(), len(l.codes), c.subject.Shape; {
	case c.Func != reflect.TypeFor[props.Fit]():
		return nil, fmt.Errorf("%s must take X and y alone, and predict labels", name)
	case p.Rows() == nil:
		return nil, fmt.Errorf("%w: the population has too many rows to list for an outside learner", exact.ErrOutOfReach)
	case !shape.AllowsFeatures(d) || k > cmp.Or(shape.MaxClasses, k):
		return nil, fmt.Errorf("the population's %d features or %d labels are outside the shape that %s accepts", d, k, name)
	}
	l.inputs = data.Map(p.Inputs(), rounded)
	for i, x := range l.inputs {
		l.position[key(x)] = i
	}
	if len(l.position) < len(l.inputs) {
		return nil, errors.New("two inputs of the population are the same number in float64")
	}
	if !data.All(l.codes, whole) {
		l.codes = data.Floats(data.UpTo(len(l.codes)))
	}
	return l, nil
}

func rounded(x []*big.Rat) []float64 {
	return data.Map(x, func(v *big.Rat) float64 {
		f, _ := v.Float64()
		return f
	})
}

func key(x []float64) string { return string(pack(x)) }

// Exact returns the learner with no traits. A sample's rows go to the subject in the order given.
func (l *Learner) Exact() exact.Learner {
	loss := exact.Squared
	if l.Classes {
		loss = exact.ZeroOne
	}
	return exact.Learner{Name: l.subject.Name, Loss: loss, Fit: l.model}
}

// Refusal returns the reason that the subject gave for its first refusal, or nil.
func (l *Learner) Refusal() error {
	reason, _ := l.refusal.Load().(error)
	return reason
}

// predictions fits on a sample, and predicts every input. If the subject refuses, the error is [exact.ErrRefused].
func (l *Learner) predictions(sample []exact.Row) (predicted []float64, err error) {
	model, err := l.fitSample(l.table(sample))
	if err == nil {
		predicted, err = model(data.CloneRows(l.inputs))
	}
	if errors.As(err, new(refusal)) {
		l.refusal.CompareAndSwap(nil, err)
		return nil, exact.ErrRefused
	}
	return predicted, err
}

func (l *Learner) table(sample []exact.Row) (X [][]float64, y []float64) {
	for _, row := range sample {
		label, _ := row.Y.Float64()
		if l.Classes {
			class, _ := slices.BinarySearchFunc(l.population.Classes(), row.Y, (*big.Rat).Cmp)
			label = l.codes[class]
		}
		X, y = append(X, rounded(row.X)), append(y, label)
	}
	return X, y
}

func (l *Learner) describe(sample []exact.Row) string {
	X, y := l.table(sample)
	return fmt.Sprintf("X = %.200s, y = %.200s", fmt.Sprint(X), fmt.Sprint(y))
}

// model fits on a sample, and takes each predicted float as the fraction that it is.
func (l *Learner) model(sample []exact.Row, _ []*big.Rat) (exact.Model, error) {
	predicted, err := l.predictions(sample)
	if err != nil || len(predicted) != len(l.inputs) {
		return nil, cmp.Or(err, fmt.Errorf("it made %d predictions for %d rows", len(predicted), len(l.inputs)))
	}
	labels := make([]*big.Rat, len(predicted))
	for i, v := range predicted {
		if !l.Classes {
			labels[i] = new(big.Rat).SetFloat64(v)
		} else if class := slices.Index(l.codes, v); class >= 0 {
			labels[i] = l.population.Classes()[class]
		}
		if labels[i] == nil {
			return nil, fmt.Errorf("it predicted %v, which is no possible label, when fitted on %s", v, l.describe(sample))
		}
	}
	return func(x []*big.Rat) *big.Rat { return labels[l.position[key(rounded(x))]] }, nil
}

// trials is the number of samples that [Learner.DependsOnOrder] draws.
const trials = 100

// DependsOnOrder fits random samples of up to n rows twice as they are and twice
// reordered. It returns an error if a fit does not repeat.
func (l *Learner) DependsOnOrder(n int, seed uint64) (bool, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	rows, depends, tried := l.population.Rows(), false, map[string]bool{}
	for trial := range trials {
		size := n
		if trial%4 == 3 { // as in a fold or a resample
			size -= random.IntN(n)
		}
		picks := data.Times(size, func(int) int { return random.IntN(len(rows)) })
		slices.Sort(picks)
		if tried[fmt.Sprint(picks)] {
			continue
		}
		tried[fmt.Sprint(picks)] = true

		sorted := data.Take(rows, picks)
		reversed, shuffled := slices.Clone(sorted), slices.Clone(sorted)
		slices.Reverse(reversed)
		random.Shuffle(len(shuffled), reflect.Swapper(shuffled))
		var fits [4][]float64 // nil for a refusal
		for i, sample := range [][]exact.Row{sorted, reversed, shuffled, sorted} {
			var err error
			if fits[i], err = l.predictions(sample); err != nil && !errors.Is(err, exact.ErrRefused) {
				return false, err
			}
		}
		_, y := l.table(sorted)
		if !agree(fits[0], fits[3], y) {
			return false, fmt.Errorf("two fits on %s differ, so it has no exact figures: seed it, "+
				"as with random_state=0 or set.seed(1) inside the function", l.describe(sorted))
		}
		depends = depends || !agree(fits[0], fits[1], y) || !agree(fits[0], fits[2], y)
	}
	return depends, nil
}

// agree reports whether two fits on the labels y differ by no more than sums taken in another order do.
func agree(a, b, y []float64) bool {
	tolerance := 1e-9*(slices.Max(y)-slices.Min(y)) + 1e-13*data.Largest(y)
	return slices.EqualFunc(a, b, func(u, v float64) bool {
		return math.IsNaN(u) == math.IsNaN(v) && !(math.Abs(u-v) > tolerance)
	})
}
