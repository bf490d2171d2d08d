package report

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Safe returns s as one line that is harmless to print on a terminal. Control
// characters, marks that reorder text and invalid UTF-8 become Go escapes.
func Safe(s string) string {
	quoted := strconv.QuoteToGraphic(s)
	return unquote.Replace(quoted[1 : len(quoted)-1])
}

var unquote = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

// SafeLines is [Safe] for text that keeps its line breaks and its indentation.
func SafeLines(s string) string {
	return strings.Join(data.Map(strings.Split(strings.ReplaceAll(s, "\t", "    "), "\n"), Safe), "\n")
}

// escapeFormula is [Safe] for CSV. It also keeps a spreadsheet from running the cell as a formula.
func escapeFormula(cell string) string {
	cell = Safe(cell)
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 && !negativeNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

var negativeNumber = regexp.MustCompile(`^-([\d/]*|[\d.]+(e[-+]?\d+)?|Inf)$`)
