package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

// maxStudies limits the learners times the sample sizes of one run.
const maxStudies = 100_000

type exactOptions struct {
	columns                     table.Spec
	learners, sizes, estimators []string
	method, format, plot        string
	perInput, joint             bool
	maxWork, maxGiB             float64
	maxBits                     int
	seed                        uint64
	subjects                    []string
	process                     processFlags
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
  fitcheck exact pop.csv --learner polynomial:0..4 -n 5,10..12 --plot risk.png
  fitcheck exact no-signal:3 -n 4 --subject tree -- python subjects.py`,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.learners, "learner", nil, "the `learners`, such as lda,knn:1..5 (default by the labels: best-predictor, histogram or least-squares)")
	flags.StringSliceVarP(&o.sizes, "size", "n", []string{"2"}, "the sample `sizes`, such as 5,10..12")
	flags.StringSliceVar(&o.estimators, "estimator", nil, "give the mean, bias, variance and mse of these `estimators`; all is each one without an argument")
	flags.BoolVar(&o.perInput, "per-x", false, "give noise, bias2 and variance at each x")
	flags.BoolVar(&o.joint, "joint", false, "give the joint distribution of a sample's apparent error and risk")
	flags.StringVar(&o.columns.Weight, "weight", "", "the `column` of row weights (default equal weights)")
	limitFlags(cmd, &o.maxWork, &o.maxGiB, exact.DefaultWork)
	flags.IntVar(&o.maxBits, "max-bits", exact.DefaultBits, "give proven bounds where a sum's denominator would have more `bits`")
	choiceFlag(cmd, &o.method, "method", "how to compute; all give the same figures", exact.MethodNames()...)
	flags.StringArrayVar(&o.subjects, "subject", nil, "study the learner of this `name` that COMMAND declares")
	o.process.add(cmd)
	columnFlags(cmd, &o.columns)
	formatFlag(cmd, &o.format, "csv")
	plotFlag(cmd, &o.plot)
	seedFlag(cmd, &o.seed)
	completeNames(cmd, "learner", exact.LearnerNames())
	completeNames(cmd, "estimator", exact.EstimatorNames())
	return cmd
}

// A population is what the command's argument names.
type population struct {
	*exact.Population
	source     report.Source
	learner    string // the default
	notNumeric error  // as in table.Data
}

// An entrant is a learner to study.
type entrant struct {
	exact.Learner
	examine func(*exact.Study) (notes []string, err error) // if set, settles the traits for each study
}

// A job is a study that is within its limits.
type job struct {
	exact.Study
	notes []string
	work  float64
}

func (o *exactOptions) run(cmd *cobra.Command, args []string) error {
	args, command := splitCommand(cmd, args)
	if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
		return err
	}
	sizes, err := expandCounts(o.sizes, "the sample size n")
	if err != nil {
		return err
	}
	pop, err := o.population(cmd, append(args, "no-signal:2")[0])
	if err != nil {
		return err
	}
	entrants, err := o.entrants(pop)
	if err != nil {
		return err
	}
	outside, stop, err := o.outsideEntrants(cmd, command, pop)
	if err != nil {
		return err
	}
	defer stop()
	jobs, err := o.plan(pop, append(entrants, outside...), sizes)
	if err != nil {
		return err
	}
	studies, err := interruptible(cmd.Context(), func() ([]report.Study, error) { return runJobs(cmd.Context(), jobs) })
	if err != nil {
		return err
	}
	r := report.Exact{Population: pop.source, Studies: studies, PerInput: o.perInput}
	if err := report.Write(cmd.OutOrStdout(), o.format, r); err != nil || o.plot == "" {
		return err
	}
	return plot.Exact(r).Save(o.plot)
}

func (o *exactOptions) population(cmd *cobra.Command, name string) (population, error) {
	if argument, ok := strings.CutPrefix(name, "no-signal:"); ok {
		for _, flag := range []string{"label", "features", "ignore", "weight"} {
			if cmd.Flags().Changed(flag) {
				return population{}, fmt.Errorf("--%s needs a CSV file, and %s is not one", flag, name)
			}
		}
		d, err := strconv.Atoi(argument)
		if err != nil {
			return population{}, fmt.Errorf("no-signal:D takes a whole number of features, not %q", argument)
		}
		p, err := exact.NoSignal(d)
		return population{Population: p, source: report.Source{Name: name}, learner: "best-predictor"}, err
	}
	data, source, err := load(cmd, name, o.columns, (*table.Table).Rats)
	if err != nil {
		return population{}, err
	}
	rows := make([]exact.Row, len(data.Y))
	for i := range rows {
		rows[i] = exact.Row{X: data.X[i], Y: data.Y[i]}
	}
	p, err := interruptible(cmd.Context(), func() (*exact.Population, error) { return exact.NewPopulation(rows, data.Weights) })
	if err != nil {
		return population{}, fmt.Errorf("%s: %w", name, err)
	}
	learner := "least-squares"
	if looksLikeClasses(data, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
		learner = "histogram"
	}
	return population{p, source, learner, data.NotNumeric}, nil
}

// entrants returns the learners to study.
func (o *exactOptions) entrants(pop population) ([]entrant, error) {
	names := o.learners
	if len(names)+len(o.subjects) == 0 {
		names = []string{pop.learner}
	}
	names, err := expandNames(names, exact.LearnerNames())
	if err != nil {
		return nil, err
	}
	return parseEach(names, func(name string) (entrant, error) {
		learner, err := exact.ParseLearner(name)
		return entrant{Learner: learner}, err
	})
}

// plan checks every study, so that a run is refused before any of it starts.
func (o *exactOptions) plan(pop population, entrants []entrant, sizes []int) ([]job, error) {
	names, err := expandEstimators(o.estimators, exact.EstimatorNames())
	if err != nil {
		return nil, err
	}
	estimators, err := parseEach(names, exact.ParseEstimator)
	switch {
	case err != nil:
		return nil, err
	case !(o.maxWork > 0 && o.maxGiB > 0 && o.maxBits > 0):
		return nil, errors.New("--max-work, --max-memory and --max-bits must be positive")
	case len(entrants)*len(sizes) > maxStudies:
		return nil, fmt.Errorf("%d learners at %d sizes are past the limit of %d studies in one run", len(entrants), len(sizes), maxStudies)
	case o.plot != "" && min(len(entrants), len(sizes)) > plot.MaxRows:
		return nil, fmt.Errorf("--plot draws at most %d learners against n, or %[1]d sizes against the learner", plot.MaxRows)
	}
	var jobs []job
	total := 0.0
	for _, e := range entrants {
		if e.Loss == exact.Squared && pop.notNumeric != nil {
			return nil, fmt.Errorf("%s needs numbers as labels: %w", e.Name, pop.notNumeric)
		}
		if e.Loss != exact.Squared && o.perInput {
			return nil, fmt.Errorf("--per-x splits squared loss, and %s is a classifier", e.Name)
		}
		for _, n := range sizes {
			study := exact.Study{
				Population: pop.Population, Learner: e.Learner, N: n, Estimators: estimators, Joint: o.joint, Method: o.method,
				Limits: exact.Limits{Work: o.maxWork, Memory: o.maxGiB * (1 << 30), Bits: o.maxBits},
			}
			notes := unusedFeatures(e.Name, pop.source)
			if e.examine != nil {
				if notes, err = e.examine(&study); err != nil {
					return nil, studyError(study, err)
				}
			}
			cost, err := study.Cost()
			if err != nil {
				return nil, studyError(study, limitAdvice(err))
			}
			jobs, total = append(jobs, job{study, notes, cost.Work + 1}), total+cost.Work
		}
	}
	if total > o.maxWork {
		return nil, fmt.Errorf("the %d studies are too large together: they need about %.3g steps of work, and the limit is %.3g; ask for fewer, or raise --max-work",
			len(jobs), total, o.maxWork)
	}
	return jobs, nil
}

// limitAdvice adds the flag that raises a limit to the error of passing it.
func limitAdvice(err error) error {
	var limit *exact.LimitError
	if errors.As(err, &limit) {
		return fmt.Errorf("%w; --max-%s raises the limit", err, limit.Resource)
	}
	return err
}

func runJobs(ctx context.Context, jobs []job) ([]report.Study, error) {
	var done, total float64
	for _, j := range jobs {
		total += j.work
	}
	bar := newProgress()
	defer bar.clear()
	studies := make([]report.Study, len(jobs))
	for i, j := range jobs {
		j.Progress = func(part, whole int64) { bar.show((done + j.work*float64(part)/float64(max(whole, 1))) / total) }
		result, err := j.Run(ctx)
		if errors.Is(err, exact.ErrRefused) && j.notes != nil {
			err = fmt.Errorf("%w; %s", err, j.notes[0])
		}
		if err != nil {
			return nil, studyError(j.Study, err)
		}
		done += j.work
		studies[i] = report.Study{Learner: j.Learner.Name, N: j.N, Notes: j.notes, Result: result}
	}
	return studies, nil
}

func studyError(s exact.Study, err error) error {
	return fmt.Errorf("%s at n = %d: %w", s.Learner.Name, s.N, err)
}
