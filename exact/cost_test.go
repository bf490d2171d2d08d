package exact

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// randomTable returns rows with three labels, and features of the given kind.
func randomTable(rows, features int, value func(*rand.Rand) *big.Rat) []Row {
	random, table := rand.New(rand.NewPCG(1, 2)), make([]Row, rows)
	for k := range table {
		table[k].Y = arith.Rat(k % 3)
		for range features {
			table[k].X = append(table[k].X, value(random))
		}
	}
	return table
}

func digit(r *rand.Rand) *big.Rat       { return arith.Rat(r.IntN(10)) }
func longDecimal(r *rand.Rand) *big.Rat { return big.NewRat(r.Int64N(1e17), 1e17) }
func anyFraction(r *rand.Rand) *big.Rat { return big.NewRat(r.Int64N(1e6), 1+r.Int64N(1e6)) }

func TestCostSeesWideRowsAndLongNumbers(t *testing.T) {
	for _, c := range []struct {
		learner, resource string
		n                 int
		rows              []Row
	}{
		{"least-squares", "memory", 1, randomTable(2, 20_000, digit)},
		{"ridge:1", "work", 3, randomTable(10, 300, longDecimal)},       // the penalty gives full rank
		{"least-squares", "work", 2, randomTable(1000, 3, anyFraction)}, // a column's denominator is long
	} {
		s := Study{Population: must(NewPopulation(c.rows, nil)), Learner: mustLearner(c.learner), N: c.n}
		var limit *LimitError
		if !errors.As(errorOf(s.Cost()), &limit) || limit.Resource != c.resource {
			t.Errorf("%s on %d rows: got %v, want too much %s", c.learner, len(c.rows), limit, c.resource)
		}
	}
}

func TestAutoAvoidsLargeSmoothersThatSaveFewFits(t *testing.T) {
	rows := randomTable(100, 4, longDecimal)
	for _, row := range rows[:60] {
		rows = append(rows, Row{X: row.X, Y: arith.Rat(7)})
	}
	s := Study{Population: must(NewPopulation(rows, nil)), Learner: mustLearner("least-squares"), N: 2}
	wantText(t, "multisets", must(s.Cost()).Method)
}

func TestWeightsWithAVastDenominatorAreRefused(t *testing.T) {
	rows := randomTable(20_000, 1, anyFraction)
	weights := make([]*big.Rat, len(rows))
	for k, row := range rows {
		weights[k] = row.X[0]
	}
	wantError(t, errorOf(NewPopulation(rows, weights)), "round the weights")
}

// Here "cells" needs the least work, but more memory than "multisets".
func TestAutoPrefersAMethodWithinTheLimits(t *testing.T) {
	s := workload("histogram", 20)
	quickest := must(s.Cost())
	s.Limits.Memory = quickest.Memory - 1
	wantText(t, "cells multisets", quickest.Method, must(s.Cost()).Method)
}
