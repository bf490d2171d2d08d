package exact

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"
)

// A Row is one observation: features X and a label Y.
type Row struct {
	X []*big.Rat
	Y *big.Rat
}

// A Population is a finite list of distinct rows with positive probabilities. It is safe for concurrent use.
type Population struct {
	features int
	classes  []*big.Rat
	bits     int             // see longestNumber
	noSignal bool            // made by NoSignal
	list     func() *listing // returns nil if the rows are too many to list
}

// A listing holds a population's rows, sorted by X and then by Y.
type listing struct {
	rows    []Row
	weights []*big.Int // row k has probability weights[k]/total
	total   *big.Int
	inputs  [][]*big.Rat // the distinct X, sorted
	input   []int        // row k has the features inputs[input[k]]
	class   []int        // row k has the label classes[class[k]]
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
		weights = slices.Repeat([]*big.Rat{ratInt(1)}, len(rows))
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
	slices.SortFunc(classes, compareRats)
	classes = slices.CompactFunc(classes, func(a, b *big.Rat) bool { return compareRats(a, b) == 0 })
	if bits := denominatorBits(weights); bits > maxWeightBits/len(rows) {
		return nil, fmt.Errorf("the weights' common denominator has up to %d bits, past the limit of %d for %d rows; round the weights",
			bits, maxWeightBits/len(rows), len(rows))
	}
	whole, _ := integers(weights)
	l := newListing(rows, whole, classes)
	if len(l.rows) == 0 {
		return nil, errors.New("every weight is zero")
	}
	return &Population{features: len(rows[0].X), classes: classes, bits: longestNumber(l.rows), list: func() *listing { return l }}, nil
}

// longestNumber returns the greatest length of a value, or of a column's common denominator, which the fits multiply by.
func longestNumber(rows []Row) (bits int) {
	column := make([]*big.Rat, len(rows))
	for j := range len(rows[0].X) + 1 {
		for k, row := range rows {
			if column[k] = row.Y; j < len(row.X) {
				column[k] = row.X[j]
			}
			bits = max(bits, column[k].Num().BitLen())
		}
		bits = max(bits, denominatorBits(column))
	}
	return bits
}

