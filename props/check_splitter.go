package props

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// splitSamples vary n around the claim's number, with rare classes, uneven groups and repeated rows.
func splitSamples(s Subject) Inputs {
	least := s.leastRows()
	sample := func(rows span, grow int) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			n, r := s.Shape.rows(rows).draw(t), even(t)
			c := Case{X: matrix(n, s.Shape.features(span{1, 2}).draw(t), spread(r, 9)), Y: labels(t, r, n, s.Shape.classes(t, 4))}
			c.Repeat = min(grow, limit(s.Shape.MaxRows)) / n
			ids := upTo(n)
			if s.kind() == "group-kfold" {
				groups := span{min(least, n), min(n, 3*least)}.draw(t)
				for i := groups; i < n; i++ {
					ids[i] = min(r.IntN(groups), r.IntN(groups))
				}
				r.Shuffle(n, func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
			}
			step, first := pick(t, 1, 3, 10), pick(t, 0, 1, 2020)
			for i, id := range ids {
				c.X[i][0] = float64(first + step*id)
			}
			return c
		}
	}
	few, some := sample(span{least, 2*least + 3}, 0), sample(span{2 * least, 6*least + 20}, 0)
	return kinds(few, some, few, some, few, some, sample(span{least + 250, least + 300}, 0), sample(span{2 * least, 4 * least}, 1200))
}

// onSplits makes a check of a rule about a splitter's answer. Indices out of range fail whatever the rule.
func onSplits(rule func(s Subject, splits []Split, X [][]float64, y []float64) error) func(Subject, Case) ([]string, error) {
	return plain(func(s Subject, c Case) error {
		X, y := c.Sample()
		splits, err := splitSample(s, X, y)
		if err != nil {
			return err
		}
		return rule(s, splits, X, y)
	})
}

func splitSample(s Subject, X [][]float64, y []float64) ([]Split, error) {
	groups := column(X, 0)
	if len(X) < s.leastRows() || !multiples(y, 1) || s.kind() == "group-kfold" && (len(distinct(groups)) < s.number() || !multiples(groups, 1)) {
		return nil, ErrSkip
	}
	splits, err := s.Func.(SplitterFunc)(X, y)
	if err != nil {
		return nil, err
	}
	if len(splits) == 0 {
		return nil, &Finding{Got: "no splits", Want: "at least one, or an error", Cause: "nothing is tested"}
	}
	for i, split := range splits {
		*s.work += len(split.Train) / rowsPerCall
		if slices.ContainsFunc(slices.Concat(split.Train, split.Test), func(row int) bool { return row < 0 || row >= len(X) }) {
			return nil, badSplit(splits, i, fmt.Sprintf("rows from 0 to %d", len(X)-1), "an index is out of range")
		}
	}
	return splits, nil
}

func badSplit(splits []Split, i int, want, cause string) error {
	got := fmt.Sprintf("split %d: train %s, test %s", i, showIndices(splits[i].Train), showIndices(splits[i].Test))
	return &Finding{Got: got, Want: want, Cause: cause}
}

// tally counts how often each of n rows is listed.
func tally(n int, lists ...[]int) []int {
	counts := make([]int, n)
	for _, row := range slices.Concat(lists...) {
		counts[row]++
	}
	return counts
}

func disjoint(splits []Split, n int) error {
	for i, split := range splits {
		if len(split.Train) == 0 || len(split.Test) == 0 {
			return badSplit(splits, i, "rows on both sides", "a training or test set is empty")
		}
		if row := slices.IndexFunc(tally(n, split.Train, split.Test), func(count int) bool { return count > 1 }); row >= 0 {
			return badSplit(splits, i, fmt.Sprintf("row %d once", row), "a row is on both sides, or twice on one")
		}
	}
	return nil
}

// complementary holds each training set to be all the rows outside the test set.
func complementary(splits []Split, n int) error {
	for i, split := range splits {
		if row := slices.Index(tally(n, split.Train, split.Test), 0); row >= 0 {
			return badSplit(splits, i, fmt.Sprintf("row %d on one side", row), "a row is in neither set")
		}
	}
	return nil
}

