package exact

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// DiscriminantOptions vary [FitDiscriminant]. The zero value is the learner "lda".
type DiscriminantOptions struct {
	// Quadratic gives each class its own covariance, with divisor n_c − 1. Otherwise they share one, with divisor
	// n − classes, counting the classes in the sample.
	Quadratic bool

	// Uncorrected takes the divisors n_c and n instead.
	Uncorrected bool
}

// A Discriminant takes each class to be normal, with its share of the sample as its prior, and predicts the most
// probable. A singular covariance Σ stands for the limit of Σ + εI as ε → 0.
type Discriminant struct {
	Singular bool // whether any covariance is singular

	features int
	classes  []*big.Rat
	normals  []*normal // by class; nil for one that the sample lacks
}

// A normal is one class of a [Discriminant].
type normal struct {
	rows int
	mean []*big.Rat
	*precision
}

func discriminant(options DiscriminantOptions) func() Learner {
	return func() Learner {
		return Learner{
			Loss: ZeroOne, Symmetric: true,
			Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
				d, err := FitDiscriminant(sample, classes, options)
				if err != nil {
					return nil, err
				}
				return d.Predict, nil
			},
			moreWork: func(p *Population, n int, _ bool) float64 {
				features, classes := float64(p.features), float64(min(n, len(p.classes)))
				cells, covariances := features*features, 1.0
				if options.Quadratic {
					covariances = classes
				}
				rank := min(features, float64(n))
				long := math.Pow(rank*float64(p.bits)/64, 2) // the products of words in one product of minors
				return covariances*cells*features*rank*(30+long) + classes*(1000*cells+p.inputCount()*(3000+100*cells+20*long))
			},
		}
	}
}

// FitDiscriminant fits linear or quadratic discriminant analysis. The classes must be in increasing order.
func FitDiscriminant(rows []Row, classes []*big.Rat, options DiscriminantOptions) (*Discriminant, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if slices.Contains(classes, nil) || !slices.IsSortedFunc(classes, compareRats) {
		return nil, errors.New("the classes must be numbers in increasing order")
	}
	members := make([][]Row, len(classes))
	for _, row := range rows {
		c := classIndex(classes, row.Y)
		if c < 0 {
			return nil, fmt.Errorf("the label %s is not one of the classes", row.Y.RatString())
		}
		members[c] = append(members[c], row)
	}
	d := &Discriminant{features: len(rows[0].X), classes: classes, normals: make([]*normal, len(classes))}
	var groups [][]*normal // classes that share a covariance
	var scatters [][]*big.Rat
	for c, rows := range members {
		if rows == nil {
			continue
		}
		mean, scatter := meanAndScatter(rows)
		d.normals[c] = &normal{rows: len(rows), mean: mean}
		if options.Quadratic || groups == nil {
			groups, scatters = append(groups, []*normal{d.normals[c]}), append(scatters, scatter)
			continue
		}
		groups[0] = append(groups[0], d.normals[c])
		for i, v := range scatter {
			scatters[0][i] = ratAdd(scatters[0][i], v)
		}
	}
	for g, group := range groups {
		divisor := 0
		for _, class := range group {
			divisor += class.rows
		}
		if !options.Uncorrected {
			divisor = max(divisor-len(group), 1) // with no degrees of freedom, the scatter is zero
		}
		scatter, scale := integers(scatters[g])
		shared := newPrecision(d.features, scatter, scale.Mul(scale, intOf(divisor)))
		d.Singular = d.Singular || shared.nullity > 0
		for _, class := range group {
			class.precision = shared
		}
	}
	return d, nil
}

// meanAndScatter returns the mean m of the features, and Σ (x − m)(x − m)ᵀ row by row.
func meanAndScatter(rows []Row) (mean, scatter []*big.Rat) {
	s, n := solverOf(rows, LinearOptions{}), intOf(len(rows))
	centred := make([]integer, s.q+1)
	for i := 1; i < s.q; i++ {
		mean = append(mean, ratFrac(s.normal.at[0][i].big(&s.a), intProduct(n, s.scale[i])))
		s.centre(centred, i)
		for j := 1; j < s.q; j++ {
			scatter = append(scatter, ratFrac(centred[j].big(&s.a), intProduct(n, s.scale[i], s.scale[j])))
		}
	}
	return mean, scatter
}

// Predict returns the most probable class at x, and the smallest of them on a tie. It is a [Model].
// It returns nil if x is not a full row of features, as does [Discriminant.Scores].
func (d *Discriminant) Predict(x []*big.Rat) *big.Rat {
	if !d.accepts(x) {
		return nil
	}
	_, best := d.posteriors(x)
	return d.classes[best]
}

