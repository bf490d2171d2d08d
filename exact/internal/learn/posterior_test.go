package learn

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// Floats must never settle a comparison otherwise than integers do. Few values make ties and singular covariances
// common, and the steps take the integers past a word and past the range in which floats are trusted.
func TestFloatsAgreeWithIntegers(t *testing.T) {
	random, signs := rand.New(rand.NewPCG(1, 2)), map[int]int{}
	for range 3000 {
		step := arith.Frac(arith.Pow(arith.Int(7), []int{0, 0, 9, 40, 200}[random.IntN(5)]), arith.Int(3))
		X, class, p := make([][]*big.Rat, 2+random.IntN(9)), []int{0, 1}, 1+random.IntN(3)
		for k := range X {
			for range p {
				X[k] = append(X[k], arith.Add(arith.Mul(step, arith.Rat(random.IntN(3))), arith.Rat(random.IntN(8)/7)))
			}
			class = append(class, random.IntN(2))
		}
		q := FitDiscriminant(X, class[:len(X)], DiscriminantOptions{Quadratic: random.IntN(2) == 0}).newQuery(X)
		q.measure()
		for i := range X {
			a, b := q.posteriors[0], q.posteriors[1]
			want := q.exactDifference(a, b, i).Sign()
			if got := q.compare(a, b, i); got != want {
				t.Fatalf("%v in the classes %v, at input %d: got the sign %d, want %d", X, class[:len(X)], i, got, want)
			}
			signs[want]++
		}
	}
	if signs[0] < 100 {
		t.Errorf("only %d comparisons were ties", signs[0])
	}
}
