package exact_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/big"
	"slices"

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

// A learner of your own is one function. This one predicts the largest label that it has seen.
func ExampleLearner() {
	largest := exact.Learner{
		Loss:      exact.Squared,
		Symmetric: true,
		Fit: func(sample []exact.Row, _ []*big.Rat) (exact.Model, error) {
			top := slices.MaxFunc(sample, func(a, b exact.Row) int { return a.Y.Cmp(b.Y) })
			return func([]*big.Rat) *big.Rat { return top.Y }, nil
		},
	}
	coin := []exact.Row{{Y: big.NewRat(0, 1)}, {Y: big.NewRat(1, 1)}}
	population, err := exact.NewPopulation(coin, nil)
	if err != nil {
		log.Fatal(err)
	}
	study := exact.Study{Population: population, Learner: largest, N: 3, Joint: true}
	result, err := study.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	terms := result.Decomposition
	fmt.Println(result.Risk, "=", terms.Noise, "+", terms.Bias2, "+", terms.Variance)
	for _, outcome := range result.Joint {
		fmt.Println(outcome.Apparent, outcome.Risk, outcome.Probability)
	}
	// Output:
	// 1/2 = 1/4 + 9/64 + 7/64
	// 0/1 1/2 1/4
	// 1/3 1/2 3/8
	// 2/3 1/2 3/8
}

// The integer form of the mean reads counts and writes one numerator for each input.
func ExampleFastFit() {
	learner, _ := exact.ParseLearner("polynomial:0")
	learner.Fast = func(p *exact.Population, _ int) exact.FastFit {
		var labels []int64
		for _, row := range p.Rows() {
			if !row.Y.IsInt() || row.Y.Num().BitLen() > 30 {
				return nil // Fit takes this population
			}
			labels = append(labels, row.Y.Num().Int64())
		}
		return func(counts []int, out *exact.Predictions) bool {
			var sum, rows int64
			for k, count := range counts {
				sum, rows = sum+int64(count)*labels[k], rows+int64(count)
			}
			for i := range out.Values {
				out.Values[i] = sum
			}
			out.Den = rows
			return true
		}
	}
	population, _ := exact.NoSignal(1)
	for _, method := range []string{"multisets", "sequences"} {
		result, err := exact.Study{Population: population, Learner: learner, N: 4, Method: method}.Run(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Method, result.Optimism)
	}
	// Output:
	// multisets 1/2
	// sequences 1/2
}

// An estimator of your own is one function too. This one trains on the first half of the sample and tests on the
// second.
func ExampleNewEstimator() {
	type fitFunc = func([]exact.Row) (exact.Model, error)
	halves := exact.NewEstimator("halves", func(sample []exact.Row, fit fitFunc) (*big.Rat, error) {
		model, err := fit(sample[:len(sample)/2])
		if err != nil {
			return nil, err
		}
		return exact.ZeroOne.Mean(model, sample[len(sample)/2:]), nil
	}, exact.EstimatorOptions{Fits: 1})
	population, _ := exact.NoSignal(1)
	learner, _ := exact.ParseLearner("histogram")
	result, err := exact.Study{
		Population: population, Learner: learner, N: 4, Estimators: []exact.Estimator{halves},
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Estimates[0].Bias, result.Estimates[0].MSE)
	// Output: 0 1/8
}

func ExampleStudy_Cost() {
	population, _ := exact.NoSignal(2)
	learner, _ := exact.ParseLearner("majority")
	study := exact.Study{Population: population, Learner: learner, N: 30, Method: "sequences"}
	cost, err := study.Cost()
	var limit *exact.LimitError
	if errors.As(err, &limit) {
		fmt.Printf("%.2g fits are too much %s; try n = %d\n", cost.Fits, limit.Resource, limit.MaxN)
	}
	// Output: 1.2e+27 fits are too much work; try n = 8
}

// However the four rows are weighted, the histogram rule's optimism at n = 10 is between 0 and 0.181.
func ExamplePolynomial_Extremes() {
	population, _ := exact.NoSignal(1)
	learner, _ := exact.ParseLearner("histogram")
	figures, err := exact.Study{Population: population, Learner: learner, N: 10}.Polynomials(context.Background(),
		"optimism")
	if err != nil {
		log.Fatal(err)
	}
	least, greatest, err := figures[0].Extremes(context.Background(), exact.Search{Gap: big.NewRat(1, 10000)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(least.Bound.RatString(), greatest.Value.FloatString(4), greatest.Bound.FloatString(4))
	// Output: 0 0.1802 0.1802
}

// On every population of these rows, leave-one-out at n = 6 is unbiased for the risk at n = 5, and not for that at 6.
func ExamplePolynomial_Equal() {
	population, _ := exact.NoSignal(1)
	learner, _ := exact.ParseLearner("knn:3")
	ctx := context.Background()
	six, _ := exact.Study{Population: population, Learner: learner, N: 6}.Polynomials(ctx, "loo.mean", "risk")
	five, _ := exact.Study{Population: population, Learner: learner, N: 5}.Polynomials(ctx, "risk")
	fmt.Println(six[0].Equal(five[0]), six[0].Equal(six[1]))
	// Output: true false
}

// Wald's 95% interval about leave-one-out holds the risk of the majority rule far less often than that.
func ExampleDistribution_Coverage() {
	population, _ := exact.NoSignal(1)
	learner, _ := exact.ParseLearner("majority")
	loo, _ := exact.ParseEstimator("loo")
	study := exact.Study{Population: population, Learner: learner, N: 10, Estimators: []exact.Estimator{loo}}
	distributions, err := study.Distributions(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	wald, _ := exact.ParseInterval("wald", big.NewRat(95, 100))
	fmt.Println(distributions[0].Coverage(wald))
	// Output: 165/256 <nil>
}
