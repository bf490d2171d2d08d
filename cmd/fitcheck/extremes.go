package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/report"
)

type extremesOptions struct {
	studyOptions
	figures    []string
	minus, gap string
}

func newExtremes() *cobra.Command {
	o := extremesOptions{studyOptions: studyOptions{everyRow: true}}
	cmd := &cobra.Command{
		Use:   "extremes [FILE | no-signal:D] [--subject NAME -- COMMAND]",
		Short: "Find a figure's least and greatest value over every weighting of the rows, with a proof",
		Long: `Consider every population that the rows of a CSV file can make, whatever their probabilities.
For each end of a figure's range, report a population that comes within --gap of it, the exact
figure there, and a proven bound that no population passes.

Figures:    apparent, risk, optimism, ESTIMATOR.mean, ESTIMATOR.bias, ESTIMATOR.mse
Learners:   ` + strings.Join(exact.LearnerNames(), ", ") + `
Estimators: ` + strings.Join(exact.EstimatorNames(), ", "),
		Example: `  fitcheck extremes rows.csv --learner histogram -n 10 --figure optimism,loo.mse --gap 1e-4
  fitcheck extremes rows.csv --learner knn:3 -n 8 --figure loo.mse --minus 632.mse`,
		RunE: o.run,
	}
	o.add(cmd, exact.DefaultSearchWork)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.figures, "figure", []string{"optimism"}, "the `figures` to bound")
	flags.StringVar(&o.minus, "minus", "", "subtract this `figure` from each, to compare them on every population")
	flags.StringVar(&o.gap, "gap", "1e-3", "the greatest `distance` from a value to its bound")
	flags.StringVar(&o.columns.Weight, "weight", "", "a `column` of row weights, at which to give each figure too")
	flags.Lookup("max-work").Usage = "the most `steps` to take, each about a nanosecond on one core; a search that runs out gives a wider bracket"
	choiceFlag(cmd, &o.method, "method", "how to list the samples", "auto", "sequences")
	complete(cmd, "figure", []string{"apparent", "risk", "optimism", "loo.bias", "loo.mse"})
	return cmd
}

func (o *extremesOptions) run(cmd *cobra.Command, args []string) error {
	gap, err := exact.ParseNumber(o.gap)
	if err != nil || gap.Sign() <= 0 {
		return fmt.Errorf("--gap must be a number above 0, such as 1e-4, not %.40q", o.gap)
	}
	var figures []string
	for _, name := range o.figures {
		if name = strings.TrimSpace(name); !slices.Contains(figures, name) {
			figures = append(figures, name)
		}
	}
	if o.figures = figures; len(figures) == 0 {
		return errors.New("--figure names no figure")
	}
	p, err := o.plan(cmd, args)
	if err != nil {
		return err
	}
	defer p.stop()
	jobs, err := o.jobs(p, exact.Study{})
	if err != nil {
		return err
	}

	r := report.Extremes{Population: p.source, Notes: p.notes, Gap: gap}
	search := searcher{extremesOptions: o, plan: p, report: &r}
	var tasks []task
	for _, j := range jobs {
		cost, err := j.PolynomialsCost(o.needed()...)
		if err != nil {
			return j.failed(err)
		}
		tasks = append(tasks, task{cost.Work, func(ctx context.Context, progress func(done, total int64)) error {
			j.Progress = progress
			return j.failed(search.study(ctx, j))
		}})
	}
	if err := o.checkTotal(tasks, len(jobs)); err != nil {
		return err
	}
	search.work = max(1, (o.maxWork-totalWork(tasks))/float64(len(jobs)*len(figures)))
	if err := runTasks(cmd.Context(), tasks); err != nil {
		return err
	}
	return report.Write(cmd.OutOrStdout(), o.format, r)
}

// needed returns the figures, and after them any that is subtracted.
func (o *extremesOptions) needed() []string {
	if o.minus == "" {
		return o.figures
	}
	return append(slices.Clone(o.figures), o.minus)
}

// A searcher adds the range of each figure to a report.
type searcher struct {
	*extremesOptions
	plan   plan
	work   float64 // for one figure of one study
	report *report.Extremes
}

func (s *searcher) study(ctx context.Context, j job) error {
	polynomials, err := j.Polynomials(ctx, s.needed()...)
	if err != nil {
		return err
	}
	places := s.plan.places()
	for i, name := range s.figures {
		p, r := polynomials[i], report.Range{Learner: j.Learner.Name, N: j.N, Figure: name, Minus: s.minus, Notes: j.notes}
		if s.minus != "" {
			p = p.Minus(polynomials[len(s.figures)])
		}
		if r.Min, r.Max, err = p.Extremes(ctx, s.report.Gap, s.work); err != nil {
			return err
		}
		r.Min.Weights, r.Max.Weights = places.toFile(r.Min.Weights), places.toFile(r.Max.Weights)
		if s.plan.weights != nil {
			if r.Given, err = p.At(places.fromFile(s.plan.weights)); err != nil {
				return err
			}
		}
		s.report.Ranges = append(s.report.Ranges, r)
	}
	return nil
}

// places gives, for each row of a file, its index in the population, which sorts the rows and merges equal ones.
type places []int

func (p population) places() (inPopulation places) {
	index := map[string]int{}
	for k, row := range p.Rows() {
		index[fmt.Sprint(row)] = k
	}
	rows := p.rows
	if rows == nil { // no-signal:D
		rows = p.Rows()
	}
	for _, row := range rows {
		inPopulation = append(inPopulation, index[fmt.Sprint(row)])
	}
	return inPopulation
}

// toFile gives each probability to the first copy of its row.
func (p places) toFile(probabilities []*big.Rat) (weights []*big.Rat) {
	left := slices.Clone(probabilities)
	for _, k := range p {
		weights, left[k] = append(weights, left[k]), new(big.Rat)
	}
	return weights
}

func (p places) fromFile(weights []*big.Rat) []*big.Rat {
	sums := slices.Repeat([]*big.Rat{new(big.Rat)}, slices.Max(p)+1)
	for i, k := range p {
		sums[k] = new(big.Rat).Add(sums[k], weights[i])
	}
	return sums
}
