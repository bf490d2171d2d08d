package leak

import (
	"math"
	"slices"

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
	Refusal error // the last

	gains    []float64                // of the scores, and no lower than −MaxGain
	rounding float64                  // the largest
	growth   [2][len(bettors)]float64 // the logarithm of each bettor's gain, on each of the null's two bounds
}

// bettors each stake a fixed part of their wealth on every score, and start with a share of the whole.
// The bold one proves a large leak soonest, and the timid one survives a small leak's bad runs.
var bettors = [...]struct{ stake, share float64 }{{0.95, 0.6}, {0.5, 0.3}, {0.15, 0.1}}

// Runs is the number of records so far.
func (t *Test) Runs() int { return len(t.Scores) + t.Refused }

// Add bets on the score of a record, which must come from fresh labels. A refusal counts as the worst score.
func (t *Test) Add(r Record) {
	gain := math.Inf(-1)
	if r.Err != nil {
		t.Refused, t.Refusal = t.Refused+1, r.Err
	} else {
		gain = t.Gain(r.Score) - r.Rounding
		t.Scores, t.gains = append(t.Scores, r.Score), append(t.gains, max(t.Gain(r.Score), -t.MaxGain()))
		t.rounding = max(t.rounding, r.Rounding)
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
	shares := []float64{0.2, 0.8} // of the two bounds
	if t.moment == 0 {
		shares = []float64{1}
	}
	for i, share := range shares {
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

// A gain of these shares of the largest is small enough to stop at, and too small to pursue.
const small, negligible = 0.08, 0.025

// within reports whether ten scores or more bound the gain by a share of the largest.
func (t *Test) within(share float64) bool {
	return len(t.Scores) >= 10 && t.Bound() <= share*t.MaxGain()
}

// Small reports whether the scores bound the gain closely enough for a pass.
func (t *Test) Small() bool { return t.within(small) }

// Negligible reports whether the scores leave no gain open that would be worth proving.
func (t *Test) Negligible() bool { return t.within(negligible) }

// Enough reports whether more scores are needless: the bound is small, and nothing points to a gain below it.
func (t *Test) Enough() bool { return t.Negligible() || t.Small() && t.limit(0.05) <= 0 }

// BeatsChance reports whether the scores are plainly better than an honest study's, proved or not. Either their
// mean gain passes what the null allows, or an eighth of the largest, or every one of ten or more has a gain.
func (t *Test) BeatsChance() bool {
	allowed := max(min(t.slack, t.MaxGain()/8), t.grain)
	return t.limit(1e-3) > allowed+negligible*t.MaxGain() ||
		len(t.gains) >= 10 && slices.Min(t.gains) > t.grain+t.rounding+1e-9
}

// Constant reports whether the study has had the same imperfect score every time. Its seeds alone can do that:
// a seeded guesser after a seeded stratified split meets the same labels in the same order on every run.
func (t *Test) Constant() bool {
	return len(t.Scores) > 1 && slices.Max(t.Scores)-slices.Min(t.Scores) < 1e-12 && !t.perfect(t.Scores[0])
}

// limit is the value that the mean gain lies below with the given confidence.
func (t *Test) limit(confidence float64) float64 {
	n := float64(len(t.gains))
	if n < 3 {
		return math.Copysign(math.Inf(1), confidence-0.5)
	}
	mean, sd := stat.MeanStdDev(t.gains, nil)
	return mean + distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(confidence)*stat.StdErr(sd, n)
}
