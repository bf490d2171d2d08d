package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

var (
	errQuote = errors.New(`a quoted cell does not end with its closing quote; write a quote inside a cell as "", in ` +
		`R by qmethod = "double"`)
	errWide = fmt.Errorf("more than %d columns, which is the limit", maxColumns)
)

// A splitter finds the cells of a text by RFC 4180. Unlike encoding/csv it allows spaces around
// quotes, as people type them, and tells where each cell's bytes end, which a faithful copy needs.
type splitter struct {
	text string // every line ends in LF or CRLF
	sep  byte   // a space stands for any run of spaces
}

// A record is the offsets at which the cells of a row start, and last the one at which the next row does.
type record []uint32

func (r record) width() int { return len(r) - 1 }
func (r record) end() int   { return int(r[len(r)-1]) }

// split reads the record at start into r's storage. Line breaks inside quotes make it span several lines.
func (s splitter) split(start int, r record) (_ record, err error) {
	r = append(r[:0], uint32(start))
	end := indexFrom(s.text, start, '\n')
	for start <= end {
		if r.width() == maxColumns {
			return append(r, uint32(end+1)), errWide
		}
		start = s.skipPadding(start)
		stop := indexFrom(s.text[:end], start, s.sep)
		if start < stop && s.text[start] == '"' {
			if after, ok := s.skipQuoted(start); ok {
				stop = after
			} else {
				err = errQuote
			}
			if stop > end {
				end = indexFrom(s.text, stop, '\n')
			}
		}
		start = stop + 1
		r = append(r, uint32(start))
	}
	return r, err
}

// skipPadding passes the spaces before a cell.
func (s splitter) skipPadding(at int) int {
	for ; at < len(s.text); at++ {
		switch c := s.text[at]; {
		case c == ' ', c == '\t' && s.sep != '\t':
		case c == noBreakSpace[0] && strings.HasPrefix(s.text[at:], noBreakSpace):
			at++
		default:
			return at
		}
	}
	return at
}

const noBreakSpace = "\u00a0"

// skipQuoted finds the separator or line end after the cell whose quote opens at text[open].
func (s splitter) skipQuoted(open int) (stop int, ok bool) {
	closing := indexFrom(s.text, open+1, '"')
	for strings.HasPrefix(s.text[closing:], `""`) {
		closing = indexFrom(s.text, closing+2, '"')
	}
	for stop = closing + 1; stop < len(s.text) && s.text[stop] != s.sep && s.text[stop] != '\n'; stop++ {
		if c := s.text[stop]; c != ' ' && c != '\t' && c != '\r' {
			return 0, false
		}
	}
	return stop, closing < len(s.text)
}

// cell is the text of a record's cell j, without its quotes and the spaces around it.
func (s splitter) cell(r record, j int) string {
	cell := strings.TrimSpace(s.text[r[j] : r[j+1]-1])
	if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		return strings.TrimSpace(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
	}
	return cell
}

func (s splitter) cells(r record) []string {
	return data.Times(r.width(), func(j int) string { return s.cell(r, j) })
}

// used counts a record's cells up to the last that holds anything.
func (s splitter) used(r record) int {
	n := r.width()
	for n > 0 && s.cell(r, n-1) == "" {
		n--
	}
	return n
}

// line is the number of the line on which a record starts.
func (s splitter) line(r record) int { return 1 + strings.Count(s.text[:r[0]], "\n") }

// indexFrom is the index of the first c at or after from, or len(text).
func indexFrom(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

// withLineFeeds turns each CR that ends a line alone into LF. No offset changes.
func withLineFeeds(text string) string {
	if strings.Count(text, "\r") == strings.Count(text, "\r\n") {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
}
