package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// smallestFirst gives each group to the one of three folds that is smallest so far.
var smallestFirst plan = func(groups vector) splitList {
	require(len(distinct(groups)) >= 3, errTooFew)
	tests := make([]rowList, 3)
	for _, rows := range levels(groups) {
		f := floats.MinIdx(each(tests, size))
		tests[f] = append(tests[f], rows...)
	}
	return each(tests, func(test rowList) split { return heldOut(len(groups), test) })
}

// modulo3 takes a group's number mod 3 for its fold.
var modulo3 plan = func(groups vector) splitList {
	fold := each(groups, func(g float64) float64 { return float64(int(math.Abs(g)) % 3) })
	return folds(3, func(_, f int) rowList { return find(fold, float64(f)) })(groups)
}

// ofGroups applies p to whole groups, as if each were a row.
func (p plan) ofGroups(groups vector) splitList {
	members := levels(groups)
	return each(p(distinct(groups)), func(s split) split {
		return split{slices.Concat(take(members, s.train)...), slices.Concat(take(members, s.test)...)}
	})
}

func groupSplitters(c *catalogue) {
	sound, fault := entries(c, props.RoleSplitter, plan.adapt)
	const kfold, quarter = "group-kfold:3", "group-holdout:0.25"

	sound("groups-balanced", kfold, smallestFirst)
	sound("groups-given", kfold, smallestFirst, byGroup)
	sound("groups-given-shuffled", kfold, dealt(3).shuffled().ofGroups, byGroup, drawsAfresh)
	sound("group-quarter", quarter, lastQuarter.shuffled().ofGroups, byGroup)
	sound("group-half-by-column", "group-holdout:0.5", lastShare(0.5, math.Floor).ofGroups)

	fault("groups-as-runs", kfold, badSplit, "a group's rows are assumed adjacent, so a scattered one is split",
		func(groups vector) splitList {
			runs := make(vector, len(groups))
			for i := 1; i < len(runs); i++ {
				runs[i] = runs[i-1] + indicator(groups[i] != groups[i-1])
			}
			return smallestFirst(runs)
		})
	fault("groups-modulo", kfold, badSplit, "the fold is the group's number mod K, so a fold can be empty", modulo3)
	fault("groups-given-ignored", kfold, badSplit, "the groups are accepted and never used", blocks(3), byGroup)
	fault("group-quarter-cuts-a-group", quarter, badSplit, "the rows are sorted by group, and cut at the share",
		lastQuarter.ordered(ranked), byGroup)
	fault("group-quarter-is-one-group", quarter, badSplit, "one group is held out, whatever the share",
		lastRows(1).ofGroups, byGroup)
	fault("groups-shuffle-undone", kfold, badSplit, "the rows are shuffled, but the groups are dealt in sorted order",
		plan(dealt(3).ofGroups).shuffled(), byGroup, drawsAfresh)
}
