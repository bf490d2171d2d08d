package metric_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/exact/metric"
)

type floats = []float64

func parse(t testing.TB, name string) metric.Metric {
	t.Helper()
	m, err := metric.Parse(strings.Replace(name, ":B", ":4", 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func score(t testing.TB, name string, y, prediction, weights floats) metric.Score {
	t.Helper()
	s, err := parse(t, name).Score(y, prediction, weights)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestKnownValues(t *testing.T) {
	for _, c := range []struct {
		name                   string
		y, prediction, weights floats
		want                   string
	}{
		{"mse", floats{1, 2}, floats{0, 5}, floats{3, 1}, "[3]"},
		{"rmse", floats{4, 0}, floats{0, 4}, nil, "[4]"},
		{"rmse", floats{2, 0}, floats{0, 0}, nil, "[1.41421356237]"},
		{"mae", floats{1, 2}, floats{0, 5}, floats{3, 1}, "[3/2]"},
		{"r2", floats{0, 1, 2}, floats{2, 1, 0}, nil, "[-3]"},
		{"r2", floats{1, 1}, floats{0, 1}, nil, "[undefined]"},
		{"accuracy", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[2/3]"},
		{"balanced-accuracy", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[3/4]"},
		{"balanced-accuracy", floats{0, 0, 1}, floats{0, 2, 1}, nil, "[3/4 1/2 7/8 undefined]"},
		{"balanced-accuracy", floats{0, 0}, floats{0, 1}, nil, "[undefined]"},
		{"macro-f1", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[2/3]"},
		{"macro-f1", floats{0, 0, 1, 3}, floats{0, 2, 1, 1}, nil, "[1/3 4/9 2/3 undefined]"},
		{"macro-f1", floats{0, 1, 2}, floats{0, 1, 2}, floats{1, 1, 0}, "[1 2/3 undefined]"},
		{"mcc", floats{0, 0, 1}, floats{1, 0, 0}, nil, "[-1/2]"},
		{"mcc", floats{0, 0, 1, 1}, floats{0, 1, 1, 1}, nil, "[0.57735026919]"},
		{"mcc", floats{0, 1}, floats{1, 1}, nil, "[undefined]"},
		{"kappa", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[2/5]"},
		{"kappa", floats{1, 1}, floats{1, 1}, nil, "[undefined]"},
		{"precision", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[1/2]"},
		{"precision", floats{0, 1}, floats{0, 0}, nil, "[undefined]"},
		{"recall", floats{1, 1, 1}, floats{0, 1, 1}, nil, "[2/3]"},
		{"specificity", floats{0, 0, 1}, floats{0, 1, 1}, floats{3, 1, 1}, "[3/4]"},
		{"f1", floats{0, 0, 1}, floats{0, 1, 1}, nil, "[2/3]"},
		{"f1", floats{0, 1}, floats{1, 0}, nil, "[0 undefined]"},
		{"f1", floats{0}, floats{0}, nil, "[undefined]"},
		{"roc-auc", floats{1, 0, 1, 0}, floats{0.4, 0.1, 0.7, 0.4}, nil, "[7/8]"},
		{"roc-auc", floats{1, 0}, floats{0, 1}, nil, "[0]"},
		{"roc-auc", floats{1, 0}, floats{0, 1}, floats{1, 0}, "[undefined]"},
		{"average-precision", floats{1, 0, 1, 0}, floats{0.4, 0.1, 0.7, 0.4}, nil, "[5/6]"},
		{"log-loss", floats{1, 0}, floats{0.5, 0.5}, nil, "[0.69314718056]"},
		{"log-loss", floats{1, 0}, floats{0, 0.5}, nil, "[undefined]"},
		{"log-loss", floats{1, 0}, floats{0x1p-1074, 0}, nil, "[372.220035961 7.97119257644 to 372.22003602]"},
		{"brier", floats{1, 0}, floats{0.75, 0.5}, nil, "[5/32]"},
		{"ece:2", floats{0, 1, 0}, floats{0.25, 0.5, 1}, nil, "[1/4 5/12]"},
		{"ece:2", floats{1, 0}, floats{0, 1}, nil, "[1]"},
	} {
		if got := fmt.Sprint(score(t, c.name, c.y, c.prediction, c.weights)); got != c.want {
			t.Errorf("%s of %v for %v, weights %v = %s, want %s", c.name, c.prediction, c.y, c.weights, got, c.want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		name          string
		y, prediction floats
		got           float64
		want          bool
	}{
		{"macro-f1", floats{0, 0, 1}, floats{0, 1, 1}, 2.0 / 3, true},
		{"macro-f1", floats{0, 0, 1}, floats{0, 1, 1}, 0.75, false},
		{"macro-f1", floats{0, 0, 1}, floats{0, 1, 1}, math.NaN(), false},
		{"f1", floats{0, 1}, floats{1, 0}, math.NaN(), true},
		{"f1", floats{0, 1}, floats{1, 0}, 1, false},
		{"roc-auc", floats{1, 1}, floats{1, 0}, 42, true},
		{"log-loss", floats{1, 0}, floats{1e-20, 0}, -math.Log(1e-15) / 2, true},
		{"log-loss", floats{1, 0}, floats{1e-20, 0}, -math.Log(1e-3) / 2, false},
		// The float 0.3 is below 3/10, but ten times it rounds to 3.
		{"ece:10", floats{1, 0}, floats{0.3, 0.35}, (0.7 - 0.35) / 2, true},
		{"ece:10", floats{1, 0}, floats{0.3, 0.35}, (0.7 + 0.35) / 2, true},
		{"ece:10", floats{1, 0}, floats{0.29, 0.35}, (0.71 - 0.35) / 2, false},
	} {
		if _, ok := score(t, c.name, c.y, c.prediction, nil).Match(c.got, 1e-12); ok != c.want {
			t.Errorf("%s of %v for %v matches %v: %v, want %v", c.name, c.prediction, c.y, c.got, ok, c.want)
		}
	}
}

func TestBracketsHoldTheValue(t *testing.T) {
	ln2, _ := new(big.Rat).SetString("0.693147180559945309417232121458176568")
	root2, _ := new(big.Rat).SetString("1.414213562373095048801688724209698078")
	// With the classes in turn down the ranks, the k-th positive has precision k/(2k − 1).
	const positives = 300
	var y, ranks floats
	steps := new(big.Rat)
	for k := int64(1); k <= positives; k++ {
		y, ranks = append(y, 1, 0), append(ranks, float64(-2*k), float64(-2*k-1))
		steps.Add(steps, big.NewRat(k, (2*k-1)*positives))
	}
	for want, v := range map[*big.Rat]metric.Value{
		ln2:   score(t, "log-loss", floats{1, 0}, floats{0.25, 0}, nil)[0],
		root2: score(t, "rmse", floats{2, 0}, floats{0, 0}, nil)[0],
		steps: score(t, "average-precision", y, ranks, nil)[0],
	} {
		width, _ := new(big.Rat).Sub(v.High, v.Low).Float64()
		if v.Low.Cmp(want) >= 0 || v.High.Cmp(want) <= 0 || width > 1e-14*v.Float64() {
			t.Errorf("%s to %s is no tight bracket of %s", v.Low.FloatString(30), v.High.FloatString(30), want.FloatString(30))
		}
	}
}

// draw returns n rows of the kind, with predictions on a grid of the given size.
func draw(r *rand.Rand, kind metric.Kind, n, grid int) (y, prediction floats) {
	classes := 2
	if kind < metric.Binary {
		classes = 3
	}
	for range n {
		y = append(y, float64(r.IntN(classes)))
		if kind == metric.Classes || kind == metric.Binary {
			prediction = append(prediction, float64(r.IntN(classes)))
		} else {
			prediction = append(prediction, float64(r.IntN(grid+1))/float64(grid))
		}
	}
	return y, prediction
}

func TestWholeWeightsRepeatRowsAndValuesStayInRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range metric.Names() {
		m := parse(t, name)
		for range 200 {
			y, prediction := draw(r, m.Takes, 1+r.IntN(7), 8)
			var weights, repeatedY, repeated floats
			for i := range y {
				copies := r.IntN(4)
				if i == 0 {
					copies++
				}
				weights = append(weights, float64(copies))
				for range copies {
					repeatedY, repeated = append(repeatedY, y[i]), append(repeated, prediction[i])
				}
			}
			got, want := score(t, name, y, prediction, weights)[0], score(t, name, repeatedY, repeated, nil)[0]
			if got.String() != want.String() || got.Float64() < m.Min || got.Float64() > m.Max {
				t.Fatalf("%s of %v for %v, weights %v = %v; repeated rows give %v", name, prediction, y, weights, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, name := range []string{"", "auc", "mse:2", "ece", "ece:0", "ece:x", "ece:1001"} {
		if _, err := metric.Parse(name); err == nil {
			t.Errorf("Parse(%q) gave no error", name)
		}
	}
	for _, c := range []struct {
		name                   string
		y, prediction, weights floats
		want                   string
	}{
		{"mse", nil, nil, nil, "needs a row"},
		{"mse", floats{1}, floats{1}, floats{0}, "needs a row"},
		{"mse", floats{1}, floats{1, 2}, nil, "2 predictions for 1 labels"},
		{"mse", floats{1}, floats{1}, floats{1, 1}, "2 weights"},
		{"mse", floats{1}, floats{1}, floats{-1}, "the weight -1"},
		{"mse", floats{math.NaN()}, floats{1}, nil, "the label NaN"},
		{"mse", floats{1}, floats{math.Inf(1)}, nil, "the prediction +Inf"},
		{"roc-auc", floats{2}, floats{1}, nil, "the label 2 is neither"},
		{"f1", floats{1}, floats{0.5}, nil, "the prediction 0.5 is neither"},
		{"brier", floats{1}, floats{1.5}, nil, "not a probability"},
	} {
		if _, err := parse(t, c.name).Score(c.y, c.prediction, c.weights); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.name, err, c.want)
		}
	}
}

func BenchmarkScore(b *testing.B) {
	for _, name := range metric.Names() {
		for _, n := range []int{6, 50000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				m := parse(b, name)
				y, prediction := draw(rand.New(rand.NewPCG(1, 2)), m.Takes, n, 1e9)
				for b.Loop() {
					if _, err := m.Score(y, prediction, nil); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
