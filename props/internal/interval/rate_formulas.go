package interval

import (
	"math"
	"math/big"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Rate is an interval for an error rate, under one convention.
type Rate struct {
	Convention string
	Covers     exact.Interval
}

// RateFormula lists an interval's conventions at a level, which must lie between 0 and 1.
type RateFormula = func(level float64) []Rate

// quantile is a critical value, as computed or as a table prints it.
type quantile struct {
	name  string
	value float64
}

func tabulated(name string, v float64) []quantile {
	rounded := name + " from a table"
	return []quantile{{"unrounded " + name, v}, {rounded, math.Round(v*1e3) / 1e3}, {rounded, math.Round(v*1e4) / 1e4}}
}

func normalQuantiles(level float64) []quantile {
	return tabulated("z", distuv.UnitNormal.Quantile((1+level)/2))
}

// Wald may be clipped to [0, 1].
func Wald(level float64) (all []Rate) {
	for _, z := range normalQuantiles(level) {
		covers, _ := exact.Wald(frac.Of(z.value))
		clipped := func(k, m int, p *big.Rat) bool { return p.Sign() >= 0 && p.Cmp(frac.Int(1)) <= 0 && covers(k, m, p) }
		all = append(all, Rate{"clipped to [0, 1], " + z.name, clipped}, Rate{"not clipped, " + z.name, covers})
	}
	return all
}

// Wilson is the score interval.
func Wilson(level float64) (all []Rate) {
	for _, z := range normalQuantiles(level) {
		covers, _ := exact.Wilson(frac.Of(z.value))
		all = append(all, Rate{z.name, covers})
	}
	// Agresti and Coull's repair: with one error, or all but one, the outer end is the Poisson bound.
	return append(all, Rate{"a Poisson bound at one error", func(k, m int, p *big.Rat) bool {
		edge := -math.Log(level) / float64(m)
		switch side := p.Cmp(big.NewRat(int64(k), int64(m))); {
		case k == 1 && side < 0:
			return frac.Float(p) >= edge
		case k == m-1 && side > 0:
			return frac.Float(p) <= 1-edge
		}
		return all[0].Covers(k, m, p)
	}})
}

// ClopperPearson inverts the binomial tails.
func ClopperPearson(level float64) []Rate {
	covers, _ := exact.ClopperPearson(frac.Of(level))
	return []Rate{{"", covers}}
}

// Has reports whether the ends for k errors in m are within the margin of those given. The interval holds k/m, so it is
// enough to test a point on each side of an end.
func (r Rate) Has(ends Ends, k, m int, margin float64) bool {
	rate := big.NewRat(int64(k), int64(m))
	endsAt := func(place float64, direction int) bool {
		step := float64(direction) * margin
		inside, outside := frac.Of(place-step), frac.Of(place+step)
		return outside.Cmp(rate) == direction && !r.Covers(k, m, outside) &&
			(inside.Cmp(rate) != direction || r.Covers(k, m, inside))
	}
	return endsAt(ends.Low, -1) && endsAt(ends.High, +1)
}

// Ends finds both ends by bisection, to show in a finding.
func (r Rate) Ends(k, m int) Ends {
	end := func(step float64) float64 {
		place := float64(k) / float64(m)
		for ; math.Abs(step) > 1e-9; step /= 2 {
			if r.Covers(k, m, frac.Of(place+step)) {
				place += step
			}
		}
		return place
	}
	return Ends{r.Convention, end(-2), end(2)}
}
