package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Holdout fits on all but m rows, drawn at random, and scores those m.
func Holdout(m int) Estimator {
	return Estimator{name: fmt.Sprintf("holdout:%d", m), splits: 1, shuffles: true,
		err: atLeast(1, m, "the number of rows held out"),
		draw: func(s sample, seed uint64) (plan, error) {
			n := len(s.y)
			if m >= n {
				return plan{}, fmt.Errorf("holding out %d of %s leaves none to fit on", m, count(n, "row"))
			}
			return plan{tests: [][]int{slices.Sorted(slices.Values(shuffled(n, seed)[:m]))}}, nil
		}}
}

// KFold is cross-validation on k shuffled folds: the mean held-out loss, pooled
// over all rows. The first n mod k folds hold one more row.
func KFold(k int) Estimator {
	return folded("kfold", k, independentRows, func(s sample, seed uint64) (plan, error) {
		return inTurn(shuffled(len(s.y), seed), k)
	})
}

// StratifiedKFold is [KFold] with each class spread over the folds as evenly as can be.
func StratifiedKFold(k int) Estimator {
	return folded("stratified-kfold", k, classShares, func(s sample, seed uint64) (plan, error) {
		rows := shuffled(len(s.y), seed)
		return inTurn(slices.Concat(byValue(rows, s.y)...), k)
	})
}

// GroupKFold is [KFold] with all rows of a group, by [Options.Groups], in one
// fold. Groups go, largest first, to the fold with the fewest rows.
func GroupKFold(k int) Estimator {
	return folded("group-kfold", k, wholeGroups, func(s sample, seed uint64) (plan, error) {
		if s.groups == nil {
			return plan{}, errors.New("the rows have no groups")
		}
		groups := byValue(s.rows(), s.groups)
		if len(groups) < k {
			return plan{}, fmt.Errorf("%s cannot fill %d folds, so the estimate is %w",
				count(len(groups), "group"), k, ErrUndefined)
		}
		groups = linalg.Pick(groups, shuffled(len(groups), seed))
		slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
		folds, sizes := make([][]int, k), make([]int, k)
		for _, rows := range groups {
			f := slices.Index(sizes, slices.Min(sizes))
			folds[f] = append(folds[f], rows...)
			sizes[f] += len(rows)
		}
		for _, rows := range folds {
			slices.Sort(rows)
		}
		return plan{tests: folds}, nil
	})
}

// Forward is for rows in time order. It scores the last k blocks of ⌊n/(k+1)⌋
// rows, each by a fit on all the rows before it.
func Forward(k int) Estimator {
	return Estimator{name: fmt.Sprintf("forward:%d", k), splits: k, keeps: timeOrder,
		err: atLeast(1, k, "the number of folds"),
		draw: func(s sample, _ uint64) (plan, error) {
			n := len(s.y)
			if k >= n {
				return plan{}, fmt.Errorf("%s cannot fill %s and a first training set", count(n, "row"), count(k, "fold"))
			}
			size := n / (k + 1)
			tests := slices.Collect(slices.Chunk(linalg.Indices(n)[n-k*size:], size))
			return plan{tests: tests, train: func(f int) []int { return linalg.Indices(tests[f][0]) }}, nil
		}}
}

// LeaveOneOut scores each row by a fit on all the others.
func LeaveOneOut() Estimator {
	return Estimator{name: "loo", splits: math.MaxInt, draw: func(s sample, _ uint64) (plan, error) {
		if len(s.y) < 2 {
			return plan{}, errors.New("leaving out the only row leaves none to fit on")
		}
		return plan{tests: singletons(s.rows())}, nil
	}}
}

// OnSplits is the mean loss over the test rows of your own splits, pooled.
// It refuses a split that tests a row it trains on.
func OnSplits(splits []Split) Estimator {
	var trains, tests [][]int
	for _, split := range splits {
		trains, tests = append(trains, slices.Clone(split.Train)), append(tests, slices.Clone(split.Test))
	}
	draw := func(s sample, _ uint64) (plan, error) {
		for k := range tests {
			if err := checkSplit(trains[k], tests[k], len(s.y)); err != nil {
				return plan{}, fmt.Errorf("split %d %w", k, err)
			}
		}
		return plan{tests: tests, train: func(k int) []int { return trains[k] }}, nil
	}
	err := atLeast(1, len(splits), "the number of splits")
	return Estimator{name: "splits", splits: len(splits), keeps: givenSplits, err: err, draw: draw}
}

func checkSplit(train, test []int, n int) error {
	if len(train) == 0 || len(test) == 0 {
		return errors.New("has an empty side")
	}
	trained := make([]bool, n)
	for k, i := range slices.Concat(train, test) {
		switch {
		case i < 0 || i >= n:
			return fmt.Errorf("names row %d, but the last is %d", i, n-1)
		case k < len(train):
			trained[i] = true
		case trained[i]:
			return fmt.Errorf("both trains on and tests row %d", i)
		}
	}
	return nil
}

func folded(stem string, k int, keeps structure, draw planner) Estimator {
	return Estimator{name: fmt.Sprint(stem, ":", k), splits: k, shuffles: true, keeps: keeps, draw: draw,
		err: atLeast(2, k, "the number of folds")}
}
