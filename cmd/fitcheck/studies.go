package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/table"
)

// maxStudies limits the learners times the sample sizes of one run.
const maxStudies = 100_000

// studyOptions are the flags with which exact and extremes name a population, learners and sample sizes.
type studyOptions struct {
	columns         table.Spec
	learners, sizes []string
	loss            string // or empty, for each learner's own
	method, format  string
	maxWork, maxGiB float64
	maxBits         int
	seed            uint64
	subjects        []string
	process         processFlags
	everyRow        bool // see readPopulation
}

func (o *studyOptions) add(cmd *cobra.Command, defaultWork float64) {
	flags := cmd.Flags()
	flags.StringSliceVar(&o.learners, "learner", nil, "the `learners`, such as lda,knn:1..5 (default by the labels: best-predictor, histogram or least-squares)")
	flags.StringSliceVarP(&o.sizes, "size", "n", []string{"2"}, "the sample `sizes`, such as 5,10..12")
	flags.Var(choice{&o.loss, exact.LossNames()}, "loss", "how to score predictions (default zero-one for a classifier, squared for a regressor)")
	flags.StringArrayVar(&o.subjects, "subject", nil, "study the learner of this `name` that COMMAND declares")
	flags.Uint64Var(&o.seed, "seed", 1, "the seed of the samples that show whether a --subject depends on row order")
	flags.IntVar(&o.maxBits, "max-bits", exact.DefaultBits, "the most `bits` in the denominator of an exact sum")
	limitFlags(cmd, &o.maxWork, &o.maxGiB, defaultWork)
	o.process.add(cmd)
	columnFlags(cmd, &o.columns)
	formatFlag(cmd, &o.format, "csv")
	complete(cmd, "loss", exact.LossNames())
	completeNames(cmd, "learner", exact.LearnerNames())
}

// A plan is the studies that the options ask for.
type plan struct {
	population
	entrants []entrant
	sizes    []int
	stop     func() // ends the process of any outside learner
}

// An entrant is a learner to study.
type entrant struct {
	exact.Learner
	examine func(*exact.Study) (notes []string, err error) // if set, settles the traits for each study
}

// plan reads the population and finds the learners. The caller must call the plan's stop.
func (o *studyOptions) plan(cmd *cobra.Command, args []string) (p plan, err error) {
	args, command := splitCommand(cmd, args)
	if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
		return p, err
	}
	if !(o.maxWork > 0 && o.maxGiB > 0 && o.maxBits > 0) {
		return p, errors.New("--max-work, --max-memory and --max-bits must be positive")
	}
	if p.sizes, err = expandCounts(o.sizes, "the sample size n"); err != nil {
		return p, err
	}
	if p.population, err = readPopulation(cmd, append(args, "no-signal:2")[0], o.columns, o.everyRow); err != nil {
		return p, err
	}
	if p.entrants, err = o.builtInEntrants(p.population); err != nil {
		return p, err
	}
	if learners := len(p.entrants) + len(o.subjects); learners*len(p.sizes) > maxStudies {
		return p, fmt.Errorf("%d learners at %d sizes are past the limit of %d studies in one run", learners, len(p.sizes), maxStudies)
	}
	outside, stop, err := o.outsideEntrants(cmd, command, p.population)
	p.entrants, p.stop = append(p.entrants, outside...), stop
	return p, err
}

func (o *studyOptions) builtInEntrants(pop population) ([]entrant, error) {
	names := o.learners
	if len(names)+len(o.subjects) == 0 {
		if pop.noDefault != nil {
			return nil, pop.noDefault
		}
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

// A job is one study of a plan.
type job struct {
	exact.Study
	notes []string
}

// jobs lists the plan's studies, by learner and then by size. They differ from the template in nothing else.
func (o *studyOptions) jobs(p plan, template exact.Study) (jobs []job, err error) {
	template.Population, template.Method = p.Population, o.method
	template.Limits = exact.Limits{Work: o.maxWork, Memory: o.maxGiB * (1 << 30), Bits: o.maxBits}
	for _, e := range p.entrants {
		if e.Learner, err = o.scored(e.Learner, p.population); err != nil {
			return nil, err
		}
		for _, n := range p.sizes {
			j := job{template, unusedFeatures(e.Name, p.source)}
			j.Learner, j.N = e.Learner, n
			if e.examine != nil {
				if j.notes, err = e.examine(&j.Study); err != nil {
					return nil, j.failed(err)
				}
			}
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// scored returns the learner with the loss that is asked for, if the labels suit both.
func (o *studyOptions) scored(l exact.Learner, p population) (_ exact.Learner, err error) {
	loss := l.Loss
	if o.loss != "" {
		loss, err = exact.ParseLoss(o.loss)
	}
	switch classifier := l.Loss.Classifies(); {
	case err != nil:
	case classifier && p.notClasses != nil:
		err = fmt.Errorf("%s needs classes as labels: %w", l.Name, p.notClasses)
	case !classifier && loss.Classifies():
		err = fmt.Errorf("%s loss scores classes, and %s is a regressor", loss, l.Name)
	case !classifier && p.notNumeric != nil:
		err = fmt.Errorf("%s needs numbers as labels: %w", l.Name, p.notNumeric)
	case !loss.Classifies() && p.notNumeric != nil:
		err = fmt.Errorf("%s loss needs numbers as labels: %w", loss, p.notNumeric)
	}
	return l.WithLoss(loss), err
}

// failed says which study an error is about, and what can be done. It returns nil for nil.
func (j job) failed(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, exact.ErrRefused) && j.notes != nil {
		err = fmt.Errorf("%w; %s", err, j.notes[0])
	}
	return fmt.Errorf("%s at n = %d: %w", j.Learner.Name, j.N, limitAdvice(err))
}

// limitAdvice adds the flag that raises a limit to the error of passing it.
func limitAdvice(err error) error {
	var limit *exact.LimitError
	if errors.As(err, &limit) {
		return fmt.Errorf("%w; --max-%s raises the limit", err, limit.Resource)
	}
	return err
}

// A task is a part of a run that is known to be within its limits.
type task struct {
	work float64
	run  func(ctx context.Context, progress func(done, total int64)) error
}

func totalWork(tasks []task) (work float64) {
	for _, t := range tasks {
		work += t.work
	}
	return work
}

// checkTotal refuses a run whose tasks are too large together, before any of them starts.
func (o *studyOptions) checkTotal(tasks []task, studies int) error {
	if work := totalWork(tasks); work > o.maxWork {
		return fmt.Errorf("the %d studies are too large together: they need about %.3g steps of work, and the limit is %.3g; ask for fewer, or raise --max-work",
			studies, work, o.maxWork)
	}
	return nil
}

// runTasks runs the tasks in turn, under one progress bar.
func runTasks(ctx context.Context, tasks []task) error {
	_, err := interruptible(ctx, func() (any, error) {
		bar, done, total := newProgress(), 0.0, totalWork(tasks)+1
		defer bar.clear()
		for _, t := range tasks {
			err := t.run(ctx, func(part, whole int64) { bar.show((done + t.work*float64(part)/float64(max(whole, 1))) / total) })
			if err != nil {
				return nil, err
			}
			done += t.work
		}
		return nil, nil
	})
	return err
}
