package learn

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// DiscriminantOptions vary a [Discriminant].
type DiscriminantOptions struct {
	Quadratic   bool // each class has a covariance of its own
	Uncorrected bool // a covariance's divisor does not lose one for each mean
}

// A Discriminant takes each class to be normal, with its share of the sample as its prior. A singular covariance Σ
// stands for the limit of Σ + εI as ε → 0.
type Discriminant struct {
	DiscriminantOptions
	arith.Calculator

	// Inputs are shifted, and all stretched alike, which changes no prediction and makes the rows small integers.
	origin  []*big.Rat
	stretch *big.Rat
	rows    [][]arith.Integer // 1, and then the features

	class, counts []int // by row
	normals       []*normal
	present       []*normal // those that the sample has
	weighed       []arith.Integer
}

// A normal is one class of a [Discriminant].
type normal struct {
	class   int
	moments [][]arith.Integer // Σ z·zᵀ over its rows z
	*covariance
}

func newDiscriminant(X [][]*big.Rat, class []int, options DiscriminantOptions) *Discriminant {
	p := len(X[0])
	d := &Discriminant{
		DiscriminantOptions: options, origin: X[len(X)/2], stretch: arith.Rat(1), rows: grid(len(X), p+1),
		class: class, counts: make([]int, len(X)), normals: make([]*normal, slices.Max(class)+1), weighed: make([]arith.Integer, p+1),
	}
	values, stretch := d.transform(X)
	d.stretch.SetInt(stretch)
	shared := newCovariance(p)
	for k, row := range d.rows {
		row[0].Word = 1
		for j := range p {
			row[j+1].SetBig(values[k*p+j])
		}
		if c := class[k]; d.normals[c] == nil {
			d.normals[c] = &normal{c, grid(p+1, p+1), shared}
			if d.Quadratic {
				d.normals[c].covariance = newCovariance(p)
			}
		}
	}
	return d
}

// transform shifts and stretches inputs, and returns their features in turn over one denominator.
func (d *Discriminant) transform(X [][]*big.Rat) (nums []*big.Int, den *big.Int) {
	var values []*big.Rat
	for _, x := range X {
		for j, v := range x {
			values = append(values, arith.Mul(arith.Sub(v, d.origin[j]), d.stretch))
		}
	}
	return arith.CommonDenominator(values)
}

// fit turns to the sample with the given counts, of which few differ from the last.
func (d *Discriminant) fit(counts []int) {
	n := 0
	for k, count := range counts {
		n += count
		if count != d.counts[k] {
			arith.SetZero(d.weighed)
			d.AddScaled(d.weighed, &arith.Integer{Word: int64(count - d.counts[k])}, d.rows[k])
			for i, row := range d.normals[d.class[k]].moments {
				d.AddScaled(row, &d.weighed[i], d.rows[k])
			}
			d.counts[k] = count
		}
	}
	d.present = d.present[:0]
	for _, class := range d.normals {
		if class != nil && class.size() > 0 {
			d.present = append(d.present, class)
		}
	}
	pool := func(classes []*normal, divisor int) {
		if !d.Uncorrected {
			divisor = max(divisor-len(classes), 1) // with no degrees of freedom, the scatter is zero
		}
		classes[0].pool(&d.Calculator, classes, divisor)
	}
	if !d.Quadratic {
		pool(d.present, n)
		return
	}
	for i, class := range d.present {
		pool(d.present[i:i+1], class.size())
	}
}

func (c *normal) size() int { return int(c.moments[0][0].Word) }

// FitDiscriminant fits to rows whose classes are given by index.
func FitDiscriminant(X [][]*big.Rat, class []int, options DiscriminantOptions) *Discriminant {
	d := newDiscriminant(X, class, options)
	d.fit(slices.Repeat([]int{1}, len(X)))
	return d
}

// Fast returns the integer form.
func (o DiscriminantOptions) Fast(t *study.Table, _ int) study.FastFit {
	X := make([][]*big.Rat, t.Rows())
	for k, i := range t.Input {
		X[k] = t.Inputs[i]
	}
	d := newDiscriminant(X, t.Class, o)
	q := d.newQuery(t.Inputs)
	return func(counts []int, out *study.Predictions) bool {
		d.fit(counts)
		q.measure()
		for i := range out.Values {
			out.Values[i] = int64(q.best(i).class)
		}
		return true
	}
}

// Singular reports whether any covariance is singular.
func (d *Discriminant) Singular() bool {
	return slices.ContainsFunc(d.present, func(c *normal) bool { return c.rank < len(c.a) })
}

// Predict returns the index of the most probable class at x, and the smallest on a tie.
func (d *Discriminant) Predict(x []*big.Rat) int {
	q := d.newQuery([][]*big.Rat{x})
	q.measure()
	return q.best(0).class
}

// Scores sets, for each class that the sample has, the logarithm of its posterior at x over the greatest.
func (d *Discriminant) Scores(scores []float64, x []*big.Rat) {
	q := d.newQuery([][]*big.Rat{x})
	q.measure()
	best := q.best(0)
	for _, p := range q.posteriors {
		twice, _ := q.exactDifference(p, best, 0).Float64()
		scores[p.class] = twice / 2
	}
}
