package run

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Refusal is an error with which a subject refused inputs. Messages that differ only in their numbers count as one.
type Refusal struct {
	Message string `json:"message"`
	Count   int    `json:"count"`
}

var numerals = regexp.MustCompile(`[-+]?[\d.]+(e[-+]?\d+)?[, ]*`)

func wording(message string) string { return numerals.ReplaceAllString(message, "#") }

// Merge adds refusals to a list, and puts the commonest first.
func Merge(list []Refusal, more ...Refusal) []Refusal {
	for _, r := range more {
		same := func(other Refusal) bool { return wording(other.Message) == wording(r.Message) }
		if i := slices.IndexFunc(list, same); i >= 0 {
			list[i].Count += r.Count
		} else if len(list) < 20 {
			list = append(list, r)
		}
	}
	slices.SortStableFunc(list, func(a, b Refusal) int { return b.Count - a.Count })
	return list
}

// ordinaryInputs records what became of a law's ordinary cases.
type ordinaryInputs struct {
	drawn         int
	held, refused []size
	smallest      data.Case // of those refused
	message       error
}

// size is what a subject can bound: a number for each of the axes.
type size [3]int

var axes = []string{"features", "rows", "classes"}

func sizeOf(c data.Case) size { return size{c.Width(), rowsOf(c), data.Levels(c.Y)} }

func rowsOf(c data.Case) int { return cmp.Or(c.Rows(), c.M) }

func (o *ordinaryInputs) refuse(c data.Case, err error) {
	if o.refused == nil || rowsOf(c) < rowsOf(o.smallest) {
		o.smallest, o.message = c, err
	}
	o.refused = append(o.refused, sizeOf(c))
}

func (o *ordinaryInputs) tooManyRefused() bool { return 9*len(o.refused) > len(o.held) }

const refusedWith = "with the message\n  "

// explain shows the smallest refused input, and what to do about it.
func (o *ordinaryInputs) explain(s *Prepared) string {
	return fmt.Sprintf("it refuses %d of %d ordinary inputs, "+refusedWith+"%v\non this one, the smallest\n%s\n%s",
		len(o.refused), len(o.refused)+len(o.held), o.message, indent(s.Show(o.smallest)), o.advice(s))
}

// advice is the role's own, or else a bound that would exclude just the refused inputs.
func (o *ordinaryInputs) advice(s *Prepared) string {
	if s.Advice != nil {
		if advice := s.Advice(o.smallest); advice != "" {
			return advice
		}
	}
	if o.held == nil {
		return "If it needs another shape of data, declare min_rows, max_rows, min_features, max_features or max_classes."
	}
	for i, axis := range axes {
		along := func(z size) int { return z[i] }
		held, refused := data.Map(o.held, along), data.Map(o.refused, along)
		if least := slices.Min(held); slices.Max(refused) < least && axis != "classes" {
			return fmt.Sprintf("If that is meant, declare min_%s=%d.", axis, least)
		} else if most := slices.Max(held); slices.Min(refused) > most && (axis != "classes" || s.Classes()) {
			return fmt.Sprintf("If that is meant, declare max_%s=%d.", axis, most)
		}
	}
	return "No bound such as min_rows separates these inputs from those that it takes, so look for a fault."
}
