// Package leak holds the three laws of leakage, over plain numbers.
//
//   - no-signal: on labels that owe nothing to the features, a study scores no better than chance.
//     A [Null] bounds what an honest study can score, and a [Test] bets against that bound.
//   - held-out-labels: a held-out label never changes a prediction.
//   - held-out-features: one held-out row's features never change another's prediction.
//     For both, a [Scope] says which rows change and whose predictions must stay, a [Move] says
//     what the cells become, and [Moved] judges the outcome.
//
// Package props holds pipelines and workflows to these laws on drawn data, and the command
// "fitcheck leaks" holds a script to them on its own file. The proofs are in docs/proofs.md.
package leak

// The names of the laws.
const (
	NoSignal        = "no-signal"
	HeldOutLabels   = "held-out-labels"
	HeldOutFeatures = "held-out-features"
)
