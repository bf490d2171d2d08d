package leak

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/internal/data"
)

// labels are what a test set is drawn from, with the quantities that the bounds are made of.
type labels struct {
	y      []float64
	shares []float64 // of each class; nil for numbers
	m      float64   // the least size of a test set, 2 or more
	k, p   float64   // the number of classes, and the share of class 1

	correlation float64 // bounds the mean squared correlation of a test set's labels with anything fixed
	drift       float64 // bounds the root mean square by which a test set's share of class 1 differs from p
	absent      float64 // bounds the chance that a test set lacks a class
}

func newLabels(y, shares []float64, test int) labels {
	m := float64(max(test, 2))
	l := labels{y: y, shares: shares, m: m, k: float64(len(shares)), correlation: 1 / (m - 1)}
	if shares != nil {
		l.p, l.drift = shares[1], max(math.Sqrt(shares[0]*shares[1]/m), 1/m)
	}
	for _, share := range shares {
		if l.absent += math.Pow(1-share, m); m*share < 1 || l.absent > 1 {
			l.absent = 1
		}
	}
	return l
}

// nulls has a row for each metric with a chance level. docs/proofs.md#no-signal derives them.
var nulls = map[string]func(labels) Null{
	"accuracy": accuracy,
	"roc-auc":  rocAUC,
	"balanced-accuracy": func(l labels) Null {
		moment := sum(l.shares, l.inverseCount) / square(l.k) * l.m / (l.m - 1)
		if l.k == 2 { // the AUC of predictions that take two values
			moment = rocAUC(l).moment
		}
		return meanOverClasses(l, moment)
	},
	"macro-f1": func(l labels) Null { return meanOverClasses(l, l.correlation) },
	"mcc":      agreement,
	"kappa":    agreement,
	"f1": func(l labels) Null {
		chance := 2 * l.p / (1 + l.p)
		return Null{Chance: chance, slack: 2 / l.m, depth: chance, power: 2, moment: square(2*l.drift) + l.correlation}
	},
	"precision": func(l labels) Null {
		return Null{Chance: l.p, slack: 1 / l.m, depth: l.p, power: 1, moment: 2*l.drift + l.p*(1-l.p)}
	},
	"average-precision": func(l labels) Null {
		head := (1 + math.Log(l.m)) / l.m // the mean of 1/rank
		moment := l.drift + head + math.Sqrt((l.p+1/l.m)/l.m)
		return Null{Chance: l.p, slack: head + 1/l.m, depth: l.p, power: 1, moment: moment}
	},
	"log-loss": func(l labels) Null {
		p, s := l.p, l.drift
		return firstMoment(stat.Entropy(l.shares), math.Abs(math.Log(p/(1-p)))*s+s*s/(p*(1-p))+math.Log(l.m+2)/l.m)
	},
	"brier": func(l labels) Null {
		return firstMoment(l.p*(1-l.p), math.Abs(1-2*l.p)*l.drift+square(l.drift)+l.correlation/4)
	},
	"r2": func(l labels) Null {
		// The slack also lets the squared correlation pass, which some libraries call R².
		return Null{slack: l.correlation, depth: 1, power: 1, moment: l.correlation}
	},
	"mse":  func(l labels) Null { return squaredError(l, stat.PopVariance(l.y, nil)) },
	"rmse": func(l labels) Null { return squaredError(l, stat.PopStdDev(l.y, nil)) },
	"mae":  absoluteError,
}

// meanOverClasses is the null of a mean over the classes, from its second moment on test sets that hold them all.
func meanOverClasses(l labels, moment float64) Null {
	return Null{Chance: 1 / l.k, slack: l.absent, depth: 1 / l.k, power: 2, moment: moment + l.absent}
}

// squaredError bounds the mean of max(1 − MSE/variance, 0), where the variance is that of all labels.
// That also bounds the gain in RMSE, as a share of chance.
func squaredError(l labels, chance float64) Null {
	kurtosis := stat.Moment(4, l.y, nil) / square(stat.PopVariance(l.y, nil))
	return firstMoment(chance, chance*(math.Sqrt(max(kurtosis-1, 0)/l.m)/2+1/l.m+l.correlation))
}

// firstMoment is the null of a loss whose positive gains have a mean of at most bound.
func firstMoment(chance, bound float64) Null {
	return Null{Chance: chance, slack: bound, power: 1, moment: bound}
}

func accuracy(l labels) Null {
	p := slices.Max(l.shares)
	excess := max((1-1/l.k)*(1-sum(l.shares, square))/l.m, 1/square(l.m)) // of a test set's commonest class, squared
	variance := l.correlation / 4
	n := Null{Chance: p, slack: math.Sqrt(excess), depth: p, power: 2, moment: excess + variance}
	if l.k == 2 {
		// Always naming one class gains the excess, mixing them has the variance, and no rule has both.
		n.moment = 0
		counts := distuv.Binomial{N: l.m, P: p}
		for count := 0.0; count <= l.m; count++ {
			n.moment += counts.Prob(count) * max(square(count/l.m-p), variance, 1/square(l.m))
		}
	}
	return n
}

// rocAUC halves the variance of the Mann–Whitney statistic, which is symmetric.
// Of several classes it takes the worst against the rest.
func rocAUC(l labels) Null {
	n := Null{Chance: 0.5, depth: 0.5, power: 2}
	for _, p := range l.shares {
		n.moment = max(n.moment, (1+1/l.m)*(l.inverseCount(p)+l.inverseCount(1-p))/24)
	}
	return n
}

func agreement(l labels) Null { return Null{depth: 1, power: 2, moment: l.correlation} }

func absoluteError(l labels) Null {
	y, n := slices.Sorted(slices.Values(l.y)), float64(len(l.y))
	width := 0.0 // ∫ √(F(1 − F)), where F is the labels' distribution function
	for i := 1; i < len(y); i++ {
		below := float64(i) / n
		width += math.Sqrt(below*(1-below)) * (y[i] - y[i-1])
	}
	chance := sum(y, func(v float64) float64 { return math.Abs(v - y[len(y)/2]) }) / n
	moment := square(width)/l.m + stat.PopVariance(y, nil)*l.correlation
	return Null{Chance: chance, slack: width / math.Sqrt(l.m), power: 2, moment: moment}
}

// inverseCount bounds the mean of 1/count, for the count in a test set of a class with share p.
// An absent class adds 0.
func (l labels) inverseCount(p float64) float64 { return min(1/(l.m*p)+3/square(l.m*p), 1) }

// sum is Σ f(v) over the values.
func sum(values []float64, f func(float64) float64) float64 { return floats.Sum(data.Map(values, f)) }

func square(v float64) float64 { return v * v }
