package linalg

import (
	"slices"
	"testing"

	"github.com/viterin/vek"
)

func TestCombineWithAndWithoutVectorInstructions(t *testing.T) {
	defer func(was bool) { accelerated = was }(accelerated)
	for _, accelerated = range []bool{false, true} {
		for vectors := 1; vectors < 10; vectors++ {
			const n = 37
			coefficients, matrix, want := vek.Range(1, float64(1+vectors)), vek.Range(0, float64(n*vectors)), vek.Zeros(n)
			for at, v := range matrix {
				want[at%n] += coefficients[at/n] * v
			}
			if got := Combine(vek.MatMul_Into, vek.Ones(n+3), coefficients, matrix); !slices.Equal(got, want) {
				t.Errorf("%d vectors, accelerated %v: got %v, want %v", vectors, accelerated, got, want)
			}
		}
	}
}
