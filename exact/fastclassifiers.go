package exact

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// fastBestPredictor counts the rows on which each feature agrees with the label. The counts of several features share
// a word, each in a lane of its own above the count of all rows, so one pass over the rows adds them all.
func fastBestPredictor(p *Population, n int) FastFit {
	l, width := p.list(), bits.Len(uint(n))
	lanes := 64/width - 1
	if lanes == 0 {
		return nil
	}
	var agrees [][]uint64                  // by word and row
	rules := make([][]int64, 2*p.features) // the predictions of x_j, then of −x_j
	for j := range p.features {
		if j%lanes == 0 {
			agrees = append(agrees, slices.Repeat([]uint64{1}, len(l.rows)))
		}
		for k, row := range l.rows {
			if row.X[j].Sign() == row.Y.Sign() {
				agrees[j/lanes][k] |= 1 << ((j%lanes + 1) * width)
			}
		}
		for _, x := range l.inputs {
			rules[2*j] = append(rules[2*j], int64(classIndex(p.classes, x[j])))
			rules[2*j+1] = append(rules[2*j+1], int64(classIndex(p.classes, new(big.Rat).Neg(x[j]))))
		}
	}
	return func(counts []int, out *Predictions) bool {
		best := ballot(0) // for a rule, of the rows that it gets right
		for word, agree := range agrees {
			best = max(best, bestRule(counts, agree, uint(width), 2*word*lanes, min(2*(word+1)*lanes, len(rules))))
		}
		copy(out.Values, rules[best.class()])
		return true
	}
}

// bestRule returns the best of the rules whose features have their lanes in one word.
func bestRule(counts []int, agree []uint64, width uint, from, to int) (best ballot) {
	packed := uint64(0)
	for k, count := range counts[:len(agree)] {
		packed += uint64(count) * agree[k]
	}
	mask := uint64(1)<<(width&63) - 1
	for rule, rows := from, int(packed&mask); rule < to; rule += 2 {
		packed >>= width & 63
		best = max(best, newBallot(int(packed&mask), rule), newBallot(rows-int(packed&mask), rule+1))
	}
	return best
}

// A ballot orders (votes, class) as the vote does: by more votes, then by the smaller class.
// The zero ballot is no votes for the first class.
type ballot int64

func newBallot(votes, class int) ballot { return ballot(votes)<<32 - ballot(class) }
func (b ballot) class() int64           { return int64(uint32(-b)) }

func fastHistogram(p *Population, _ int) FastFit {
	type entry struct {
		input int
		none  ballot // the row's class, with no votes
		keep  ballot // a mask that forgets the previous input's ballot
	}
	l := p.list()
	entries := make([]entry, len(l.rows))
	for k := range entries {
		if entries[k] = (entry{l.input[k], newBallot(0, l.class[k]), 0}); k > 0 && l.input[k] == l.input[k-1] {
			entries[k].keep = -1
		}
	}
	return func(counts []int, out *Predictions) bool {
		best, values := ballot(0), out.Values
		counts = counts[:len(entries)]
		for k, e := range entries {
			best = max(best&e.keep, newBallot(counts[k], 0)+e.none)
			values[e.input] = best.class()
		}
		return true
	}
}

func fastMajority(p *Population, _ int) FastFit {
	class, votes := p.list().class, make([]int, len(p.classes))
	return func(counts []int, out *Predictions) bool {
		clear(votes)
		best := ballot(0)
		for k, c := range class {
			votes[c] += counts[k]
			best = max(best, newBallot(votes[c], c))
		}
		for i := range out.Values {
			out.Values[i] = best.class()
		}
		return true
	}
}

// maxNeighbours limits the lists of fastKNN, which hold every row for every input.
const maxNeighbours = 1 << 22

// fastKNN lists the rows by their distance from each input, and reads a list until k rows have voted.
func fastKNN(p *Population, k int) FastFit {
	type neighbour struct {
		row, class int32
		enough     int32 // k at the last row of a distance, and out of reach before it
	}
	l := p.list()
	if len(l.inputs)*len(l.rows) > maxNeighbours {
		return nil
	}
	lists, from := make([][]neighbour, len(l.inputs)), distancesTo(l.inputs)
	for i, x := range l.inputs {
		distances := from(x)
		nearer := func(a, b neighbour) int { return distances[l.input[a.row]].Cmp(distances[l.input[b.row]]) }
		list := make([]neighbour, len(l.rows))
		for row := range list {
			list[row] = neighbour{int32(row), int32(l.class[row]), int32(k)}
		}
		slices.SortFunc(list, func(a, b neighbour) int { return cmp.Or(nearer(a, b), cmp.Compare(a.row, b.row)) })
		for at := range len(list) - 1 {
			if nearer(list[at], list[at+1]) == 0 {
				list[at].enough = maxCount + 1
			}
		}
		lists[i] = list
	}
	classes := len(p.classes)
	votes := make([]int, classes*len(lists))
	return func(counts []int, out *Predictions) bool {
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
