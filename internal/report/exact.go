package report

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
)

// Exact is the report of "fitcheck exact".
type Exact struct {
	Population Source
	Studies    []Study // by learner, then by n
	PerInput   bool    // show the decomposition at each x
}

// A Study is the result for one learner at one sample size.
type Study struct {
	Learner string
	N       int
	Notes   []string // what a reader must know to use the figures
	*exact.Result
}

func (s Study) fields() []field {
	fields := []field{{"apparent", s.Apparent}, {"risk", s.Risk}, {"optimism", s.Optimism}}
	if s.Decomposition != nil {
		fields = append(fields, termFields(s.Decomposition.Terms)...)
	}
	return fields
}

func termFields(t exact.Terms) []field {
	return []field{{"noise", t.Noise}, {"bias2", t.Bias2}, {"variance", t.Variance}}
}

func estimateFields(e exact.Estimate) []field {
	return []field{{"mean", e.Mean}, {"bias", e.Bias}, {"variance", e.Variance}, {"mse", e.MSE}}
}

func inputFields(at exact.InputTerms) []field {
	return append([]field{
		exactly("probability", at.Probability), exactly("mean_label", at.MeanLabel), {"mean_prediction", at.MeanPrediction},
	}, termFields(at.Terms)...)
}

func outcomeFields(o exact.Outcome) []field {
	return []field{exactly("apparent", o.Apparent), exactly("risk", o.Risk), exactly("probability", o.Probability)}
}

// refusal is the probability of a refusal as a field, or no field if it is zero.
func refusal(probability *big.Rat) []field {
	if probability == nil || probability.Sign() == 0 {
		return nil
	}
	return []field{exactly("refused", probability)}
}

func (r Exact) inputs(s Study) []exact.InputTerms {
	if !r.PerInput || s.Decomposition == nil {
		return nil
	}
	return s.Decomposition.At
}

func fractions(x []*big.Rat) []string {
	texts := make([]string, len(x))
	for j, v := range x {
		texts[j] = v.RatString()
	}
	return texts
}

// MarshalJSON keeps every fraction whole.
func (r Exact) MarshalJSON() ([]byte, error) {
	results := make([]object, len(r.Studies))
	for i, s := range r.Studies {
		estimators := object{}
		for _, e := range s.Estimates {
			estimators = append(estimators, member{e.Estimator, members(append(estimateFields(e), refusal(e.Refused)...)...)})
		}
		result := slices.Concat(
			object{{"learner", s.Learner}, {"n", s.N}, {"method", s.Method}},
			members(append(s.fields(), refusal(s.Refused)...)...),
			object{{"estimators", estimators}},
		)
		var inputs, joint []object
		for _, at := range r.inputs(s) {
			inputs = append(inputs, append(object{{"x", fractions(at.X)}}, members(inputFields(at)...)...))
		}
		for _, o := range s.Joint {
			joint = append(joint, members(outcomeFields(o)...))
		}
		results[i] = slices.Concat(result, optional("per_x", inputs), optional("joint", joint), optional("notes", s.Notes))
	}
	return json.Marshal(object{{"population", r.Population}, {"results", results}})
}

func optional[T any](key string, values []T) object {
	if len(values) == 0 {
		return nil
	}
	return object{{key, values}}
}

// records gives a row to each figure.
func (r Exact) records() [][]string {
	records := [][]string{{"learner", "n", "method", "figure", "at", "value", "exact"}}
	for _, s := range r.Studies {
		study := []string{s.Learner, strconv.Itoa(s.N), s.Method}
		add := func(prefix, at string, fields []field) {
			for _, f := range fields {
				records = append(records, slices.Concat(study, []string{prefix + f.name, at}, f.cells()))
			}
		}
		add("", "", append(s.fields(), refusal(s.Refused)...))
		for _, e := range s.Estimates {
			add(e.Estimator+".", "", append(estimateFields(e), refusal(e.Refused)...))
		}
		for _, at := range r.inputs(s) {
			add("per_x.", "x="+strings.Join(fractions(at.X), " "), inputFields(at))
		}
		for _, o := range s.Joint {
			add("joint.", fmt.Sprintf("apparent=%s risk=%s", o.Apparent.RatString(), o.Risk.RatString()), []field{exactly("probability", o.Probability)})
		}
		for _, note := range s.Notes {
			records = append(records, slices.Concat(study, []string{"note", "", "", note}))
		}
	}
	return records
}