// denominatorBits returns the length of the values' common denominator, or an upper bound if that is long.
func denominatorBits(values []*big.Rat) int {
	den, rest, beyond := intOf(1), new(big.Int), map[string]int{}
	for _, v := range values {
		switch {
		case v.IsInt() || rest.Rem(den, v.Denom()).Sign() == 0:
		case den.BitLen() > 4096:
			beyond[string(v.Denom().Bytes())] = v.Denom().BitLen()
		default:
			_, more, _ := cancel(den, v.Denom())
			den.Mul(den, more)
		}
	}
	bits := den.BitLen()
	for _, more := range beyond {
		bits += more
	}
	return bits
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

func newListing(rows []Row, weights []*big.Int, classes []*big.Rat) *listing {
	var order []int
	divisor := new(big.Int)
	for k, w := range weights {
		if w.Sign() > 0 {
			order = append(order, k)
			divisor.GCD(nil, nil, divisor, w)
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		if c := compareInputs(rows[i].X, rows[j].X); c != 0 {
			return c
		}
		return compareRats(rows[i].Y, rows[j].Y)
	})
	l := &listing{total: new(big.Int)}
	for _, k := range order {
		row, weight, last := rows[k], new(big.Int).Quo(weights[k], divisor), len(l.rows)-1
		l.total.Add(l.total, weight)
		class := classIndex(classes, row.Y)
		if last < 0 || compareInputs(row.X, l.rows[last].X) != 0 {
			l.inputs = append(l.inputs, slices.Clone(row.X))
		} else if class == l.class[last] {
			l.weights[last].Add(l.weights[last], weight)
			continue
		}
		l.rows = append(l.rows, Row{l.inputs[len(l.inputs)-1], row.Y})
		l.weights = append(l.weights, weight)
		l.input = append(l.input, len(l.inputs)-1)
		l.class = append(l.class, class)
	}
	return l
}

// classIndex returns the place of y among the sorted classes, or -1.
func classIndex(classes []*big.Rat, y *big.Rat) int {
	if c, ok := slices.BinarySearchFunc(classes, y, compareRats); ok {
		return c
	}
	return -1
}

// NoSignal returns the population in which d features and the label are independent fair signs, -1 or +1.
// Its 2ᵈ⁺¹ rows are listed only when they are needed, and never if d > 16.
func NoSignal(d int) (*Population, error) {
	if d < 1 || d > maxNoSignal {
		return nil, fmt.Errorf("no-signal takes from 1 to %d features, not %d", maxNoSignal, d)
	}
	signs := []*big.Rat{ratInt(-1), ratInt(1)}
	return &Population{features: d, classes: signs, bits: 1, noSignal: true, list: sync.OnceValue(func() *listing {
		if d > maxListedNoSignal {
			return nil
		}
		rows := make([]Row, 2<<d)
		for k := range rows {
			rows[k] = Row{make([]*big.Rat, d), signs[k&1]}
			for j := range d {
				rows[k].X[j] = signs[k>>(d-j)&1]
			}
		}
		return newListing(rows, slices.Repeat([]*big.Int{big.NewInt(1)}, len(rows)), signs)
	})}, nil
}

// Features returns the length of every row's X.
func (p *Population) Features() int { return p.features }

// Classes returns the distinct labels in increasing order.
func (p *Population) Classes() []*big.Rat { return p.classes }

// Rows returns the rows, sorted by X and then by Y, or nil if they are too many to list (see [NoSignal]).
func (p *Population) Rows() []Row {
	if l := p.list(); l != nil {
		return l.rows
	}
	return nil
}

// Inputs returns the distinct X of [Population.Rows], in order. A study asks a model about these and no others.
func (p *Population) Inputs() [][]*big.Rat {
	if l := p.list(); l != nil {
		return l.inputs
	}
	return nil
}

// Probabilities returns the probability of each of [Population.Rows].
func (p *Population) Probabilities() []*big.Rat {
	l := p.list()
	if l == nil {
		return nil
	}
	probabilities := make([]*big.Rat, len(l.rows))
	for k, w := range l.weights {
		probabilities[k] = ratFrac(w, l.total)
	}
	return probabilities
}

// Risk returns the model's expected loss on a row drawn from p.
func (p *Population) Risk(model Model, loss Loss) (*big.Rat, error) {
	if err := p.checkListed(); err != nil {
		return nil, err
	}
	l := p.list()
	predictions, err := l.predict(model)
	if err != nil {
		return nil, err
	}
	risk := new(big.Rat)
	for k, probability := range p.Probabilities() {
		risk.Add(risk, ratMul(probability, loss.Of(l.rows[k].Y, predictions[l.input[k]])))
	}
	return risk, nil
}

// size returns the number of rows without listing them.
func (p *Population) size() float64 {
	if p.noSignal {
		return math.Ldexp(2, p.features)
	}
	return float64(len(p.list().rows))
}

// inputCount returns the number of distinct inputs without listing them.
func (p *Population) inputCount() float64 {
	if p.noSignal {
		return p.size() / 2
	}
	return float64(len(p.list().inputs))
}

func (p *Population) checkListed() error {
	if p.noSignal && p.features > maxListedNoSignal {
		return fmt.Errorf("no-signal:%d has too many rows to list; the limit is no-signal:%d", p.features, maxListedNoSignal)
	}
	return nil
}

// predict asks the model about every input.
func (l *listing) predict(model Model) ([]*big.Rat, error) {
	if model == nil {
		return nil, errors.New("the model is nil")
	}
	predictions := make([]*big.Rat, len(l.inputs))
	for i, x := range l.inputs {
		if predictions[i] = model(x); predictions[i] == nil {
			return nil, fmt.Errorf("the model has no prediction at x = %v", x)
		}
	}
	return predictions, nil
}
