package function

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// The laws of this file call the function on every sample of a small population, so their figures are exact.
// A sound method can be far off on one odd population, so a law fails only if it does on a second one too.

// A distribution is that of a function's answer over all samples of one population.
type distribution struct {
	samples       int
	answers       []answer // of the samples that are not refused
	probabilities []float64
	limit         answer // on a large sample in the population's own proportions
}

// A statistic is a number that is read from an answer.
type statistic = func(answer) float64

// number reads the first number of a result, or of its high end.
func number(result, end int) statistic {
	return func(a answer) float64 {
		v, _ := a.at(place{result, 0, end})
		return v
	}
}

// moments returns the mean and the variance of a statistic, given that the sample is answered.
func (d *distribution) moments(f statistic) (mean, variance float64) {
	return stat.PopMeanVariance(data.Map(d.answers, f), d.probabilities)
}

// chance is the probability that a sample is answered, and its answer is as described.
func (d *distribution) chance(is func(answer) bool) (p float64) {
	for i, a := range d.answers {
		if is(a) {
			p += d.probabilities[i]
		}
	}
	return p
}

// A figure is what a law has worked out over the samples of one population.
type figure struct {
	text, want string
	off        bool // by more than the subject is allowed
}

// allowed returns the one of two limits that the subject is held to.
func (s *subject) allowed(usual, strict float64) float64 {
	if s.Strict {
		return strict
	}
	return usual
}

// A measure works out a figure for result i. It returns nil if the population does not suit.
type measure func(p population, d *distribution, i int) *figure

// bySampling makes a law on the result of the given name.
func bySampling(word, cause string, m measure, l law) law {
	l.Assumptions += " The function ignores the order of the rows, and suits data with many ties."
	l.Applies = func(s *subject) bool {
		return s.gives(word) && (word == "p" || !slices.Contains(words("per-row per-group se"), s.results[0].word))
	}
	// There is a case for each of the first few values of the settings.
	l.Cases, l.Kinds = 1, func(s *subject) []gen.Kind {
		values := 1
		for _, setting := range s.Settings {
			values = min(max(values, len(setting.Values)), 3)
		}
		return data.Times(values, func(i int) gen.Kind {
			return gen.Ordinary("every sample", func(*gen.Source) data.Case {
				return data.Case{Rule: ownSamples, Seed: uint64(i) * 0x0101010101010101}
			})
		})
	}
	l.Check = func(s *subject, c data.Case) error { return s.judgeSampling(c, word, cause, m) }
	return l
}

// judgeSampling returns a finding if the figure is far off on two populations, and notes the figure that decided.
// Groups may be the arms of a comparison or clusters, so both readings are tried, and either can pass.
func (s *subject) judgeSampling(c data.Case, word, cause string, m measure) (finding error) {
	s.Note = cmp.Or(s.Note, "not checked, since no small population suits this function")
	for _, clusters := range slices.Compact([]bool{false, s.takes("groups")}) {
		var first *check.Finding
		for _, p := range s.populations(c, word == "p", clusters) {
			d, err := p.everySample()
			if err != nil {
				return err
			} else if d == nil {
				continue
			}
			f, confirms := m(p, d, s.find(word)), first != nil
			if f == nil {
				continue
			}
			s.Note = fmt.Sprintf("%s over all %d samples of %s rows", f.text, d.samples,
				strings.Join(data.Map(p.n, strconv.Itoa), " and "))
			if !confirms {
				first = check.Broken(s.Note, f.want, cause)
				first.Input = "each row is drawn from these\n" + s.show(p.inProportion(1))
			}
			if !f.off {
				return nil
			}
			if confirms || s.Strict {
				finding, s.Note = first, first.Got
				break
			} else if finding == nil { // that is no pass, even if no other population suits
				finding = check.CannotTell("it has " + first.Got + ", and no second population suits it to confirm that")
			}
		}
	}
	return finding
}

