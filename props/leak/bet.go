package leak

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Test takes a study's scores on fresh labels with no signal, one by one, and bets that they break its Null.
// An honest study is ever Proved optimistic with a probability of at most FalseAlarm, whenever the test stops.
type Test struct {
	Null
	FalseAlarm float64

	Scores  []float64 // all but the refused
	Refused int

	gains  []float64                // of the scores, and no lower than −Room
	growth [2][len(bettors)]float64 // the logarithm of each bettor's gain, on each of the null's two bounds
}

// bettors each stake a fixed part of their wealth on every score, and start with a share of the whole.
// The bold one proves a large leak soonest, and the timid one survives a small leak's bad runs.
var bettors = [...]struct{ stake, share float64 }{{0.95, 0.6}, {0.5, 0.3}, {0.15, 0.1}}

// Add takes a score that may be off by rounding. NaN is a refusal, and counts as the worst score.
func (t *Test) Add(score, rounding float64) {
	gain := math.Inf(-1)
	if math.IsNaN(score) {
		t.Refused++
	} else {
		gain = t.Gain(score) - rounding
		t.Scores, t.gains = append(t.Scores, score), append(t.gains, max(t.Gain(score), -t.Room()))
	}
	// Under the null each payoff has a mean of at most 1. A bound that is not known pays nothing.
	var payoffs [2]float64
	if t.depth > 0 {
		payoffs[0] = max(gain+t.depth, 0) / (t.slack + t.depth)
	}
	if t.moment > 0 {
		payoffs[1] = math.Pow(max(gain, 0), t.power) / t.moment
	}
	for i, payoff := range payoffs {
		for j, b := range bettors {
			t.growth[i][j] += math.Log1p(b.stake * (payoff - 1))
		}
	}
}

// Evidence is the logarithm of the bettors' wealth, which starts at 1 at most.
func (t *Test) Evidence() float64 {
	var wealth []float64
	for i, share := range [...]float64{0.2, 0.8} {
		for j, b := range bettors {
			wealth = append(wealth, math.Log(share*b.share)+t.growth[i][j])
		}
	}
	return floats.LogSumExp(wealth)
}

// Proved reports whether the study is optimistic. The wealth alone bounds the false alarms. The t-test
// beside it spares an honest study whose scores scatter more than the null assumes.
func (t *Test) Proved() bool {
	return t.Evidence() >= -math.Log(t.FalseAlarm) && t.limit(1e-6) > 0
}

// Mean is the mean of the scores.
func (t *Test) Mean() float64 { return stat.Mean(t.Scores, nil) }

// Bound is the largest mean gain that the scores leave open, by Student's t at 99%. Stopping on it
// leaves about 95%. It is infinite if the scores are too few.
func (t *Test) Bound() float64 { return max(t.limit(0.99), 0) }

// Caveat is a clause that ends the cause of a moderate optimism, if a way of scoring can explain it without a leak.
func (t *Test) Caveat() string {
	switch {
	case t.Gain(t.Mean()) > t.Room()/2 || t.Metric.Name == "accuracy" || !t.Metric.HigherIsBetter:
		return ""
	case t.Metric.Name == "r2":
		return ". Or the score is a squared correlation, which is never negative, in place of 1 − SSE/SST"
	}
	return ". Or the score is pooled over folds, which can bias it: take it on each fold, and average"
}

// Least is the smallest mean gain that the scores leave open, with 99.9% confidence, and 0 if that is negligible.
func (t *Test) Least() float64 {
	if least := t.limit(1e-3); least > t.Room()*negligible {
		return least
	}
	return 0
}

// Suspect reports whether the scores are plainly better than an honest study's, proved or not:
// their mean gain passes what the null allows, or an eighth of the metric's scale.
func (t *Test) Suspect() bool {
	allowed, scale := t.slack, 1.0
	if t.moment > 0 {
		allowed = max(allowed, math.Pow(t.moment, 1/t.power))
	}
	if !t.Metric.HigherIsBetter {
		scale = t.Chance
	}
	return t.Least() > min(allowed, scale/8)+t.Room()*negligible
}

// A gain of these shares of the room is small enough to stop at, and too small to pursue.
const tolerable, negligible = 0.08, 0.025

// Bounded reports whether the bound is small.
func (t *Test) Bounded() bool { return len(t.Scores) >= 10 && t.Bound() <= tolerable*t.Room() }

// Cleared reports whether the bound is negligible.
func (t *Test) Cleared() bool { return t.Bounded() && t.Bound() <= negligible*t.Room() }

// Settled reports whether more scores are needless: the bound is small, and nothing points to a gain below it.
func (t *Test) Settled() bool { return t.Cleared() || t.Bounded() && t.limit(0.05) <= 0 }

// limit is the value that the mean gain lies below with the given confidence.
func (t *Test) limit(confidence float64) float64 {
	n := float64(len(t.gains))
	if n < 3 {
		return math.Copysign(math.Inf(1), confidence-0.5)
	}
	mean, sd := stat.MeanStdDev(t.gains, nil)
	return mean + distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(confidence)*stat.StdErr(sd, n)
}
