package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fitcheck/fitcheck/props"
)

// Laws writes a list of laws as "text" or "json".
func Laws(w io.Writer, format string, laws []props.Law) error {
	if format == "json" {
		return JSON(w, object{{"laws", laws}})
	}
	var p page
	for _, law := range laws {
		roles := make([]string, len(law.Roles))
		for i, role := range law.Roles {
			roles[i] = string(role)
		}
		p.blocks = append(p.blocks, fmt.Sprintf("%s (%s)\n  %s\n  Assumptions: %s\n", law.Name, strings.Join(roles, ", "), law.Statement, law.Assumptions))
	}
	return p.write(w)
}
