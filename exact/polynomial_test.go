package exact

import (
	"errors"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// figuresAt returns the names of all a study's figures that are polynomials, and their values at some weights.
func figuresAt(t failer, s Study, weights []*big.Rat) (names []string, values []Figure) {
	s.Population = must(NewPopulation(s.Population.Rows(), weights))
	r := mustRun(t, s)
	names, values = []string{"apparent", "risk", "optimism"}, []Figure{r.Apparent, r.Risk, r.Optimism}
	for _, e := range r.Estimates {
		names = append(names, e.Estimator+".mean", e.Estimator+".bias", e.Estimator+".mse")
		values = append(values, e.Mean, e.Bias, e.MSE)
	}
	return names, values
}

func drawWeights(t *rapid.T, p *Population) (weights []*big.Rat) {
	for range p.Rows() {
		weights = append(weights, arith.Rat(rapid.IntRange(0, 12).Draw(t, "weight")))
	}
	weights[rapid.IntRange(0, len(weights)-1).Draw(t, "a row that is drawn")] = big.NewRat(7, 3)
	return weights
}

func TestPolynomialsGiveTheFiguresOfEveryWeighting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 4)
		s.Estimators = drawEstimators(t, s.N)
		s.Method = rapid.SampledFrom([]string{"multisets", "sequences"}).Draw(t, "method")
		weights := drawWeights(t, s.Population)
		names, want := figuresAt(t, s, weights)
		for i, p := range must(s.Polynomials(background, names...)) {
			if got := must(p.At(weights)); got.Cmp(want[i].Low) < 0 || got.Cmp(want[i].High) > 0 {
				t.Fatalf("%s is %s at %v, want %s", names[i], got, weights, want[i])
			}
		}
	})
}

func TestWitnessesAreExactAndBoundsHold(t *testing.T) {
	gap := big.NewRat(1, 1000)
	rapid.Check(t, func(t *rapid.T) {
		s := Study{
			Population: parsePopulation("0 0; 0 1; 1 1; 3 0", "1 1 1 1"), N: rapid.IntRange(2, 5).Draw(t, "n"),
			Learner: mustLearner(rapid.SampledFrom([]string{"histogram", "knn:3", "lda", "least-squares",
				"ridge:1"}).Draw(t, "learner")),
		}
		s.Estimators = []Estimator{rapid.SampledFrom(drawEstimators(t, s.N)).Draw(t, "estimator")}
		names, elsewhere := figuresAt(t, s, drawWeights(t, s.Population))
		i := rapid.IntRange(0, len(names)-1).Draw(t, "figure")
		least, greatest, err := must(s.Polynomials(background, names[i]))[0].Extremes(background, Search{Gap: gap})
		if err != nil || !least.Within(gap) || !greatest.Within(gap) {
			t.Fatalf("%s: the brackets %v and %v are wider than the gap: %v", names[i], least, greatest, err)
		}
		values := []*big.Rat{elsewhere[i].Rat(), least.Value, greatest.Value}
		for _, e := range []Extreme{least, greatest} {
			_, there := figuresAt(t, s, e.Weights)
			wantText(t, there[i].String(), e.Value.RatString())
		}
		for _, v := range values {
			if v.Cmp(least.Bound) < 0 || v.Cmp(greatest.Bound) > 0 {
				t.Fatalf("%s is %s, outside its bounds %s and %s", names[i], v, least.Bound, greatest.Bound)
			}
		}
	})
}

// withBothLabels returns the population in which each of so many inputs has both labels.
func withBothLabels(inputs int) *Population {
	var rows []Row
	for k := range 2 * inputs {
		rows = append(rows, Row{X: []*big.Rat{arith.Rat(k / 2)}, Y: arith.Rat(k % 2)})
	}
	return must(NewPopulation(rows, nil))
}

