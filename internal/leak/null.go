package leak

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/exact/metric"
)

// A Null bounds what an honest study scores on labels with no signal.
// The gain of a score is how much better than Chance it is.
type Null struct {
	Metric metric.Metric
	Chance float64 // the score of the best rule that ignores the features

	slack  float64 // the mean gain is at most this,
	depth  float64 // even if a gain below −depth counts as −depth; 0 if no such depth is known
	power  float64 // the mean of max(gain, 0) to this power
	moment float64 // is at most this; 0 if no such bound is known
	grain  float64 // the gain that a stratified split can give on every run, by rounding the shares of the classes
}

// Gain is how much better than chance a score is.
func (n Null) Gain(score float64) float64 {
	if n.Metric.HigherIsBetter {
		return score - n.Chance
	}
	return n.Chance - score
}

// MaxGain is the gain of a perfect score.
func (n Null) MaxGain() float64 { return max(n.Gain(n.Metric.Min), n.Gain(n.Metric.Max)) }

// CutOff returns n with another bound on the mean gain: E max(G, −depth) ≤ slack.
func (n Null) CutOff(depth, slack float64) Null {
	n.depth, n.slack = depth, slack
	return n
}

func (n Null) perfect(score float64) bool { return n.Gain(score) >= 0.99*n.MaxGain() }

// byShares reports whether the chance level of a metric of classes depends on the shares of the classes.
func byShares(m metric.Metric) bool {
	return m.Takes != metric.Numbers && !slices.Contains([]string{"roc-auc", "balanced-accuracy", "mcc", "kappa"}, m.Name)
}

// ParseMetric is [metric.Parse] for the metrics that have a chance level.
func ParseMetric(name string) (metric.Metric, error) {
	m, err := metric.Parse(name)
	switch choices := strings.Join(Metrics(), ", "); {
	case err != nil:
		err = fmt.Errorf("unknown metric %.40q; choose from %s", name, choices)
	case nulls[m.Name] == nil:
		err = fmt.Errorf("%s has no chance level, as a rule that ignores the features can score perfectly; "+
			"choose from %s", name, choices)
	}
	return m, err
}

// Metrics lists the metrics that have a chance level.
func Metrics() []string {
	return slices.DeleteFunc(metric.Names(), func(name string) bool { return nulls[name] == nil })
}

// Shuffled is the null for a study of fixed features, whose labels are a fresh shuffle of y and whose
// test sets hold at least test rows. Classes are numbered from 0, and class 1 is the positive one.
// Here and in [Drawn], the metric must be one that [ParseMetric] accepts.
func Shuffled(m metric.Metric, y []float64, test int) (Null, error) {
	if len(y) == 0 || slices.Min(y) == slices.Max(y) {
		return Null{}, errors.New("all labels are the same")
	}
	var shares []float64
	if m.Takes != metric.Numbers {
		shares = make([]float64, int(slices.Max(y))+1)
		for _, class := range y {
			shares[int(class)] += 1 / float64(len(y))
		}
	}
	l := newLabels(y, shares, test)
	if l.k > 2 && m.Takes != metric.Classes && m.Name != "roc-auc" {
		return Null{}, fmt.Errorf("%s takes two classes, and the labels have %d", m.Name, len(shares))
	}
	n := nulls[m.Name](l)
	if n.Metric = m; byShares(m) {
		n.grain = 1 / l.m
	}
	return n, nil
}

// grouped is the null for a study of fixed features in which each group draws one label from y, independently and
// with equal chances. The groups have the given sizes. Each test set holds at least the share of the rows that
// [testSet] gives, and the returned number of effective groups. Groups count as (Σ size)² / Σ size² effective ones,
// since that many equal groups would give a mean over rows the same variance.
func grouped(m metric.Metric, y, sizes []float64, share float64) (Null, int, error) {
	rows := floats.Sum(sizes)
	share, size := testSet(share, rows*rows/floats.Dot(sizes, sizes))
	n, err := Shuffled(m, y, size)
	if len(y) == 2 && (m.Name == "roc-auc" || m.Name == "balanced-accuracy") {
		// On fair coins the gain is symmetric, and its size is bounded whatever the groups weigh.
		test, heaviest := float64(size), slices.Max(sizes)/(share*rows)
		n.moment = square(math.Sqrt(min(1/test, heaviest/3))+math.Sqrt(3)/(2*test)) / 2
	}
	return n, size, err
}

// Drawn is the null for a study of so many rows or more, whose features are drawn afresh for each score. The labels
// are −1 and 1 in equal shares for a metric of numbers, and otherwise 0 and 1, of which 1 has the given share, at most
// 1/2. It bounds the mean score alone, so most metrics need no least size of test set. Its Chance makes room for those
// that do, and for a stratified test set whose share of a rare class is off by a tenth.
func Drawn(m metric.Metric, share float64, rows int) Null {
	off := 0.0
	if share < 0.5 {
		off = share / 10
	}
	with := func(p float64) labels { return newLabels([]float64{-1, 1}, []float64{1 - p, p}, rows/10) }
	n := Null{Metric: m, Chance: nulls[m.Name](with(share - off)).Chance}
	if other := nulls[m.Name](with(share + off)).Chance; n.Gain(other) > 0 {
		n.Chance = other
	}
	switch l := with(share); m.Name {
	case "balanced-accuracy", "macro-f1":
		n.Chance += l.absent / 2
	case "average-precision":
		n.Chance += (1 - n.Chance) * math.Log(l.m) / (l.m - 1)
	}
	if n.depth = n.Chance - max(m.Min, -1); !m.HigherIsBetter {
		n.depth = n.Chance/(share-off) - n.Chance // a loss that is cut off there still has that mean
	}
	return n
}

// testSet returns the least share, and number, of so many rows or groups that a test set is taken to hold. Unless the
// user has stated a share, that is a tenth, but no fewer than 20 of them where that is at most a fifth.
func testSet(stated, units float64) (share float64, size int) {
	share = cmp.Or(stated, min(max(0.1, 20/units), 0.2))
	return share, max(int(share*units+1e-9), 2)
}
