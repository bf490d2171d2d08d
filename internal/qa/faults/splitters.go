package faults

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

func splitters(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt)
	reshuffle := counted()

	sound("kfold-blocks", "kfold:3", blocks(3))
	sound("kfold-dealt-unseeded", "kfold:5", dealt(5).shuffledBy(unseeded))
	sound("holdout-shuffled", "holdout:3", lastRows(3).shuffled())
	sound("stratified-dealt", "stratified-kfold:3", stratified(3).shuffled())
	sound("kfold-repeated", "kfold:3", blocks(3).shuffled().repeated(2))
	sound("stratified-repeated", "stratified-kfold:2", stratified(2).shuffled().repeated(3))

	fault("kfold-equal-parts-only", "kfold:5", badSplit, "it refuses unless K divides n", func(y vector) splitList {
		require(len(y)%5 == 0, errors.New("the rows do not divide equally"))
		return blocks(5)(y)
	}, undecided, says("do not divide equally"))
	fault("kfold-drops-remainder", "kfold:3", badSplit, "the last n mod K rows are never tested", floorBlocks(3))
	fault("kfold-rounds-up", "kfold:5", badSplit, "folds of ⌈n/K⌉ rows leave the last one short or empty",
		ceilBlocks(5).shuffled())
	fault("kfold-reshuffles", "kfold:4", badSplit, "the rows are shuffled again for each fold",
		blocks(4).edited(func(s split, n int) split { return s.in(reshuffle().Perm(n)) }))
	fault("kfold-overlaps", "kfold:3", badSplit, "a fold's first row is trained on too", blocks(3).edited(overlap))
	fault("holdout-with-replacement", "holdout:3", badSplit, "the held-out rows are drawn with replacement",
		lastRows(3).edited(func(_ split, n int) split { return heldOut(n, uniform(seeded(uint64(n)), n)[:3]) }))
	fault("holdout-through-a-share", "holdout:3", badSplit, "M passes through the share M/n, and is rounded down",
		func(y vector) splitList { return lastShare(1-(1-3/size(y)), math.Floor)(y) })
	fault("stratified-in-name-only", "stratified-kfold:3", badSplit, "the labels are not looked at", dealt(3).shuffled())
	fault("stratified-recycles", "stratified-kfold:3", badSplit, "a rare class is recycled to fill every fold",
		stratified(3).ordered(func(y vector) rowList {
			return fromEachClass(y, func(rows rowList) rowList { return recycled(rows, max(len(rows), 3)) })
		}))
	fault("stratified-by-sign", "stratified-kfold:2", numberTypes, "the strata are y > 0 and the rest",
		dealt(2).sortedBy(isPositive))
	fault("stratified-sorts-labels", "stratified-kfold:3", state, "the caller's labels are sorted in place",
		func(y vector) splitList {
			defer slices.Sort(y)
			return stratified(3)(y)
		})
}

// overlap trains on the first test row too.
func overlap(s split, _ int) split { return split{append(s.train, s.test[0]), s.test} }

// skipping never draws the row that it names.
func skipping(row func(n int) int) func(r *rand.Rand, n int) rowList {
	return func(r *rand.Rand, n int) rowList {
		rest := choose(n < 3, span(0, n), slices.DeleteFunc(span(0, n), func(i int) bool { return i == row(n) }))
		return tabulate(n, func(int) int { return rest[r.IntN(len(rest))] })
	}
}

func resamplers(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt)
	const claim = "bootstrap"

	sound("bootstrap-fresh-seeds", claim, ordinaryBootstrap(20))
	sound("bootstrap-thousand-resamples", claim, resamples(1000, fixed, uniform))
	sound("bootstrap-fixed-seed", claim, resamples(5, fixed, uniform))
	for _, b := range span(1, 6) {
		sound(fmt.Sprint("bootstrap-seeded-within-classes-", b), claim,
			withinClasses(b, func() *rand.Rand { return seeded(uint64(17 + b)) }))
	}

	fault("bootstrap-misses-last-row", claim, badSplit, "the last row is never drawn",
		resamples(20, counted(), skipping(func(n int) int { return n - 1 })))
	fault("bootstrap-permutes", claim, badSplit, "rows are drawn without replacement",
		resamples(20, counted(), (*rand.Rand).Perm))
	fault("bootstrap-tests-all", claim, leakage, "each resample is tested on all rows, its own included",
		ordinaryBootstrap(20).edited(testOnAll))
	fault("bootstrap-skips-row-one", claim, badSplit, "row 1 is never drawn",
		resamples(200, counted(), skipping(func(int) int { return 1 })))
	fault("bootstrap-seeded-skips-row-seven", claim, badSplit, "row 7 is never drawn, under a fixed seed",
		resamples(20, fixed, skipping(func(n int) int { return min(7, n-1) })))
	fault("bootstrap-seeded-skips-middle", claim, badSplit, "the middle row is never drawn, under a fixed seed",
		resamples(20, fixed, skipping(func(n int) int { return n / 2 })))
}

