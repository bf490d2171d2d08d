package function

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// seedOnly is the kind of case for a law that draws samples of its own.
func seedOnly(*subject) []gen.Kind {
	draw := func(r *gen.Source) data.Case { return data.Case{Rule: ownSamples, Seed: r.Uint64()} }
	return []gen.Kind{gen.Ordinary(ownSamples, draw)}
}

// An effect is an edit of the arguments that must change some result, on one of so many samples.
type effect struct {
	edit       func(*rand.Rand, call.Invocation)
	tries      int
	tables     []table // give the samples in turn
	got, cause string  // of the finding if it does not
}

// shows returns a finding unless the effect shows, or an error if the subject refuses nine in ten of the samples.
func (s *subject) shows(seed uint64, e effect) (refusal error) {
	r, answered := rand.New(rand.NewPCG(seed, 2)), 0
	s.seeded = true
	for i := range e.tries {
		c := s.example(e.tables[i%len(e.tables)], r.Uint64())
		c.On = data.Degenerate // so that an edit which costs a group is a refusal
		edited := s.invocation(c)
		e.edit(r, edited)
		before, err1 := s.ask(c)
		after, err2 := s.invoke(c, edited)
		switch err := cmp.Or(err1, err2); {
		case check.Decisive(err):
			return err
		case err != nil:
			refusal = err
		case !slices.EqualFunc(before, after, unchanged):
			return nil
		default:
			answered++
		}
	}
	if 10*answered < e.tries {
		_, err := s.ask(s.example(dozens, seed)) // here a wrong count of results is a fault, and no refusal
		return cmp.Or(err, refusal)
	}
	return &check.Finding{
		Input: fmt.Sprint(e.tries, " samples, each before and after a change"),
		Got:   e.got, Want: "another answer on some sample", Cause: e.cause,
	}
}

func unchanged(a, b value) bool {
	return cmp.Compare(a.number, b.number) == 0 || math.Abs(a.number-b.number) <= 1e-12*(1+math.Abs(a.number))
}

// varies reports whether a setting is more than a fixed argument.
func varies(setting call.Setting) bool { return len(setting.Values) > 1 }

var settingsMatter = law{
	Name:        "settings-matter",
	Statement:   "Every setting changes some result.",
	Assumptions: "Its values differ enough to show on 40 samples of up to 300 rows.",
	Applies:     func(s *subject) bool { return slices.ContainsFunc(s.Settings, varies) },
	Kinds:       seedOnly,
	Cases:       1,
	Check: func(s *subject, c data.Case) (err error) {
		for j, setting := range s.Settings {
			if n := len(setting.Values); err == nil && varies(setting) {
				err = s.shows(c.Seed, effect{
					func(r *rand.Rand, in call.Invocation) { in.Choices[j] = (in.Choices[j] + 1 + r.IntN(n-1)) % n },
					40, usual, fmt.Sprintf("the same answer whichever of %v the setting %s is", setting.Values, setting.Name),
					"a setting has no effect",
				})
			}
		}
		return err
	},
}

// noteUnlessStrict lets a finding fail only a strict subject. For any other, the first one becomes a note.
func (s *subject) noteUnlessStrict(err error) error {
	if s.Strict || check.Crashed(err) {
		return err
	}
	if f := check.Found(err); f != nil && s.flaw == "" {
		s.flaw = fmt.Sprintf("%s: got %s, want %s", f.Cause, f.Got, f.Want)
		s.Note = s.flaw
	}
	return nil
}

var everythingMatters = law{
	Name:      "everything-matters",
	Statement: "Each argument, the first row and the last row change some result.",
	Assumptions: "The change shows on one of 200 small samples. " +
		"Weights that have no effect fail any subject. Anything else fails only a strict one, and is otherwise a note.",
	Kinds: seedOnly,
	Cases: 1,
	Check: func(s *subject, c data.Case) (first error) {
		for i, word := range s.in {
			err := s.shows(c.Seed, replacing(fmt.Sprintf("argument %d (%s)", i+1, word), []int{i}, 0, 1, 2))
			if word == "weights" && check.Decisive(err) {
				return err
			}
			first = cmp.Or(first, err)
		}
		paired := data.Where(len(s.in), func(i int) bool { return s.arguments[i].part == 0 })
		return s.noteUnlessStrict(cmp.Or(first,
			s.shows(c.Seed, replacing("the first row", paired, 0)), s.shows(c.Seed, replacing("the last row", paired, -1))))
	},
}

// replacing is the effect of giving some rows of some arguments the values of other rows. Row −1 is the last.
func replacing(what string, arguments []int, rows ...int) effect {
	edit := func(r *rand.Rand, in call.Invocation) {
		for _, a := range data.Take(in.Arrays, arguments) {
			for _, row := range rows {
				if n := len(a.Vector) + len(a.Matrix); a.Matrix != nil {
					copy(a.Matrix[(row+n)%n], a.Matrix[r.IntN(n)])
				} else {
					a.Vector[(row+n)%n] = a.Vector[r.IntN(n)]
				}
			}
		}
	}
	return effect{
		edit, 200, []table{small, small, small, dozens}, "the same answer whatever " + what + " holds",
		"part of the input has no effect",
	}
}

var smallIntegers = law{
	Name:      "small-integers",
	Statement: "Whole numbers give the same answer in a small integer type as in float64.",
	Assumptions: "The language has such types: uint8 and int32 in Python, and integer in R." +
		" It fails only a strict subject, and is otherwise a note.",
	Applies: func(s *subject) bool { return !s.inGo },
	Kinds: func(s *subject) []gen.Kind {
		whole := func(name string, most float64) gen.Kind {
			return gen.Ordinary(name, func(r *gen.Source) data.Case {
				return s.rewritten(s.draw(r, sorted), func(v float64) float64 { return math.Round(most * (v + 6) / 23) },
					measured...)
			})
		}
		return []gen.Kind{whole("uint8", 250), whole("int32", 200_000)}
	},
	Cases: 6,
	Check: func(s *subject, c data.Case) error {
		s.seeded = true
		if _, _, err := s.compare(change{from: c, to: c, noExcuse: true}); check.Found(err) != nil {
			return s.noteUnlessStrict(check.ErrSkip) // the answer is random
		}
		in, most := s.invocation(c), map[string]float64{"uint8": math.MaxUint8, "int32": math.MaxInt32}[c.Kind]
		for i, a := range in.Arrays {
			values := slices.Concat(append(a.Matrix, a.Vector)...)
			if data.Multiples(values, 1) && slices.Min(values) >= 0 && slices.Max(values) <= most {
				in.Arrays[i].Type = c.Kind
			}
		}
		_, _, err := s.compare(change{from: c, once: "with the arguments as " + c.Kind, noExcuse: true,
			digits: 4, // a library may work in float32 or float16 on such input
			cause:  "small integers give another answer", ask: func() (answer, error) { return s.invoke(c, in) }})
		return s.noteUnlessStrict(err)
	},
}
