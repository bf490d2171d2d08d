package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// headRows is how many rows are searched for the separator and the header.
const headRows = 200

// A head is the first rows of a file that hold anything, cut at one separator.
type head struct {
	records []record
	rows    [][]string
}

func readHead(s splitter, start int) head {
	var h head
	var r record
	for ; start < len(s.text) && len(h.rows) < headRows; start = r.end() {
		r, _ = s.split(start, r) // a title need not be valid CSV
		if s.used(r) > 0 {
			h.records, h.rows = append(h.records, slices.Clone(r)), append(h.rows, s.cells(r))
		}
	}
	return h
}

// readHeader finds the separator and the names of the columns, and returns the offset of the rows.
func (t *Table) readHeader() (start int, err error) {
	if t.sep, start = statedSeparator(t.text); start == 0 {
		t.sep = findSeparator(t.text, t.Label)
	}
	h := readHead(t.splitter, start)
	if len(h.rows) == 0 {
		return 0, errors.New("the file is empty")
	}
	if t.NoHeader {
		for j := range t.used(h.records[0]) {
			t.Header = append(t.Header, strconv.Itoa(j+1))
		}
		return start, nil
	}
	at := h.header(t.Label)
	header, line := h.records[at], t.line(h.records[at])
	if _, err := t.split(int(header[0]), nil); err != nil {
		return 0, fmt.Errorf("line %d: %w", line, err)
	}
	if isHeaderless(h.rows[at:], t.Label) {
		return 0, fmt.Errorf("the header is missing: line %d holds values, not names. "+
			"Add one, or give --no-header, which numbers the columns from 1 and takes the last for the label", line)
	}
	if at > 0 {
		t.note("skipped the text above the header on line %d", line)
	}
	t.Header = h.rows[at]
	if t.hasRowNames(h.records[at+1:]) {
		t.Header = slices.Insert(t.Header, 0, "")
		t.note("took the first column for row names")
	}
	return header.end(), nil
}

// hasRowNames reports whether the rows start with a cell that has no heading, as R's write.table has them.
// Between commas that cell could be half a number, so it must be quoted or count the rows, unless wrong ids would
// show the mistake.
func (t *Table) hasRowNames(records []record) bool {
	var names []string
	longest := 0
	for _, r := range records {
		if r.width() <= len(t.Header) {
			return false
		}
		names, longest = append(names, t.cell(r, 0)), max(longest, t.used(r))
	}
	if t.Header[0] == "" || longest != len(t.Header)+1 {
		return false
	}
	if t.text[records[0][0]] == '"' || len(names) >= 5 && countUp(names) {
		return true
	}
	return (t.sep != ',' || t.ByID) && len(names) > 1 && len(data.Set(names)) == len(names)
}

// statedSeparator reads the line "sep=;" that Excel takes as a file's first. Without it, end is 0.
func statedSeparator(text string) (sep byte, end int) {
	end = indexFrom(text, 0, '\n')
	line := strings.Trim(text[:end], "\" \r")
	if len(line) != len("sep=;") || !strings.EqualFold(line[:4], "sep=") {
		return 0, 0
	}
	return line[4], end + 1
}

// findSeparator prefers a separator that sets the label's name apart, then the one that cuts
// most rows. Ties go to the one that has least other use: commas stand in numbers, tabs as padding.
// Spaces stand anywhere, so they must cut every row, and count half.
func findSeparator(text, label string) byte {
	best, most := byte(','), 0
	for _, sep := range []byte(";,\t| ") {
		rows := readHead(splitter{text, sep}, 0).rows
		cut := data.Filter(rows, func(cells []string) bool { return len(cells) > 1 })
		score := 2 * len(cut)
		if slices.ContainsFunc(cut, func(cells []string) bool { return indexOf(cells, label) >= 0 }) {
			score += 4 * headRows
		}
		if sep == ' ' {
			if slices.Contains(data.Map(rows, filled), 1) {
				continue
			}
			score /= 2
		}
		if score > most {
			best, most = sep, score
		}
	}
	return best
}

// header is the index of the row that names the columns; the rows above it are a title. It is the first that
// names the label, and a wide one if there is a choice. If no row names the label, it is the first wide row, whose
// names the error then lists.
func (h head) header(label string) int {
	widths := data.Map(h.rows, filled)
	wide := func(i int) bool { return 2*widths[i] > slices.Max(widths) }
	naming := data.Where(len(widths), func(i int) bool { return indexOf(h.rows[i], label) >= 0 && !h.isData(i) })
	return slices.Concat(data.Filter(naming, wide), naming, data.Where(len(widths), wide))[0]
}

// isData reports whether row i lies in a table that began above it, as "3,y" does under "dose,cured".
func (h head) isData(i int) bool {
	width, numbers := filled(h.rows[i]), slices.ContainsFunc(h.rows[i], isNumber)
	return slices.ContainsFunc(h.rows[:i], func(above []string) bool {
		return filled(above) >= width && (numbers || isNumber(above[0]))
	})
}

// isHeaderless reports whether the first of rows is like those below it: it has numbers over all columns
// of numbers, and over the label a number or a text that comes again.
func isHeaderless(rows [][]string, label string) bool {
	first, below := rows[0], rows[1:]
	recurs := func(j int) bool {
		return slices.ContainsFunc(below, func(cells []string) bool { return j < len(cells) && cells[j] == first[j] })
	}
	numbers, allRecur := data.Filter(first, isNumber), len(first) > 1
	for j, cell := range first {
		hasNumber := func(cells []string) bool { return j < len(cells) && isNumber(cells[j]) }
		if !isNumber(cell) && !IsMissing(cell) && slices.ContainsFunc(below, hasNumber) {
			return false
		}
		allRecur = allRecur && recurs(j)
	}
	at := indexOf(first, label)
	switch {
	case len(numbers) == 0:
		return allRecur && !slices.ContainsFunc(below, func(cells []string) bool { return slices.Equal(cells, first) })
	case (isNumber(label) || label == "y") && at >= 0 && countUp(numbers): // years, or pandas' 0, 1, 2
		return false
	}
	return at < 0 && !countUp(numbers) || at >= 0 && (isNumber(first[at]) || recurs(at))
}

// countUp reports whether cells are whole numbers, each one more than the last.
func countUp(cells []string) bool {
	start, err := strconv.Atoi(cells[0])
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return err == nil
}

// filled counts the cells that hold text. The first always counts, since row names have no heading.
func filled(cells []string) int {
	return 1 + data.Count(cells[1:], func(cell string) bool { return cell != "" })
}

func indexOf(cells []string, name string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) })
}
