package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/remote"
	"github.com/fitcheck/fitcheck/internal/report"
)

// maxStudies limits the learners times the sample sizes of one run.
const maxStudies = 100_000

// studyOptions are the flags with which exact, extremes and simulate name a population, learners and sample sizes.
type studyOptions struct {
	modelOptions
	sizeList []string
	loss     string // or empty, for each learner's own
	process  process

	// These are not for extremes.
	coverage   string
	level      *big.Rat
	perInput   bool
	validation int

	population string // the name of a file, or no-signal:D
	noSignal   int    // D, or 0 for a file
	sizes      []int
	session    *remote.Session // of the learners that --subject names
	result     report.Studies
}

func (o *studyOptions) addStudyFlags(weightUsage string) {
	flags := o.Flags()
	flags.StringSliceVarP(&o.sizeList, "size", "n", []string{"2"}, "the sample `sizes`, such as 5,10..12")
	flags.StringVar(&o.columns.Weight, "weight", "", weightUsage)
	flags.StringArrayVar(&o.subjects, "subject", nil, "study the learner of this `name` that COMMAND declares")
	o.choiceFlag(&o.loss, "loss", "",
		"how to score predictions (default zero-one for a classifier, squared for a regressor)", exact.LossNames()...)
	o.process.addFlags(flags)
}

// parseArgs reads the sizes and the name of the population.
func (o *studyOptions) parseArgs() (err error) {
	o.sizes, err = expandCounts(o.sizeList, "the sample size n")
	o.population = append(o.args, "no-signal:2")[0]
	o.result.Population.Name, o.result.Loss = o.population, cmp.Or(o.metric, estimators.Loss(o.loss))
	o.defaultLearner = "best-predictor" // unless a file is read
	features, ok := strings.CutPrefix(o.population, "no-signal:")
	if err = cmp.Or(cobra.MaximumNArgs(1)(o.Command, o.args), err); err != nil || !ok {
		return err
	}
	if o.noSignal, err = parseCount(features, 1, 100_000); err != nil {
		return fmt.Errorf("no-signal:D takes a whole number of features from 1 to 100000, not %q", features)
	}
	return o.refuse("needs a CSV file, and "+o.population+" is not one",
		"label", "features", "ignore", "weight", "no-header", "decimal", "impute", "group")
}

// startOutside starts the program that has the learners that --subject names, if there are any.
// It is stopped when the command ends.
func (o *studyOptions) startOutside() (err error) {
	if (len(o.program) == 0) != (o.subjects == nil) {
		return errors.New("an outside learner needs both its name and its command: --subject NAME -- COMMAND")
	}
	if o.subjects == nil {
		return o.refuse("has no effect without an outside learner: --subject NAME -- COMMAND",
			"timeout", "start-timeout", "show-output")
	}
	if o.session, err = o.process.start(&o.command); err == nil {
		cobra.OnFinalize(o.session.Close)
	}
	return err
}
