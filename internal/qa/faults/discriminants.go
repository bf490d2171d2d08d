package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fitcheck/fitcheck/props"
)

// A covariance gives the Σ of class c as a root R, with Σ = RᵀR.
type covariance func(classes []matrix, c int) matrix

// over returns the root of RᵀR/(its number of rows − lost).
func over(R matrix, lost int) matrix {
	return divided(R, filled(len(R[0]), math.Sqrt(float64(max(len(R)-lost, 1)))))
}

func withinClass(classes []matrix) matrix { return slices.Concat(each(classes, deviations)...) }

// shared is LDA's covariance, with lost degrees of freedom for each class.
func shared(lost int) covariance {
	return func(classes []matrix, _ int) matrix { return over(withinClass(classes), lost*len(classes)) }
}

// separate is QDA's covariance, with lost degrees of freedom.
func separate(lost int) covariance {
	return func(classes []matrix, c int) matrix { return over(deviations(classes[c]), lost) }
}

// An inverse takes a root of Σ, and returns W with Σ⁻¹ = WᵀW, and log det Σ.
type inverse func(R matrix) (whiten matrix, logDet float64)

// invert keeps rank directions of R, whose columns it first divides by scale.
func invert(R matrix, scale vector, rank int) (whiten matrix, logDet float64) {
	svd := decompose(divided(R, scale))
	var v mat.Dense
	svd.VTo(&v)
	values := svd.Values(nil)[:rank]
	whiten = tabulate(rank, func(k int) vector { return scaled(mat.Col(nil, k, &v), 1/values[k]) })
	return divided(whiten, scale), 2 * sum(each(slices.Concat(scale, values), math.Log))
}

func rankOf(R matrix) int { return decompose(divided(R, norms(R))).Rank(roundoff(R)) }

func refuseSingular(R matrix) (matrix, float64) {
	require(rankOf(R) == len(R[0]), errSingular)
	return invert(R, norms(R), len(R[0]))
}

// pseudoInverse is Moore and Penrose's, which depends on the units, so a singular R is not rescaled.
func pseudoInverse(R matrix) (matrix, float64) {
	rank := rankOf(R)
	return invert(R, choose(rank == len(R[0]), norms(R), filled(len(R[0]), 1)), rank)
}

// posterior is the log of a class's prior times its density, up to a constant.
func posterior(prior, logDet, distance float64) float64 { return math.Log(prior) - (logDet+distance)/2 }

// discriminant scores each class from its squared Mahalanobis distance.
func discriminant(cov covariance, inv inverse, score func(prior, logDet, distance float64) float64) step {
	return func(X matrix, y vector) transform {
		classes := byLevel(X, y)
		scores := tabulate(len(classes), func(c int) statistic {
			whiten, logDet := inv(cov(classes, c))
			centre, prior := centring(classes[c], mean), size(classes[c])/size(y)
			return func(x vector) float64 { return score(prior, logDet, sum(each(times(whiten, centre(x)), square))) }
		})
		return func(x vector) vector { return tabulate(len(scores), func(c int) float64 { return scores[c](x) }) }
	}
}

func gaussian(cov covariance) step { return discriminant(cov, refuseSingular, posterior) }

var (
	lda, ldaDivisorN = gaussian(shared(1)), discriminant(shared(0), pseudoInverse, posterior)
	qda              = gaussian(separate(1))
)

func discriminants(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, learner.adapt)

	sound("lda-refuses-singular", "lda", lda.highest)
	sound("lda-divisor-n-pseudo-inverse", "lda", ldaDivisorN.highest)
	sound("qda-refuses-singular", "qda", qda.highest)
	sound("qda-divisor-n-pseudo-inverse", "qda", discriminant(separate(0), pseudoInverse, posterior).highest)

	fault("lda-no-priors", "lda", decision, "the priors are ignored",
		discriminant(shared(1), refuseSingular, func(_, logDet, d float64) float64 { return -logDet - d }).highest)
	fault("lda-total-covariance", "lda", decision, "the covariance is taken about the mean of all rows",
		gaussian(func(classes []matrix, _ int) matrix { return over(deviations(slices.Concat(classes...)), 1) }).highest)
	fault("lda-fixed-jitter", "lda", decision, "1e-6 is added to the diagonal, which swamps a feature in small units",
		gaussian(func(classes []matrix, c int) matrix {
			R := shared(1)(classes, c)
			return append(R, diagonal(len(R[0]), 1e-3)...)
		}).highest)
	fault("lda-inverts-singular", "lda", decision, "a singular covariance is inverted anyway",
		discriminant(shared(1), func(R matrix) (matrix, float64) {
			return invert(R, norms(R), min(len(R), len(R[0])))
		}, posterior).highest)
	fault("qda-no-determinant", "qda", decision, "the log determinant is left out",
		discriminant(separate(1), refuseSingular, func(prior, _, d float64) float64 {
			return posterior(prior, 0, d)
		}).highest)
	fault("qda-underflow", "qda", decision, "densities underflow to 0 far from the data, where the first class wins",
		qda.thenEach(math.Exp).highest)
}
