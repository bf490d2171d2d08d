package function

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/invariant"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

const howCompared = "Numbers agree to five digits, or to within what rounding does to them. " +
	"Of random answers, only a difference that repeats counts."

var repeatable = law{
	Name:        "repeatable",
	Statement:   "The same input gives the same answer, whatever was asked in between.",
	Assumptions: "Numbers agree to five digits. In Python and R, the global generator is reset before both calls.",
	Kinds:       usualKinds,
	Cases:       10,
	Check: func(s *subject, c data.Case) error {
		s.seeded = true
		_, _, err := s.compare(change{from: c, once: "in a later call", noExcuse: true,
			cause: "the answer does not repeat: state is kept, or it is drawn from a generator with no seed; " +
				"if that is meant, waive repeatable",
			ask: func() (answer, error) {
				sameShape := s.rewritten(invariant.Other(c, nil), scaling(-1), "numbers")
				for _, other := range []data.Case{sameShape, s.example(dozens, c.Seed)} {
					if _, err := s.ask(other); check.Crashed(err) {
						return nil, err
					}
				}
				return s.ask(c)
			}})
		if f := check.Found(err); f != nil {
			f.Sign = "" // chance is no excuse here
		}
		return err
	},
}

var inputsUntouched = law{
	Name:        "inputs-untouched",
	Statement:   "A function leaves its arguments as they were.",
	Assumptions: "None.",
	Kinds:       usualKinds,
	Cases:       10,
	Check: func(s *subject, c data.Case) error {
		in := s.invocation(c)
		_, err := s.invoke(c, in)
		for i, before := range s.invocation(c).Arrays {
			if after := in.Arrays[i]; !reflect.DeepEqual(after, before) {
				return check.Broken(s.in[i]+" = "+showArray(after)+" after the call", showArray(before),
					"the subject changed its input")
			}
		}
		return err
	},
}

var withinRange = law{
	Name:        "within-range",
	Statement:   "A p-value is from 0 to 1, a standard error is not negative, and an interval's ends are in order.",
	Assumptions: "A number may pass its bound by rounding.",
	Applies:     func(s *subject) bool { return s.gives("p") || s.gives("se") || s.gives("interval") },
	// Tests switch to exact formulas on a few rows, and those go wrong where the rows tie.
	Kinds: func(s *subject) []gen.Kind { return append(usualKinds(s), s.kindsOf(tiny, tiny, tiny)...) },
	Check: func(s *subject, c data.Case) error {
		got, err := s.ask(c)
		for _, v := range got {
			least, most, word := 0.0, math.Inf(1), s.results[v.result].word
			switch {
			case word == "p":
				most = 1
			case v.end == 1:
				least, _ = got.at(place{v.result, v.of, 0})
			case word != "se":
				continue
			}
			if slack := s.Tolerance.Slack(v.number); v.number < least-slack || v.number > most+slack {
				return check.Broken(word+" "+frac.Decimal(v.number), fmt.Sprintf("from %.10g to %v", least, most),
					"a result is outside the range of its kind")
			}
		}
		return err
	},
}

var rowOrder = law{
	Name:        "row-order",
	Statement:   "The order of the rows changes no result, but for the order of those that belong to rows.",
	Assumptions: "The rows are no series, and no draw with a fixed seed goes by their places. " + howCompared,
	Kinds:       usualKinds,
	Cases:       25,
	Check: func(s *subject, c data.Case) error {
		c = s.numbered(c)
		to := invariant.Reordered(c, c.Seed)
		slices.Reverse(to.TestX)
		slices.Reverse(to.TestY)
		return s.holds(change{from: c, to: to, once: "once the rows are reordered",
			cause: "the answer depends on the order of the rows; if that is meant, as in a series or " +
				"in draws with a fixed seed, waive row-order"})
	},
}

var codeNames = law{
	Name:        "code-names",
	Statement:   "Other codes for the classes or the groups change no result, unless that is itself a code.",
	Assumptions: "The classes have no order, and none is the positive one. " + howCompared,
	Applies:     func(s *subject) bool { return s.takes("classes") || s.takes("groups") },
	Kinds: func(s *subject) []gen.Kind {
		return append(usualKinds(s), gen.Degenerate("other codings", s.drawing(dozens)))
	},
	Cases: 24,
	Check: func(s *subject, c data.Case) error {
		c = s.numbered(c)
		to := s.recoded(s.recoded(c, "groups"), "classes")
		before, after := s.codes(c, "classes"), s.codes(to, "classes")
		return s.holds(change{from: c, to: to, once: "once the codes are others",
			cause: "the answer depends on how classes or groups are coded; declare binary if 1 is the positive class, " +
				"and waive code-names if the classes have an order",
			restore: func(got value, want float64) float64 {
				// A predicted class follows its code, and a tie may go to another.
				if slices.Contains(before, want) && slices.Contains(after, got.number) {
					return want
				}
				return got.number
			}})
	},
}

// recoded gives each class or group the code of the next. In a degenerate case it makes up new codes.
func (s *subject) recoded(c data.Case, kind string) data.Case {
	codes := s.codes(c, kind)
	return s.rewritten(c, func(code float64) float64 {
		if c.On == data.Degenerate {
			return 7 + 3*code
		}
		return codes[(slices.Index(codes, code)+1)%len(codes)]
	}, kind)
}

// codes lists the distinct values in the columns of a kind.
func (s *subject) codes(c data.Case, kind string) (all []float64) {
	for j, k := range s.kinds {
		if k == kind {
			all = append(all, data.Column(slices.Concat(c.X, c.TestX), j)...)
		}
	}
	return data.Distinct(all)
}

