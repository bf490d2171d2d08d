package report

import (
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/docs"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// Laws is the report of "fitcheck laws".
func Laws(laws []props.Law, withProofs bool) *Report {
	type proved struct {
		props.Law
		Proof string `json:"proof,omitempty"`
	}
	var out Report
	all := data.Map(laws, func(law props.Law) proved {
		roles := data.Map(law.Roles, func(role props.Role) string { return string(role) })
		out.addLines(fmt.Sprintf("%s (%s)\n  %s\n  Assumptions: %s", law.Name, strings.Join(roles, ", "),
			law.Statement, law.Assumptions))
		if !withProofs {
			return proved{Law: law}
		}
		proof := docs.Proof(law.Name)
		out.addLines("Proof. " + proof)
		return proved{law, proof}
	})
	out.json = object{{"laws", all}}
	return &out
}
