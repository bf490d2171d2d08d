package linalg

import (
	"math"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"
)

// accelerated says that vek has vector instructions here: AVX2, except on macOS. Its plain loops are slow.
var accelerated = vek.Info().Acceleration

// Dot is the inner product. On long vectors, vek's wider instructions make it 1.7 times as fast as gonum's.
func Dot(a, b []float64) float64 {
	if accelerated && len(a) >= 48 {
		return vek.Dot(a, b)
	}
	return floats.Dot(a, b)
}

// Combine sets dst to a sum of vectors, which stand one after the other in the matrix, times their coefficients.
// Without vector instructions it adds four at a time, which is five times as fast as vek's loop.
func Combine[T float32 | float64](vectorised func(dst, x, y []T, n int) []T, dst, coefficients, matrix []T) []T {
	if accelerated {
		return vectorised(dst, coefficients, matrix, len(coefficients))
	}
	n := len(matrix) / len(coefficients)
	dst = dst[:n]
	clear(dst)
	for ; len(coefficients) >= 4; coefficients, matrix = coefficients[4:], matrix[4*n:] {
		a, b, c, d := coefficients[0], coefficients[1], coefficients[2], coefficients[3]
		u, v, w, x := matrix[:n], matrix[n:][:n], matrix[2*n:][:n], matrix[3*n:][:n]
		for i := range dst {
			dst[i] += a*u[i] + b*v[i] + c*w[i] + d*x[i]
		}
	}
	for k, a := range coefficients {
		for i, v := range matrix[k*n:][:n] {
			dst[i] += a * v
		}
	}
	return dst
}

// Norm is the Euclidean length of a vector whose squares do not overflow.
func Norm(v []float64) float64 { return math.Sqrt(Dot(v, v)) }

// Affine sets dst[i] to level + slopes·(X[i] − shift).
func Affine(dst []float64, X Rows, shift, slopes []float64, level float64) {
	shift = shift[:len(slopes)]
	for i, x := range X {
		sum := level
		for c, v := range x[:len(slopes)] {
			sum += slopes[c] * (v - shift[c])
		}
		dst[i] = sum
	}
}

// Mahalanobis returns ‖R⁻ᵀ(x − m's mean)‖² for each row x of X, on the features that R belongs to.
func (r Triangle) Mahalanobis(X Rows, m Moments, features []int) []float64 {
	// vek would add up a block of one row in another order, and equal rows would no longer tie.
	sums, size := make([]float64, len(X)), max(2, min(len(X), blockRows))
	z, known := make([]float64, len(r)*size), make([]float64, size) // z holds a block of rows, column by column
	for lo := 0; lo < len(X); lo += size {
		rows := X[lo:min(len(X), lo+size)]
		clear(known)
		for k, c := range features {
			if k > 0 {
				Combine(vek.MatMul_Into, known, r[k][:k], z[:k*size])
			}
			column, sums, shift, mean, inverse := z[k*size:], sums[lo:], m.Shift[c], m.Mean[c], 1/r[k][k]
			for i, x := range rows {
				column[i] = (x[c] - shift - mean - known[i]) * inverse
				sums[i] += column[i] * column[i]
			}
		}
	}
	return sums
}
