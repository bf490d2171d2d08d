package linalg

import (
	"math"
	"slices"

	"github.com/viterin/vek"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Gram returns AᵀA, where A has the given columns. Like every function here, it uses only gram[k][c] with c ≤ k.
// If j is cancelled, the result is incomplete.
func Gram(j parallel.Job, columns Columns) Columns {
	gram := Zeros(len(columns), len(columns))
	addProducts(j, gram, columns, columns)
	return gram
}

// addProducts adds a[k]·b[c] to gram[k][c]. A few of a stay in the cache while all of b pass by.
func addProducts(j parallel.Job, gram, a, b Columns) {
	_ = j.Quiet().Chunks(len(a), 24, func(lo, hi int) { // the job's next step reports a cancellation
		for c, v := range b[:hi] {
			for k := max(lo, c); k < hi; k++ {
				gram[k][c] += Dot(a[k], v)
			}
		}
	})
}

// Recounted returns gram, which is AᵀWA for a diagonal W, with each row of A counted counts[row] times, or once if
// counts is nil. Only the rows whose count is not 1 cost anything.
func Recounted(j parallel.Job, gram, columns Columns, weights []float64, counts []int) Columns {
	gram = Clone(gram)
	var rows []int
	var more []float64
	for i, count := range counts {
		if count != 1 {
			rows, more = append(rows, i), append(more, float64(count-1)*weights[i])
		}
	}
	plain, weighted := slices.Clone(columns), slices.Clone(columns)
	for k, column := range columns {
		plain[k] = Pick(column, rows)
		weighted[k] = vek.Mul(plain[k], more)
	}
	addProducts(j, gram, weighted, plain)
	return gram
}

// Cholesky overwrites gram with the R that has RᵀR = gram. It returns nil unless each column, once the earlier ones
// are projected out of it, keeps a squared length above share·whole[k][k]. Whole is the matrix from which gram was
// updated and whose rounding it has, or nil for gram itself.
func Cholesky(gram, whole Columns, share float64) Triangle {
	if whole == nil {
		whole = gram
	}
	for k, column := range gram {
		Triangle(gram[:k]).SolveT(column)
		pivot := column[k] - Dot(column[:k], column[:k])
		if !(pivot > share*whole[k][k]) {
			return nil
		}
		column[k] = math.Sqrt(pivot)
	}
	return gram
}

// safeCholesky is [Cholesky], but returns nil unless the normal equations prove harmless: the columns' variance
// inflation factors, whose sum bounds the growth of the error, must average under 1,000.
func safeCholesky(gram Columns) Columns {
	if r := Cholesky(gram, nil, 0); r != nil && r.Condition() <= math.Sqrt(1e3*float64(len(r))) {
		return r
	}
	return nil
}
