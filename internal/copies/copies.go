// Package copies finds the rows that a table holds more than once, more often than chance explains.
package copies

import (
	"hash/maphash"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Find returns the sets of rows that are copies of each other, in the order of their first rows. It returns nil
// if chance explains the rows that repeat, as it does in a table of a few categories. Two cells of a column are
// equal if cell returns the same code for them; a NaN equals nothing.
// Include the label, and leave out columns that number the rows.
//
// The number of different rows that repeat is compared with the number that [expectedRepeats] gives. That is only
// a model, so the rows are called copies if a Poisson count with twice that mean would reach theirs less than once
// in a million tables. It takes at least five rows that repeat.
func Find[Code comparable](rows, columns int, cell func(i, j int) Code) [][]int {
	seeds := data.Times(columns, func(int) maphash.Seed { return maphash.MakeSeed() })
	hash := func(i, j int) uint64 { return maphash.Comparable(seeds[j], cell(i, j)) }
	sums := make([]uint64, rows)
	for i := range sums {
		for j := range columns {
			sums[i] += hash(i, j)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(sums)))) == rows {
		return nil
	}
	var firsts []int // the first of each different row
	equal := map[uint64][]int{}
	for i, sum := range sums {
		if equal[sum] = append(equal[sum], i); len(equal[sum]) == 1 {
			firsts = append(firsts, i)
		}
	}
	distinct := data.Map(firsts, func(i int) []int { return equal[sums[i]] })
	// A row that fills a tenth of the table, as one of zeros may, is a common value and no copy.
	sets := data.Filter(distinct, func(set []int) bool { return len(set) > 1 && len(set) <= max(5, rows/10) })
	if len(sets) == 0 ||
		mathext.GammaIncReg(float64(len(sets)), 0.1+2*expectedRepeats(distinct, sums, columns, hash)) > 1e-6 {
		return nil
	}
	return sets
}

// expectedRepeats is how many of the distinct rows chance would repeat: Σ 1 − exp(−λ), where λ is the number of
// further times that a row is expected. With f_j the share of the distinct rows that have its value in column j,
// λ is the greatest of:
//
//   - n·Π f_j, which takes the columns to be independent. A share over ½ counts as 1, since the zeros among a
//     category's indicators follow from its one;
//   - m_j·f_j/(1 − f_j) for each j, where m_j rows differ from it in column j alone. This holds however the other
//     columns depend on each other: rows that agree by chance come with rows that nearly agree, and copies do not.
//
// Each of distinct lists the places of one row, and sums has the sum of the hashes of each row's cells.
func expectedRepeats(distinct [][]int, sums []uint64, columns int, hash func(i, j int) uint64) (repeats float64) {
	independent, near := slices.Repeat([]float64{float64(len(sums))}, len(distinct)), make([]float64, len(distinct))
	for j := range columns {
		withValue, withRest := map[uint64]int{}, map[uint64]int{}
		for _, set := range distinct {
			h := hash(set[0], j)
			withValue[h]++
			withRest[sums[set[0]]-h] += len(set)
		}
		for k, set := range distinct {
			h := hash(set[0], j)
			f := float64(withValue[h]) / float64(len(distinct))
			if f <= 0.5 {
				independent[k] *= f
			}
			if m := withRest[sums[set[0]]-h] - len(set); m > 0 {
				near[k] = max(near[k], float64(m)*f/(1-f))
			}
		}
	}
	for k := range distinct {
		repeats -= math.Expm1(-max(independent[k], near[k]))
	}
	return repeats
}
