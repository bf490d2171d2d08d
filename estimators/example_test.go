package estimators_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fitcheck/fitcheck/estimators"
)

func Example() {
	X := [][]float64{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}
	y := []float64{0, 1, 1, 4, 2, 5, 3, 8}
	errs, err := estimators.Estimate(context.Background(), estimators.Polynomial(2), X, y,
		estimators.Options{Seed: 1}, estimators.Apparent(), estimators.Cp(), estimators.LeaveOneOut())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("apparent %.4f, cp %.4f, leave-one-out %.4f\n", errs[0], errs[1], errs[2])
	// Output: apparent 1.5952, cp 3.5095, leave-one-out 5.3690
}
