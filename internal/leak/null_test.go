package leak

import (
	"math"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/exact/metric"
)

func parse(t testing.TB, name string) metric.Metric {
	m, err := ParseMetric(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// tuples calls visit with every list of n values.
func tuples(values []float64, n int, visit func([]float64)) {
	if n == 0 {
		visit(nil)
		return
	}
	tuples(values, n-1, func(head []float64) {
		for _, v := range values {
			visit(append(slices.Clip(head), v))
		}
	})
}

// payoffs returns the two quantities whose means a null bounds, for one test set. An undefined score is a refusal.
func payoffs(t *testing.T, n Null, y, predicted, weights []float64) [2]float64 {
	score, err := n.Metric.Score(y, predicted, weights)
	if err != nil {
		t.Fatal(err)
	}
	if !score[0].Defined() {
		return [2]float64{-n.depth, 0}
	}
	gain := n.Gain(score[0].Float64())
	return [2]float64{max(gain, -n.depth), math.Pow(max(gain, 0), n.power)}
}

// TestNullsBoundTheBestGuesser finds, by exact scores, the most that any rule can gain which knows the labels
// of its test set but not their order. An honest model knows no more.
func TestNullsBoundTheBestGuesser(t *testing.T) {
	const m = 5
	for _, name := range Metrics() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			metrics := parse(t, name)
			pools, guesses := [][]float64{{0, 1}, {0, 0, 0, 1}}, []float64{0, 1}
			switch metrics.Takes {
			case metric.Numbers:
				pools, guesses = [][]float64{{0, 1}, {0, 0, 1, 4}}, []float64{0, 0.5, 2}
			case metric.Classes:
				pools, guesses = append(pools, []float64{0, 1, 2}), []float64{0, 1, 2}
			case metric.Scores:
				guesses = []float64{0, 1, 2, 3, 4}
			case metric.Probabilities:
				guesses = []float64{0.125, 0.375, 0.625, 0.875}
			}
			for _, pool := range pools {
				n, err := Shuffled(metrics, pool, m)
				if err != nil {
					t.Fatal(err)
				}
				orders, counts := map[[m]float64][][]float64{}, map[[m]float64]float64{}
				tuples(pool, m, func(y []float64) { counts[[m]float64(slices.Sorted(slices.Values(y)))]++ })
				tuples(Levels(pool), m, func(y []float64) {
					set := [m]float64(slices.Sorted(slices.Values(y)))
					orders[set] = append(orders[set], y)
				})
				var most [2]float64
				for set, count := range counts {
					best := [2]float64{math.Inf(-1), 0}
					tuples(guesses, m, func(predicted []float64) {
						if !slices.IsSorted(predicted) { // the order is the labels' to choose
							return
						}
						var mean [2]float64
						for _, y := range orders[set] {
							for i, payoff := range payoffs(t, n, y, predicted, nil) {
								mean[i] += payoff / float64(len(orders[set]))
							}
						}
						best = [2]float64{max(best[0], mean[0]), max(best[1], mean[1])}
					})
					for i := range most {
						most[i] += best[i] * count / math.Pow(float64(len(pool)), m)
					}
				}
				if n.depth > 0 && most[0] > n.slack+1e-12 || most[1] > n.moment+1e-12 {
					t.Errorf("labels %v: a guesser has a mean gain of %v and a moment of %v, and the null is %+v",
						pool, most[0], most[1], n)
				}
				if most[1] < n.moment/50 {
					t.Errorf("labels %v: the moment %v is far above the best guesser's, %v", pool, n.moment, most[1])
				}
			}
		})
	}
}

func TestGroupedBoundsTheAUCOfUnequalGroups(t *testing.T) {
	for _, sizes := range [][]float64{{1, 1, 1, 1, 1, 1, 1, 1}, {4, 1, 1, 1, 1, 1, 1, 4}, {1, 2, 3, 4, 5, 6, 7, 8}} {
		n, _, err := grouped(parse(t, "roc-auc"), []float64{0, 1}, slices.Repeat(sizes, 5), 0.2)
		if err != nil {
			t.Fatal(err)
		}
		moment := 0.0
		tuples([]float64{0, 1}, len(sizes), func(y []float64) {
			moment += payoffs(t, n, y, []float64{1, 2, 3, 4, 5, 6, 7, 8}, sizes)[1] / 256
		})
		if moment > n.moment || moment < n.moment/4 {
			t.Errorf("sizes %v: the moment is %v, and its bound %v", sizes, moment, n.moment)
		}
	}
}

func TestChance(t *testing.T) {
	for name, want := range map[string]float64{
		"accuracy": 0.75, "balanced-accuracy": 0.5, "macro-f1": 0.5, "roc-auc": 0.5, "mcc": 0, "kappa": 0, "r2": 0,
		"precision": 0.25, "average-precision": 0.25, "f1": 0.4, "brier": 3.0 / 16, "mse": 3.0 / 16,
		"rmse": math.Sqrt(3) / 4, "mae": 0.25, "log-loss": math.Log(4) - 0.75*math.Log(3),
	} {
		if n, err := Shuffled(parse(t, name), []float64{0, 0, 1, 0}, 2); err != nil || math.Abs(n.Chance-want) > 1e-15 {
			t.Errorf("%s: got %v, %v, want %v", name, n.Chance, err, want)
		}
	}
	for _, name := range []string{"recall", "specificity", "ece:10", "auc"} {
		if _, err := ParseMetric(name); err == nil {
			t.Errorf("%s has a chance level", name)
		}
	}
}
