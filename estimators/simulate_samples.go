package estimators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/neighbors"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A population is a simulation that has been checked.
type population struct {
	Simulation
	job        parallel.Job
	rows       sample
	cumulative []float64 // the running total of the weights, or nil
}

func (s Simulation) population(ctx context.Context, l Learner) (_ *population, err error) {
	s.Level, s.Copies = cmp.Or(s.Level, 0.95), nil
	p := &population{Simulation: s}
	p.job, p.rows, err = l.start(ctx, s.X, s.Y, s.Options)
	err = cmp.Or(err, checkLevel(s.Level), atLeast(1, s.N, "the sample size"),
		atLeast(2, s.Samples, "the number of samples"))
	if s.Interval != nil && l.loss != ZeroOne {
		err = cmp.Or(err, errors.New("Simulation.Interval is for an error rate"))
	}
	if err != nil || s.Weights == nil {
		return p, err
	}
	if len(s.Weights) != len(s.Y) || firstUnusable(s.Weights) >= 0 || floats.Min(s.Weights) < 0 ||
		floats.Max(s.Weights) == 0 {
		return nil, errors.New("each row needs a finite weight that is not negative, and one weight must be positive")
	}
	p.cumulative = floats.CumSum(make([]float64, len(s.Y)), s.Weights)
	return p, nil
}

// draw returns n independent rows.
func (p *population) draw(r *rand.Rand, n int) sample {
	rows := make([]int, n)
	for i := range rows {
		if last := len(p.cumulative) - 1; last < 0 {
			rows[i] = r.IntN(len(p.Y))
		} else { // the point is above 0, so it never falls on a row of no weight
			rows[i], _ = slices.BinarySearch(p.cumulative, (1-r.Float64())*p.cumulative[last])
		}
	}
	s := p.rows.subset(rows)
	for i := 0; p.signs > 0 && i < n; i++ {
		s.X[i] = randomSigns(r, p.signs)
	}
	return s
}

func randomSigns(r *rand.Rand, d int) []float64 {
	x := make([]float64, d)
	for j := range x {
		x[j] = float64(r.IntN(2))*2 - 1
	}
	return x
}

// An input is the rows of a population that have the same features.
type input struct {
	row                 int     // one of them
	weight, mean, noise float64 // their probability, and the mean and variance of their labels
}

// inputs returns the distinct inputs in increasing order.
func (s Simulation) inputs() (inputs []input) {
	points, of := neighbors.Distinct(s.X, len(s.X[0]))
	weights, labels := s.Weights, make([]running, len(points))
	if weights == nil {
		weights = vek.Ones(len(s.Y))
	}
	for i, y := range s.Y {
		labels[of[i]].add(y, weights[i])
	}
	total := floats.Sum(weights)
	for i, point := range of {
		if label := &labels[point]; label.n > 0 {
			inputs = append(inputs, input{i, label.n / total, label.average(), label.variance()})
			label.n = 0 // it has been listed
		}
	}
	slices.SortFunc(inputs, func(a, b input) int { return slices.Compare(s.X[a.row], s.X[b.row]) })
	return inputs
}

// run is the loop over samples. It calls observe for each, with a random stream of its own, and tallies the
// observations in so many columns. Each batch of samples is tallied in order on one thread, so no sum
// depends on the number of threads.
func (p *population) run(
	columns int, observe func(j parallel.Job, r *rand.Rand) ([]float64, error),
) (all batches, err error) {
	count := min(p.Samples, 100, max(20, 5e6/columns)) // fewer batches keep the tallies of many inputs small
	undefined := make([]error, count)
	all.without, err = parallel.Map(p.job, count, func(j parallel.Job, batch int) ([]tally, error) {
		tallies := make([]tally, columns)
		for i := batch; i < p.Samples; i += count {
			observed, err := observe(j.Quiet().Serial(), rand.New(stream(p.Seed, i)))
			if errors.Is(err, ErrUndefined) {
				undefined[batch] = err
			} else if err := cmp.Or(err, j.Err()); err != nil {
				return nil, err
			}
			for c, v := range slices.Insert(observed, drawnColumn, 1) {
				tallies[c].add(v)
			}
		}
		return tallies, nil
	})
	if err != nil {
		return all, err
	}
	all.total = make([]tally, columns)
	for c := range all.total {
		for _, batch := range all.without {
			all.total[c] = all.total[c].plus(batch[c], 1)
		}
		for _, batch := range all.without {
			batch[c] = all.total[c].plus(batch[c], -1)
		}
	}
	if all.refusal = cmp.Or(undefined...); all.total[riskColumn].n == 0 {
		return all, fmt.Errorf("no sample could be fitted and scored: %w", all.refusal)
	}
	return all, nil
}