var askedAlone = law{
	Name:      "asked-alone",
	Statement: "The result for a query or a group is the same alone as among others.",
	Assumptions: "The result for a query or a group borrows nothing from the others, as shrinkage does. " +
		"One that is refused alone is left out. " + howCompared,
	Applies: func(s *subject) bool { return s.gives("per-query") || s.gives("per-group") },
	Kinds:   usualKinds,
	Cases:   10,
	Check: func(s *subject, c data.Case) error {
		c = s.numbered(c)
		return cmp.Or(s.holdsAlone(c, "per-query", func(query float64) data.Case {
			one := c
			one.TestX, one.TestY = c.TestX[int(query):][:1], []float64{query}
			return one
		}), s.holdsAlone(c, "per-group", func(group float64) data.Case {
			return c.Take(data.Where(len(c.X), func(row int) bool { return c.Groups[row] == group || c.Y[row] > 0 }))
		}))
	},
}

// holdsAlone compares the results of one shape with those on cases that have a single query or group.
func (s *subject) holdsAlone(c data.Case, shape string, alone func(owner float64) data.Case) error {
	if !s.gives(shape) {
		return nil
	}
	owners := s.owners(c, shape)
	return s.holds(change{from: c, once: "when that is asked about alone",
		cause: "a result depends on the others that are asked for with it; if that is meant, waive asked-alone",
		ask: func() (answer, error) {
			return invariant.EachAlone(len(owners), func(i int) ([]value, error) {
				one := alone(owners[i])
				if one.On = data.Degenerate; len(one.X) < s.Shape.MinRows {
					return nil, nil
				}
				got, err := s.ask(one)
				if check.Decisive(err) {
					return nil, err
				}
				return data.Filter(got, func(v value) bool { return s.results[v.result].shape == shape }), nil
			})
		}})
}

var zeroWeights = law{
	Name:        "zero-weights",
	Statement:   "A row of weight zero counts as absent.",
	Assumptions: "The result is a function of weighted sums, and each group keeps a row with weight. " + howCompared,
	Applies:     func(s *subject) bool { return s.takes("weights") },
	Kinds: func(s *subject) []gen.Kind {
		return gen.Then(usualKinds(s), func(r *gen.Source, c *data.Case) {
			most := gen.Pick(r, 1.0, 1, 5) // with weights of 0 and 1, a quantile often falls between two rows
			c.Rewrite(s.column("weights"), func(w float64) float64 { return gen.Pick(r, 0.0, 1, 1) * min(w, most) })
			c.Rule = zero
		})
	},
	Cases: 80,
	Check: func(s *subject, c data.Case) error {
		c = s.numbered(c)
		absent := c.Take(invariant.WithoutWeights(s.weights(c)))
		if !slices.Contains(s.weights(c), 0) || !s.fits(absent) || data.Levels(absent.Groups) < data.Levels(c.Groups) {
			return check.ErrSkip
		}
		return s.holds(change{from: absent, to: c, once: "with rows of weight 0",
			cause: "rows of weight 0 change the answer"})
	},
}

// weights gives the rows of further samples the weight 1.
func (s *subject) weights(c data.Case) []float64 {
	weights := data.Column(c.X, s.column("weights"))
	for row, part := range c.Y {
		if part > 0 {
			weights[row] = 1
		}
	}
	return weights
}

var wholeWeights = law{
	Name:      "whole-weights",
	Statement: "In a plain number, a whole weight counts as that many copies of its row.",
	Assumptions: "The weights are counts, and the number is a function of weighted sums and not a test's statistic. " +
		howCompared,
	Applies: func(s *subject) bool { return s.takes("weights") && s.gives("number") && !s.gives("p") },
	Kinds:   usualKinds,
	Cases:   20,
	Check: func(s *subject, c data.Case) error {
		copies := c.Take(invariant.WithoutWeights(s.weights(c)))
		copies.Rewrite(s.column("weights"), func(float64) float64 { return 1 })
		if !s.fits(copies) {
			return check.ErrSkip
		}
		return s.holds(change{from: copies, to: c, only: "number", once: "with weights in place of copies",
			cause: "the weights do not count as copies of their rows; if they are precisions or sampling weights, " +
				"waive whole-weights"})
	},
}

var agreesWithReference = law{
	Name:        "agrees-with-reference",
	Statement:   "A function gives the answers of its reference.",
	Assumptions: "The reference has an answer. " + howCompared,
	Applies:     func(s *subject) bool { return s.Reference != nil },
	Kinds: func(s *subject) []gen.Kind {
		return append(usualKinds(s), gen.Extreme("far offsets", func(r *gen.Source) data.Case {
			return s.rewritten(s.draw(r, dozens), func(v float64) float64 { return v + 1e8 }, "numbers", "positive")
		}))
	},
	Cases: 60,
	Check: func(s *subject, c data.Case) error {
		var f call.Function
		switch adapted := Adapt(s.Claim, s.Reference).(type) {
		case native:
			f = adapted
		case call.Function:
			f = adapted
		default:
			return call.Fault("the reference is no function")
		}
		reference := *s
		reference.on = func(data.Case) call.Function { return f }
		return run.Recovering(func() error {
			if _, err := reference.ask(c); err != nil && !check.Crashed(err) {
				return check.Skip("the reference has no answer: " + err.Error())
			}
			return reference.holds(change{from: c, once: "where the reference differs",
				cause: "the answer is not that of the reference", ask: func() (answer, error) { return s.ask(c) }})
		})
	},
}
