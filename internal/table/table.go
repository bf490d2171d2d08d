// Package table reads a CSV file, as people save it, into cells or into labelled rows of numbers,
// and writes copies of it in which chosen cells differ.
// It drops and guesses nothing silently: what it skips is in [Table.Notes], and an
// error names the line, the column and the cause. See docs/files.md.
package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fitcheck/fitcheck/internal/data"
)

// The limits on a file.
const (
	maxBytes     = 1 << 30
	maxRows      = 20_000_000
	maxColumns   = 100_000
	maxCells     = 200_000_000
	maxFractions = 2_000_000 // cells read as fractions
	maxDigits    = 400       // characters in a number
	maxFloat     = 1e100     // the size of a number that package estimators takes
)

// DefaultLabel is the column to predict unless the user names another.
const DefaultLabel = "y"

// Spec says which columns to read. Names match in any letter case.
type Spec struct {
	Label    string
	Features []string // nil for all other named columns but row numbers
	Ignore   []string // columns that are no features
	Weight   string   // optional
	Group    string   // optional
	Decimal  string   // "point" or "comma"; anything else leaves it to the file
	Impute   bool     // Floats reads a missing feature as NaN
	NoHeader bool     // the columns are named 1, 2, …, and DefaultLabel means the last
	ByID     bool     // Label names a column of ids, which the caller finds and checks, so no column is chosen
}

// Table is a file that has been cut into cells. Rows and columns count from 0, and rows start
// below the header. Several goroutines may read cells and write copies at once.
type Table struct {
	Spec            // with the names as the header spells them
	Name   string   // of the file
	Header []string // "" for a column without a name
	Notes  []string // what was skipped, in words

	splitter
	magic         string           // the file's first three bytes
	original      string           // the text with its own line ends
	records       []uint32         // those of all rows, each as wide as Header
	byName        map[string][]int // the columns of each name in lower case
	features      []int            // column indices
	label         int
	weight, group int // if Spec names them
}

// Rows is the number of rows that hold anything.
func (t *Table) Rows() int { return len(t.records) / (len(t.Header) + 1) }

// Cell is the text in row i and column j, without its quotes and the spaces around it.
func (t *Table) Cell(i, j int) string { return t.cell(t.record(i), j) }

// Column returns the cells of column j.
func (t *Table) Column(j int) []string {
	return data.Times(t.Rows(), func(i int) string { return t.Cell(i, j) })
}

func (t *Table) record(i int) record {
	size := len(t.Header) + 1
	return t.records[i*size : (i+1)*size]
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
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, _ := buffered.Peek(3) // a shorter file has no rows
	if spec.Decimal != "point" && spec.Decimal != "comma" {
		spec.Decimal = ""
	}
	t := &Table{Spec: spec, Name: name, magic: string(magic)}
	decoded := transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	if _, err := io.Copy(&text, io.LimitReader(decoded, maxBytes+1)); err != nil {
		return nil, err
	}
	if text.Len() > maxBytes {
		return nil, tooLarge
	}
	if err := t.cut(text.String()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// cut finds the header, the rows and the columns of the Spec.
func (t *Table) cut(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("not a text file, since it holds a zero byte; save it as CSV in UTF-8")
	}
	t.original, t.text = text, withLineFeeds(text)
	start, err := t.readHeader()
	if err != nil {
		return err
	}
	if err := t.readRecords(start); err != nil {
		return err
	}
	if t.Rows() == 0 {
		return fmt.Errorf("no rows below the header on line %d", t.line(record{uint32(start - 1)}))
	}
	if t.ByID {
		return nil
	}
	return t.choose()
}

// readRecords cuts the rows, which must reach the last named column and hold nothing past the header.
func (t *Table) readRecords(start int) error {
	headed := len(t.Header)
	for t.Header[len(t.Header)-1] == "" {
		t.Header = t.Header[:len(t.Header)-1]
	}
	width := len(t.Header)
	t.records = make([]uint32, 0, min((strings.Count(t.text, "\n")+1)*(width+1), len(t.text), maxCells))
	unnamed := -1 // a column that has values and no name
	var r record
	for rows := 0; start < len(t.text); start = r.end() {
		var err error
		r, err = t.split(start, r)
		used := t.used(r)
		switch {
		case err != nil:
			return fmt.Errorf("line %d: %w", t.line(r), err)
		case used == 0:
			continue
		case r.width() < width:
			return fmt.Errorf("line %d, column %d (%s): the row ends after %d of the header's %d columns",
				t.line(r), r.width()+1, clip(t.Header[r.width()]), r.width(), width)
		case used > headed:
			return fmt.Errorf("line %d, column %d: the row has %d cells, but the header has %d columns; quote any cell "+
				"that holds %q",
				t.line(r), headed+1, used, headed, t.sep)
		case rows == maxRows || rows*width > maxCells:
			return fmt.Errorf("more than %d rows or %d cells, which is the limit", maxRows, maxCells)
		case used > width:
			unnamed = used - 1
		}
		t.records = append(t.records, r[:width+1]...)
		rows++
	}
	for j := width - 1; j > 0; j-- {
		if t.Header[j] == "" && cmp.Or(t.Column(j)...) != "" {
			unnamed = j
		}
	}
	if unnamed >= 0 && t.Features == nil {
		t.note("columns without a name are not read, such as column %d", unnamed+1)
	}
	return nil
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, t.Name+": "+fmt.Sprintf(format, args...))
}

// Line is the number of the line on which row i starts. It counts them, so it is for messages.
func (t *Table) Line(i int) int { return t.line(t.record(i)) }

// ErrorAt puts the file, line and column of cell (i, j) before err.
func (t *Table) ErrorAt(i, j int, err error) error {
	return fmt.Errorf("%s: line %d, column %d (%s): %w", t.Name, t.Line(i), j+1, clip(t.Header[j]), err)
}

// clip shortens a user's text for a message.
func clip(s string) string {
	if short := fmt.Sprintf("%.40s", s); short != s {
		return short + "…"
	}
	return s
}

func quote(s string) string { return strconv.Quote(clip(s)) }
