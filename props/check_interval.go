package props

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact"
)

// endTolerance leaves room for an end that was found by iteration.
const endTolerance = 1e-6

func drawLevel(t *rapid.T) float64 { return pick(t, 0.95, 0.9, 0.99, 0.8, 0.5, 0.999) }

// counts favour no errors and all errors, where formulas have their edges.
func counts(s Subject) Inputs {
	count := func(rows span, errors func(t *rapid.T, m int) int) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			m := s.Shape.rows(rows).draw(t)
			return Case{M: m, Errors: errors(t, m), Level: drawLevel(t)}
		}
	}
	some := func(t *rapid.T, m int) int { return even(t).IntN(m + 1) }
	edge := func(t *rapid.T, m int) int { return pick(t, 0, m, 1, m-1) }
	large := span{100_000, 3_000_000}
	if s.kind() == "clopper-pearson" {
		large = span{1030, 1300} // past the largest binomial coefficient in float64; exact tails cost m²
	}
	return kinds(count(span{1, 12}, some), count(span{1, 40}, edge), count(span{13, 60}, some), count(span{170, 300}, some), count(span{1, 300}, edge), count(large, some))
}

// exactInterval is the claimed interval under one convention.
type exactInterval struct {
	convention string
	covers     exact.Interval
}

func exactIntervals(claim string, level float64) []exactInterval {
	// The constructors refuse only levels and quantiles that the generators never draw.
	if claim == "clopper-pearson" {
		covers, _ := exact.ClopperPearson(rat(level))
		return []exactInterval{{"", covers}}
	}
	build := map[string]func(*big.Rat) (exact.Interval, error){"wald": exact.Wald, "wilson": exact.Wilson}[claim]
	z := distuv.UnitNormal.Quantile((1 + level) / 2)
	var all []exactInterval
	for i, z := range []float64{z, math.Round(z*1e3) / 1e3, math.Round(z*1e4) / 1e4} {
		covers, _ := build(rat(z))
		rounded := map[bool]string{true: ", z from a table"}[i > 0]
		if claim == "wilson" {
			all = append(all, exactInterval{strings.TrimPrefix(rounded, ", "), covers})
			continue
		}
		clipped := func(k, m int, p *big.Rat) bool { return p.Sign() >= 0 && p.Cmp(whole(1)) <= 0 && covers(k, m, p) }
		all = append(all, exactInterval{"clipped to [0, 1]" + rounded, clipped}, exactInterval{"not clipped" + rounded, covers})
	}
	return all
}

// endsAt reports whether the interval's end in a direction, −1 or +1, is at the given place.
// The interval holds k/m, so it is enough to test a point on each side of the end.
func (iv exactInterval) endsAt(c Case, direction, end float64) bool {
	rate := big.NewRat(int64(c.Errors), int64(c.M))
	inside, outside := rat(end-direction*endTolerance), rat(end+direction*endTolerance)
	beyond := func(p *big.Rat) bool { return float64(p.Cmp(rate)) == direction }
	return beyond(outside) && !iv.covers(c.Errors, c.M, outside) && (!beyond(inside) || iv.covers(c.Errors, c.M, inside))
}

// end finds an end by bisection, to show in a finding.
func (iv exactInterval) end(c Case, direction float64) float64 {
	inside := float64(c.Errors) / float64(c.M)
	for step := 2.0; step > 1e-9; step /= 2 {
		if iv.covers(c.Errors, c.M, rat(inside+direction*step)) {
			inside += direction * step
		}
	}
	return inside
}

func intervalFormula(s Subject, c Case) ([]string, error) {
	low, high, err := s.Func.(IntervalFunc)(c.Errors, c.M, c.Level)
	if err != nil {
		return nil, err
	}
	var matched []string
	intervals := exactIntervals(s.Claim, c.Level)
	for _, iv := range intervals {
		if iv.endsAt(c, -1, low) && iv.endsAt(c, +1, high) {
			matched = append(matched, iv.convention)
		}
	}
	if matched == nil {
		return nil, &Finding{
			Got:   fmt.Sprintf("[%.7g, %.7g]", low, high),
			Want:  fmt.Sprintf("[%.7f, %.7f]", intervals[0].end(c, -1), intervals[0].end(c, +1)),
			Cause: "the ends are not those of the " + s.Claim + " interval",
		}
	}
	return matched, nil
}

// coverages pair a test size with a true error rate, Seed/101.
func coverages(s Subject) Inputs {
	return kinds(func(t *rapid.T) Case {
		return Case{M: s.Shape.rows(span{1, 30}).draw(t), Level: drawLevel(t), Seed: rapid.Uint64Range(1, 100).Draw(t, "rate")}
	})
}

func intervalCoverage(s Subject, c Case) error {
	p := big.NewRat(int64(c.Seed), 101)
	covered := make([]bool, c.M+1)
	for k := range covered {
		low, high, err := s.Func.(IntervalFunc)(k, c.M, c.Level)
		if err != nil {
			return err
		}
		if min(math.Abs(low-float(p)), math.Abs(high-float(p))) <= endTolerance {
			return ErrSkip
		}
		covered[k] = low < float(p) && float(p) < high
	}
	got, err := exact.Coverage(func(k, _ int, _ *big.Rat) bool { return covered[k] }, c.M, p)
	if err != nil {
		return ErrSkip
	}
	var first *big.Rat
	for _, iv := range exactIntervals(s.Claim, c.Level) {
		want, _ := exact.Coverage(iv.covers, c.M, p)
		if got.Cmp(want) == 0 {
			return nil
		}
		first = cmp.Or(first, want)
	}
	return &Finding{
		Input: fmt.Sprintf("m = %d   level = %v   true error rate = %s", c.M, c.Level, p.RatString()),
		Got:   "coverage " + fraction(got),
		Want:  fraction(first),
		Cause: "the interval does not hold the true rate as often as the " + s.Claim + " interval does",
	}
}
