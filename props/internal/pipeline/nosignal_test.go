package pipeline

import (
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

// shortfall is how far a score lies below the depth at which the bet cuts it off. As the gain has the mean 0, the mean
// shortfall is E max(G, −balancedDepth).
func shortfall(score float64) float64 { return max(0.5-balancedDepth-score, 0) }

// The test sets have 12 to 100 rows. For larger ones the variance alone gives the bound.
const leastHalf, mostHalf = 6, 50

// Of the rows that are predicted to be 1, a hypergeometric number is so.
func TestTheCutOffHoldsForAccuracy(t *testing.T) {
	for half := float64(leastHalf); half <= mostHalf; half++ {
		for ones := 0.0; ones <= 2*half; ones++ {
			mean := 0.0
			for hits := max(ones-half, 0); hits <= min(ones, half); hits++ {
				mean += shortfall((half-ones+2*hits)/(2*half)) * combin.GeneralizedBinomial(half, hits) *
					combin.GeneralizedBinomial(half, ones-hits) / combin.GeneralizedBinomial(2*half, ones)
			}
			if mean > balancedSlack {
				t.Errorf("%v rows, %v predicted to be 1: the mean shortfall is %v", 2*half, ones, mean)
			}
		}
	}
}

// The number of pairs in the right order has the distribution of Mann and Whitney.
func TestTheCutOffHoldsForAUC(t *testing.T) {
	var chances [mostHalf + 1][mostHalf + 1][]float64 // of each number of such pairs, by the rows of each class
	for a := range chances {
		for b := range chances {
			p := make([]float64, a*b+1)
			if chances[a][b] = p; a*b == 0 {
				p[0] = 1
				continue
			}
			for pairs, q := range chances[a-1][b] { // the highest score is of class 1, and beats all b of class 0
				p[pairs+b] += q * float64(a) / float64(a+b)
			}
			for pairs, q := range chances[a][b-1] {
				p[pairs] += q * float64(b) / float64(a+b)
			}
		}
	}
	for half := leastHalf; half <= mostHalf; half++ {
		mean := 0.0
		for pairs, p := range chances[half][half] {
			mean += p * shortfall(float64(pairs)/float64(half*half))
		}
		if mean > balancedSlack || half == leastHalf && mean < balancedSlack/2 {
			t.Errorf("%d rows: the mean shortfall is %v", 2*half, mean)
		}
	}
}
