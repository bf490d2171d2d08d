package function

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// aFeature is the Rule of a case in which the last feature changes its unit. The Rate of any case is the factor.
const aFeature = "a feature"

// powers are the units that a result is tried for.
var powers = []float64{0, 1, 2, -1, -2, 3, 4, 0.5}

var units = law{
	Name: "units",
	Statement: "When the numbers change their unit, a result of the unit ^d changes by its d-th power. " +
		"A p-value has no unit, nor that of a feature.",
	Assumptions: "The function holds no constant that has the unit, so a test is against 0 or another argument. " +
		"A test with features has no penalty or distance that mixes their units. " + howCompared,
	Kinds: unitChanges,
	Cases: 48,
	Check: checkUnits,
}

// unitKind returns the kind of argument whose unit the results follow, or "". Unless a unit is declared, only numbers
// are taken to have one: counts are positive too.
func (s *subject) unitKind() string {
	if i := slices.IndexFunc(measured, s.takes); i == 0 || i > 0 && strings.Contains(s.Claim, "^") {
		return measured[i]
	}
	return ""
}

func unitChanges(s *subject) (kinds []gen.Kind) {
	scaled := func(t table, rule string, factors ...float64) gen.Draw {
		return gen.Edited(s.drawing(t), func(r *gen.Source, c *data.Case) {
			c.Rule, c.Rate = rule, gen.Pick(r, factors...)
			if offset := float64(r.IntN(20)); c.Rate == 0.1 { // which tenths round up varies with their size
				c.Move(s.column(s.unitKind()), 1, offset)
			}
		})
	}
	least := 0x1p-20
	if s.takes("features") {
		least = 0x1p-8 // a tree does not split where the variance is near that of rounding at 1
	}
	if s.unitKind() != "" {
		kinds = append(kinds,
			gen.Ordinary("other units", scaled(dozens, "", 0x1p-4, 4, 256)),
			gen.Ordinary("other units, and many ties", scaled(ties, "", 0x1p-4, 4, 256)),
			gen.Degenerate("ties in tenths", scaled(ties, "", 0.1)),
			gen.Extreme("very large or small units", scaled(dozens, "", least, 0x1p20)))
	}
	if s.gives("p") && s.takes("features") {
		kinds = append(kinds,
			gen.Ordinary("a feature in other units", scaled(dozens, aFeature, 0x1p-4, 256)),
			gen.Extreme("a feature in very large or small units", scaled(dozens, aFeature, 0x1p-30, 0x1p30)))
	}
	return kinds
}

func checkUnits(s *subject, c data.Case) error {
	if c.Rate <= 0 {
		return check.ErrSkip
	}
	s.seeded = true
	assumed := slices.Clone(s.results) // whose units convert the answer back
	ch := change{
		from: c, to: s.rewritten(c, scaling(c.Rate), s.unitKind()),
		once: fmt.Sprintf("once the unit changes by the factor %v and the result is converted back", c.Rate),
		cause: "the answer depends on the unit in a way that is not declared; if a setting or a constant " +
			"in the function has the unit, waive units",
		restore: func(got value, want float64) float64 {
			if d := assumed[got.result].power; !math.IsNaN(d) {
				return got.number / math.Pow(c.Rate, d)
			}
			return want
		},
	}
	switch {
	case c.Rule == aFeature:
		ch.to, ch.only, ch.cause = c.Clone(), "p", "a p-value depends on a feature's unit"
		ch.to.Rewrite(c.Width()-1, scaling(c.Rate))
	case c.Rate == 0.1: // here rounding is what is being tried
		ch.noExcuse, ch.cause = true, "the answer changes when the numbers are tenths, as when ties are lost to rounding"
		if s.takes("features") { // a fit may break a tie among its choices either way
			ch.only = "p"
		}
	}
	want, got, err := s.compare(ch)
	switch {
	case err == nil && ch.noExcuse:
		return s.noteUnlessStrict(s.constantInTenths(c))
	case got == nil || c.Rule == aFeature || ch.noExcuse:
		return err
	}
	// Each result is then tried in each unit, to tell the author which it has.
	seen := data.Times(len(s.results), func(i int) []float64 {
		return data.Filter(powers, func(d float64) bool {
			assumed[i].power = d
			return s.differ(ch, want, data.Filter(got, func(v value) bool { return v.result == i }), nil) == nil
		})
	})
	if f, text := check.Found(err), s.withUnits(seen); f != nil && text != "" {
		advised, _ := parse(text)
		if assumed = advised.results; s.differ(ch, want, got, nil) == nil {
			f.Slips = []string{fmt.Sprintf("the unit is not the declared one; if that is meant, declare %q", text)}
		}
	}
	if c.On != data.Extreme {
		for i, before := range s.units {
			seen[i] = data.Filter(seen[i], func(d float64) bool { return slices.Contains(before, d) })
		}
		s.units, s.Note = seen, s.flaw
		if text := s.withUnits(seen); text != "" {
			s.Note = strings.TrimSuffix(fmt.Sprintf("the units are those of %q; %s", text, s.flaw), "; ")
		}
	}
	return err
}

// constantInTenths finds an answer that is made of rounding errors: one for values that are all 0.1, from a function
// that has none where they are all 1.
func (s *subject) constantInTenths(c data.Case) error {
	askOn := func(v float64) (answer, error) {
		return s.ask(s.rewritten(c, func(float64) float64 { return v }, s.unitKind()))
	}
	if _, err := askOn(1); err == nil || check.Crashed(err) {
		return err
	}
	if got, err := askOn(0.1); err == nil {
		return check.Broken(frac.Decimal(got[0].number)+" where all values are 0.1", "no answer, as where all are 1",
			"rounding hides that the values are constant")
	}
	return nil
}

// withUnits is the declaration with each unit that is the only one possible, or "" if that changes nothing.
func (s *subject) withUnits(possible [][]float64) (declared string) {
	out := slices.Clone(s.out)
	for i, r := range s.results {
		if d := possible[i]; len(d) == 1 && d[0] != r.power && r.word != "p" {
			word, _, _ := strings.Cut(out[i], "^")
			out[i] = fmt.Sprint(word, "^", d[0])
			declared = join(s.in, out)
		}
	}
	return declared
}
