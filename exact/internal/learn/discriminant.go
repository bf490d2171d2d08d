package learn

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// DiscriminantOptions vary a [Discriminant].
type DiscriminantOptions struct {
	Quadratic   bool // each class has a covariance of its own
	Uncorrected bool // a covariance's divisor is the number of rows, with nothing taken off for the means
}

// A Discriminant takes each class to be normal, with its share of the sample as its prior. A singular covariance Σ
// stands for the limit of Σ + εI as ε → 0.
type Discriminant struct {
	Singular bool // whether any covariance is singular; set only by FitDiscriminant

	options DiscriminantOptions
	classes []*big.Rat

	// Inputs are all stretched alike, which changes no prediction and makes the rows whole.
	stretch arith.Integer
	rows    [][]arith.Integer // 1, and then the features

	class, counts []int // by row
	normals       []*normal
	present       []*normal // those that the sample has
}

func newDiscriminant(rows []study.Row, class []int, options DiscriminantOptions) *Discriminant {
	X, _ := study.Columns(rows)
	values, stretch := arith.CommonDenominator(slices.Concat(X...))
	p, d := len(X[0]), &Discriminant{
		options: options, stretch: stretch,
		class: class, counts: make([]int, len(X)), normals: make([]*normal, slices.Max(class)+1),
	}
	shared := newCovariance(p)
	for k, c := range class {
		d.rows = append(d.rows, append([]arith.Integer{arith.One}, values[k*p:][:p]...))
		if d.normals[c] == nil {
			d.normals[c] = &normal{class: c, moments: arith.Matrix(p+1, p+1), covariance: shared}
			if options.Quadratic {
				d.normals[c].covariance = newCovariance(p)
			}
		}
	}
	return d
}

// fit turns to the sample with the given counts, of which few differ from the last.
func (d *Discriminant) fit(counts []int) {
	for k, count := range counts {
		if change := count - d.counts[k]; change != 0 {
			for i, row := range d.normals[d.class[k]].moments {
				arith.AddScaled(row, d.rows[k][i].Times(arith.Int(change)), d.rows[k])
			}
			d.counts[k] = count
		}
	}
	d.present = d.present[:0]
	for _, class := range d.normals {
		if class != nil && class.n() != arith.Zero {
			d.present = append(d.present, class)
		}
	}
	sharing := len(d.present) // how many classes share a covariance
	if d.options.Quadratic {
		sharing = 1
	}
	for classes := range slices.Chunk(d.present, sharing) {
		var divisor int64
		for _, class := range classes {
			divisor += class.n().Word()
		}
		if !d.options.Uncorrected {
			divisor = max(divisor-int64(sharing), 1) // with no degrees of freedom, the scatter is zero
		}
		classes[0].pool(classes, divisor)
	}
	for _, class := range d.present {
		class.approximate()
	}
}

// best returns the most probable class at z, and the smallest on a tie; see [normal.at].
func (d *Discriminant) best(z []arith.Integer) posterior {
	best := d.present[0].at(z)
	for _, class := range d.present[1:] {
		if p := class.at(z); p.compare(best) > 0 {
			best = p
		}
	}
	return best
}

// FitDiscriminant fits to some rows. The classes must be in increasing order.
func FitDiscriminant(rows []study.Row, classes []*big.Rat, options DiscriminantOptions) (*Discriminant, error) {
	class, err := ClassesOf(rows, classes)
	if err != nil {
		return nil, err
	}
	d := newDiscriminant(rows, class, options)
	d.fit(slices.Repeat([]int{1}, len(rows)))
	d.classes = classes
	d.Singular = slices.ContainsFunc(d.present, func(c *normal) bool { return c.rank < len(c.a) })
	return d, nil
}

// ClassesOf checks some rows, and returns the index of each label among the classes.
func ClassesOf(rows []study.Row, classes []*big.Rat) ([]int, error) {
	if err := study.CheckRows(rows); err != nil {
		return nil, err
	}
	if slices.Contains(classes, nil) || !slices.IsSortedFunc(classes, arith.Cmp) {
		return nil, errors.New("the classes must be numbers in increasing order")
	}
	indices := make([]int, len(rows))
	for i, row := range rows {
		if indices[i] = study.ClassOf(classes, row.Y); indices[i] < 0 {
			return nil, fmt.Errorf("the label %s is not one of the classes", row.Y.RatString())
		}
	}
	return indices, nil
}

// FastDiscriminant returns the integer form.
func FastDiscriminant(t *study.Table, options DiscriminantOptions) study.FastFit {
	d := newDiscriminant(t.List(), t.Class, options)
	inputs := atInputs(t, d.rows)
	return func(counts []int, out *study.Predictions) bool {
		d.fit(counts)
		for i, z := range inputs {
			out.Values[i] = int64(d.best(z).class)
		}
		return true
	}
}

// Predict returns the most probable class at x, and the smallest of them on a tie. It returns nil if x is not a full
// row of features, as does Scores.
func (d *Discriminant) Predict(x []*big.Rat) *big.Rat {
	if z := d.whole(x); z != nil {
		return d.classes[d.best(z).class]
	}
	return nil
}

// Scores returns, for each class, the logarithm of its posterior at x over that of the predicted class.
func (d *Discriminant) Scores(x []*big.Rat) []float64 {
	z := d.whole(x)
	if z == nil {
		return nil
	}
	scores, best := slices.Repeat([]float64{math.Inf(-1)}, len(d.classes)), d.best(z)
	for _, class := range d.present {
		twice, _ := class.at(z).minus(best).Float64()
		scores[class.class] = twice / 2
	}
	return scores
}

// whole returns a denominator and then the stretched features over it, or nil if x is not a full row.
func (d *Discriminant) whole(x []*big.Rat) []arith.Integer {
	if len(x) != len(d.rows[0])-1 || slices.Contains(x, nil) {
		return nil
	}
	nums, den := arith.CommonDenominator(x)
	stretch, den, _ := arith.Cancel(d.stretch, den)
	arith.Scale(nums, stretch)
	return slices.Insert(nums, 0, den)
}
