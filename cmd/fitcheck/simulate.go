package main

import (
	"errors"
	"math"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/report"
)

// A simulation is a run of simulate: its flags, and what they ask for once they have been checked.
type simulation struct {
	studyOptions
	template estimators.Simulation // all but the sample size

	file       file[float64] // it has no rows for no-signal:D
	candidates []estimators.Learner
	asked      []estimators.Estimator
}

func newSimulate() *cobra.Command {
	var o simulation
	names := append(estimators.EstimatorNames(), "test:M")
	o.define(o.run, &cobra.Command{
		Use:   "simulate [FILE | no-signal:D] [--subject NAME -- COMMAND]",
		Short: "Find which estimator to trust at your sample size, by drawing samples from a population",
		Long: `Draw samples of n rows from a population, fit each learner, and measure its risk on the whole
population. Report the figures of "fitcheck exact" with their standard errors, and how often each
estimator's interval holds the risk. A large file of real cases can serve as the population.`,
		Example: `  fitcheck simulate pop.csv --learner lda -n 40,80 --estimator loo,stratified-kfold:5,632plus
  fitcheck simulate pop.csv --learner logistic --metric roc-auc -n 100 --estimator optimism-bootstrap
  fitcheck simulate pop.csv -n 50 --estimator kfold:5 --subject tree -- python subjects.py`,
	})
	o.addFlags(estimators.LearnerNames(), names, "lda, histogram, least-squares or best-predictor", defaultFloatWork)
	o.addStudyFlags(weightUsage)
	o.addFloatFlags(&o.template.Options)
	o.addFigureFlags(names, ", and k-fold (default the usual ones that are quick; none runs none)")
	o.countFlag(&o.template.Samples, "samples", "2000", 2, math.MaxInt, "the `number` of samples to draw")
	o.MarkFlagsMutuallyExclusive("loss", "metric")
	return o.Command
}

var errNoSize = errors.New("the default of 2 rows is too few here; give the sample size of your study, as in -n 100")

func (o *simulation) run() error {
	err := inTurn(o.parseArgs, o.read, o.startOutside, o.planLearners, o.planEstimators, o.planIntervals, o.compute)
	if errors.Is(err, estimators.ErrUndefined) && !o.given("size") {
		return errNoSize
	} else if err != nil {
		return err
	}
	return o.printStudies()
}

func (o *simulation) compute() error {
	if err := o.checkCounts(len(o.candidates)); err != nil {
		return err
	}
	for _, l := range o.candidates {
		if err := o.checkLoss(l.Name(), string(l.Loss()), o.result.Interval != ""); err != nil {
			return err
		}
		for _, n := range o.sizes {
			s := &report.Study{Learner: l.Name(), N: n, Notes: o.file.unusedFeatures(l.Name())}
			o.addStudy(s, o.workOf(o.at(n).Forecast(l, o.asked...)), func() error {
				result, err := o.at(n).Run(o.Context(), l, o.asked...)
				if err == nil {
					s.SetSimulated(result, l.Loss(), o.estimators)
				}
				return err
			})
		}
	}
	o.addSelections(func(s *report.Selection) error {
		result, err := o.at(s.N).Select(o.Context(), o.candidates, s.M)
		if err == nil {
			s.SetSimulated(result, o.candidates)
		}
		return err
	})
	// Each sample leaves garbage in proportion to the population, and on a small heap collecting it takes 40% of the
	// time. Up to 16 MiB of memory that is never touched make collections rarer.
	defer runtime.KeepAlive(make([]byte, min(len(o.template.Y), 2048)*8<<10))
	return o.runFromLast()
}

// at returns the simulation of samples of n rows.
func (o *simulation) at(n int) estimators.Simulation {
	s := o.template
	s.N = n
	return s
}
