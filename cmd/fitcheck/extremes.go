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

	// The searches share the work that making the polynomials leaves.
	making := make([]task, len(jobs))
	for i, j := range jobs {
		cost, err := j.PolynomialsCost(o.needed()...)
		if err != nil {
			return j.failed(err)
		}
		making[i].work = cost.Work
	}
	if err := o.checkTotal(making, len(jobs)); err != nil {
		return err
	}
	r := report.Extremes{Population: p.source, Loss: o.loss, Notes: p.notes, Gap: gap}
	s := searcher{extremesOptions: o, places: p.places(), weights: p.weights, report: &r}
	work := max(1, (o.maxWork-totalWork(making))/float64(len(jobs)*len(figures)))
	var tasks []task
	for i, j := range jobs {
		tasks = append(tasks, task{making[i].work, func(ctx context.Context, progress func(done, total int64)) (err error) {
			j.Progress = progress
			s.polynomials, err = j.Polynomials(ctx, o.needed()...)
			return j.failed(err)
		}})
		for figure := range figures {
			tasks = append(tasks, task{work, func(ctx context.Context, progress func(done, total int64)) error {
				return s.search(ctx, j, figure, exact.Search{Gap: gap, Work: work, Progress: progress})
			}})
		}
	}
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
	places      places
	weights     []*big.Rat         // the file's own, or nil
	polynomials []exact.Polynomial // the needed figures of the study at hand
	report      *report.Extremes
}

func (s *searcher) search(ctx context.Context, j job, figure int, search exact.Search) (err error) {
	p := s.polynomials[figure]
	if s.minus != "" {
		p = p.Minus(s.polynomials[len(s.figures)])
	}
	r := report.Range{Learner: j.Learner.Name, N: j.N, Figure: s.figures[figure], Minus: s.minus, Notes: j.notes}
	if r.Min, r.Max, err = p.Extremes(ctx, search); err != nil {
		return err
	}
	r.Min.Weights, r.Max.Weights = s.places.toFile(r.Min.Weights), s.places.toFile(r.Max.Weights)
	if s.weights != nil {
		r.Given, err = p.At(s.places.fromFile(s.weights))
	}
	s.report.Ranges = append(s.report.Ranges, r)
	return err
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
