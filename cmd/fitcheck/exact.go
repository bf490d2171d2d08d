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
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
)

type exactOptions struct {
	studyOptions
	estimators                    []string
	plot, coverage, level         string
	perInput, joint, distribution bool
	validation                    int

	interval exact.Interval // from coverage and level
}

func newExact() *cobra.Command {
	var o exactOptions
	cmd := &cobra.Command{
		Use:   "exact [FILE | no-signal:D] [--subject NAME -- COMMAND]",
		Short: "Compute a learner's expected errors, and each estimator's bias, as fractions",
		Long: `Weigh every sample of n rows from a population by its probability, and report the expected
training error (apparent), the expected loss on a fresh row (risk) and their difference (optimism).

The population is the rows of a CSV file, or no-signal:D, in which D features and the label are
independent fair signs. The default is no-signal:2.

Learners:   ` + strings.Join(exact.LearnerNames(), ", ") + `
Estimators: ` + strings.Join(exact.EstimatorNames(), ", "),
		Example: `  fitcheck exact
  fitcheck exact no-signal:1000 -n 200
  fitcheck exact pop.csv --weight w --learner knn:3 -n 10 --estimator all,kfold:5
  fitcheck exact pop.csv --learner knn:3 -n 10 --estimator loo --coverage wilson
  fitcheck exact pop.csv --learner polynomial:0..4 -n 5,10..12 --plot risk.png
  fitcheck exact pop.csv --learner knn:1,3,5 -n 6 --validation 4
  fitcheck exact no-signal:3 -n 4 --subject tree -- python subjects.py`,
		RunE: o.run,
	}
	o.add(cmd, exact.DefaultWork)
	flags := cmd.Flags()
	flags.StringVar(&o.columns.Weight, "weight", "", "the `column` of row weights (default equal weights)")
	flags.StringSliceVar(&o.estimators, "estimator", nil, "give the mean, bias, variance and mse of these `estimators`; all is each one without an argument")
	flags.BoolVar(&o.perInput, "per-x", false, "give noise, bias2 and variance at each x")
	flags.BoolVar(&o.joint, "joint", false, "give the joint distribution of a sample's apparent error and risk")
	flags.BoolVar(&o.distribution, "distribution", false, "give the joint distribution of each estimate and the risk")
	flags.Var(choice{&o.coverage, exact.IntervalNames()}, "coverage", "give how often this interval, from an estimator's held-out errors, holds the risk")
	flags.IntVar(&o.validation, "validation", 0, "give the optimism of the learner that scores best on so many further `rows`")
	levelFlag(cmd, &o.level)
	choiceFlag(cmd, &o.method, "method", "how to compute; all give the same figures", exact.MethodNames()...)
	plotFlag(cmd, &o.plot)
	complete(cmd, "coverage", exact.IntervalNames())
	completeNames(cmd, "estimator", exact.EstimatorNames())
	return cmd
}

func (o *exactOptions) run(cmd *cobra.Command, args []string) error {
	var r report.Exact
	estimators, err := o.parseEstimators(cmd, &r)
	if err != nil {
		return err
	}
	p, err := o.plan(cmd, args)
	if err != nil {
		return err
	}
	defer p.stop()
	jobs, err := o.jobs(p, exact.Study{Estimators: estimators, Joint: o.joint})
	if err == nil {
		err = o.check(cmd, p, jobs)
	}
	if err != nil {
		return err
	}

	r.Loss = o.loss
	r.Population, r.Notes, r.PerInput, r.Studies = p.source, p.notes, o.perInput, make([]report.Study, len(jobs))
	var tasks []task
	for i, j := range jobs {
		more, err := o.studyTasks(j, &r.Studies[i])
		if err != nil {
			return j.failed(err)
		}
		tasks = append(tasks, more...)
	}
	if err := o.checkTotal(tasks, len(jobs)); err != nil {
		return err
	}
	if err := runTasks(cmd.Context(), append(o.winnerTasks(p, jobs, totalWork(tasks), &r), tasks...)); err != nil {
		return err
	}
	if err := report.Write(cmd.OutOrStdout(), o.format, r); err != nil || o.plot == "" {
		return err
	}
	return plot.Exact(r).Save(o.plot)
}

// parseEstimators also reads the flags that say more about the estimators.
func (o *exactOptions) parseEstimators(cmd *cobra.Command, r *report.Exact) ([]exact.Estimator, error) {
	names, err := expandEstimators(o.estimators, exact.EstimatorNames())
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0 && (o.distribution || o.coverage != ""):
		return nil, errors.New("--distribution and --coverage describe estimators, so name one with --estimator")
	case o.coverage == "":
		err = idleFlags(cmd, "is the level of the interval that --coverage names, so name one", "level")
	default:
		r.Interval.Name = o.coverage
		o.interval, r.Interval.Level, err = parseInterval(o.coverage, o.level)
	}
	if err != nil {
		return nil, err
	}
	return parseEach(names, exact.ParseEstimator)
}

