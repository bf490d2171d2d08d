package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

type exactOptions struct {
	enumeration
	distribution bool
	interval     exact.Interval // from coverage and level
}

const weightUsage = "the `column` of row weights (default equal weights)"

func newExact() *cobra.Command {
	var o exactOptions
	flags := o.define(o.run, &cobra.Command{
		Use:   "exact [FILE | no-signal:D] [--subject NAME -- COMMAND]",
		Short: "Compute a learner's expected errors, and each estimator's bias, as fractions",
		Long: `Weigh every sample of n rows from a population by its probability, and report the expected
training error (apparent), the expected loss on a fresh row (risk) and their difference (optimism).

The population is the rows of a CSV file, or no-signal:D, in which D features and the label are
independent fair signs. The default is no-signal:2.`,
		Example: `  fitcheck exact
  fitcheck exact no-signal:1000 -n 200
  fitcheck exact pop.csv --weight w --learner knn:3 -n 10 --estimator all,kfold:5
  fitcheck exact pop.csv --learner knn:3 -n 10 --estimator loo --coverage wilson
  fitcheck exact pop.csv --learner polynomial:0..4 -n 5,10..12 --plot risk.png
  fitcheck exact pop.csv --learner knn:1,3,5 -n 6 --validation 4
  fitcheck exact no-signal:3 -n 4 --subject tree -- python subjects.py`,
	})
	o.addExactFlags(exact.Limits{}.WithDefaults().Work, weightUsage, exact.MethodNames()...)
	o.addFigureFlags(exact.EstimatorNames(), "")
	flags.BoolVar(&o.template.Joint, "joint", false, "give the joint distribution of a sample's apparent error and risk")
	flags.BoolVar(&o.distribution, "distribution", false, "give the joint distribution of each estimate and the risk")
	return o.Command
}

func (o *exactOptions) run() error {
	err := inTurn(o.parseEstimators, o.plan, o.addTasks, o.runFromLast)
	if errors.Is(err, exact.ErrOutOfReach) {
		return fmt.Errorf("%w\n%s", err, o.advice())
	} else if err != nil {
		return err
	}
	return o.printStudies()
}

// advice gives the simulation that can take the place of this command.
func (o *exactOptions) advice() string {
	words := o.flagWords("method", "joint", "distribution", "max-bits", "max-work", "max-memory")
	if !o.given("size") {
		words = append(words, "--size", "2") // on a file of cases, simulate has no default
	}
	return "To simulate what is out of reach, run: " + o.line("simulate", words)
}

// parseEstimators also reads the flags that say more about the estimators.
func (o *exactOptions) parseEstimators() error {
	names, err := expandEstimators(o.estimators, exact.EstimatorNames())
	switch {
	case err != nil:
		return err
	case len(names) == 0 && (o.distribution || o.coverage != ""):
		return errors.New("--distribution and --coverage describe estimators, so name one with --estimator")
	case o.coverage == "":
		err = o.refuse("is the level of the interval that --coverage names, so name one", "level")
	default:
		o.result.Interval, o.result.Level = o.coverage, o.level
		o.interval, err = exact.ParseInterval(o.coverage, o.level)
	}
	if err == nil {
		o.template.Estimators, err = parseEach(names, exact.ParseEstimator)
	}
	return err
}

func (o *exactOptions) addTasks() error {
	if err := o.checkCounts(len(o.jobs) / len(o.sizes)); err != nil {
		return err
	}
	for _, j := range o.jobs {
		cost, err := j.Cost()
		err = cmp.Or(o.checkLoss(j.Learner.Name, j.Learner.Loss.String(), len(j.holdingOut()) > 0), failed(j.result, err))
		if err != nil {
			return err
		}
		o.addStudy(j.result, cost.Work, func() error { return o.fill(j) })
	}
	o.addSelections(o.fillSelection)
	return nil
}

// holdingOut returns the study's estimators from which an interval can be made.
func (j *job) holdingOut() []exact.Estimator {
	return data.Filter(j.Estimators, func(e exact.Estimator) bool { return j.Trials(e) > 0 })
}

// fill runs a study. The distributions come first, since they are the first to pass the limits.
func (o *exactOptions) fill(j job) (err error) {
	var distributions []exact.Distribution
	if described := j; o.distribution || o.interval != nil {
		if !o.distribution {
			described.Estimators = j.holdingOut()
		}
		if distributions, err = described.Distributions(o.Context()); err != nil {
			return err
		}
	}
	result, err := j.Run(o.Context())
	if err != nil {
		return err
	}
	j.result.SetExact(result, o.perInput)
	if j.result.OutOfReach != nil {
		o.result.Notes.Add(o.advice())
	}
	for _, d := range distributions {
		coverage, _ := d.Coverage(o.interval) // it is nil where no interval applies
		if !o.distribution {
			d.Points = nil
		}
		j.result.AddDistribution(d.Estimator, d.Points, coverage)
	}
	return nil
}

func (o *exactOptions) fillSelection(s *report.Selection) error {
	selection := exact.Selection{
		Population: o.template.Population, N: s.N, M: s.M, Limits: o.template.Limits, Progress: o.showCount,
	}
	for _, j := range o.jobs {
		if j.N == s.N {
			selection.Learners = append(selection.Learners, j.Learner)
		}
	}
	winner, err := selection.Run(o.Context())
	if err == nil {
		s.SetExact(winner, selection.Learners)
	}
	return err
}
