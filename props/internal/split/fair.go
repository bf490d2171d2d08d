package split

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// A count is called biased if a fair one is so extreme with a probability below exp(−evidence).
// Then 200,000 tests together give a false alarm with a probability below 1e-9.
const evidence = 34

// surprising applies Chernoff's bound to so many successes in trials whose mean chance lies from low to high.
func surprising(successes, trials int, low, high float64) bool {
	share := float64(successes) / float64(max(trials, 1))
	nearest := min(max(share, low), high)
	return share != nearest && float64(trials)*stat.KullbackLeibler([]float64{share, 1 - share},
		[]float64{nearest, 1 - nearest}) >= evidence
}

// visibleBias is the least bias that so many trials would reveal. It is twice Hoeffding's bound, since chance
// may hide as much bias as the test allows.
func visibleBias(trials int) float64 { return 2 * math.Sqrt(evidence/float64(2*trials)) }

// A fair resample of n ≥ 40 rows lacks a given row with probability (1 − 1/n)ⁿ, between 0.363
// and 1/e. The band also admits resampling within two classes, and redrawing useless resamples.
const leastLeftOut, mostLeftOut = 0.35, 0.38

const uneven = "rows are not drawn evenly and with replacement"

// A Splitter splits a sample of n rows in two equal classes, the same one at each call.
type Splitter func(n int) ([]Split, error)

// FairResamples checks that each row is left out as often as it should be, on samples of least to most rows.
// It says what a pass rules out.
func (f Splitter) FairResamples(least, most int) (bound string, err error) {
	out, count, err := f.leftOut(least, 400, 1000)
	if n := least + 290; err == nil && n <= most { // past the rows that a byte counts
		_, _, err = f.leftOut(n, 40, 60)
	}
	switch bias := visibleBias(count); {
	case err != nil:
		return "", err
	case count < 11:
		bound = fmt.Sprintf("only %d distinct resamples, too few to check any one row", count)
	case bias < 0.6:
		bound = fmt.Sprintf("in %d resamples, each row's chance to be left out is within %.2f of fair", count, bias)
	default:
		bound = fmt.Sprintf("only %d distinct resamples, which rule out little but a row that is never drawn", count)
	}
	return bound, f.neverDrawn(out, count, most)
}

// leftOut counts how often each of n rows is left out of so many distinct resamples. It calls until it has enough, or
// they repeat, as those of a seeded subject do. It then tests each row, and each half of the rows. Chernoff's bound
// holds for a half too, as the rows of one resample are negatively associated.
func (f Splitter) leftOut(n, calls, enough int) (out []int, count int, err error) {
	lacking := map[string][]int{} // the rows that each distinct resample lacks
	for before := -1; count > before && count < enough && calls > 0; calls-- {
		splits, err := f(n)
		if err != nil {
			return nil, 0, err
		}
		here := map[string][]int{}
		for _, one := range splits {
			counts := Counts(n, one.Train)
			here[fmt.Sprint(counts)] = Lacking(counts)
		}
		if len(splits) > 2 && len(here) == 1 {
			return nil, 0, check.Broken(fmt.Sprintf("%d equal resamples of %d rows", len(splits), n), "independent ones",
				"every resample is the same")
		}
		maps.Copy(lacking, here)
		before, count = count, len(lacking)
	}
	out = Counts(n, slices.Collect(maps.Values(lacking))...)
	test := func(rows string, counts []int) {
		sum, trials := floats.Sum(data.Floats(counts)), len(counts)*count
		if err == nil && surprising(int(sum), trials, leastLeftOut, mostLeftOut) {
			err = &check.Finding{
				Input: fmt.Sprintf("%d rows in two equal classes, resampled %d times", n, count),
				Got:   fmt.Sprintf("%s left out %v times in %d, a share of %.3f", rows, sum, trials, sum/float64(trials)),
				Want:  "about (1 − 1/n)ⁿ, which is 0.36 to 0.37", Cause: uneven,
			}
		}
	}
	for row := range n {
		test(fmt.Sprint("row ", row), out[row:row+1])
	}
	test("the first half of the rows", out[:n/2])
	test("the second half of the rows", out[n/2:])
	return out, count, err
}

