package faults

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// honest shows fit the training rows only.
func honest(fit props.Fit) props.PipelineFunc {
	return func(X table, y []float64, train, test []int) ([]float64, error) {
		return fitPredict(fit, X, y, train, test)
	}
}

// leaky fits s on all rows, before the split.
func leaky(s step, fit props.Fit) props.PipelineFunc {
	return func(X table, y []float64, train, test []int) ([]float64, error) {
		return fitPredict(fit, s.apply(X, y), y, train, test)
	}
}

// scores validates each model.
func (v validation) scores(models []props.Fit, X table, y []float64) (scores []float64, err error) {
	scores = make([]float64, len(models))
	for m, model := range models {
		if scores[m], err = v.estimate(model, X, y); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// tuned fits the model that v scores best on the training rows.
func (v validation) tuned(models ...props.Fit) props.Fit {
	return func(X table, y []float64) (props.Predict, error) {
		scores, err := v.scores(models, X, y)
		if err != nil {
			return nil, err
		}
		return models[floats.MinIdx(scores)](X, y)
	}
}

// only is the plan with one given split.
func only(train, test []int) plan {
	return func(table, []float64) []props.Split { return []props.Split{{Train: train, Test: test}} }
}

func (c *catalogue) pipelines() {
	penalties := []props.Fit{ridge(0.1), ridge(10), ridge(1000)}

	c.sound(props.Pipeline("impute-scale-ridge", props.Squared, honest(after(impute, after(standardise, ridge(1))))))
	c.sound(props.Pipeline("select-then-knn", props.ZeroOne, honest(after(selectBest(1), knn(3)))))
	c.sound(props.Pipeline("encode-in-fold", props.Squared, honest(after(targetEncode, ridge(1)))))
	c.sound(props.Pipeline("oversample-in-fold", props.ZeroOne, honest(onRows(oversample, knn(3)))))
	c.sound(props.Pipeline("tune-in-fold", props.Squared, honest(validation{plan: dealt(2), cost: squared}.tuned(penalties...))))
	c.sound(props.Pipeline("bagging-fixed-seed", props.Squared, honest(bagged(fixed, ridge(1)))))
	c.sound(props.Pipeline("bagging-unseeded", props.Squared, honest(bagged(unseeded, ridge(1)))))
	c.sound(props.Pipeline("random-subsample-knn", props.ZeroOne, honest(onRows(halfOf(counted()), knn(1)))))

	c.fault(Leakage, "features are standardised before the split",
		props.Pipeline("scale-first", props.Squared, leaky(standardise, ridge(1))))
	c.fault(Leakage, "features are mapped to [0, 1] before the split, which moves a class only now and then",
		props.Pipeline("min-max-first", props.ZeroOne, leaky(minMax, knn(1))))
	c.fault(Leakage, "missing values, coded 0, are filled with the mean of all rows",
		props.Pipeline("impute-first", props.Squared, leaky(impute, ridge(1))))
	c.fault(Leakage, "the feature is selected with all labels",
		props.Pipeline("select-first", props.ZeroOne, leaky(selectBest(1), centroids)))
	c.fault(Leakage, "features are encoded by the labels of all rows",
		props.Pipeline("encode-first", props.Squared, leaky(targetEncode, ridge(1))))
	c.fault(Leakage, "the principal component is found before the split",
		props.Pipeline("project-first", props.Squared, leaky(firstComponent, ols)))
	c.fault(Leakage, "the model is fitted on all rows",
		props.Pipeline("fit-on-all", props.ZeroOne, func(X table, y []float64, _, test []int) ([]float64, error) {
			return fitPredict(knn(3), X, y, span(0, len(y)), test)
		}))
	c.fault(Leakage, "the penalty is chosen on the test rows",
		props.Pipeline("tune-on-test", props.Squared, func(X table, y []float64, train, test []int) ([]float64, error) {
			scores, err := validation{plan: only(train, test), cost: squared}.scores(penalties, X, y)
			if err != nil {
				return nil, err
			}
			return fitPredict(penalties[floats.MinIdx(scores)], X, y, train, test)
		}))
	c.fault(Leakage, "predictions are clipped to the range of all labels",
		props.Pipeline("clip-to-all-labels", props.Squared, func(X table, y []float64, train, test []int) ([]float64, error) {
			clip := func(v float64) float64 { return min(max(v, slices.Min(y)), slices.Max(y)) }
			return fitPredict(mapped(clip, ols), X, y, train, test)
		}))
	c.fault(State, "the test rows are standardised by their own mean and spread",
		props.Pipeline("scale-test-apart", props.Squared, honest(perBatch(standardise, ridge(1)))))
	c.fault(State, "the caller's features are standardised in place",
		props.Pipeline("scale-in-place", props.Squared, func(X table, y []float64, train, test []int) ([]float64, error) {
			overwrite(X, each(X, standardise(take(X, train), nil)))
			return fitPredict(ridge(1), X, y, train, test)
		}))
}

// halfOf chooses a random half of the rows.
func halfOf(random source) func(table, []float64) []int {
	return func(_ table, y []float64) []int { return random().Perm(len(y))[:(len(y)+1)/2] }
}
