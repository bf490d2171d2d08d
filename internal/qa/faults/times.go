package faults

import (
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// trimmed trains only on the rows that keep accepts, given the first and last test row.
func (p plan) trimmed(keep func(row, first, last int) bool) plan {
	return p.edited(func(s split, n int) split {
		s.train = where(n, func(row int) bool { return keep(row, s.test[0], last(s.test)) })
		require(len(s.train) > 0, errTooFew)
		return s
	})
}

// forward tests the last k of k + 1 blocks, each after training on the rows that end gap rows before it.
func forward(k, gap int) plan {
	return folds(k, func(n, f int) rowList {
		length := n / (k + 1)
		require(length > 0, errTooFew)
		return span(n-(k-f)*length, n-(k-f-1)*length)
	}).trimmed(func(row, first, _ int) bool { return row < first-gap })
}

// purged makes k consecutive folds, and trains on no row within so many places before or behind the test rows.
func purged(k, before, behind int) plan {
	return blocks(k).trimmed(func(row, first, last int) bool { return row < first-before || row > last+behind })
}

func timeSplitters(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt)
	expanding := forward(3, 0)

	sound("forward-expanding", "forward:3", expanding)
	sound("forward-sliding-with-gap", "forward:2",
		forward(2, 1).trimmed(func(row, first, _ int) bool { return first-5 <= row && row < first-1 }))
	sound("forward-overlapping-tests", "forward:3", func(y vector) splitList {
		require(len(y) >= 5, errTooFew)
		return each(span(len(y)-4, len(y)-1), func(i int) split { return split{span(0, i), span(i, i+2)} })
	})
	sound("forward-gap", "forward:3", forward(3, 2), gap(2))
	sound("purged", "purged-kfold:4", purged(4, 2, 2), gap(2))
	sound("purged-with-embargo", "purged-kfold:3", purged(3, 1, 2).ordered(ranked), byTime, gap(1))
	sound("forward-by-time", "forward:3", expanding.ordered(ranked), byTime)
	sound("latest-quarter", "holdout:0.25", lastQuarter.ordered(ranked), byTime)

	fault("forward-shuffled", "forward:3", badSplit, "the rows are shuffled first, so it trains on the future",
		expanding.shuffled())
	fault("forward-gap-short", "forward:3", badSplit, "the gap is one row short", forward(3, 1), gap(2))
	fault("purged-one-side", "purged-kfold:4", badSplit, "rows are purged before the test block, but not after it",
		purged(4, 2, 0), gap(2))
	fault("forward-ignores-time", "forward:3", badSplit, "the rows are assumed to be in time order", expanding, byTime)
	fault("purged-ranks-for-order", "purged-kfold:3", badSplit, "the times' ranks are taken for their order",
		purged(3, 1, 1).ordered(func(time vector) rowList {
			return ranked(data.Floats(ranked(time)))
		}), byTime, gap(1))
	fault("latest-quarter-descending", "holdout:0.25", badSplit, "the newest rows come first, so the oldest are tested",
		lastQuarter.sortedBy(negative), byTime)
	fault("forward-float32-time", "forward:3", numberTypes, "times are sorted as float32, which merges close ones",
		expanding.sortedBy(single), byTime)
}