// Scores returns, for each class, the logarithm of its posterior at x over that of the predicted class. Each is rounded
// only at the end. It is −Inf for a class that the sample lacks, or whose posterior vanishes as ε → 0.
func (d *Discriminant) Scores(x []*big.Rat) []float64 {
	if !d.accepts(x) {
		return nil
	}
	posteriors, best := d.posteriors(x)
	scores := slices.Repeat([]float64{math.Inf(-1)}, len(posteriors))
	for c, posterior := range posteriors {
		if posterior != nil {
			twice, _ := posterior.minus(posteriors[best]).Float64()
			scores[c] = twice / 2
		}
	}
	return scores
}

func (d *Discriminant) accepts(x []*big.Rat) bool {
	return len(x) == d.features && !slices.Contains(x, nil)
}

func (d *Discriminant) posteriors(x []*big.Rat) (posteriors []*logPosterior, best int) {
	posteriors = make([]*logPosterior, len(d.classes))
	for c, class := range d.normals {
		if class == nil {
			continue
		}
		posteriors[c] = &logPosterior{normal: class}
		posteriors[c].outside, posteriors[c].inside = class.distances(x, class.mean)
		if posteriors[best] == nil || c != best && posteriors[c].minus(posteriors[best]).Sign() > 0 {
			best = c
		}
	}
	return posteriors, best
}

// A logPosterior is twice a class's log posterior at one x, up to a constant and terms that vanish with ε:
//
//	−outside/ε − nullity·log ε − inside + log(rows²/determinant)
type logPosterior struct {
	*normal
	outside, inside *big.Rat
}

// minus returns the limit of a − b, which may be infinite.
func (a *logPosterior) minus(b *logPosterior) *big.Float {
	if order := cmp.Or(b.outside.Cmp(a.outside), cmp.Compare(a.nullity, b.nullity)); order != 0 {
		return new(big.Float).SetInf(order < 0)
	}
	priors := big.NewRat(int64(a.rows), int64(b.rows))
	return plusLog(ratSub(b.inside, a.inside), ratMul(ratMul(priors, priors), ratQuo(b.determinant, a.determinant)))
}

// A precision holds the leading terms of a covariance's inverse and determinant as ε → 0:
//
//	(Σ + εI)⁻¹ = null/ε + Σ⁺ + O(ε)      det(Σ + εI) = ε^nullity·(determinant + O(ε))
//
// where null projects on the null space of Σ, and Σ⁺ is its pseudo-inverse.
type precision struct {
	nullity      int
	determinant  *big.Rat
	null, pseudo []*big.Int // row by row, over den
	den          *big.Int
}

// newPrecision expands Σ = a/scale, for the p × p matrix a given row by row.
//
// The Faddeev–LeVerrier recurrence gives det(a + δI) = Σ c_r·δ^(p−r) and adj(a + δI) = Σ B_r·δ^(p−1−r) in integers:
// c_0 = 1, B_0 = I, c_r = tr(a·B_(r−1))/r, B_r = c_r·I − a·B_(r−1). As a is semidefinite, its rank is the last r with
// c_r ≠ 0. Dividing one series by the other gives null = B_r/c_r and a⁺ = (B_(r−1) − c_(r−1)·null)/c_r.
func newPrecision(p int, a []*big.Int, scale *big.Int) *precision {
	c, cBefore, b, bBefore := intOf(1), intOf(0), newInts(p*p), newInts(p*p)
	for i := range p {
		b[i*p+i].SetInt64(1)
	}
	rank, t := 0, new(big.Int)
	for ; rank < p; rank++ {
		next, trace := newInts(p*p), new(big.Int)
		for i := range p {
			for j := range p {
				for k := range p {
					next[i*p+j].Sub(next[i*p+j], t.Mul(a[i*p+k], b[k*p+j]))
				}
			}
			trace.Sub(trace, next[i*p+i])
		}
		if trace.Sign() == 0 {
			break
		}
		cBefore, c, bBefore, b = c, trace.Quo(trace, intOf(rank+1)), b, next
		for i := range p {
			b[i*p+i].Add(b[i*p+i], c)
		}
	}
	e := &precision{nullity: p - rank, determinant: ratFrac(c, intPower(scale, rank)), den: intProduct(c, c)}
	for i := range b {
		e.null = append(e.null, intProduct(b[i], c))
		e.pseudo = append(e.pseudo, intProduct(scale, t.Sub(intProduct(bBefore[i], c), intProduct(b[i], cBefore))))
	}
	return e
}

// distances returns vᵀ·null·v and vᵀ·Σ⁺·v for v = x − mean.
func (e *precision) distances(x, mean []*big.Rat) (outside, inside *big.Rat) {
	p := len(mean)
	v, scale := integers(slices.Concat(x, mean))
	for i := range p {
		v[i].Sub(v[i], v[p+i])
	}
	var null, pseudo, pair, t big.Int
	for i := range p {
		for j := range p {
			pair.Mul(v[i], v[j])
			null.Add(&null, t.Mul(&pair, e.null[i*p+j]))
			pseudo.Add(&pseudo, t.Mul(&pair, e.pseudo[i*p+j]))
		}
	}
	den := intProduct(e.den, scale, scale)
	return ratFrac(&null, den), ratFrac(&pseudo, den)
}