// coins tosses a coin for each row.
func coins(share float64, random source) plan {
	return func(y vector) splitList {
		r := random()
		return splitList{heldOut(len(y), where(len(y), func(int) bool { return r.Float64() < share }))}
	}
}

// firstSplit keeps only the first split of p.
func (p plan) firstSplit(y vector) splitList { return p(y)[:1] }

func shares(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt)
	const quarter, byClass = "holdout:0.25", "stratified-holdout:0.25"

	sound("share-rounded-up", quarter, lastQuarter)
	sound("share-rounded-down", "holdout:0.3", lastShare(0.3, math.Floor).shuffled())
	sound("share-by-coins", quarter, coins(0.25, counted()))
	sound("share-by-seeded-coins", quarter, coins(0.25, fixed))
	sound("share-of-each-class", byClass, ofEachClass(func(n int) int { return (n + 2) / 4 }))
	sound("share-dealt-by-class", byClass, stratified(4).firstSplit)

	fault("share-swapped", quarter, badSplit, "the share is taken for that of the training rows",
		lastShare(0.75, math.Floor))
	fault("share-as-odds", quarter, badSplit, "the share is of the training rows, so a fifth is held out",
		lastShare(0.2, math.Ceil))
	fault("share-coins-swapped", quarter, badSplit, "the coin falls the wrong way", coins(0.75, counted()))
	fault("share-inclusive-cut", quarter, badSplit, "the row at the cut is on both sides", lastQuarter.edited(overlap))
	fault("share-not-stratified", byClass, badSplit, "the labels are not looked at", lastQuarter.shuffled())
	fault("share-of-each-class-plus-one", byClass, badSplit, "a row is added to each class's share, once rounded up",
		ofEachClass(func(n int) int { return min((n+3)/4+1, n) }))
}

// swaps shuffles by swapping each row i, from the last to the second, with one of the first reach(i, n) rows.
func swaps(reach func(i, n int) int) func(y vector) rowList {
	random := counted()
	return func(y vector) rowList {
		r, order := random(), indices(y)
		for i := len(y) - 1; i > 0; i-- {
			j := r.IntN(reach(i, len(y)))
			order[i], order[j] = order[j], order[i]
		}
		return order
	}
}

func shuffles(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt, drawsAfresh)
	start := counted()

	sound("shuffle-kfold", "kfold:3", blocks(3).ordered(swaps(func(i, _ int) int { return i + 1 })))
	sound("shuffle-stratified", "stratified-kfold:3", stratified(3).shuffled())
	sound("shuffle-quarter-unseeded", "holdout:0.25", lastQuarter.shuffledBy(unseeded))
	sound("shuffle-coins", "holdout:0.25", coins(0.25, counted()))

	fault("shuffle-same-seed", "kfold:3", badSplit, "the generator is seeded anew in every call",
		blocks(3).shuffledBy(fixed))
	fault("shuffle-sattolo", "holdout:0.25", badSplit, "a row is never swapped with itself, so none stays in its place",
		lastQuarter.ordered(swaps(func(i, _ int) int { return i })))
	fault("shuffle-naive-swaps", "kfold:3", badSplit, "each row is swapped with any row, which favours some orders",
		blocks(3).ordered(swaps(func(_, n int) int { return n })))
	fault("shuffle-rotates", "kfold:3", badSplit, "the rows are only rotated, so neighbours stay together",
		blocks(3).ordered(func(y vector) rowList {
			first := start().IntN(len(y))
			return append(span(first, len(y)), span(0, first)...)
		}))
	fault("shuffle-once-for-all-repeats", "kfold:3", badSplit, "one shuffle serves every repeat of a call",
		blocks(3).repeated(2).shuffled())
}
