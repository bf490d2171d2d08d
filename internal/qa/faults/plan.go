package faults

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/fitcheck/fitcheck/props"
)

// A split is the rows to train on, and those to test.
type split struct{ train, test rowList }

type splitList = []split

// heldOut tests the given rows of n, and trains on the others.
func heldOut(n int, rows rowList) split { return split{others(n, rows), rows} }

// in reads the split's rows as places in a list of rows.
func (s split) in(rows rowList) split { return split{take(rows, s.train), take(rows, s.test)} }

// A plan divides the rows by one column, which holds their labels, groups or times.
type plan func(y vector) splitList

// adapt shows p the column that the subject declares.
func (p plan) adapt(s props.Subject) any {
	call := func(y vector) ([]props.Split, error) {
		return attempt(func() []props.Split {
			return each(p(y), func(s split) props.Split { return props.Split{Train: s.train, Test: s.test} })
		})
	}
	if s.Groups || s.Time {
		return func(_ matrix, _, keys vector) ([]props.Split, error) { return call(keys) }
	}
	return func(X matrix, y vector) ([]props.Split, error) { return call(keysOf(s, X, y)) }
}

// keysOf is the column to split by, for a subject that is given neither groups nor times.
func keysOf(s props.Subject, X matrix, y vector) vector {
	return choose(strings.HasPrefix(s.Claim, "group"), column(X, 0), y)
}

// folds tests each of k sets in turn, and trains on the other rows.
func folds(k int, test func(n, f int) rowList) plan {
	return func(y vector) splitList {
		require(len(y) >= k, errTooFew)
		return tabulate(k, func(f int) split { return heldOut(len(y), test(len(y), f)) })
	}
}

// blocks makes k consecutive folds, the first n mod k one row longer.
func blocks(k int) plan {
	return folds(k, func(n, f int) rowList { return span(f*(n/k)+min(f, n%k), (f+1)*(n/k)+min(f+1, n%k)) })
}

// floorBlocks never tests the last n mod k rows.
func floorBlocks(k int) plan {
	return folds(k, func(n, f int) rowList { return span(f*(n/k), (f+1)*(n/k)) })
}

// ceilBlocks can run out of rows before the last fold.
func ceilBlocks(k int) plan {
	return folds(k, func(n, f int) rowList {
		length := (n + k - 1) / k
		return span(f*length, min((f+1)*length, n))
	})
}

// dealt deals the rows to k folds like cards.
func dealt(k int) plan {
	return folds(k, func(n, f int) rowList { return where(n, func(i int) bool { return i%k == f }) })
}

// stratified deals the rows class by class.
func stratified(k int) plan { return dealt(k).ordered(ranked) }

var leaveOneOut plan = func(y vector) splitList { return blocks(max(len(y), 2))(y) }

// resubstitute trains and tests on all rows.
var resubstitute plan = func(y vector) splitList { return splitList{{indices(y), indices(y)}} }

// holdingOut tests the chosen rows, and trains on the others.
func holdingOut(pick func(y vector) rowList) plan {
	return func(y vector) splitList {
		test := pick(y)
		require(len(test) > 0 && len(test) < len(y), errTooFew)
		return splitList{heldOut(len(y), test)}
	}
}

// lastRows holds out the last m rows.
func lastRows(m int) plan {
	return holdingOut(func(y vector) rowList { return span(len(y)-m, len(y)) })
}

// lastShare holds out that share of the rows, from the end.
func lastShare(share float64, round unary) plan {
	return func(y vector) splitList { return lastRows(int(round(share * size(y))))(y) }
}

var lastQuarter = lastShare(0.25, math.Ceil)

// ofEachClass holds out the first rows of each class. The function count gives their number from the class's.
func ofEachClass(count func(n int) int) plan {
	return holdingOut(func(y vector) rowList {
		return fromEachClass(y, func(rows rowList) rowList { return rows[:count(len(rows))] })
	})
}

// resamples trains on b resamples, and tests on the rows that each leaves out.
func resamples(b int, random source, draw func(r *rand.Rand, n int) rowList) plan {
	return func(y vector) splitList {
		r := random()
		return tabulate(b, func(int) split {
			rows := draw(r, len(y))
			return split{rows, others(len(y), rows)}
		})
	}
}

// ordinaryBootstrap draws b resamples uniformly, and afresh in each call.
func ordinaryBootstrap(b int) plan { return resamples(b, counted(), uniform) }

// withinClasses resamples each class by itself.
func withinClasses(b int, random source) plan {
	return func(y vector) splitList {
		return resamples(b, random, func(r *rand.Rand, _ int) rowList {
			return fromEachClass(y, func(rows rowList) rowList { return take(rows, uniform(r, len(rows))) })
		})(y)
	}
}

// by divides the rows by their keys, whatever column it is shown.
func (p plan) by(keys vector) plan { return func(vector) splitList { return p(keys) } }

// edited changes each of p's splits of n rows.
func (p plan) edited(edit func(s split, n int) split) plan {
	return func(y vector) splitList { return each(p(y), func(s split) split { return edit(s, len(y)) }) }
}

func trainOnAll(s split, n int) split { return split{span(0, n), s.test} }
func testOnAll(s split, n int) split  { return split{s.train, span(0, n)} }

// ordered applies p to the rows in another order.
func (p plan) ordered(order func(y vector) rowList) plan {
	return func(y vector) splitList {
		rows := order(y)
		return each(p(take(y, rows)), func(s split) split { return s.in(rows) })
	}
}

// sortedBy applies p to the rows in rising order of f.
func (p plan) sortedBy(f unary) plan {
	return p.ordered(func(y vector) rowList { return ranked(each(y, f)) })
}

func (p plan) shuffledBy(random source) plan {
	return p.ordered(func(y vector) rowList { return random().Perm(len(y)) })
}

func (p plan) shuffled() plan { return p.shuffledBy(counted()) }

// repeated lists the splits of so many calls of p.
func (p plan) repeated(calls int) plan {
	return func(y vector) (all splitList) {
		for range calls {
			all = append(all, p(y)...)
		}
		return all
	}
}
