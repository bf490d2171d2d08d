// Package report writes results as text, JSON, CSV and JUnit XML.
//
// Each kind of result has one function that walks it, and fills in every format of a [Report] on the way.
package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A Report holds a result in each of the formats that its command offers.
type Report struct {
	blocks []string // of the text, which has an empty line between them
	notes  Notes    // the last block
	json   any
	csv    table
	junit  []junitSuite
}

// Write writes the report as "text", "json", "csv" or "junit".
func (r *Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return writeJSON(w, r.json)
	case "junit":
		return writeJUnit(w, r.junit)
	case "csv":
		return csv.NewWriter(w).WriteAll(data.Map(r.csv, func(row []string) []string {
			return data.Map(row, escapeFormula)
		}))
	}
	_, err := io.WriteString(w, r.text())
	return err
}

func (r *Report) text() string {
	whole := Report{blocks: r.blocks}
	whole.addLines(r.notes...)
	return strings.Join(whole.blocks, "\n")
}

// addLines adds a block to the text, unless there are no lines.
func (r *Report) addLines(lines ...string) {
	if len(lines) > 0 {
		r.blocks = append(r.blocks, SafeLines(strings.Join(lines, "\n"))+"\n")
	}
}

// addTable adds a block of aligned columns to the text.
func (r *Report) addTable(rows table) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(data.Map(row, Safe), "\t")+"\t")
	}
	w.Flush()
	r.blocks = append(r.blocks, trailingSpaces.ReplaceAllString(aligned.String(), ""))
}

var trailingSpaces = regexp.MustCompile(`(?m) +$`)

// Notes are sentences that a reader must know to use the figures.
type Notes []string

// Add appends the notes that are new.
func (n *Notes) Add(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(*n, note) {
			*n = append(*n, note)
		}
	}
}

// A table is rows of cells, for text or CSV.
type table [][]string

// add appends a row, which is padded to the length of the first. A []string gives a cell for each of its elements,
// and any other value gives one cell.
func (t *table) add(values ...any) {
	var row []string
	for _, value := range values {
		cells, ok := value.([]string)
		if !ok {
			cells = []string{fmt.Sprint(value)}
		}
		row = append(row, cells...)
	}
	for *t != nil && len(row) < len((*t)[0]) {
		row = append(row, "")
	}
	*t = append(*t, row)
}

// addSetting appends a row of a heading and a text, unless the text is empty.
func (t *table) addSetting(heading, text string) {
	if text != "" {
		t.add(heading, text)
	}
}

// some lists names, or the first and last of many.
func some(names []string) string {
	const most = 30
	if n := len(names); n > most {
		return fmt.Sprintf("%s, …, %s (%d in all)", strings.Join(names[:most/2], ", "), names[n-1], n)
	}
	return strings.Join(names, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
