// Package props holds code that evaluates models to laws whose right answers are known exactly.
//
// Wrap a function as a [Subject], with the constructor named after its role, and test it:
//
//	func TestFolds(t *testing.T) {
//		props.Test(t, props.Splitter("folds", "kfold:5", folds))
//	}
//
// [Audit] returns the same findings as a value, and [Pin] keeps one as a regression test.
// A [Config] sets the seed and the effort, marks known findings, and takes laws from [Pick]
// or a [Law] of your own. Package fuzz runs the same laws under the fuzzer.
//
// # Conventions
//
// Data are rows of float64, and class labels are whole numbers in any coding.
// A subject refuses an input by returning an error. Refusals never count as passes, and
// refusing over a tenth of the [Ordinary] inputs leaves a law undecided. A panic, a NaN,
// an answer of the wrong length or a changed argument is a finding. Where a claim leaves
// the answer open, as at a tie, every right answer is accepted.
//
// Scorers, estimators and decompositions are given a model to evaluate. It is a
// probe, which records its calls, so that the estimate can be recomputed exactly
// from the splits that the subject drew.
package props
