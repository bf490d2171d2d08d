package exact

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Row is one observation. Its field X, a []*big.Rat, holds the features, and Y, a *big.Rat, is the label.
type Row = study.Row

// A Population is a finite list of distinct rows with positive probabilities. It is safe for concurrent use.
type Population struct {
	table    *study.Table // has only its classes if the rows are too many to list
	rows     func() []Row
	features int
	bits     int // about the length of the values, once those of a column have one denominator
}

const (
	maxWeightBits     = 1 << 30 // for all rows together
	maxNoSignal       = 100_000
	maxListedNoSignal = 16 // 2¹⁷ rows
)

// NewPopulation returns the population that draws each row in proportion to its weight. Nil weights are all equal.
// Equal rows merge. A row of weight zero is never drawn, but its label is still one of the classes.
func NewPopulation(rows []Row, weights []*big.Rat) (*Population, error) {
	if err := study.CheckRows(rows); err != nil {
		return nil, err
	}
	var whole []arith.Integer
	if weights != nil {
		if err := checkWeights(weights, len(rows)); err != nil {
			return nil, err
		}
		if limit := maxWeightBits / len(rows); denominatorBits(weights, limit) > limit {
			return nil, fmt.Errorf("the weights' common denominator is past the limit of %d bits for %d rows; "+
				"round the weights", limit, len(rows))
		}
		whole, _ = arith.CommonDenominator(weights)
	}
	_, classes := study.Columns(rows)
	slices.SortFunc(classes, arith.Cmp)
	classes = slices.CompactFunc(classes, func(a, b *big.Rat) bool { return arith.Cmp(a, b) == 0 })
	table := study.NewTable(rows, whole, classes)
	return newPopulation(table, len(rows[0].X), longestNumber(table.List())), nil
}

func checkWeights(weights []*big.Rat, rows int) error {
	if len(weights) != rows {
		return fmt.Errorf("%d weights for %d rows", len(weights), rows)
	}
	if k := slices.IndexFunc(weights, func(w *big.Rat) bool { return w == nil || w.Sign() < 0 }); k >= 0 {
		return fmt.Errorf("row %d has a missing or negative weight", k+1)
	}
	return unless(slices.ContainsFunc(weights, func(w *big.Rat) bool { return w.Sign() > 0 }), "every weight is zero")
}

func newPopulation(t *study.Table, features, bits int) *Population {
	return &Population{t, sync.OnceValue(t.List), features, bits}
}

func longestNumber(rows []Row) (bits int) {
	X, y := study.Columns(rows)
	for _, column := range append(arith.Transpose(X), y) {
		bits = max(bits, denominatorBits(column, 1<<16))
		for _, v := range column {
			bits = max(bits, v.Num().BitLen())
		}
	}
	return bits
}

// denominatorBits returns the length of the values' common denominator, or gives up once that passes a limit.
func denominatorBits(values []*big.Rat, limit int) int {
	common := arith.One
	for i := 0; i < len(values) && common.BitLen() <= limit; i++ {
		_, den := arith.Parts(values[i])
		common = arith.LCM(common, den)
	}
	return common.BitLen()
}

// NoSignal returns the population in which d features and the label are independent fair signs, -1 or +1.
// Its 2ᵈ⁺¹ rows are never listed if d > 16.
func NoSignal(d int) (*Population, error) {
	if d < 1 || d > maxNoSignal {
		return nil, fmt.Errorf("no-signal takes from 1 to %d features, not %d", maxNoSignal, d)
	}
	t := &study.Table{Classes: []*big.Rat{arith.Rat(-1), arith.Rat(1)}}
	if d <= maxListedNoSignal {
		t.Weights, t.Total = slices.Repeat([]arith.Integer{arith.One}, 2<<d), arith.Int(2<<d)
		for i := range 1 << d {
			x := make([]*big.Rat, d)
			for j := range x {
				x[j] = t.Classes[i>>(d-1-j)&1]
			}
			t.Inputs, t.Input, t.Class = append(t.Inputs, x), append(t.Input, i, i), append(t.Class, 0, 1)
		}
	}
	return newPopulation(t, d, 1), nil
}

// Features returns the length of every row's X.
func (p *Population) Features() int { return p.features }

// Classes returns the distinct labels in increasing order.
func (p *Population) Classes() []*big.Rat { return p.table.Classes }

// Rows returns the rows, sorted by X and then by Y, or nil if they are too many to list (see [NoSignal]).
func (p *Population) Rows() []Row { return p.rows() }

// Inputs returns the distinct X of [Population.Rows], in order. A study asks a model about these and no others.
func (p *Population) Inputs() [][]*big.Rat { return p.table.Inputs }

// Probabilities returns the probability of each of [Population.Rows].
func (p *Population) Probabilities() []*big.Rat { return arith.Fracs(p.table.Weights, p.table.Total) }

// Samples yields every multiset of n independent draws, as the count of each of [Population.Rows], with its
// probability. The rows must be few enough to list, and the counts must not be changed.
func (p *Population) Samples(n int) iter.Seq2[[]int, *big.Rat] {
	return func(yield func([]int, *big.Rat) bool) {
		total := p.table.Total.Pow(n)
		for c := range space.New(false, p.table.Rows(), n).All(n) {
			if !yield(c.Counts, arith.Frac(c.Weight(p.table.Weights), total)) {
				return
			}
		}
	}
}

// Risk returns the model's expected loss on a row drawn from p.
func (p *Population) Risk(model Model, loss Loss) (*big.Rat, error) {
	predictions := make([]*big.Rat, len(p.Inputs()))
	if err := cmp.Or(checkLoss(loss), p.checkListed(), model.PredictAll(predictions, p.Inputs())); err != nil {
		return nil, err
	}
	risk, labels := new(big.Rat), p.table.Labels()
	for k, probability := range p.Probabilities() {
		risk.Add(risk, arith.Mul(probability, loss.Of(labels[k], predictions[p.table.Input[k]])))
	}
	return risk, nil
}

func (p *Population) checkListed() error {
	if p.table.Rows() == 0 {
		return fmt.Errorf("%w: no-signal:%d has too many rows to list; the limit is no-signal:%d",
			ErrOutOfReach, p.features, maxListedNoSignal)
	}
	return nil
}
