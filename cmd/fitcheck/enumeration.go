package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"runtime/debug"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/remote"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

// An enumeration is what exact and extremes share: a population of fractions, and the studies that list its samples.
type enumeration struct {
	studyOptions
	seed     uint64
	everyRow bool        // a row of weight zero is drawn like any other
	template exact.Study // all of a study but its learner and size

	file file[*big.Rat] // it has no rows for no-signal:D
	rows []exact.Row    // as the file lists them
	jobs []job          // by learner, and then by size
}

// A job is a study, and its part of the report.
type job struct {
	exact.Study
	result *report.Study
}

func (e *enumeration) addExactFlags(defaultWork float64, weightUsage string, methods ...string) {
	e.addFlags(exact.LearnerNames(), exact.EstimatorNames(), "best-predictor, histogram or least-squares", defaultWork)
	e.addStudyFlags(weightUsage)
	e.choiceFlag(&e.template.Method, "method", "auto", "how to compute; all give the same figures", methods...)
	e.Flags().Uint64Var(&e.seed, "seed", 1, "the seed of the samples that show whether a --subject depends on row order")
	e.Flags().IntVar(&e.template.Limits.Bits, "max-bits", exact.Limits{}.WithDefaults().Bits,
		"the most `bits` in the denominator of an exact sum")
}

// plan reads the population and lists the jobs.
func (e *enumeration) plan() error {
	limits := &e.template.Limits
	limits.Work, limits.Memory, e.template.Progress = e.maxWork, e.maxGiB*(1<<30), e.showCount
	if !(limits.Work > 0 && limits.Memory > 0 && limits.Bits > 0) {
		return errors.New("--max-work, --max-memory and --max-bits must be positive")
	}
	debug.SetMemoryLimit(int64(min(limits.Memory, 1<<62))) // or garbage could double what the study counts on
	return inTurn(e.parseArgs, e.read, e.startOutside, e.addLearners)
}

// read reads the population, and sets the default learner.
func (e *enumeration) read() (err error) {
	if e.noSignal > 0 {
		e.template.Population, err = exact.NoSignal(e.noSignal)
		return err
	}
	if err := e.file.load(&e.command, e.population, e.columns, (*table.Table).Rats); err != nil {
		return err
	}
	for i, y := range e.file.Y {
		e.rows = append(e.rows, exact.Row{X: e.file.X[i], Y: y})
	}
	weights := e.file.Weights
	if e.everyRow {
		weights = nil
	}
	if err := e.interruptible(func() (err error) {
		e.template.Population, err = exact.NewPopulation(e.rows, weights)
		return err
	}); err != nil {
		return fmt.Errorf("%s: %w", e.population, err)
	}
	e.result.Population = e.file.source
	e.defaultLearner, e.noDefault = e.file.suitableLearner("histogram")
	drawn := len(e.rows) - data.Count(weights, func(w *big.Rat) bool { return w.Sign() == 0 })
	if inputs := len(e.template.Population.Inputs()); areCases(drawn, inputs) {
		about := "hardly any"
		if inputs == drawn {
			about = "no"
		}
		about += " input repeats in " + e.file.source.Name + ", so the figures are about drawing those very rows again, " +
			"and a learner that memorises them looks good"
		e.result.Notes.Add("Note that " + about + ". For the error on new cases, use fitcheck estimate.")
		e.noDefault = errors.New(about + "; name one with --learner, or use fitcheck estimate for the error on new cases. " +
			"If a column counts the rows, name it with --weight")
	}
	return nil
}

// areCases reports whether rows with so many distinct inputs look like a sample of cases, and not like a population.
func areCases(rows, inputs int) bool { return 10*inputs > 9*rows }

const (
	outsideFitWork  = 1e6     // the steps that a fit in another process counts for: about a millisecond
	maxSequenceFits = 100_000 // the most that "auto" spends on a learner that depends on row order
)

// addLearners lists the jobs of the built-in learners, and then of the outside ones.
func (e *enumeration) addLearners() error {
	names, err := e.learnerNames(exact.LearnerNames())
	if err != nil {
		return err
	}
	if studies := (len(names) + len(e.subjects)) * len(e.sizes); studies > maxStudies {
		return fmt.Errorf("%d studies are past the limit of %d in one run", studies, maxStudies)
	}
	for _, name := range names {
		learner, err := exact.ParseLearner(name)
		if err != nil {
			return err
		}
		if err := e.addJobs(learner, nil); err != nil {
			return err
		}
	}
	for _, name := range e.subjects {
		outside, err := e.session.Learner(name, e.template.Population)
		if err != nil {
			return err
		}
		learner := outside.Exact()
		learner.FitWork = outsideFitWork
		if err := e.addJobs(learner, outside); err != nil {
			return err
		}
	}
	return nil
}

// addJobs lists a learner's study at each size. Outside is nil for a built-in learner.
func (e *enumeration) addJobs(learner exact.Learner, outside *remote.Learner) error {
	loss, classifier := learner.Loss, learner.Loss.Classifies()
	if e.loss != "" {
		loss, _ = exact.ParseLoss(e.loss) // the flag takes only known names
	}
	if !classifier && loss.Classifies() {
		return fmt.Errorf("%s loss scores classes, and %s is a regressor", loss, learner.Name)
	}
	if err := cmp.Or(e.file.suits(learner.Name, classifier), e.file.suits(e.loss+" loss", loss.Classifies())); err != nil {
		return err
	}
	for _, n := range e.sizes {
		j := job{e.template, &report.Study{Learner: learner.Name, N: n, Notes: e.file.unusedFeatures(learner.Name)}}
		j.Learner, j.N = learner.WithLoss(loss), n
		if outside != nil {
			if err := j.examine(outside, e.seed); err != nil {
				return failed(j.result, err)
			}
		}
		e.jobs = append(e.jobs, j)
	}
	return nil
}

// examine finds out whether an outside learner may be fitted once per multiset, and notes what the report must say.
func (j *job) examine(learner *remote.Learner, seed uint64) error {
	inOrder := j.Study
	j.Learner = j.Learner.Sorted()
	if _, err := j.Cost(); err != nil {
		return err
	}
	ordered, err := learner.DependsOnOrder(j.N, seed)
	if refusal := learner.Refusal(); refusal != nil {
		j.result.Notes = append(j.result.Notes, fmt.Sprintf("its first refusal was %v", refusal))
	}
	if err != nil || !ordered {
		return err
	}
	note := fmt.Sprintf("and at n = %d the figures are for rows in sorted order (by features, then label). "+
		"--method sequences weighs every order.", j.N)
	if cost, err := inOrder.Cost(); err == nil && (cost.Fits <= maxSequenceFits || j.Method == "sequences") {
		j.Study, note = inOrder, "so the method sequences weighs every order."
	}
	j.result.Notes = append(j.result.Notes, "the fit depends on the order of the rows, "+note)
	return nil
}
