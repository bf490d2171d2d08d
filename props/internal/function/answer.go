package function

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// An answer is all the numbers that one call returns, in order.
type answer []value

type value struct {
	place
	number float64
}

// A place is where a number stands in an answer, in terms that a change to the input leaves as they are.
type place struct {
	result int
	of     float64 // the row, query, group or feature, as it was first numbered
	end    int     // 1 for the high end of an interval
}

// at returns the number at a place, if the answer has one there.
func (a answer) at(p place) (float64, bool) {
	for _, v := range a {
		if v.place == p {
			return v.number, true
		}
	}
	return 0, false
}

func counting(n int) []float64 { return data.Floats(data.UpTo(n)) }

// numbered returns c with each row's number in Time, its group in Groups, and each query's number in TestY.
func (s *subject) numbered(c data.Case) data.Case {
	c.Time, c.TestY = counting(len(c.X)), counting(len(c.TestX))
	if s.takes("groups") {
		c.Groups = data.Column(c.X, s.column("groups"))
	}
	return c
}

// owners lists what a result of that shape has one value for.
func (s *subject) owners(c data.Case, shape string) []float64 {
	if c.Time == nil {
		c = s.numbered(c)
	}
	switch first := rows(c, 0); shape {
	case "per-row":
		return first.Time
	case "per-query":
		return c.TestY
	case "per-feature":
		return counting(c.Width() - len(s.kinds))
	case "per-group":
		if first.Groups == nil {
			return nil
		}
		codes := data.Column(first.X, s.column("groups"))
		starts := data.Map(data.Distinct(codes), func(code float64) int { return slices.Index(codes, code) })
		if s.byAppearance {
			slices.Sort(starts)
		}
		return data.Take(first.Groups, starts)
	}
	return []float64{0}
}

// places lists those of an answer to c, in order.
func (s *subject) places(c data.Case) (all []place) {
	for i, r := range s.results {
		ends := 1
		if r.word == "interval" {
			ends = 2
		}
		for end := range ends {
			for _, owner := range s.owners(c, r.shape) {
				all = append(all, place{i, owner, end})
			}
		}
	}
	return all
}

var errUndefined = errors.New("every number of the answer is NaN or infinite")

func (s *subject) ask(c data.Case) (answer, error) { return s.invoke(c, s.invocation(c)) }

// invoke makes one call, with arguments of the same shape as those of c. An answer with no finite number comes with
// errUndefined, which counts as a refusal.
func (s *subject) invoke(c data.Case, in call.Invocation) (answer, error) {
	returned, err := s.on(c)(in)
	numbers, places := returned.Numbers, s.places(c)
	switch got := fmt.Sprintf("%d numbers, where the declaration makes %d", len(numbers), len(places)); {
	case err != nil && !check.IsNotFinite(err):
		return nil, err
	case len(numbers) == len(places):
		s.answered, err = true, nil
	case c.On != data.Ordinary && c.On != "":
		return nil, errors.New("it returns " + got)
	case s.answered:
		return nil, check.Broken(got, "as many as on other inputs", "there is not one value for each of the declared results")
	case len(numbers) == 0:
		return nil, call.Fault("it returns no number. No declaration fits a result whose length depends on the values")
	default:
		return nil, call.Fault(fmt.Sprintf("its answer has another length than its declaration gives. One that fits is %q, "+
			"unless the length depends on the values, which none can say", join(s.in, s.fitting(c, len(numbers), places))))
	}
	if !slices.ContainsFunc(numbers, data.Finite) {
		err = errUndefined
	}
	return data.Times(len(places), func(i int) value { return value{places[i], numbers[i]} }), err
}

// fitting gives results that make so many numbers. It keeps the declared ones as far as they fit.
func (s *subject) fitting(c data.Case, numbers int, places []place) []string {
	results, declared := s.out, len(places)
	for _, shape := range resultWords[1:5] {
		if n := len(s.owners(c, shape)); n > 1 && numbers%n == 0 && numbers <= 3*n && max(n, declared) > 3 {
			return slices.Repeat([]string{shape}, numbers/n)
		}
	}
	if declared > numbers {
		results = results[:places[numbers].result]
		declared = slices.IndexFunc(places, func(p place) bool { return p.result == len(results) })
	}
	more := slices.Repeat([]string{"number"}, min(numbers-declared, 9))
	if slices.Contains(resultWords[5:], s.results[0].word) { // an estimate comes before its se, interval or p
		return slices.Concat(more, results)
	}
	return slices.Concat(results, more)
}
