package interval

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Ends are those of an interval under one convention, or after one known slip.
type Ends struct {
	Name      string
	Low, High float64
}

func (e Ends) String() string { return fmt.Sprintf("[%.7g, %.7g]", e.Low, e.High) }

// Distance is how far the worse end of e is from that of other.
func (e Ends) Distance(other Ends) float64 {
	return max(math.Abs(e.Low-other.Low), math.Abs(e.High-other.High))
}

// missed returns the finding that got differs from the nearest right interval.
func missed(claim string, got Ends, right []Ends, slips ...string) error {
	want := check.Nearest(right, got.Distance)
	miss := &check.Finding{
		Got: "the interval " + got.String(), Want: want.String(),
		Miss: fmt.Sprintf("%.2g at one end", got.Distance(want)), Slips: slips,
		Cause: "the ends are not those of the " + claim + " interval",
	}
	if want.Name != "" {
		miss.Want += check.Under(want.Name)
	}
	return miss
}

// SampleFormula gives an interval from two or more values under each convention, and after each known slip.
type SampleFormula = func(values []float64, level float64) (right, slips []Ends)

// T is mean ± t·s/√n, where s has the divisor n − 1.
func T(values []float64, level float64) (right, slips []Ends) {
	n := float64(len(values))
	t := func(freedom, p float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(p) }
	return aroundMean(values, tabulated("t", t(n-1, (1+level)/2)),
		quantile{oneSided, t(n-1, level)},
		quantile{"z stands in place of t", normalQuantiles(level)[0].value},
		quantile{"t has n degrees of freedom, not n − 1", t(n, (1+level)/2)})
}

// Normal is mean ± z·s/√n.
func Normal(values []float64, level float64) (right, slips []Ends) {
	return aroundMean(values, normalQuantiles(level), quantile{oneSided, distuv.UnitNormal.Quantile(level)})
}

const oneSided = "the quantile is the one-sided one"

func aroundMean(values []float64, accepted []quantile, wrong ...quantile) (right, slips []Ends) {
	n := float64(len(values))
	mean, variance := frac.Moments(frac.Each(values))
	around := func(q quantile) Ends {
		radius := q.value * math.Sqrt(frac.Float(variance)/(n-1))
		return Ends{q.name, frac.Float(mean) - radius, frac.Float(mean) + radius}
	}
	wrong = append(wrong,
		quantile{"the variance has the divisor n, not n − 1", accepted[0].value * math.Sqrt((n-1)/n)},
		quantile{
			"the standard deviation is not divided by √n: this is the spread of the values, " +
				"not an interval for their mean", accepted[0].value * math.Sqrt(n),
		})
	return data.Map(accepted, around), data.Map(wrong, around)
}

// quantilePlaces place the quantile p among n sorted values, counted from 1. The rules are the nine of Hyndman and Fan,
// scipy's default, the four that round the seventh, and one for bootstraps.
func quantilePlaces(n, p float64) []quantile {
	np, h := n*p, (n-1)*p
	normal, z := math.Floor((n+1)*p), distuv.UnitNormal.Quantile
	if k := normal; 1 <= k && k < n { // as in Davison and Hinkley, and R's boot.ci
		normal += (z(p) - z(k/(n+1))) / (z((k+1)/(n+1)) - z(k/(n+1)))
	}
	return []quantile{
		{"quantiles of type 7", h + 1},
		{"quantiles of type 1", math.Ceil(np)},
		{"quantiles of type 2", (math.Ceil(np) + math.Floor(np) + 1) / 2},
		{"quantiles of type 3", math.RoundToEven(np)},
		{"quantiles of type 4", np},
		{"quantiles of type 5", np + 0.5},
		{"quantiles of type 6", np + p},
		{"quantiles of type 8", np + (p+1)/3},
		{"quantiles of type 9", np + p/4 + 0.375},
		{"Cunnane's quantiles", np + p/5 + 0.4},
		{"the lower value", math.Floor(h) + 1},
		{"the higher value", math.Ceil(h) + 1},
		{"the nearest value", math.RoundToEven(h) + 1},
		{"the midpoint", (math.Floor(h)+math.Ceil(h))/2 + 1},
		{"type 6 on the normal scale", normal},
	}
}

// Percentile runs between the quantiles (1 ∓ level)/2, by any standard rule.
// Where a rule jumps, rounding may take either side.
func Percentile(values []float64, level float64) (right, slips []Ends) {
	sorted, n := slices.Sorted(slices.Values(values)), float64(len(values))
	at := func(place quantile) float64 {
		i, part := math.Modf(min(max(place.value, 1), n) - 1)
		return sorted[int(i)] + part*(sorted[int(math.Ceil(i+part))]-sorted[int(i)])
	}
	between := func(low, high float64) (byRule []Ends) {
		highs := quantilePlaces(n, high)
		for i, place := range quantilePlaces(n, low) {
			byRule = append(byRule, Ends{place.name, at(place), at(highs[i])})
		}
		return byRule
	}
	near := func(p float64) []float64 { return []float64{p, p - 1e-13, p + 1e-13, math.Round(p*1e9) / 1e9} }
	for _, low := range near((1 - level) / 2) {
		for _, high := range near((1 + level) / 2) {
			right = append(right, between(low, high)...)
		}
	}
	slips = between(1-level, level)
	for i := range slips {
		slips[i].Name = "each tail has 1 − level, not half of it"
	}
	return right, slips
}