// The brackets are from a separate search in floating point.
func TestKnownExtremes(t *testing.T) {
	for _, c := range []struct {
		inputs, n       int
		figure, bracket string
	}{{2, 10, "optimism", "0.1802 0.1803"}, {2, 20, "loo.mse", "0.0603 0.0604"}, {3, 6, "optimism", "0.285 0.286"}} {
		s := Study{Population: withBothLabels(c.inputs), Learner: mustLearner("histogram"), N: c.n}
		least, greatest, err := must(s.Polynomials(background, c.figure))[0].Extremes(background,
			Search{Gap: big.NewRat(1, 1e5)})
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, "0/1 0/1", least.Bound, least.Value)
		if ends := parseNumbers(c.bracket); greatest.Value.Cmp(ends[0]) < 0 || greatest.Bound.Cmp(ends[1]) > 0 {
			t.Errorf("the greatest %s is from %s to %s, want within %s", c.figure, greatest.Value.FloatString(6),
				greatest.Bound.FloatString(6), c.bracket)
		}
	}
}

func TestEqualComparesAllPopulations(t *testing.T) {
	s := Study{Population: withBothLabels(2), Learner: mustLearner("histogram"), N: 4}
	larger := must(s.Polynomials(background, "loo.mean", "risk"))
	s.N--
	risk := must(s.Polynomials(background, "risk"))[0]
	byDefinition := must(s.Population.Expectation(s.N+1, func(draws []Row) *big.Rat {
		return ZeroOne.Mean(must(s.Learner.Fit(draws[1:], s.Population.Classes())), draws[:1])
	}))
	wantText(t, "true true false", larger[0].Equal(risk), byDefinition.Equal(risk), larger[1].Equal(risk))
}

func TestPolynomialRefusals(t *testing.T) {
	s := Study{Population: withBothLabels(4), Learner: mustLearner("histogram"), N: 3}
	wantError(t, errorOf(s.Polynomials(background, "loo")), `unknown figure "loo"`)
	wantError(t, errorOf(s.Polynomials(background, "loo.variance")), "unknown figure")
	wantError(t, errorOf(s.Polynomials(background, "kfold:5.mse")), "needs n of at least 5")
	wantError(t, errorOf(s.Population.Expectation(30, nil)), "out of range")
	p := must(s.Polynomials(background, "risk"))[0]
	wantError(t, errorOf(p.At(parseNumbers("1 2"))), "2 weights for 8 rows")
	wantError(t, errorOf(p.At(parseNumbers("0 0 0 0 0 0 0 0"))), "every weight is zero")
	wantError(t, errorOf(p.At(parseNumbers("1 1 1 1 1 1 1 -1"))), "negative")

	var limit *LimitError
	s.N = 1000
	if _, err := s.Polynomials(background, "loo.mse"); !errors.As(err, &limit) {
		t.Fatalf("got %v, want a LimitError", err)
	}
	s.N = limit.MaxN
	s.Estimators = mustEstimators("loo")
	within := s.checkWalk(1)
	s.N++
	past := s.checkWalk(1)
	wantText(t, "<nil> true", within, errors.As(past, &limit))

	single := Study{Population: parsePopulation("0 0", "1"), Learner: s.Learner, N: 100_000}
	wantError(t, errorOf(single.Polynomials(background, "risk")), "bytes of memory")

	s.N, s.Learner = 2, refusing(s.Learner, s.Population.Rows()[0], 2)
	if _, err := s.Polynomials(background, "risk"); !errors.Is(err, ErrRefused) {
		t.Fatalf("got %v, want a refusal", err)
	}
}

func BenchmarkExtremes(b *testing.B) {
	for name, c := range map[string]struct {
		inputs, n int
		gap       int64
	}{"4 rows": {2, 20, 1e4}, "6 rows": {3, 8, 1e3}} {
		b.Run(name, func(b *testing.B) {
			s := Study{Population: withBothLabels(c.inputs), Learner: mustLearner("histogram"), N: c.n}
			for b.Loop() {
				for _, p := range must(s.Polynomials(background, "optimism", "loo.mse")) {
					if _, _, err := p.Extremes(background, Search{Gap: big.NewRat(1, c.gap)}); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
