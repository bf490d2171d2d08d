package theorem

import (
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type subject = run.Typed[run.NoClaim, Oracle]

// Role is that of package exact itself. Its laws are the theorems.
var Role = run.Role[run.NoClaim, Oracle]{
	Name:      "oracle",
	NoColumns: true,
	Laws: data.Map(All, func(t Theorem) run.Law[*subject] {
		return run.Law[*subject]{
			Name: t.Name, Statement: t.Statement, Assumptions: t.Assumptions, Cases: t.Cases,
			Kinds: func(*subject) []gen.Kind { return t.Kinds },
			Check: func(s *subject, c data.Case) error {
				s.Work++
				return run.Recovering(func() error { return t.Check(s.On(c), c) })
			},
		}
	}),
}
