// Package table reads a CSV file, as people save it, into labelled rows of numbers.
// It drops and guesses nothing silently: what it skips is in [Table.Notes], and an
// error names the line, the column and the cause. See docs/files.md.
package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on a file.
const (
	maxBytes     = 1 << 30
	maxRows      = 20_000_000
	maxColumns   = 100_000
	maxFloats    = 200_000_000 // cells read as float64
	maxFractions = 2_000_000   // cells read as fractions
	maxDigits    = 400         // characters in a number
)

// Spec says which columns to read. Names match in any letter case.
type Spec struct {
	Label    string
	Features []string // nil for all other named columns
	Ignore   []string // columns that are no features
	Weight   string   // optional
	Group    string   // optional
	Decimal  string   // "point" or "comma"; anything else leaves it to the file
}

// Table is a file whose header has been read.
type Table struct {
	Spec           // with the names as the header spells them
	Name  string   // of the file
	Notes []string // what was skipped, in words

	sep           byte
	header        []string
	rows          []row
	features      []int // column indices
	label         int
	weight, group int // −1 if none
}

// Open reads the file at path, or standard input if path is "-".
func Open(path string, spec Spec) (*Table, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return read(file, info.Size(), file.Name(), spec)
}

// read is Open for a stream of about size bytes.
func read(r io.Reader, size int64, name string, spec Spec) (*Table, error) {
	tooLarge := fmt.Errorf("%s: larger than the limit of %d GiB", name, maxBytes>>30)
	if size > maxBytes {
		return nil, tooLarge
	}
	var text strings.Builder
	text.Grow(int(size))
	decoded := transform.NewReader(bufio.NewReaderSize(r, 64<<10), unicode.BOMOverride(transform.Nop))
	if _, err := io.Copy(&text, io.LimitReader(decoded, maxBytes+1)); err != nil {
		return nil, err
	}
	if text.Len() > maxBytes {
		return nil, tooLarge
	}
	t := &Table{Spec: spec, Name: name}
	if err := t.cut(text.String()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := t.choose(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// cut finds the separator, the header and the rows.
func (t *Table) cut(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("not a text file, since it holds a zero byte; save it as CSV in UTF-8")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	sep, text, stated := statedSeparator(text)
	first := 2
	if !stated {
		sep, first = findSeparator(text, t.Label), 1
	}
	t.sep, t.rows = sep, make([]row, 0, min(strings.Count(text, "\n"), maxRows)+1)
	for r := range rows(text, sep, first) {
		if t.rows = append(t.rows, r); len(t.rows) > maxRows {
			return fmt.Errorf("more than %d rows, which is the limit", maxRows)
		}
	}
	if len(t.rows) == 0 {
		return errors.New("the file is empty")
	}
	at := readHead(text, sep).header(t.Label)
	header := t.rows[at]
	if at > 0 {
		t.note("skipped the text above the header on line %d", header.line)
	}
	cells, _, err := split(header.text, sep, nil)
	if err != nil {
		return fmt.Errorf("line %d: %w", header.line, err)
	}
	if t.header, t.rows = cells, t.rows[at+1:]; len(t.rows) == 0 {
		return fmt.Errorf("no rows below the header on line %d", header.line)
	}
	t.markRowNames()
	return nil
}

// markRowNames gives a column of row names an empty heading, where it has none or a made-up one.
func (t *Table) markRowNames() {
	cells, _, _ := split(t.rows[0].text, t.sep, nil)
	switch {
	case t.header[0] == "Unnamed: 0": // pandas, after reading back its own index
		t.header[0] = ""
	case t.header[0] != "" && len(trimEmpty(cells)) == len(t.header)+1 && t.rows[0].text[0] == '"': // R's write.table
		t.header = slices.Insert(t.header, 0, "")
	default:
		return
	}
	t.note("took the first column for row names")
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, t.Name+": "+fmt.Sprintf(format, args...))
}

func (t *Table) errorAt(line, column int, err error) error {
	return fmt.Errorf("%s: line %d, column %d (%s): %w", t.Name, line, column+1, clip(t.header[column]), err)
}

// clip shortens a user's text for a message.
func clip(s string) string {
	if short := fmt.Sprintf("%.40s", s); short != s {
		return short + "…"
	}
	return s
}

func quote(s string) string { return strconv.Quote(clip(s)) }
