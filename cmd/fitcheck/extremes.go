package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

type extremesOptions struct {
	enumeration
	figures []string
	minus   string
	gap     *big.Rat
}

func newExtremes() *cobra.Command {
	var o extremesOptions
	o.everyRow = true
	flags := o.define(o.run, &cobra.Command{
		Use:   "extremes [FILE | no-signal:D] [--subject NAME -- COMMAND]",
		Short: "Find a figure's least and greatest value over every weighting of the rows, with a proof",
		Long: `Consider every population that the rows of a CSV file can make, whatever their probabilities.
For each end of a figure's range, report a population that comes within --gap of it, the exact
figure there, and a proven bound that no population passes.

Figures:    apparent, risk, optimism, ESTIMATOR.mean, ESTIMATOR.bias, ESTIMATOR.mse`,
		Example: `  fitcheck extremes rows.csv --learner histogram -n 10 --figure optimism,loo.mse --gap 1e-4
  fitcheck extremes rows.csv --learner knn:3 -n 8 --figure loo.mse --minus 632.mse`,
	})
	o.addExactFlags(1e11, "a `column` of row weights, at which to give each figure too", "auto", "sequences")
	flags.StringSliceVar(&o.figures, "figure", []string{"optimism"}, "the `figures` to bound")
	flags.StringVar(&o.minus, "minus", "", "subtract this `figure` from each, to compare them on every population")
	flags.Var(newParsed(&o.gap, "1e-3", exact.ParseNumber), "gap", "the greatest `distance` from a value to its bound")
	flags.Lookup("max-work").Usage = "the most `steps` for listing a study's samples, and for all the searches, " +
		"each about a nanosecond; a search that runs out gives a wider bracket"
	o.complete("figure", []string{"apparent", "risk", "optimism", "loo.bias", "loo.mse"})
	return o.Command
}

func (o *extremesOptions) run() (err error) {
	if o.gap.Sign() <= 0 {
		return errors.New("--gap must be a number above 0, such as 1e-4")
	}
	if o.figures, err = expandNames(o.figures, nil); err != nil || len(o.figures) == 0 {
		return cmp.Or(err, errors.New("--figure names no figure"))
	}
	if err := o.plan(); err != nil {
		return err
	}
	search := exact.Search{Gap: o.gap, Work: o.maxWork / float64(len(o.jobs)*len(o.figures)), Progress: o.showCount}
	ranges := make([][]report.Range, len(o.jobs))
	for i, j := range o.jobs {
		o.addTask(search.Work/2, func() (err error) { // a search keeps to its limit, so this only paces the bar
			ranges[i], err = o.ranges(j, search)
			return failed(j.result, err)
		})
	}
	if err := o.runFromLast(); err != nil {
		return err
	}
	return o.print(report.Extremes(o.result.Setting, o.gap, slices.Concat(ranges...)))
}

// ranges finds the ranges of one study's figures.
func (o *extremesOptions) ranges(j job, search exact.Search) (ranges []report.Range, err error) {
	names := slices.Clip(o.figures)
	if o.minus != "" {
		names = append(names, o.minus)
	}
	polynomials, err := j.Polynomials(o.Context(), names...)
	places := o.places()
	for i := 0; err == nil && i < len(o.figures); i++ {
		p, r := polynomials[i], report.Range{Study: j.result, Figure: names[i]}
		if o.minus != "" {
			p, r.Figure = p.Minus(polynomials[len(o.figures)]), r.Figure+" - "+o.minus
		}
		if r.Min, r.Max, err = p.Extremes(o.Context(), search); err != nil {
			break
		}
		r.Min.Weights, r.Max.Weights = places.toFile(r.Min.Weights), places.toFile(r.Max.Weights)
		if o.file.Weights != nil {
			r.Given, err = p.At(places.fromFile(o.file.Weights))
		}
		ranges = append(ranges, r)
	}
	return ranges, err
}

// places gives, for each row of a file, its index in the population, which sorts the rows and merges equal ones.
type places []int

func (e *enumeration) places() places {
	rows, index := e.template.Population.Rows(), map[string]int{}
	for k, row := range rows {
		index[fmt.Sprint(row)] = k
	}
	if e.noSignal == 0 {
		rows = e.rows
	}
	return data.Map(rows, func(row exact.Row) int { return index[fmt.Sprint(row)] })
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
