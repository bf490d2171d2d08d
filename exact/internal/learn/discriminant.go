package learn

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Discriminant takes each class to be normal, with its share of the sample as its prior. A singular covariance Σ
// stands for the limit of Σ + εI as ε → 0.
type Discriminant struct {
	Singular bool
	normals  []*normal // by class; nil for one that the sample lacks
}

// A normal is one class of a [Discriminant].
type normal struct {
	rows int
	mean []*big.Rat
	*precision
}

// FitDiscriminant fits to the inputs of each class. Each has a covariance of its own if quadratic is set, and a
// covariance's divisor loses one for each mean unless uncorrected is.
func FitDiscriminant(members [][][]*big.Rat, quadratic, uncorrected bool) *Discriminant {
	d := &Discriminant{normals: make([]*normal, len(members))}
	var groups [][]*normal // classes that share a covariance
	var scatters [][]*big.Rat
	for c, rows := range members {
		if rows == nil {
			continue
		}
		mean, scatter := meanAndScatter(rows)
		d.normals[c] = &normal{rows: len(rows), mean: mean}
		if quadratic || groups == nil {
			groups, scatters = append(groups, []*normal{d.normals[c]}), append(scatters, scatter)
			continue
		}
		groups[0] = append(groups[0], d.normals[c])
		for i, v := range scatter {
			scatters[0][i] = arith.Add(scatters[0][i], v)
		}
	}
	for g, group := range groups {
		divisor := 0
		for _, class := range group {
			divisor += class.rows
		}
		if !uncorrected {
			divisor = max(divisor-len(group), 1) // with no degrees of freedom, the scatter is zero
		}
		scatter, scale := arith.CommonDenominator(scatters[g])
		shared := newPrecision(len(group[0].mean), scatter, scale.Mul(scale, arith.Int(divisor)))
		d.Singular = d.Singular || shared.nullity > 0
		for _, class := range group {
			class.precision = shared
		}
	}
	return d
}

// meanAndScatter returns the mean m of the inputs, and Σ (x − m)(x − m)ᵀ row by row.
func meanAndScatter(X [][]*big.Rat) (mean, scatter []*big.Rat) {
	s, n := newSolver(newDesign(X, slices.Repeat([]*big.Rat{new(big.Rat)}, len(X)), Options{})), arith.Int(len(X))
	for _, row := range s.rows {
		s.addRow(s.normal, row)
	}
	centred, spare := make([]arith.Integer, s.q+1), new(big.Int)
	for i := 1; i < s.q; i++ {
		mean = append(mean, arith.Frac(s.normal.at[0][i].Big(spare), arith.Product(n, s.scale[i])))
		s.centre(centred, i)
		for j := 1; j < s.q; j++ {
			scatter = append(scatter, arith.Frac(centred[j].Big(spare), arith.Product(n, s.scale[i], s.scale[j])))
		}
	}
	return mean, scatter
}

// Predict returns the index of the most probable class at x, and the smallest on a tie.
func (d *Discriminant) Predict(x []*big.Rat) int {
	_, best := d.posteriors(x)
	return best
}

// Scores returns the logarithm of each class's posterior at x over the greatest.
func (d *Discriminant) Scores(x []*big.Rat) []float64 {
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

func (d *Discriminant) posteriors(x []*big.Rat) (posteriors []*logPosterior, best int) {
	posteriors = make([]*logPosterior, len(d.normals))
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
	return arith.PlusLog(arith.Sub(b.inside, a.inside), arith.Mul(arith.Mul(priors, priors), arith.Quo(b.determinant, a.determinant)))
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
	c, cBefore, b, bBefore := arith.Int(1), arith.Int(0), arith.Ints(p*p), arith.Ints(p*p)
	for i := range p {
		b[i*p+i].SetInt64(1)
	}
	rank, t := 0, new(big.Int)
	for ; rank < p; rank++ {
		next, trace := arith.Ints(p*p), new(big.Int)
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
		cBefore, c, bBefore, b = c, trace.Quo(trace, arith.Int(rank+1)), b, next
		for i := range p {
			b[i*p+i].Add(b[i*p+i], c)
		}
	}
	e := &precision{nullity: p - rank, determinant: arith.Frac(c, arith.Pow(scale, rank)), den: arith.Product(c, c)}
	for i := range b {
		e.null = append(e.null, arith.Product(b[i], c))
		e.pseudo = append(e.pseudo, arith.Product(scale, t.Sub(arith.Product(bBefore[i], c), arith.Product(b[i], cBefore))))
	}
	return e
}

// distances returns vᵀ·null·v and vᵀ·Σ⁺·v for v = x − mean.
func (e *precision) distances(x, mean []*big.Rat) (outside, inside *big.Rat) {
	p := len(mean)
	v, scale := arith.CommonDenominator(slices.Concat(x, mean))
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
	den := arith.Product(e.den, scale, scale)
	return arith.Frac(&null, den), arith.Frac(&pseudo, den)
}
