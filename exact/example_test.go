package exact_test

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/fitcheck/fitcheck/exact"
)

// Choosing the better of two useless predictors on two rows looks far better than it is.
func Example() {
	population, _ := exact.NoSignal(2)
	learner, _ := exact.ParseLearner("best-predictor")
	loo, _ := exact.ParseEstimator("loo")
	study := exact.Study{Population: population, Learner: learner, N: 2, Estimators: []exact.Estimator{loo}}
	result, err := study.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Apparent, result.Risk, result.Optimism)
	fmt.Println(result.Estimates[0].Bias, result.Estimates[0].Variance)
	// Output:
	// 1/8 1/2 3/8
	// 0 1/4
}

// Two points leave a parabola open, and the slopes of least norm settle it.
func ExampleFitLinear() {
	r := func(k int64) *big.Rat { return big.NewRat(k, 1) }
	fit, err := exact.FitLinear([]exact.Row{
		{X: []*big.Rat{r(0), r(0)}, Y: r(0)},
		{X: []*big.Rat{r(1), r(1)}, Y: r(1)},
	}, exact.LinearOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fit.Rank, fit.Slopes, fit.Predict([]*big.Rat{r(3), r(9)}))
	// Output: 2 [1/2 1/2] 6/1
}