var coverage = bySampling("interval", "the interval holds the true value too seldom, or is far too wide",
	func(p population, d *distribution, i int) *figure {
		low, high, estimate := number(i, 0), number(i, 1), number(0, 0)
		if i == 0 {
			estimate = func(a answer) float64 { return (low(a) + high(a)) / 2 }
		}
		missed := func(truth float64) float64 {
			return d.chance(func(a answer) bool { return low(a) > truth+1e-9 || high(a) < truth-1e-9 })
		}
		centre, spread := d.moments(estimate)
		covered, level := 1-min(missed(estimate(d.limit)), missed(centre)), p.level(i)
		width, _ := d.moments(func(a answer) float64 { return high(a) - low(a) })
		excess := width / (2 * distuv.UnitNormal.Quantile((1+level)/2) * math.Sqrt(spread))
		if data.Finite(excess) && excess > 3 && p.results[0].word != "per-query" { // that may be for a fresh label
			text := fmt.Sprintf("a mean width of %.3g times what the level needs", excess)
			return &figure{text, "about 1; for a worst-case bound, waive sampling-coverage", true}
		}
		return &figure{
			fmt.Sprintf("coverage %.3f at the level %v", covered, level),
			fmt.Sprintf("about %v; declare another level as in interval:0.9", level),
			covered < level-p.allowed(0.15, 1e-9),
		}
	}, law{
		Name: "sampling-coverage",
		Statement: "Over every sample of a small population, an interval holds the true value at most 0.15 less often " +
			"than its level says, or for a strict subject no less often. " +
			"It is at most three times as wide as a normal estimate would need.",
		Assumptions: "The true value is the first result on the population, or its mean over samples. " +
			"The interval is not a worst-case bound.",
	})

// level is an interval's declared level, unless a setting that is named for it gives another.
func (p population) level(interval int) float64 {
	in := p.invocation(data.Case{Seed: p.seed})
	for j, setting := range p.Settings {
		level, err := strconv.ParseFloat(fmt.Sprint(setting.Values[in.Choices[j]]), 64)
		if err == nil && level < 1 && (strings.Contains(setting.Name, "level") || strings.HasPrefix(setting.Name, "conf")) {
			return level
		}
	}
	return p.results[interval].level
}

var size = bySampling("p", "the test rejects too often where there is nothing to find",
	func(p population, d *distribution, i int) *figure {
		const alpha = 0.05
		pValue := number(i, 0)
		if pValue(d.limit) < 0.2 {
			return nil // the population is not one of this test's null hypothesis
		}
		size := d.chance(func(a answer) bool { return pValue(a) <= alpha })
		return &figure{
			fmt.Sprintf("size %.3f at α = %v", size, alpha), "at most about α", size > alpha*p.allowed(2, 1),
		}
	}, law{
		Name: "sampling-size",
		Statement: "Over every sample of a small population with nothing to find, a test rejects at α = 0.05 with " +
			"probability at most 2α, or for a strict subject at most α.",
		Assumptions: "On a large sample in the population's own proportions, the p-value is at least 0.2. " +
			"Otherwise the size is reported as not checked.",
	})

var standardError = bySampling("se", "the standard error is not the spread of the estimate",
	func(p population, d *distribution, i int) *figure {
		_, spread := d.moments(number(0, 0))
		if spread < 1e-12 {
			return nil
		}
		square, _ := d.moments(func(a answer) float64 { return math.Pow(number(i, 0)(a), 2) })
		ratio := square / spread
		return &figure{
			fmt.Sprintf("a mean se² of %.3g times the true variance", ratio), "about 1",
			max(ratio, 1/ratio) > p.allowed(2.5, 1+p.Tolerance.Margin(1e-6)),
		}
	}, law{
		Name: "sampling-variance",
		Statement: "Over every sample of a small population, the mean square of a standard error is within a factor " +
			"of 2.5 of the first result's variance, or for a strict subject equal to it.",
		Assumptions: "The first result varies, and is a smooth function of the sample.",
	})