// neverDrawn checks whether a row that no resample drew is also never drawn from larger samples. It is for a subject
// whose fixed seed gives few resamples. Resamples of two sizes then share random numbers, but as each size is 20 times
// the last, at least 0.78 of a row's chances to be drawn are fresh.
func (f Splitter) neverDrawn(out []int, count, mostRows int) (err error) {
	n := len(out)
	places := data.Times(2*n, func(i int) int { return i - n }) // −1 is the last row
	samePlace, anyPlace := float64(2*n), 1.0                    // bounds on the chances of what has been seen
	for fresh := 1.0; err == nil && count >= 11 && slices.Contains(out, count); fresh = 0.78 {
		places = data.Filter(places, func(place int) bool { return out[(place+n)%n] == count })
		missed := math.Exp(-fresh * float64(count))
		samePlace, anyPlace = samePlace*missed, anyPlace*min(float64(n)*missed, 1)
		if anyPlace < 6e-11 || len(places) > 0 && samePlace < 6e-11 {
			return &check.Finding{
				Input: fmt.Sprintf("samples of up to %d rows in two equal classes", n),
				Got: fmt.Sprintf("row %d of %d in none of %d resamples, and such a row in each smaller sample",
					slices.Index(out, count), n, count),
				Want: "each row in about 63% of the resamples", Cause: uneven,
			}
		}
		if n *= 20; n > min(mostRows, 16_000) {
			break
		}
		out, count, err = f.leftOut(n, 1, 1)
	}
	return err
}

// Shuffles checks that the test sets of many calls are fair within each class. Each call gives every unit's test set,
// or −1. The units of a class must be equally likely to fall in each test set, and its pairs equally likely to share
// one.
func Shuffles(calls [][]int, classes []float64, unit string) (bound string, err error) {
	if data.All(calls, func(sets []int) bool { return slices.Equal(sets, calls[0]) }) {
		return "", check.Broken(fmt.Sprintf("the same split in %d calls", len(calls)), "a fresh draw at each",
			"the split is not shuffled, or its seed is fixed")
	}
	for _, class := range data.Distinct(classes) {
		units := data.Where(len(classes), func(u int) bool { return classes[u] == class })
		if len(units) > 24 {
			units = slices.Delete(units, 12, len(units)-12)
		}
		for set := range slices.Max(calls[0]) + 1 {
			err = cmp.Or(err, equallyLikely(calls, "the shuffle favours some "+unit+"s", data.Map(units, func(u int) event {
				return event{fmt.Sprintf("%s %d in test set %d", unit, u, set), func(sets []int) bool { return sets[u] == set }}
			})))
		}
		var pairs []event
		for a, u := range units {
			for _, v := range units[:a] {
				together := func(sets []int) bool { return sets[u] >= 0 && sets[u] == sets[v] }
				pairs = append(pairs, event{fmt.Sprintf("%ss %d and %d in one test set", unit, v, u), together})
			}
		}
		err = cmp.Or(err, equallyLikely(calls, "the shuffle keeps some "+unit+"s together, or apart", pairs))
	}
	return fmt.Sprintf("in %d calls on %d %ss, each chance is within %.2f of fair", len(calls), len(classes), unit,
		visibleBias(len(calls))), err
}

type event struct {
	name    string
	happens func(sets []int) bool
}

// equallyLikely tests the count of each event against the mean count of all.
func equallyLikely(calls [][]int, cause string, events []event) error {
	counts := data.Map(events, func(e event) int { return data.Count(calls, e.happens) })
	mean := stat.Mean(data.Floats(counts), nil)
	for i, e := range events {
		if chance := mean / float64(len(calls)); surprising(counts[i], len(calls), chance, chance) {
			return check.Broken(fmt.Sprintf("%s in %d of %d calls", e.name, counts[i], len(calls)),
				fmt.Sprintf("about %.0f", mean), cause)
		}
	}
	return nil
}