// A grid is a text table about studies.
type grid struct {
	about   []string // the headings between n and the figures
	entries []entry
}

// An entry is one row of a grid.
type entry struct {
	Study
	about  []string
	fields []field
	remark string
}

func (g *grid) add(s Study, fields []field, remark string, about ...string) {
	g.entries = append(g.entries, entry{s, about, fields, remark})
}

// write shows decimals in all rows of one n if any has a long fraction, so that they can be compared.
func (g *grid) write(p *page) {
	if g.entries == nil {
		return
	}
	long := map[int]bool{}
	for _, e := range g.entries {
		long[e.N] = long[e.N] || anyLong(e.fields)
	}
	widest := slices.MaxFunc(g.entries, func(a, b entry) int { return len(a.fields) - len(b.fields) })
	rows := [][]string{slices.Concat([]string{"learner", "n"}, g.about, headings(widest.fields))}
	for _, e := range g.entries {
		rows = append(rows, slices.Concat([]string{e.Learner, strconv.Itoa(e.N)}, e.about, p.figures(e.fields, long[e.N]), []string{e.remark}))
	}
	p.table(rows)
}

func (r Exact) text(p *page) {
	p.table(r.Population.lines("population"))
	studies, estimates, inputs, joint := grid{about: []string{"method"}}, grid{about: []string{"estimator"}}, grid{about: []string{"x"}}, grid{}
	for _, s := range r.Studies {
		s.footnotes(p)
		studies.add(s, s.fields(), "", s.Method)
		for _, e := range s.Estimates {
			estimates.add(s, estimateFields(e), s.rank(e), e.Estimator)
		}
		for _, at := range r.inputs(s) {
			inputs.add(s, inputFields(at), "", strings.Join(fractions(at.X), " "))
		}
		for _, o := range s.Joint {
			joint.add(s, outcomeFields(o), "")
		}
	}
	for _, g := range []grid{studies, estimates, inputs, joint} {
		g.write(p)
	}
	p.foot()
}

// rank marks the estimator that no other of several is proven to beat.
func (s Study) rank(e exact.Estimate) string {
	beaten := slices.ContainsFunc(s.Estimates, func(other exact.Estimate) bool {
		return e.MSE.Low == nil || other.MSE.High != nil && other.MSE.High.Cmp(e.MSE.Low) < 0
	})
	if beaten || len(s.Estimates) == 1 {
		return ""
	}
	return "<- least mse"
}

func (s Study) footnotes(p *page) {
	for _, note := range s.Notes {
		p.note(s.Learner + ": " + note)
	}
	for _, f := range refusal(s.Refused) {
		p.note(fmt.Sprintf("%s refuses a sample of %d with probability %s; its figures are conditional on a sample that it accepts.",
			s.Learner, s.N, probability(f.Low)))
	}
	for _, e := range s.Estimates {
		for _, f := range refusal(e.Refused) {
			p.note(fmt.Sprintf("%s at n = %d: refusals leave %s undefined with probability %s; its figures are conditional on the contrary.",
				s.Learner, s.N, e.Estimator, probability(f.Low)))
		}
	}
}

// probability gives the fraction wherever it fits in a sentence.
func probability(r *big.Rat) string {
	switch {
	case short(r):
		return r.RatString()
	case r.Denom().BitLen() <= 64:
		return r.RatString() + " (" + decimal(r) + ")"
	}
	return decimal(r)
}