// partition holds the test sets to be the given rounds of folds, each round testing every row once.
func partition(splits []Split, n, folds, rounds int) error {
	if len(splits) != folds*rounds {
		return &Finding{Got: fmt.Sprint(len(splits), " folds"), Want: fmt.Sprint(folds), Cause: "the number of folds is wrong"}
	}
	var tests [][]int
	for _, split := range splits {
		tests = append(tests, split.Test)
	}
	for row, count := range tally(n, tests...) {
		if count != rounds {
			return &Finding{Got: fmt.Sprintf("row %d held out %d times", row, count), Want: fmt.Sprint(rounds), Cause: "the folds are no partition of the rows"}
		}
	}
	return complementary(splits, n)
}

// balanced holds the test sets to have as many of the chosen rows as each other, give or take one.
func balanced(splits []Split, chosen func(row int) bool, what, cause string) error {
	counts := make([]int, len(splits))
	for i, split := range splits {
		for _, row := range split.Test {
			if chosen(row) {
				counts[i]++
			}
		}
	}
	if slices.Max(counts)-slices.Min(counts) > 1 {
		return &Finding{Got: "folds with " + showIndices(counts) + " " + what, Want: "counts that differ by at most 1", Cause: cause}
	}
	return nil
}

func equalFolds(splits []Split) error {
	return balanced(splits, func(int) bool { return true }, "rows", "the folds differ in size")
}

func stratified(splits []Split, y []float64) error {
	for _, class := range distinct(y) {
		if err := balanced(splits, func(row int) bool { return y[row] == class }, "rows of class "+show(class), "a class is not spread evenly over the folds"); err != nil {
			return err
		}
	}
	return nil
}

func holdoutSizes(splits []Split, n, m int) error {
	if i := slices.IndexFunc(splits, func(s Split) bool { return len(s.Test) != m }); i >= 0 {
		return badSplit(splits, i, fmt.Sprint(m, " test rows"), "the wrong number of rows is held out")
	}
	return complementary(splits, n)
}

func resampleSizes(splits []Split, n int) error {
	if i := slices.IndexFunc(splits, func(s Split) bool { return len(s.Train) != n }); i >= 0 {
		return badSplit(splits, i, fmt.Sprint(n, " training rows"), "a resample is not the size of the sample")
	}
	return nil
}

func sidesAreDisjoint(_ Subject, splits []Split, X [][]float64, _ []float64) error {
	return disjoint(splits, len(X))
}

func foldsPartition(s Subject, splits []Split, X [][]float64, _ []float64) error {
	return partition(splits, len(X), s.number(), 1)
}

func splitSizes(s Subject, splits []Split, X [][]float64, y []float64) error {
	switch s.kind() {
	case "holdout":
		return holdoutSizes(splits, len(X), s.number())
	case "stratified-kfold":
		return stratified(splits, y)
	}
	return equalFolds(splits)
}

func groupsStayTogether(_ Subject, splits []Split, X [][]float64, _ []float64) error {
	for i, split := range splits {
		held := map[float64]bool{}
		for _, row := range split.Test {
			held[X[row][0]] = true
		}
		if j := slices.IndexFunc(split.Train, func(row int) bool { return held[X[row][0]] }); j >= 0 {
			return badSplit(splits, i, "group "+show(X[split.Train[j]][0])+" on one side", "a group is on both sides")
		}
	}
	return nil
}

func pastBeforeFuture(s Subject, splits []Split, _ [][]float64, _ []float64) error {
	if len(splits) != s.number() {
		return &Finding{Got: fmt.Sprint(len(splits), " splits"), Want: fmt.Sprint(s.number()), Cause: "the number of splits is wrong"}
	}
	tested := map[int]bool{}
	for i, split := range splits {
		if len(split.Train) > 0 && len(split.Test) > 0 && slices.Max(split.Train) >= slices.Min(split.Test) {
			return badSplit(splits, i, "every training row before every test row", "the model is trained on the future")
		}
		for _, row := range split.Test {
			if tested[row] {
				return badSplit(splits, i, fmt.Sprintf("row %d tested once", row), "two test periods overlap")
			}
			tested[row] = true
		}
	}
	return nil
}

func outOfBag(_ Subject, splits []Split, X [][]float64, _ []float64) error {
	for i, split := range splits {
		want := newProbeFit(tally(len(X), split.Train)).split().Test
		if !slices.Equal(slices.Sorted(slices.Values(split.Test)), want) {
			return badSplit(splits, i, "test "+showIndices(want), "the test rows are not those that the resample lacks")
		}
	}
	return resampleSizes(splits, len(X))
}
