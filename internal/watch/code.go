package watch

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/fitcheck/fitcheck/internal/observe"
)

// code is the text of a line in the user's script or notebook, or is empty.
func code(at observe.Place) string {
	text, _ := os.ReadFile(at.File) // a file that is gone has no lines
	source := string(text)
	if strings.HasSuffix(at.File, ".ipynb") {
		source = codeCell(text, at.Cell)
	}
	if lines := strings.Split(source, "\n"); at.Line >= 1 && at.Line <= len(lines) {
		return strings.TrimSpace(lines[at.Line-1])
	}
	return ""
}

// codeCell is the source of a notebook's n-th cell of code, or is empty.
func codeCell(text []byte, n int) string {
	var notebook struct{ Cells []map[string]any }
	_ = json.Unmarshal(text, &notebook) // a broken notebook has no cells
	for _, cell := range notebook.Cells {
		if n -= count(cell["cell_type"] == "code"); n == 0 {
			if lines, isList := cell["source"].([]any); isList {
				return fmt.Sprint(lines...)
			}
			return fmt.Sprint(cell["source"])
		}
	}
	return ""
}
