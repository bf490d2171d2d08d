package function

import (
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// subject is a function as one law sees it.
type subject struct {
	*run.Prepared
	declaration
	on           func(data.Case) call.Function
	seeded       bool // every call starts from one state of the global generator
	answered     bool // with the declared number of values, at least once
	byAppearance bool // results for groups are read in the order in which those first appear, not in that of their codes

	units [][]float64 // the powers of the unit that each result has followed so far
	flaw  string      // the first finding that is only a note
}

type law = run.Law[*subject]

// rows returns those of one part of a case: the first sample, a further one, or the queries.
func rows(c data.Case, part int) data.Case {
	if part == queries {
		return data.Case{X: c.TestX}
	}
	return c.Take(data.Where(len(c.X), func(row int) bool { return c.Y[row] == float64(part) }))
}

// invocation makes the arguments, each a copy. The bytes of the case's seed choose the settings.
func (s *subject) invocation(c data.Case) call.Invocation {
	in := call.Invocation{Settings: s.Settings, Seeded: s.seeded}
	for _, a := range s.arguments {
		X, array := rows(c, a.part).X, call.Array{Type: "float"}
		if a.kind == "features" {
			array.Matrix = data.CloneRows(data.Map(X, func(x []float64) []float64 { return x[len(s.kinds):] }))
		} else if array.Vector = data.Column(X, a.column); discrete(a.kind) {
			array.Type = "label"
		}
		in.Arrays = append(in.Arrays, array)
	}
	for j, setting := range s.Settings {
		in.Choices = append(in.Choices, int(uint8(c.Seed>>(j%8*8)))%len(setting.Values))
	}
	return in
}

func discrete(kind string) bool { return kind == "binary" || kind == "classes" || kind == "groups" }

// show prints a case as the arguments that it makes.
func (s *subject) show(c data.Case) string {
	in := s.invocation(c)
	var lines []string
	for i, a := range in.Arrays {
		lines = append(lines, s.in[i]+" = "+showArray(a))
	}
	for j, setting := range s.Settings {
		lines = append(lines, fmt.Sprint(setting.Name, " = ", setting.Values[in.Choices[j]]))
	}
	return strings.Join(lines, "\n")
}

func showArray(a call.Array) string {
	if a.Matrix == nil {
		return data.ShowAll(a.Vector)
	}
	shown := data.Map(a.Matrix, data.ShowAll)
	if len(shown) > 20 {
		shown = append(shown[:20], fmt.Sprintf("… %d rows in all", len(shown)))
	}
	return fmt.Sprint(shown)
}
