package table

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"
)

var (
	errQuote = errors.New(`a quoted cell does not end with its closing quote; write a quote inside a cell as ""`)
	errWide  = fmt.Errorf("more than %d columns, which is the limit", maxColumns)
)

// A row is one record. Line breaks inside quotes make it span several lines.
type row struct {
	text string
	line int
}

// rows yields the records of text that hold anything, numbering lines from first.
func rows(text string, sep byte, first int) iter.Seq[row] {
	return func(yield func(row) bool) {
		var cells []string
		padding := func(c rune) bool { return c == rune(sep) || c == '"' || unicode.IsSpace(c) }
		for line := first; text != ""; line++ {
			r := row{text[:indexFrom(text, 0, '\n')], line}
			empty := strings.TrimLeftFunc(r.text, padding) == ""
			if quotes := strings.Count(r.text, `"`); quotes%2 == 1 || quotes > 0 && empty {
				var size int
				cells, size, _ = split(text, sep, cells[:0]) // the row's reader reports the error
				r.text, empty = text[:size], len(trimEmpty(cells)) == 0
				line += strings.Count(r.text, "\n")
			}
			text = text[min(len(r.text)+1, len(text)):]
			if !empty && !yield(r) {
				return
			}
		}
	}
}

// split appends the cells of text's first record to cells, and returns the record's length.
// It reads RFC 4180 but, unlike encoding/csv, allows spaces around quotes and copies nothing.
func split(text string, sep byte, cells []string) (_ []string, size int, err error) {
	end := indexFrom(text, 0, '\n')
	for start := 0; start <= end; {
		if len(cells) == maxColumns {
			return cells, end, errWide
		}
		stop := indexFrom(text[:end], start, sep)
		cell := strings.TrimSpace(text[start:stop])
		if strings.HasPrefix(cell, `"`) {
			if inner, after, ok := unquote(text, indexFrom(text, start, '"'), sep); ok {
				cell, stop = inner, after
			} else {
				err = errQuote
			}
			if stop > end {
				end = indexFrom(text, stop, '\n')
			}
		}
		cells = append(cells, cell)
		start = stop + 1
	}
	return cells, end, err
}

// unquote reads the cell that opens at text[open], and finds the separator or line end after it.
func unquote(text string, open int, sep byte) (cell string, stop int, ok bool) {
	closing := indexFrom(text, open+1, '"')
	for strings.HasPrefix(text[closing:], `""`) {
		closing = indexFrom(text, closing+2, '"')
	}
	for stop = closing + 1; stop < len(text) && text[stop] != sep && text[stop] != '\n'; stop++ {
		if text[stop] != ' ' && text[stop] != '\t' {
			return "", 0, false
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(text[open+1:closing], `""`, `"`)), stop, closing < len(text)
}

// indexFrom is the index of the first c at or after from, or len(text).
func indexFrom(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

// trimEmpty drops the empty cells at the end of a row.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
