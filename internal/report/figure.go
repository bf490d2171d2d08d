package report

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
)

// A figure is an exact, bounded or simulated number, in each form that a report may give it.
type figure struct {
	name     string
	value    float64  // NaN if it is undefined
	json     any      // a fraction, {"low", "high"}, {"value", "stderr"} or null
	csv      []string // the nearest float64, and then the fraction, its bounds or its standard error
	text     string
	textNote string // explains the text, if that is not the whole fraction
	fraction string // set if it is short enough for a table
}

func undefined(name string) figure {
	return figure{name: name, value: math.NaN(), csv: []string{"", ""}, text: "undefined"}
}

func exactly(name string, r *big.Rat) figure { return bounded(name, exact.Figure{Low: r, High: r}) }

func bounded(name string, bounds exact.Figure) figure {
	low, high, value := bounds.Low, bounds.High, bounds.Float64()
	if low == nil {
		return undefined(name)
	}
	f := figure{
		name: name, value: value, json: object{{"low", low}, {"high", high}},
		csv: []string{fmt.Sprint(value), bounds.String()}, text: decimal(low),
	}
	if math.IsInf(value, 0) {
		f.csv[0] = f.text
	}
	switch {
	case bounds.Exact():
		f.json, f.textNote = low, "Decimals are rounded to 6 digits; --format json gives the whole fractions."
		if short(low) {
			f.fraction = low.RatString()
		}
	case f.text == decimal(high):
		f.text = "~" + f.text
		f.textNote = "~ marks a figure that is not exact: its proven bounds agree to the digits shown."
	default:
		f.text = fmt.Sprintf("[%s, %s]", outward(low, -1), outward(high, +1))
		f.textNote = "[low, high] are proven bounds on a figure whose fraction is too long to compute."
	}
	return f
}

// simulated writes its text to the second digit of the standard error.
func simulated(name string, estimate estimators.Figure) figure {
	value, stdErr := estimate.Value, estimate.StdErr
	if !data.Finite(value) {
		return undefined(name)
	}
	members := object{{"value", value}, {"stderr", stdErr}}
	f := figure{name: name, value: value, json: members, csv: []string{fmt.Sprint(value), fmt.Sprint(stdErr)}}
	switch places := 1 - math.Floor(math.Log10(stdErr)); {
	case !data.Finite(stdErr):
		members[1].value, f.csv[1], f.text = nil, "", fmt.Sprintf("%.4g ± ?", value)
		f.textNote = "± ? marks a figure that is defined on too few samples to have a standard error."
	case stdErr == 0:
		f.text = fmt.Sprintf("%.6g", value)
	case -3 <= places && places <= 8:
		f.text = fmt.Sprintf("%.*f ± %.[1]*[3]f", max(int(places), 0), value, stdErr)
	default:
		f.text = fmt.Sprintf("%.4g ± %.2g", value, stdErr)
	}
	return f
}

// Figures are the figures of one row of a report.
type Figures []figure

// Value returns the named figure as a float64, or NaN if there is none.
func (figures Figures) Value(name string) float64 {
	for _, f := range figures {
		if f.name == name {
			return f.value
		}
	}
	return math.NaN()
}

func (figures Figures) members() object {
	return data.Map(figures, func(f figure) member { return member{f.name, f.json} })
}

// needDecimals reports whether some figure has a fraction that is too long for a table, or only bounds.
func (figures Figures) needDecimals() bool {
	return slices.ContainsFunc(figures, func(f figure) bool { return f.textNote != "" && f.fraction == "" })
}

// cell returns a figure for a text table, as a decimal if decimals is set or its fraction is long.
func (r *Report) cell(f figure, decimals bool) string {
	if f.fraction != "" && !decimals {
		return f.fraction
	}
	if f.textNote != "" {
		r.notes.Add(f.textNote)
	}
	return f.text
}

func short(r *big.Rat) bool { return r.Denom().BitLen() <= 12 && r.Num().BitLen() <= 20 }

// decimal rounds to six significant digits, also past the range of float64.
func decimal(r *big.Rat) string { return new(big.Float).SetPrec(64).SetRat(r).Text('g', 6) }

// outward is a decimal on the given side of r. It first steps further than rounding can bring it back.
func outward(r *big.Rat, side int64) string {
	step := new(big.Rat).Mul(new(big.Rat).Abs(r), big.NewRat(side, 190_000))
	return decimal(step.Add(step, r))
}

// inSentence gives the fraction wherever it fits in a sentence.
func inSentence(r *big.Rat) string {
	switch {
	case short(r):
		return r.RatString()
	case r.Denom().BitLen() <= 64:
		return r.RatString() + " (" + decimal(r) + ")"
	}
	return decimal(r)
}

// plain writes a number as a user would type it: as a decimal if that is exact, and otherwise as a fraction.
func plain(r *big.Rat) string {
	if places, exact := r.FloatPrec(); exact {
		return r.FloatString(places)
	}
	return r.RatString()
}
