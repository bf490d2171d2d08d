package table

import (
	"slices"
	"strings"
)

// headRows is how many rows are searched for the separator and the header.
const headRows = 200

// A head is the first rows of a file, cut at one separator.
type head [][]string

func readHead(text string, sep byte) head {
	var h head
	for r := range rows(text, sep, 1) {
		cells, _, _ := split(r.text, sep, nil) // a title need not be valid CSV
		if h = append(h, cells); len(h) == headRows {
			break
		}
	}
	return h
}

// statedSeparator reads the line "sep=;" that Excel takes as a file's first.
func statedSeparator(text string) (sep byte, rest string, ok bool) {
	line, rest, _ := strings.Cut(text, "\n")
	line = strings.Trim(line, `" `)
	if len(line) != len("sep=;") || !strings.EqualFold(line[:4], "sep=") {
		return 0, text, false
	}
	return line[4], rest, true
}

// findSeparator prefers a separator that sets the label's name apart, then the one that cuts
// most rows. Ties go to the one that has least other use: commas stand in numbers, tabs as padding.
func findSeparator(text, label string) byte {
	best, most := byte(','), 0
	for _, sep := range []byte(";,\t") {
		cut, named := 0, 0
		for _, cells := range readHead(text, sep) {
			if len(cells) > 1 {
				cut++
				if names(cells, label) {
					named = headRows
				}
			}
		}
		if cut+named > most {
			best, most = sep, cut+named
		}
	}
	return best
}

// header is the index of the row that names the columns; the rows above it are a title.
// If no row names the label, it is the first wide row, whose names the error then lists.
func (h head) header(label string) int {
	widest := 0
	for _, cells := range h {
		widest = max(widest, filled(cells))
	}
	wide := func(cells []string) bool { return 2*filled(cells) > widest }
	narrow := -1
	for i, cells := range h {
		if !names(cells, label) || h.isData(i) {
			continue
		}
		if wide(cells) {
			return i
		}
		if narrow < 0 {
			narrow = i
		}
	}
	if narrow >= 0 {
		return narrow
	}
	return slices.IndexFunc(h, wide)
}

// isData reports whether row i lies in a table that began above it, as "3,y" does under "dose,cured".
func (h head) isData(i int) bool {
	width, numbers := filled(h[i]), slices.ContainsFunc(h[i], isNumber)
	return slices.ContainsFunc(h[:i], func(above []string) bool {
		return filled(above) >= width && (numbers || isNumber(above[0]))
	})
}

// filled counts the cells that hold text. The first always counts, since row names have no heading.
func filled(cells []string) int {
	n := 1
	for _, cell := range cells[1:] {
		if cell != "" {
			n++
		}
	}
	return n
}

func names(cells []string, name string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) })
}
