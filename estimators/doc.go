// Package estimators fits models to real data in float64 and estimates their error.
//
// A [Learner] is a rule for fitting: a built-in one such as [LeastSquares] or
// [LDA], or your own function, by [NewLearner]. An [Estimator] is a way to
// estimate its error, such as [KFold] or [Point632Plus]. [Estimate] applies any
// estimators to any learner, and [Evaluate] adds intervals. [Learner.ScoredBy]
// judges a learner by another metric, such as [AUC].
// [TestError] scores a fitted model on independent
// rows, [Nested] and [TrainValidateTest] give an honest error for the best of
// several learners, and [Decompose] splits an error into bias and variance.
//
// # Conventions
//
// X holds one row of features for each label in y. Classes are float64 labels
// in any coding, and every tie between classes goes to the smallest. NaN,
// infinities, ragged rows, numbers beyond ±1e100 and columns that lie wholly
// within ±1e-100 without being zero are refused, though [Imputed] takes NaN for a missing value.
// Errors count rows and columns
// from 0.
//
// A feature counts as redundant when the others reproduce it to within its own
// rounding error. Whole numbers and short binary fractions are taken as exact, and
// other values as rounded, so 0.2 ties between neighbours at 0.1 and 0.3. LDA and
// QDA take scores that agree to about 11 digits as tied. Without an intercept nothing
// absorbs an offset, so two features near 1e9 that vary by 1 may count as one.
//
// No function changes or keeps its arguments. All randomness comes from
// [Options.Seed]. Work is spread over GOMAXPROCS threads, and the answer is the
// same, bit for bit, on any number of them. Processors with different vector
// instructions may differ in the last digits.
package estimators
