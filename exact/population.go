package exact

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Row is one observation: features X and a label Y.
type Row struct {
	X []*big.Rat
	Y *big.Rat
}

// compareRows orders rows by X and then by Y.
func compareRows(a, b Row) int {
	if order := arith.CmpVectors(a.X, b.X); order != 0 {
		return order
	}
	return arith.Cmp(a.Y, b.Y)
}

// A Population is a finite list of distinct rows with positive probabilities. It is safe for concurrent use.
type Population struct {
	table    *study.Table // has only its classes if the rows are too many to list
	rows     func() []Row
	features int
	bits     int // see longestNumber
}

const (
	maxWeightBits     = 1 << 30 // for all rows together
	maxNoSignal       = 100_000
	maxListedNoSignal = 16 // 2¹⁷ rows
)

// NewPopulation returns the population that draws each row in proportion to its weight. Nil weights are all equal.
// Equal rows merge. A row of weight zero is never drawn, but its label is still one of the classes.
func NewPopulation(rows []Row, weights []*big.Rat) (*Population, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if weights == nil {
		weights = slices.Repeat([]*big.Rat{arith.Rat(1)}, len(rows))
	}
	if len(weights) != len(rows) {
		return nil, fmt.Errorf("%d weights for %d rows", len(weights), len(rows))
	}
	classes := make([]*big.Rat, len(rows))
	for k, w := range weights {
		if w == nil {
			return nil, fmt.Errorf("row %d has no weight", k+1)
		}
		if w.Sign() < 0 {
			return nil, fmt.Errorf("row %d has the negative weight %s", k+1, w.RatString())
		}
		classes[k] = rows[k].Y
	}
	slices.SortFunc(classes, arith.Cmp)
	classes = slices.CompactFunc(classes, func(a, b *big.Rat) bool { return arith.Cmp(a, b) == 0 })
	if limit := maxWeightBits / len(rows); denominatorBits(weights, limit) > limit {
		return nil, fmt.Errorf("the weights' common denominator is past the limit of %d bits for %d rows; round the weights", limit, len(rows))
	}
	whole, _ := arith.CommonDenominator(weights)
	p := newPopulation(newTable(rows, whole, classes), len(rows[0].X), 0)
	if p.table.Rows() == 0 {
		return nil, errors.New("every weight is zero")
	}
	p.bits = longestNumber(p.Rows())
	return p, nil
}

func newPopulation(t *study.Table, features, bits int) *Population {
	return &Population{t, sync.OnceValue(func() []Row { return rowsOf(t) }), features, bits}
}

// longestNumber returns the greatest length of a value, or of a column's common denominator, which the fits multiply by.
func longestNumber(rows []Row) (bits int) {
	column := make([]*big.Rat, len(rows))
	for j := range len(rows[0].X) + 1 {
		for k, row := range rows {
			column[k] = row.Y
			if j < len(row.X) {
				column[k] = row.X[j]
			}
			bits = max(bits, column[k].Num().BitLen())
		}
		bits = max(bits, denominatorBits(column, 1<<16))
	}
	return bits
}

// denominatorBits returns the length of the values' common denominator, or gives up once that passes a limit.
func denominatorBits(values []*big.Rat, limit int) int {
	den := arith.Int(1)
	for i := 0; i < len(values) && den.BitLen() <= limit; i++ {
		arith.LCM(den, values[i].Denom())
	}
	return den.BitLen()
}

// checkRows reports whether rows make a full table.
func checkRows(rows []Row) error {
	if len(rows) == 0 {
		return errors.New("no rows")
	}
	for k, row := range rows {
		if len(row.X) != len(rows[0].X) {
			return fmt.Errorf("row %d has %d features, but row 1 has %d", k+1, len(row.X), len(rows[0].X))
		}
		if row.Y == nil || slices.Contains(row.X, nil) {
			return fmt.Errorf("row %d has a missing value", k+1)
		}
	}
	return nil
}

// newTable sorts and merges the rows that have any weight.
func newTable(rows []Row, weights []*big.Int, classes []*big.Rat) *study.Table {
	var order []int
	divisor := new(big.Int)
	for k, w := range weights {
		if w.Sign() > 0 {
			order = append(order, k)
			divisor.GCD(nil, nil, divisor, w)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return compareRows(rows[i], rows[j]) })
	t := &study.Table{Classes: classes, Total: new(big.Int)}
	for _, k := range order {
		row, weight, last := rows[k], new(big.Int).Quo(weights[k], divisor), t.Rows()-1
		t.Total.Add(t.Total, weight)
		class := study.ClassOf(classes, row.Y)
		if last < 0 || arith.CmpVectors(row.X, t.Inputs[t.Input[last]]) != 0 {
			t.Inputs = append(t.Inputs, slices.Clone(row.X))
		} else if class == t.Class[last] {
			t.Weights[last].Add(t.Weights[last], weight)
			continue
		}
		t.Input, t.Class, t.Weights = append(t.Input, len(t.Inputs)-1), append(t.Class, class), append(t.Weights, weight)
	}
	return t
}

// NoSignal returns the population in which d features and the label are independent fair signs, -1 or +1.
// Its 2ᵈ⁺¹ rows are never listed if d > 16.
func NoSignal(d int) (*Population, error) {
	if d < 1 || d > maxNoSignal {
		return nil, fmt.Errorf("no-signal takes from 1 to %d features, not %d", maxNoSignal, d)
	}
	t := &study.Table{Classes: []*big.Rat{arith.Rat(-1), arith.Rat(1)}}
	if d <= maxListedNoSignal {
		t.Weights, t.Total = slices.Repeat([]*big.Int{arith.Int(1)}, 2<<d), arith.Int(2<<d)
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

func rowsOf(t *study.Table) (rows []Row) {
	for k, y := range t.Labels() {
		rows = append(rows, Row{t.Inputs[t.Input[k]], y})
	}
	return rows
}

// Inputs returns the distinct X of [Population.Rows], in order. A study asks a model about these and no others.
func (p *Population) Inputs() [][]*big.Rat { return p.table.Inputs }

// Probabilities returns the probability of each of [Population.Rows].
func (p *Population) Probabilities() (probabilities []*big.Rat) {
	for _, w := range p.table.Weights {
		probabilities = append(probabilities, arith.Frac(w, p.table.Total))
	}
	return probabilities
}

// Risk returns the model's expected loss on a row drawn from p.
func (p *Population) Risk(model Model, loss Loss) (*big.Rat, error) {
	predictions := make([]*big.Rat, len(p.Inputs()))
	if err := cmp.Or(loss.check(), p.checkListed(), model.predict(predictions, p.Inputs())); err != nil {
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
		return fmt.Errorf("no-signal:%d has too many rows to list; the limit is no-signal:%d", p.features, maxListedNoSignal)
	}
	return nil
}

func columns(rows []Row) (X [][]*big.Rat, y []*big.Rat) {
	for _, row := range rows {
		X, y = append(X, row.X), append(y, row.Y)
	}
	return X, y
}
