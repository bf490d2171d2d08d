// Package function has the role of any function. Its author says only what kind each argument and result is, and the
// laws are those that hold whatever the formula.
package function

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type typed = run.Typed[declaration, call.Function]

// Role is the role function.
var Role = run.Role[declaration, call.Function]{
	Name:      "function",
	Arguments: []call.Argument{{Name: "what it declares"}},
	Parse:     parse,
	Options:   []string{"settings", "reference", "waive", "strict"},
	NoColumns: true,
	Laws: run.Via(asSubject, repeatable, inputsUntouched, withinRange, rowOrder, codeNames, askedAlone, zeroWeights,
		wholeWeights, units,
		agreesWithReference, settingsMatter, everythingMatters, smallIntegers, coverage, size, standardError),
	Complete: complete,
}

func asSubject(t *typed) *subject {
	return &subject{Prepared: t.Prepared, declaration: t.Meaning, on: t.On}
}

func complete(t *typed) error {
	_, t.Meaning.inGo = t.Func.(native)
	s := asSubject(t)
	s.Signature.Arguments = []call.Argument{{Of: func(c data.Case) any { return s.invocation(c) }}}
	s.Fits, s.Show, s.Advice = s.fits, s.show, s.advice
	if s.Reference == nil {
		s.Unchecked = []string{"no formula was checked; a reference would do that"}
	}
	for _, setting := range s.Settings {
		if len(setting.Values) == 0 {
			return fmt.Errorf("the setting %s needs a value", setting.Name)
		}
	}
	return nil
}

// advice looks for a declaration, near to the subject's, whose inputs it takes.
func (s *subject) advice(data.Case) string {
	in := slices.Clip(s.in)
	tries := [][]string{in[:len(in)-1], append(in, "numbers"), append(in, "weights")}
	for _, word := range words("positive probabilities binary classes numbers features groups") {
		for i := range in {
			one := slices.Clone(in)
			one[i] = word
			all := words(strings.ReplaceAll(strings.Join(in, " "), in[i], word))
			tries = append(tries, one, all)
		}
	}
	for _, try := range tries {
		text, other, err := join(try, s.out), *s, error(nil)
		other.declaration, err = parse(text)
		for seed := uint64(0); err == nil && seed < 10; seed++ {
			_, err = other.ask(other.example(usual[seed%2], seed))
		}
		if err == nil && !slices.Equal(try, in) {
			return fmt.Sprintf("It takes the inputs of the declaration %q.", text)
		}
	}
	return "If it needs another shape of data, declare min_rows, max_rows, min_features, max_features or max_classes."
}
