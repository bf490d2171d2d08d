package main

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

type coverageOptions struct {
	batch
	intervals, trials, rates []string
	level                    *big.Rat
}

func newCoverage() *cobra.Command {
	var o coverageOptions
	flags := o.define(o.run, &cobra.Command{
		Use:   "coverage -m ROWS --rate RATE",
		Short: "Compute how often an interval from a test set holds the true error rate",
		Long: `A model with a given error rate is scored on m independent rows, and an interval is made from its
errors. Report the probability that the interval holds the rate, as a fraction.

For an interval from cross-validation, whose errors are not independent, see exact --coverage.`,
		Example: `  fitcheck coverage -m 20,100 --rate 0.05,1/3
  fitcheck coverage -m 10..50 --rate 0.1 --interval wilson --level 0.9 --format csv`,
		Args: cobra.NoArgs,
	})
	flags.StringSliceVar(&o.intervals, "interval", exact.IntervalNames(), "the `intervals`")
	flags.StringSliceVarP(&o.trials, "trials", "m", nil, "the `numbers` of test rows, such as 20,50..60")
	flags.StringSliceVar(&o.rates, "rate", nil, "the true error `rates`, such as 0.05,1/3")
	o.levelFlag(&o.level)
	o.workFlag(2e11) // a few minutes
	o.formatFlag("text", "json", "csv")
	o.complete("interval", exact.IntervalNames())
	return o.Command
}

func (o *coverageOptions) run() error {
	if len(o.intervals)*len(o.trials)*len(o.rates) == 0 {
		return errors.New("give an interval, the number of test rows and the true error rate, as in -m 20 --rate 0.1")
	}
	trials, err := expandCounts(o.trials, "the number of test rows m")
	if err != nil {
		return err
	}
	rates, err := parseEach(data.Map(o.rates, strings.TrimSpace), exact.ParseNumber)
	if err != nil {
		return fmt.Errorf("--rate: %w", err)
	}
	if cases := len(o.intervals) * len(trials) * len(rates); cases > maxStudies {
		return fmt.Errorf("%d cases are past the limit of %d in one run", cases, maxStudies)
	}
	var results []*report.Coverage
	for _, name := range o.intervals {
		interval, err := exact.ParseInterval(name, o.level)
		if err != nil {
			return err
		}
		for _, m := range trials {
			for _, rate := range rates {
				c := &report.Coverage{Interval: name, Level: o.level, M: m, Rate: rate}
				results = append(results, c)
				o.addTask(float64(m)*(2000+float64(m)*(20+float64(rate.Denom().BitLen())/8)), func() (err error) {
					c.Coverage, err = exact.Coverage(interval, m, rate)
					return err
				})
			}
		}
	}
	if err := o.runFromLast(); err != nil {
		return err
	}
	return o.print(report.Coverages(results))
}
