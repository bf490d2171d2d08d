package metric_test

import (
	"fmt"
	"log"

	"github.com/fitcheck/fitcheck/exact/metric"
)

func Example() {
	auc, err := metric.Parse("roc-auc")
	if err != nil {
		log.Fatal(err)
	}
	score, err := auc.Score([]float64{1, 0, 1, 0}, []float64{0.4, 0.1, 0.7, 0.4}, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, ok := score.Match(0.75, 1e-9)
	fmt.Println(score[0], ok)
	// Output: 7/8 false
}
