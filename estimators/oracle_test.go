package estimators_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

// problem is a data set and some inputs to predict at, in fractions. The float
// code gets them rounded, as it would from a file.
type problem struct {
	rows    []exact.Row
	queries [][]*big.Rat
}

func (p problem) floats() (X [][]float64, y []float64, queries [][]float64) {
	for _, row := range p.rows {
		X, y = append(X, rounded(row.X...)), append(y, rounded(row.Y)[0])
	}
	for _, x := range p.queries {
		queries = append(queries, rounded(x...))
	}
	return X, y, queries
}

func rounded(values ...*big.Rat) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i], _ = v.Float64()
	}
	return out
}

func number(text string) *big.Rat { return must(exact.ParseNumber(text)) }

func integer(v int) *big.Rat { return big.NewRat(int64(v), 1) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	wildUnits = []string{"1", "1e-9", "1e9", "1/1073741824", "0.1", "1e3", "1e-4"}
	mildUnits = []string{"1", "0.1", "3", "1/4", "10"}
)

// drawFeatures draws n rows of small whole numbers, in which a column may be
// constant, rare, a copy or a sum of others, and gives each a unit and an offset.
// The last few rows are free of those relations.
func drawFeatures(t *rapid.T, n, free int, units []string) [][]*big.Rat {
	X := make([][]*big.Rat, n+free)
	var columns [][]int
	for range rapid.IntRange(1, 5).Draw(t, "features") {
		column := rapid.SliceOfN(rapid.IntRange(-3, 3), n+free, n+free).Draw(t, "column")
		kind := rapid.SampledFrom([]string{"any", "any", "dummy", "constant", "rare", "copy", "complement"}).Draw(t, "kind")
		k := len(columns)
		for i := range n {
			switch {
			case kind == "dummy":
				column[i] &= 1
			case kind == "constant" || kind == "rare" && i > 0:
				column[i] = 2
			case kind == "copy" && k > 0:
				column[i] = columns[0][i]
			case kind == "complement" && k > 1:
				column[i] = 1 - columns[k-1][i] - columns[k-2][i]
			}
		}
		columns = append(columns, column)
		unit := number(rapid.SampledFrom(units).Draw(t, "unit"))
		offsets := []int{0, 0, 2000}
		if _, isExact := unit.Float64(); isExact && unit.Cmp(integer(1e6)) < 0 {
			offsets = append(offsets, 1e9)
		}
		offset := rapid.SampledFrom(offsets).Draw(t, "offset")
		for i, v := range column {
			X[i] = append(X[i], new(big.Rat).Mul(unit, integer(v+offset)))
		}
	}
	return X
}

func drawProblem(t *rapid.T, units []string, labels *rapid.Generator[int]) problem {
	// From 32 rows up, a well-conditioned design is factored another way.
	n := rapid.OneOf(rapid.IntRange(1, 12), rapid.IntRange(1, 6), rapid.IntRange(4, 12), rapid.IntRange(32, 40)).Draw(t,
		"rows")
	p := problem{queries: drawFeatures(t, n+2, 3, units)}
	for _, x := range p.queries[:n] {
		p.rows = append(p.rows, exact.Row{X: x, Y: integer(labels.Draw(t, "label"))})
	}
	return p
}

var (
	values  = rapid.IntRange(-9, 9)
	classes = rapid.SampledFrom([]int{-1, 1, 7})
)

// predictBoth returns the predictions of the float learner and of the oracle.
func predictBoth(name string, p problem) (got, want []float64) {
	X, y, queries := p.floats()
	got = must(must(must(estimators.ParseLearner(name)).Fit(X, y))(queries))
	var labels []*big.Rat
	for _, label := range slices.Compact(slices.Sorted(slices.Values(y))) {
		labels = append(labels, new(big.Rat).SetFloat64(label))
	}
	model := must(must(exact.ParseLearner(name)).Fit(p.rows, labels))
	for _, x := range p.queries {
		want = append(want, rounded(model(x))[0])
	}
	return got, want
}

// near reports whether got is within tolerance of want, relative to 1 + |want|.
func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func holdToOracle(t *rapid.T, name string, p problem, tolerance float64) {
	got, want := predictBoth(name, p)
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			X, y, queries := p.floats()
			t.Fatalf("%s on X = %v, y = %v predicts %v at %v, want %v", name, X, y, got[i], queries[i], want[i])
		}
	}
}

func TestLinearFitsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"least-squares", "least-squares", "least-squares:1", "least-squares:0", "ridge:1",
			"ridge:1e-6", "ridge:1e9"}).Draw(t, "learner")
		holdToOracle(t, name, drawProblem(t, wildUnits, values), 1e-7)
	})
}

func TestPolynomialsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		offset := rapid.SampledFrom([]int{0, 2015, 1e9}).Draw(t, "offset")
		unit := number(rapid.SampledFrom([]string{"1", "1/1073741824", "1024"}).Draw(t, "unit"))
		var p problem
		n := rapid.IntRange(1, 12).Draw(t, "rows")
		for i := range n + 2 {
			step := rapid.OneOf(rapid.IntRange(-3, 8), rapid.IntRange(-3, 8), rapid.SampledFrom([]int{0, 1000})).Draw(t, "x")
			x := []*big.Rat{new(big.Rat).Mul(unit, integer(offset+step))}
			if p.queries = append(p.queries, x); i < n {
				p.rows = append(p.rows, exact.Row{X: x, Y: integer(values.Draw(t, "y"))})
			}
		}
		holdToOracle(t, "polynomial:"+strconv.Itoa(rapid.IntRange(0, 7).Draw(t, "degree")), p, 1e-7)
	})
}

func TestVotesMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"knn:1", "knn:2", "knn:3", "knn:20", "histogram", "majority"}).Draw(t, "learner")
		units := rapid.SampledFrom([][]string{mildUnits, {"1", "1073741824", "1/1073741824"}}).Draw(t, "units")
		holdToOracle(t, name, drawProblem(t, units, classes), 0)
	})
}

func TestDiscriminantsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"lda", "qda"}).Draw(t, "learner")
		holdToOracle(t, name, drawProblem(t, mildUnits, classes), 0)
	})
}

// When units differ by 1e18, two classes' costs can differ by a share
// that no float64 holds. Only such a near tie may go the other way.
func TestDiscriminantsMatchTheOracleInAnyUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"lda", "qda"}).Draw(t, "learner")
		p := drawProblem(t, wildUnits, classes)
		got, want := predictBoth(name, p)
		for i, x := range p.queries {
			if got[i] == want[i] {
				continue
			}
			a, b := offSpan(p.rows, name == "lda", got[i], x), offSpan(p.rows, name == "lda", want[i], x)
			var margin float64
			if a.Cmp(b) == 0 {
				labels := []*big.Rat{integer(-1), integer(1), integer(7)}
				scores := must(exact.FitDiscriminant(p.rows, labels, exact.DiscriminantOptions{Quadratic: name == "qda"})).Scores(x)
				margin = -scores[slices.Index(rounded(labels...), got[i])]
			} else {
				margin = rounded(b.Quo(b.Sub(a, b), a))[0]
			}
			if margin <= 0 || margin > 1e-9 {
				X, y, queries := p.floats()
				t.Fatalf("%s on X = %v, y = %v predicts %v at %v, want %v", name, X, y, got[i], queries[i], want[i])
			}
		}
	})
}

// offSpan returns the mean square of the part of x − μ that the class's covariance does not span.
func offSpan(rows []exact.Row, pooled bool, label float64, x []*big.Rat) *big.Rat {
	first := map[float64][]*big.Rat{}
	for _, row := range slices.Backward(rows) {
		first[rounded(row.Y)[0]] = row.X
	}
	features := make([]exact.Row, len(x))
	for c := range features {
		features[c].Y = new(big.Rat).Sub(x[c], first[label][c])
		for _, row := range rows {
			if class := rounded(row.Y)[0]; pooled || class == label {
				features[c].X = append(features[c].X, new(big.Rat).Sub(row.X[c], first[class][c]))
			}
		}
	}
	return exact.Squared.Mean(must(exact.FitLinear(features, exact.LinearOptions{NoIntercept: true})).Predict, features)
}

func TestBestPredictorMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sign := rapid.Map(rapid.SampledFrom([]int{-1, 1}), integer)
		p := problem{queries: rapid.SliceOfN(rapid.SliceOfN(sign, 3, 3), 2, 8).Draw(t, "X")}
		for _, x := range p.queries[1:] {
			p.rows = append(p.rows, exact.Row{X: x, Y: sign.Draw(t, "y")})
		}
		holdToOracle(t, "best-predictor", p, 0)
	})
}

func TestCoefficientsMatchTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, []string{"1", "1/4", "3"}, values)
		X, y, _ := p.floats()
		// With no intercept to take it up, an offset of 1e9 in two columns makes them parallel to 18 digits.
		offset := 1 + floats.Norm(X[0], 1)
		penalty, origin := rapid.IntRange(0, 2).Draw(t, "penalty"), rapid.Bool().Draw(t, "origin") && offset < 1e6
		l := estimators.Ridge(float64(penalty))
		if origin {
			l = l.ThroughOrigin()
		}
		got := must(l.Coefficients(X, y))
		want := must(exact.FitLinear(p.rows, exact.LinearOptions{Ridge: integer(penalty), NoIntercept: origin}))
		// An offset multiplies the slopes' error into the intercept, and with no intercept into the slopes.
		tolerance := 1e-12
		if origin {
			tolerance *= offset
		}
		if got.Rank != want.Rank || !allNear(got.Slopes, rounded(want.Slopes...), tolerance) ||
			!near(got.Intercept, rounded(want.Intercept)[0], 1e-12*offset) {
			t.Fatalf("on X = %v, y = %v got %+v, want %v + %v of rank %d", X, y, got, want.Intercept, want.Slopes, want.Rank)
		}
	})
}

// There are enough points for a tree of several levels. They lie on a grid, so that distances tie. The last lies
// far out, so that the tree cuts at medians too.
func TestNeighboursInADeepTree(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		unit             string
		features, values int
	}{{"1", 2, 20}, {"0.1", 2, 20}, {"0.1", 7, 3}} {
		var p problem
		for i := range 260 {
			x := make([]*big.Rat, c.features)
			for k := range x {
				x[k] = new(big.Rat).Mul(number(c.unit), integer(2000+r.IntN(c.values)+i/259*500))
			}
			if i < 40 {
				p.queries = append(p.queries, x)
			} else {
				p.rows = append(p.rows, exact.Row{X: x, Y: integer(r.IntN(5))})
			}
		}
		for _, name := range []string{"knn:1", "knn:6", "knn:30"} {
			if got, want := predictBoth(name, p); !slices.Equal(got, want) {
				t.Errorf("%s in units of %s: got %v, want %v", name, c.unit, got, want)
			}
		}
	}
}
