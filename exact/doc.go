// Package exact computes, as fractions, how a learner and the estimates of its error behave on a finite population.
//
// A [Study] names a [Population], a [Learner] and a sample size n. Running it weighs every sample of n independent
// draws by its probability, and gives the expected training error, the risk, the optimism, the bias-variance
// decomposition, and the mean, bias, variance and mean squared error of any [Estimator].
//
// # Conventions
//
// Classes are ordered by value, and every tie between classes goes to the smallest.
//
// No function here changes a value that it is given. Values passed to this package or returned by it may be shared,
// so callers must not change them either: copy first.
package exact
