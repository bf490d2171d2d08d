package regression

import (
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A Predictor sets dst[i] to a fit's value at X[i].
type Predictor = func(dst []float64, X linalg.Rows)

func affine(shift, slopes []float64, level float64) Predictor {
	return func(dst []float64, X linalg.Rows) { linalg.Affine(dst, X, shift, slopes, level) }
}

// leastKept is the share of its squared length in all the rows that each column must keep, once the earlier ones are
// projected out of it. The equations then lose about as many digits as this has.
const leastKept = 1e-6

// Normal returns a function that fits a ridge regression with an intercept to the rows of t, each taken as often as it
// is counted. If standardized, the penalty is on the slopes of features that have variance 1 in those rows.
//
// A fit updates the normal equations by the rows whose count is not 1, and factors them anew. It is nil if they would
// lose too many digits. On 1,000 × 1,000, 10-fold is over 20 times as fast this way as by merging triangular factors.
func Normal(j parallel.Job, t linalg.Table, penalty float64, standardized bool) func(counts []int) Predictor {
	columns, shift := t.Design()
	whole, d := linalg.Gram(j, columns), t.P+1
	return func(counts []int) Predictor {
		gram := linalg.Recounted(j, whole, columns, columns[0], counts)
		for k, n := 1, gram[0][0]; k < d; k++ {
			variance := 1.0
			if standardized {
				if variance = (gram[k][k] - gram[k][0]*gram[k][0]/n) / n; n*variance <= leastKept*whole[k][k] {
					return nil
				}
			}
			gram[k][k] += penalty * variance
		}
		root, beta := linalg.Cholesky(gram[:d], whole, leastKept), gram[d][:d]
		if root == nil {
			return nil
		}
		root.SolveGram(beta)
		return affine(shift, beta[1:], beta[0]+shift[t.P])
	}
}

// Dual fits a ridge regression with an intercept to fewer rows than features, or returns nil as [Normal] does.
// Let Z and v be the rows and the labels less the first. The slopes are Zᵀα, where (ZZᵀ + penalty·(I + 11ᵀ))α = v, and
// the first row's residual is −penalty·Σα. It makes a fit to 180 × 2,000 20 times as fast.
func Dual(j parallel.Job, X linalg.Rows, y []float64, penalty float64) Predictor {
	z, alpha := linalg.Offsets(X), vek.SubNumber(y, y[0])[1:]
	gram := linalg.Gram(j, z)
	for k, column := range gram {
		floats.AddConst(penalty, column)
		column[k] += penalty
	}
	root, slopes := linalg.Cholesky(gram, nil, leastKept), make([]float64, len(X[0]))
	if root == nil {
		return nil
	}
	root.SolveGram(alpha)
	for i, row := range z {
		floats.AddScaled(slopes, alpha[i], row)
	}
	return affine(slices.Clone(X[0]), slopes, y[0]+penalty*floats.Sum(alpha))
}