// check refuses the flags that these studies cannot serve.
func (o *exactOptions) check(cmd *cobra.Command, p plan, jobs []job) error {
	switch {
	case o.plot != "" && min(len(p.entrants), len(p.sizes)) > plot.MaxRows:
		return fmt.Errorf("--plot draws at most %d learners against n, or %[1]d sizes against the learner", plot.MaxRows)
	case cmd.Flags().Changed("validation") && (o.validation < 1 || len(p.entrants) < 2):
		return errors.New("--validation chooses among two or more learners on one or more rows")
	}
	for _, j := range jobs {
		switch name, loss := j.Learner.Name, j.Learner.Loss; {
		case o.perInput && loss.Classifies():
			return fmt.Errorf("--per-x splits squared loss, and %s is a classifier", name)
		case o.perInput && loss != exact.Squared:
			return fmt.Errorf("--per-x splits squared loss, and %s takes %s loss", name, loss)
		case o.interval != nil && !loss.Classifies():
			return fmt.Errorf("--coverage is for an error rate, and %s takes %s loss", name, loss)
		case o.interval != nil && len(holdingOut(j.Study)) == 0:
			return errors.New("--coverage needs an estimator that counts errors on held-out rows: test:M, holdout:M, kfold:K or loo")
		}
	}
	return nil
}

// holdingOut returns the study's estimators from which an interval can be made.
func holdingOut(s exact.Study) []exact.Estimator {
	return slices.DeleteFunc(slices.Clone(s.Estimators), func(e exact.Estimator) bool { return s.Trials(e) == 0 })
}

// studyTasks returns the tasks that fill in one study's part of the report.
func (o *exactOptions) studyTasks(j job, s *report.Study) ([]task, error) {
	*s = report.Study{Learner: j.Learner.Name, N: j.N, Notes: j.notes}
	cost, err := j.Cost()
	tasks := []task{{cost.Work, func(ctx context.Context, progress func(done, total int64)) (err error) {
		j.Progress = progress
		s.Result, err = j.Run(ctx)
		return j.failed(err)
	}}}
	if err != nil || !o.distribution && o.interval == nil {
		return tasks, err
	}
	each := j
	if !o.distribution {
		each.Estimators = holdingOut(j.Study)
	}
	cost, err = each.DistributionsCost()
	return append(tasks, task{cost.Work, func(ctx context.Context, progress func(done, total int64)) error {
		each.Progress = progress
		return j.failed(o.distribute(ctx, each.Study, s))
	}}), err
}

func (o *exactOptions) distribute(ctx context.Context, study exact.Study, s *report.Study) error {
	distributions, err := study.Distributions(ctx)
	if err != nil {
		return err
	}
	s.Coverage, s.Points = map[string]*big.Rat{}, map[string][]exact.Point{}
	for _, d := range distributions {
		if o.distribution {
			s.Points[d.Estimator] = d.Points
		}
		if o.interval != nil && d.Trials > 0 && d.Points != nil {
			if s.Coverage[d.Estimator], err = d.Coverage(o.interval); err != nil {
				return err
			}
		}
	}
	return nil
}

// winnerTasks returns a selection for each size, if they are asked for. Together they take a share of the progress bar
// as large as work. The largest comes first, so that one past the limits is refused at once.
func (o *exactOptions) winnerTasks(p plan, jobs []job, work float64, r *report.Exact) (tasks []task) {
	if o.validation == 0 {
		return nil
	}
	r.Selections = make([]report.Selection, len(p.sizes))
	for i, n := range slices.Backward(p.sizes) {
		selection := exact.Selection{Population: p.Population, N: n, M: o.validation, Limits: jobs[0].Limits}
		r.Selections[i] = report.Selection{N: n, M: o.validation}
		for j := range slices.Chunk(jobs, len(p.sizes)) {
			selection.Learners = append(selection.Learners, j[i].Learner)
			r.Selections[i].Learners = append(r.Selections[i].Learners, j[i].Learner.Name)
		}
		tasks = append(tasks, task{work / float64(len(p.sizes)), func(ctx context.Context, progress func(done, total int64)) (err error) {
			selection.Progress = progress
			if r.Selections[i].Winner, err = selection.Run(ctx); err != nil {
				return fmt.Errorf("the winner at n = %d: %w", n, limitAdvice(err))
			}
			return nil
		}})
	}
	return tasks
}
