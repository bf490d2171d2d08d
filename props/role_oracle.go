package props

import (
	"reflect"

	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/theorem"
)

// RoleOracle is the role of the [Oracle].
const RoleOracle Role = "oracle"

// Oracle is package exact, the subject of the theorems.
func Oracle() Subject { return Subject{Name: "exact", Role: RoleOracle, Func: theorem.Exact} }

var oracleRole = role{
	name:      RoleOracle,
	signature: reflect.TypeFor[theorem.Oracle](),
	rowless:   true,
	laws: data.Map(theorem.All, func(t theorem.Theorem) law {
		return law{
			name: t.Name, statement: t.Statement, assumptions: t.Assumptions, cases: t.Cases,
			kinds: func(*subject) []gen.Kind { return t.Kinds },
			check: plain(func(s *subject, c data.Case) (err error) {
				defer func() {
					if p := recover(); p != nil {
						err = panicked(p)
					}
				}()
				s.work++
				return t.Check(s.Func.(theorem.Oracle), c)
			}),
		}
	}),
}
