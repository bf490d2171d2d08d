//go:build unix

package main

import (
	"encoding/json"
	"fmt"
)

// leaksRows time the audit of an honest script beside one plain run of it. The target is 4 times as long at most.
func leaksRows() (rows []row) {
	const script = "internal/qa/bench/train.py"
	for _, s := range sizes {
		var report struct{ Runs int }
		var audit figure
		ours := func() figure {
			audit = best(func() {
				output, _ := execute("", fitcheck(), "leaks", "--format=json", "--", python, script, s.file("lda"))
				must(0, json.Unmarshal([]byte(output), &report))
			})
			return audit
		}
		theirs := func() figure {
			plain := command(python, script, s.file("lda"))
			plain.note = fmt.Sprintf("; the audit made %d runs, in %.1f times as long",
				report.Runs, audit.seconds/plain.seconds)
			return plain
		}
		rows = append(rows, row{fmt.Sprint("leaks ", s), ours, theirs, "one plain run", 0.25})
	}
	return rows
}
