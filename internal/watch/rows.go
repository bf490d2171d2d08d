package watch

import (
	"hash/crc64"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// These are what an observer records.
type (
	event  = observe.Event
	frame  = observe.Frame
	column = observe.Column
)

// A row is named by one number: that of its table times tableSize, plus its place there. Two names are special.
const (
	unknown   = -1
	synthetic = -2 // made by a resampler
	tableSize = 1 << 32
)

// A rowSet holds the names of some rows.
type rowSet map[int]bool

// setOf leaves out the rows that have no name of their own.
func setOf(rows []int) rowSet {
	set := data.Set(rows)
	delete(set, unknown)
	delete(set, synthetic)
	return set
}

func (s rowSet) has(row int) bool { return s[row] }

// count says how many of some rows are in s.
func (s rowSet) count(rows []int) int { return data.Count(rows, s.has) }

// untold names n rows that cannot be told.
func untold(n int) []int { return slices.Repeat([]int{unknown}, n) }

// compatible reports whether two lists may name the same rows, and at most half of them are known only in a.
func compatible(a, b []int) bool {
	if len(a) != len(b) {
		return false
	}
	conflict := func(i int) bool { return a[i] >= 0 && b[i] >= 0 && a[i] != b[i] }
	lost := data.Where(len(a), func(i int) bool { return a[i] >= 0 && b[i] < 0 })
	return !data.Any(len(a), conflict) && 2*len(lost) <= len(a)
}

// spread picks at most so many of n places, in a fixed random order.
func spread(n, most int) []int {
	r := rand.New(rand.NewPCG(1, 1))
	if n <= 4*most {
		return r.Perm(n)[:min(n, most)]
	}
	return data.Times(most, func(int) int { return r.IntN(n) })
}

// An agreement says how one column follows another, beyond what chance would give.
type agreement int

const (
	different agreement = iota
	unclear             // the column hardly varies
	function            // it rises or falls with the other, or recodes it
	equal
)

// agree says how the column a at some places follows the column b at as many others. The pairs must be in random
// order, since each is compared with the next. A gap agrees with anything, as it may have been filled.
func agree(a *column, inA []int, b *column, inB []int) agreement {
	u, v := data.Take(a.Codes(), inA), data.Take(b.Codes(), inB)
	if len(u) < 4 { // too few to show more than equality
		return equal * agreement(count(slices.Equal(u, v)))
	}
	var changes, misses, ties, broken int
	var signs [2]int
	for i := range u {
		k := (i + 1) % len(u)
		du, dv := u[k]-u[i], v[k]-v[i]
		if gap(du + dv) {
			continue
		}
		changes += count(du != 0)
		misses += count(u[i] != v[i])
		if dv == 0 {
			ties++
			broken += count(du != 0)
		} else if du != 0 {
			signs[count(du > 0 == (dv > 0))]++
		}
	}
	switch {
	case changes < min(8, (len(u)+1)/2):
		return unclear
	case misses <= changes/10:
		return equal
	case broken == 0 && (min(signs[0], signs[1]) == 0 && changes >= 12 || ties*changes >= 14*len(u)):
		return function
	}
	return different
}

func gap(v float32) bool { return math.IsNaN(float64(v)) }

// count is 1 for true, and 0 for false.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// latest returns the last n values, or all if there are fewer.
func latest[T any](values []T, n int) []T { return values[max(len(values)-n, 0):] }

// hashText has 53 bits, so that even among a million texts no two are likely to share it.
func hashText(text string) float64 {
	return float64(crc64.Checksum([]byte(text), crc64.MakeTable(crc64.ECMA)) >> 11)
}
