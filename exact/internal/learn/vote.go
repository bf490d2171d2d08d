package learn

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// BestPredictor is the integer form of best-predictor. It counts the rows on which each feature agrees with the label.
// The counts of several features share a word, each in a lane of its own above the count of all rows, so that one pass
// over the rows adds them all. That saves a seventh of the time on no-signal:2.
func BestPredictor(t *study.Table, n int) study.FastFit {
	features, width := len(t.Inputs[0]), bits.Len(uint(n))
	lanes := 64/width - 1
	if lanes == 0 {
		return nil
	}
	labels := t.Labels()
	var agrees [][]uint64                // by word and row
	rules := make([][]int64, 2*features) // the predictions of x_j, then of −x_j
	for j := range features {
		if j%lanes == 0 {
			agrees = append(agrees, slices.Repeat([]uint64{1}, t.Rows()))
		}
		for k, y := range labels {
			if t.Inputs[t.Input[k]][j].Sign() == y.Sign() {
				agrees[j/lanes][k] |= 1 << ((j%lanes + 1) * width)
			}
		}
		for _, x := range t.Inputs {
			rules[2*j] = append(rules[2*j], int64(study.ClassOf(t.Classes, x[j])))
			rules[2*j+1] = append(rules[2*j+1], int64(study.ClassOf(t.Classes, new(big.Rat).Neg(x[j]))))
		}
	}
	first, rest, inFirst := agrees[0], agrees[1:], min(2*lanes, len(rules))
	return func(counts []int, out *study.Predictions) bool {
		best := bestRule(dot(counts, first), uint(width), 0, inFirst)
		for word, agree := range rest {
			from := 2 * (word + 1) * lanes
			best = max(best, bestRule(dot(counts, agree), uint(width), from, min(from+2*lanes, len(rules))))
		}
		values := out.Values
		for i, class := range rules[best.class()][:len(values)] {
			values[i] = class
		}
		return true
	}
}

func dot(counts []int, words []uint64) (sum uint64) {
	for k, count := range counts[:len(words)] {
		sum += uint64(count) * words[k]
	}
	return sum
}

// bestRule returns the best of the rules whose features have their lanes in one word.
func bestRule(packed uint64, width uint, from, to int) (best ballot) {
	mask := uint64(1)<<(width&63) - 1
	rows := packed & mask
	for rule := from; rule < to; rule += 2 {
		packed >>= width & 63
		best = max(best, newBallot(int(packed&mask), rule), newBallot(int(rows-packed&mask), rule+1))
	}
	return best
}

// A ballot orders (votes, class) as the vote does: by more votes, then by the smaller class.
// The zero ballot is no votes for the first class.
type ballot int64

func newBallot(votes, class int) ballot { return ballot(votes)<<32 - ballot(class) }
func (b ballot) class() int64           { return int64(uint32(-b)) }

// Histogram is the integer form of the vote among the rows at x.
func Histogram(t *study.Table) study.FastFit {
	type entry struct {
		input int
		none  ballot // the row's class, with no votes
		keep  ballot // a mask that forgets the previous input's ballot
	}
	entries := make([]entry, t.Rows())
	for k := range entries {
		entries[k] = entry{t.Input[k], newBallot(0, t.Class[k]), 0}
		if k > 0 && t.Input[k] == t.Input[k-1] {
			entries[k].keep = -1
		}
	}
	return func(counts []int, out *study.Predictions) bool {
		best, values := ballot(0), out.Values
		counts = counts[:len(entries)]
		for k, e := range entries {
			best = max(best&e.keep, newBallot(counts[k], 0)+e.none)
			values[e.input] = best.class()
		}
		return true
	}
}

// Majority is the integer form of the vote among all rows.
func Majority(t *study.Table) study.FastFit {
	votes := make([]int, len(t.Classes))
	return func(counts []int, out *study.Predictions) bool {
		clear(votes)
		for k, class := range t.Class {
			votes[class] += counts[k]
		}
		best := int64(slices.Index(votes, slices.Max(votes)))
		for i := range out.Values {
			out.Values[i] = best
		}
		return true
	}
}

// maxNeighbours limits the lists of KNN, which hold every row for every input.
const maxNeighbours = 1 << 22

// KNN is an integer form. It lists the rows by their distance from each input, and reads a list until k rows have
// voted.
func KNN(t *study.Table, k int) study.FastFit {
	type neighbour struct {
		row, class int32
		enough     int32 // k at the last row of a distance, and more than any count before it
	}
	if len(t.Inputs)*t.Rows() > maxNeighbours {
		return nil
	}
	X, _ := study.Columns(t.List())
	from := DistancesTo(X)
	lists := arith.Map(t.Inputs, func(x []*big.Rat) (list []neighbour) {
		distances := from(x)
		nearer := func(a, b neighbour) int { return distances[a.row].Cmp(distances[b.row]) }
		for row, class := range t.Class {
			list = append(list, neighbour{int32(row), int32(class), int32(k)})
		}
		slices.SortFunc(list, nearer)
		for at := range len(list) - 1 {
			if nearer(list[at], list[at+1]) == 0 {
				list[at].enough = math.MaxInt32
			}
		}
		return list
	})
	classes := len(t.Classes)
	votes := make([]int, classes*len(lists))
	return func(counts []int, out *study.Predictions) bool {
		clear(votes)
		for i, list := range lists {
			best, voters, votes := ballot(0), 0, votes[i*classes:]
			for _, e := range list {
				count := counts[e.row]
				votes[e.class] += count
				best = max(best, newBallot(votes[e.class], int(e.class)))
				if voters += count; voters >= int(e.enough) {
					break
				}
			}
			out.Values[i] = best.class()
		}
		return true
	}
}

// DistancesTo returns a function that gives the squared distances from x to the points, all times one positive number.
func DistancesTo(points [][]*big.Rat) func(x []*big.Rat) []arith.Integer {
	coordinates, scale := arith.CommonDenominator(slices.Concat(points...))
	return func(x []*big.Rat) []arith.Integer {
		at, atScale := arith.CommonDenominator(x)
		forAt, forPoints, _ := arith.Cancel(scale, atScale)
		distances := make([]arith.Integer, len(points))
		for i := range distances {
			for j, v := range at {
				difference := arith.Cross(coordinates[i*len(at)+j], forPoints, v, forAt)
				distances[i].AddProduct(difference, difference)
			}
		}
		return distances
	}
}
