package learn

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Floats must never settle a comparison otherwise than integers do. Few values make ties and singular covariances
// common, and the steps take the integers past a word and past the range in which floats are trusted.
func TestFloatsAgreeWithIntegers(t *testing.T) {
	random, signs := rand.New(rand.NewPCG(1, 2)), map[int]int{}
	for range 3000 {
		step := arith.Frac(arith.Int(7).Pow([]int{0, 0, 9, 20, 24, 200}[random.IntN(6)]), arith.Int(3))
		X, class, p := make([][]*big.Rat, 2+random.IntN(9)), []int{0, 1}, 1+random.IntN(3)
		for k := range X {
			for range p {
				X[k] = append(X[k], arith.Add(arith.Mul(step, arith.Rat(random.IntN(3))), arith.Rat(random.IntN(8)/7)))
			}
			class = append(class, random.IntN(2))
		}
		d := fitAll(X, class[:len(X)], DiscriminantOptions{Quadratic: random.IntN(2) == 0})
		for i, x := range X {
			got, want := signsAt(d, x)
			if got != want {
				t.Fatalf("%v in the classes %v, at input %d: got the sign %d, want %d", X, class[:len(X)], i, got, want)
			}
			signs[want]++
		}
	}
	if signs[0] < 100 {
		t.Errorf("only %d comparisons were ties", signs[0])
	}
}

// Halving the interval between two classes closes in on their boundary, far past the precision of a float64.
func TestFloatsLeaveTheBoundaryToIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 20 {
		var X [][]*big.Rat
		class := []int{0, 0, 0, 1, 1, 1, 1}
		for _, c := range class {
			X = append(X, []*big.Rat{
				arith.Frac(arith.Int(int64(c)<<42+random.Int64N(1<<41)).Times(arith.Int(1<<30)), arith.One),
			})
		}
		d := fitAll(X, class, DiscriminantOptions{Quadratic: trial%2 == 0})
		low, high := X[0][0].Num(), X[6][0].Num()
		for range 70 {
			middle := new(big.Int).Rsh(new(big.Int).Add(low, high), 1)
			got, want := signsAt(d, []*big.Rat{new(big.Rat).SetInt(middle)})
			if got != want {
				t.Fatalf("%v at %v: got the sign %d, want %d", X, middle, got, want)
			}
			if want > 0 {
				low = middle
			} else {
				high = middle
			}
		}
	}
}

// signsAt compares the first two classes at x, with the help of floats and without.
func signsAt(d *Discriminant, x []*big.Rat) (quick, exact int) {
	z := d.whole(x)
	a, b := d.present[0].at(z), d.present[1].at(z)
	return a.compare(b), a.minus(b).Sign()
}

func fitAll(X [][]*big.Rat, class []int, options DiscriminantOptions) *Discriminant {
	d := newDiscriminant(arith.Map(X, func(x []*big.Rat) study.Row { return study.Row{X: x} }), class, options)
	d.fit(slices.Repeat([]int{1}, len(X)))
	return d
}
