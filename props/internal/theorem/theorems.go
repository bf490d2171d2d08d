package theorem

import (
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

const independentRows = "Rows are independent draws from one population."

// All lists the theorems.
var All = []Theorem{
	{
		Name:        "nested-minimum",
		Statement:   "If one class of models contains another, its least training error is no higher, on any sample.",
		Assumptions: "Both fits reach their minimum.",
		Kinds:       populations([]string{"polynomial:K", "least-squares[:P]", "polynomial:3"}, unlisted),
		Holds:       nestedMinimum,
		Cases:       30,
	},
	{
		Name: "appended-column",
		Statement: "Appending a column never raises least squares' training error. " +
			"The error falls by the part of the residual that the column explains.",
		Assumptions: "There is no penalty.",
		Kinds:       designs,
		Holds:       appendedColumn,
		Cases:       100,
	},
	{
		Name:        "redundant-column",
		Statement:   "A column that the others already span leaves least squares' training error and rank as they were.",
		Assumptions: "There is no penalty. The intercept counts among the columns.",
		Kinds:       designs,
		Holds:       redundantColumn,
		Cases:       100,
	},
	{
		Name:      "fixed-inputs-optimism",
		Statement: "For fresh labels at the same inputs, least squares' optimism is 2σ²·rank/n.",
		Assumptions: "The noise is uncorrelated, with mean 0 and the same variance σ² at every row. " +
			"The mean label need not be linear.",
		Kinds:   gen.Then(designs, withEvenNoise),
		Holds:   fixedInputsOptimism,
		Assumes: evenNoise,
		Cases:   40,
	},
	{
		Name:        "optimism-identity",
		Statement:   "The optimism is the expected loss on a fresh row minus that on training row i, averaged over i.",
		Assumptions: independentRows + " The learner may depend on their order.",
		Kinds:       anyListable,
		Holds:       optimismIdentity,
		Cases:       44,
	},
	{
		Name:        "optimism-symmetric",
		Statement:   "The optimism is the expected loss on a fresh row minus that on the first training row.",
		Assumptions: independentRows + " The learner ignores their order.",
		Kinds:       populations(builtInForms, listable),
		Holds:       optimismSymmetric,
		Assumes:     symmetric,
		Cases:       36,
	},
	{
		Name: "minimiser-optimism",
		Statement: "Minimising the training error over a fixed class gives optimism ≥ 0: " +
			"the least risk in the class lies between the apparent error and the risk.",
		Assumptions: independentRows +
			" The class does not depend on the sample, and the loss minimised is the loss reported.",
		Kinds:   populations(minimiserForms, unlisted),
		Holds:   minimiserOptimism,
		Assumes: minimiser,
		Cases:   40,
	},
	{
		Name:        "fixed-rule-optimism",
		Statement:   "A rule that is fixed before the sample is drawn has no optimism.",
		Assumptions: independentRows,
		Kinds:       anyUnlisted,
		Holds:       fixedRuleOptimism,
		Cases:       44,
	},
	{
		Name:        "correction-unbiased",
		Statement:   "The training error plus the known optimism equals the risk on average over samples.",
		Assumptions: "The optimism is that of the same population, sample size and whole fitting procedure.",
		Kinds:       anyListable,
		Holds:       correctionUnbiased,
		Cases:       44,
	},
	{
		Name:        "no-signal-risk",
		Statement:   "Where the label is a fair coin at every input, every fitted classifier has the risk 1/2.",
		Assumptions: "There are two classes, and the classifier predicts one of them.",
		Kinds:       gen.Then(populations(classifierForms, []extent{{3, 2, 0}, {2, 3, 0}}), withFairLabels),
		Holds:       noSignalRisk,
		Assumes:     fairLabels,
		Cases:       42,
	},
	{
		Name:        "best-predictor-optimism",
		Statement:   "Choosing the best of m useless predictors has the optimism E[max |S_j|]/2n, which is 3/8 at n = m = 2.",
		Assumptions: "The label and the m features are independent fair signs.",
		Kinds:       []gen.Kind{withoutSignal([][2]int{{2, 2}, {3, 2}, {2, 3}, {5, 1}, {1, 4}})},
		Holds:       bestPredictorOptimism,
		Assumes:     noSignal,
		Cases:       12,
	},
	{
		Name: "test-error-moments",
		Statement: "Given the fit, the error on m test rows has the risk R as its mean and Var(loss)/m as its " +
			"variance, which is R(1 − R)/m for a classifier.",
		Assumptions: "Test rows are independent draws from the population, and take no part in the fit or in any choice.",
		Kinds:       anyUnlisted,
		Holds:       testErrorMoments,
		Cases:       66,
	},
	{
		Name:        "test-error-total-variance",
		Statement:   "Over training samples too, the test error is unbiased, and its variance is Var(risk) + E[Var(loss)]/m.",
		Assumptions: independentRows,
		Kinds:       anyListable,
		Holds:       testErrorTotalVariance,
		Cases:       22,
	},
	{
		Name:        "shifted-test-set",
		Statement:   "A test set from another population measures the risk under that one.",
		Assumptions: "Test rows are independent draws from the other population, and take no part in the fit.",
		Kinds:       gen.Then(anyUnlisted, withOtherPopulation),
		Holds:       testErrorMoments,
		Cases:       66,
	},
	{
		Name: "winner-optimism",
		Statement: "On average a winning validation score is no higher than the risk of the best candidate, " +
			"and so no higher than the winner's.",
		Assumptions: independentRows + " The candidates are fitted without the validation rows.",
		Kinds:       anyListable,
		Holds:       winnerOptimism,
		Cases:       22,
	},
	{
		Name:        "loo-unbiased",
		Statement:   "Leave-one-out at n is unbiased for the risk at n − 1.",
		Assumptions: independentRows + " There are at least two.",
		Kinds:       anyListable,
		Holds:       looUnbiased,
		Cases:       44,
	},
	{
		Name:        "holdout-unbiased",
		Statement:   "Holding out m of n rows is unbiased for the risk at n − m.",
		Assumptions: independentRows + " The split ignores their values.",
		Kinds:       anyListable,
		Holds:       holdoutUnbiased,
		Cases:       44,
	},
	{
		Name: "kfold-unbiased",
		Statement: "Cross-validation is unbiased for the risk at the size of its training sets, " +
			"averaged over the held-out rows.",
		Assumptions: independentRows + " The folds ignore their values, so they are not stratified.",
		Kinds:       gen.Then(anyListable, withFolds),
		Holds:       kfoldUnbiased,
		Cases:       44,
	},
	{
		Name: "bias-variance-sum",
		Statement: "Noise, bias² and variance add up to the expected squared error on a fresh label, " +
			"at each input and overall.",
		Assumptions: "The loss is squared, and the fresh row is independent of the sample.",
		Kinds:       populations(regressorForms, listable),
		Holds:       biasVarianceSum,
		Cases:       24,
	},
	{
		Name:        "bias-variance-terms",
		Statement:   "Noise, bias² and variance each equal their own definition, at each input and overall.",
		Assumptions: "The loss is squared.",
		Kinds:       populations(regressorForms, listable),
		Holds:       biasVarianceTerms,
		Cases:       24,
	},
	{
		Name:        "conditional-mean",
		Statement:   "The conditional mean is the best prediction, and its risk is the noise.",
		Assumptions: "The loss is squared.",
		Kinds:       populations(regressorForms, unlisted),
		Holds:       conditionalMean,
		Cases:       80,
	},
	{
		Name:        "feature-lowers-noise",
		Statement:   "Another feature never raises the noise: it lowers it by the variance that the feature explains.",
		Assumptions: "The loss is squared.",
		Kinds:       gen.Then(populations([]string{"polynomial:0"}, unlisted), withCoarseFirstFeature),
		Holds:       featureLowersNoise,
		Cases:       80,
	},
	{
		Name:        "methods-agree",
		Statement:   "Every method that applies gives the figures that listing every sequence of rows gives.",
		Assumptions: "The learner's stated traits are true.",
		Kinds: append(populations(builtInForms, []extent{{3, 3, 0}, {5, 2, 0}}),
			withoutSignal([][2]int{{2, 2}, {3, 1}})),
		Holds: methodsAgree,
		Cases: 20,
	},
}
