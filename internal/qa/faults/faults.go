// Package faults is a catalogue of subjects whose verdict is known: faulty ones
// that some law must catch, and sound ones that no law may fail.
//
// Each family has one sound implementation with a few hooks, and a fault changes
// one of them, the way a programmer might. None is aimed at a law's inputs, and
// none shares a formula with the oracle, the laws or package estimators.
package faults

// Faulty returns subjects that break their claims under every accepted convention.
// Each call starts their state and randomness afresh.
func Faulty() []Entry { return build().faulty }

// Sound returns subjects that keep their claims. Each call starts their
// randomness afresh, so they repeat, but for those with "unseeded" in their name.
func Sound() []Entry { return build().sound }

func build() *catalogue {
	c := new(catalogue)
	for _, add := range []func(*catalogue){
		regressors, families, voters, discriminants, weightedLearners, probabilities, weightedProbabilities, logistics,
		stateful, numberMetrics, classMetrics, rankMetrics, probabilityMetrics, scorers, validations, backtests,
		bootstraps, splitters, resamplers, shares, shuffles, groupSplitters, timeSplitters, pipelines, series, workflows,
		keyedStudies, rateIntervals, sampleIntervals, conformals, comparisons, decompositions, shortcuts, functions,
	} {
		add(c)
	}
	return c
}
