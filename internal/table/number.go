package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

var (
	errNotNumber = errors.New("is not a number")
	errRange     = errors.New("is past the limit on a number's size")
	errExtreme   = fmt.Errorf("%w, 1e-308 to 1.8e308", errRange)
	errLarge     = fmt.Errorf("%w, ±%g; change the column's unit", errRange, estimators.MaxValue)
	errLong      = fmt.Errorf("is past the limit of %d characters for a number", maxDigits)
)

// parseFloat reads a finite number in decimal notation, with a point.
func parseFloat(s string) (float64, error) {
	if len(s) > maxDigits {
		return 0, errLong
	}
	v, err := strconv.ParseFloat(s, 64)
	switch size := math.Abs(v); {
	case errors.Is(err, strconv.ErrRange):
		return 0, errExtreme
	case err != nil, !(size <= math.MaxFloat64), isGoSyntax(s):
		return 0, errNotNumber
	case size < 1e-308 && !isZero(s):
		return 0, errExtreme
	}
	return v, nil
}

// isGoSyntax reports whether a number that strconv took has underscores or is hexadecimal.
func isGoSyntax(number string) bool {
	return strings.IndexByte(number, '_') >= 0 || len(number) > 2 && (number[1]|0x20 == 'x' || number[2]|0x20 == 'x')
}

// parseBounded is parseFloat, for the numbers that package estimators takes.
func parseBounded(s string) (float64, error) {
	v, err := parseFloat(s)
	if math.Abs(v) > estimators.MaxValue {
		return 0, errLarge
	}
	return v, err
}

func isZero(number string) bool {
	rest := strings.TrimLeft(number, "+-0.")
	return rest == "" || rest[0]|0x20 == 'e'
}

// parseRat reads what parseFloat does, exactly, and also fractions such as 1/3.
func parseRat(s string) (*big.Rat, error) {
	v, err := parseFloat(s)
	if errors.Is(err, errNotNumber) || v != 0 {
		if r, err := exact.ParseNumber(s); err == nil {
			return r, nil
		}
	}
	return new(big.Rat), err
}

func isNumber(cell string) bool {
	_, err := parseFloat(strings.Replace(cell, ",", ".", 1))
	return err == nil
}

// IsMissing reports whether a cell is empty, or holds what programs write for a missing value.
func IsMissing(cell string) bool {
	return slices.ContainsFunc(missingValues, func(text string) bool { return len(text) == len(cell) && strings.EqualFold(text, cell) })
}

var missingValues = []string{
	"", "?", "na", "n/a", "<na>", "nan", "null",
	"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
}

func missing(cell string) string {
	if cell == "" {
		return "the cell is empty"
	}
	return quote(cell) + " marks a missing value"
}

var (
	thousands = regexp.MustCompile(`^[-+−]?(\d{1,3}([.,'’\pZ]\d{3})+|\d\d?(,\d\d)+,\d{3})([.,]\d+)?$`)
	// A formatted number has separators, a currency or a percent sign, or an accountant's brackets or minus.
	formatted = regexp.MustCompile(`^[-+−(]?(\p{Lu}{0,2}\p{Sc}|EUR|USD|GBP|CHF)?\pZ*[-−(]?\d+([.,'’\pZ]\d{3}|,\d\d)*([.,]\d+)?([eE][-+]?\d+)?\pZ*(\p{Sc}|%|EUR|USD|GBP|CHF)?[-)]?$`)
)

// isFormatted reports whether a cell that is no plain number shows one as a spreadsheet would.
func isFormatted(cell string) bool {
	return formatted.MatchString(cell)
}

// explain words the reason why a cell was not read as a number.
func explain(cell string, err error) error {
	hint := ""
	switch {
	case IsMissing(cell):
		return errors.New(missing(cell) + "; remove the row, or give it its true value")
	case !errors.Is(err, errNotNumber):
	case thousands.MatchString(cell) && strings.Count(cell, ",") == 1 && isNumber(cell):
		hint = " as it stands: save numbers without thousands separators or, if the comma is a decimal mark, give --decimal comma"
	case thousands.MatchString(cell):
		hint = " as it stands: save numbers without thousands separators"
	case isNumber(cell) && strings.Contains(cell, ","):
		hint = "; if its comma is a decimal mark, give --decimal comma"
	case isNumber(cell):
		hint = " with a decimal comma"
	case isFormatted(cell):
		hint = " as it stands: save numbers without separators, currency or percent signs"
	}
	return fmt.Errorf("%s %w%s", quote(cell), err, hint)
}

// The decimal marks, as indices of marks.
const (
	point = iota
	comma
)

// A sighting is a cell and where it stands. An empty cell means none.
type sighting struct {
	cell        string
	row, column int
}

// marks holds, for each decimal mark, the first number in which it can only be
// one (1.5) and the first in which it could also set off thousands (1.500).
type marks [2]struct{ sure, unsure sighting }

func (m *marks) see(mark int, whole, fraction string, s sighting) {
	whole = strings.TrimPrefix(strings.TrimPrefix(whole, "-"), "+")
	if len(fraction) == 3 && whole != "" && len(whole) <= 3 && whole[0] != '0' && !strings.ContainsAny(fraction, "eE") {
		m[mark].unsure.keep(s)
	} else {
		m[mark].sure.keep(s)
	}
}

func (s *sighting) keep(later sighting) {
	if s.cell == "" {
		*s = later
	}
}

func (m *marks) merge(later *marks) {
	for mark := range m {
		m[mark].sure.keep(later[mark].sure)
		m[mark].unsure.keep(later[mark].unsure)
	}
}

// checkMarks refuses a number such as 1.234 unless the file shows its mark to be the decimal one:
// the other mark is absent, and this one is either usual with the separator or sure elsewhere.
func (t *Table) checkMarks(m *marks) error {
	usual := point
	if t.sep == ';' {
		usual = comma
	}
	for mark, name := range []string{point: "point", comma: "comma"} {
		s, other := m[mark].unsure, m[1-mark].sure
		other.keep(m[1-mark].unsure)
		const doubt = "%s is ambiguous: its %s could be a decimal mark or set off thousands"
		switch {
		case s.cell == "":
		case other.cell != "":
			return t.ErrorAt(s.row, s.column, fmt.Errorf(doubt+", since line %d has %s; save the file without thousands separators",
				quote(s.cell), name, t.Line(other.row), quote(other.cell)))
		case m[mark].sure.cell == "" && mark != usual:
			return t.ErrorAt(s.row, s.column, fmt.Errorf(doubt+"; give --decimal %s, or save the file without thousands separators",
				quote(s.cell), name, name))
		}
	}
	return nil
}

// A numberReader reads the numbers of one run of rows.
type numberReader[T any] struct {
	decimal string // "point", "comma", or "" for either
	parse   func(string) (T, error)
	marks   marks
	points  strings.Builder // cells rewritten with a point, many to one allocation
}

func (r *numberReader[T]) read(s sighting) (T, error) {
	cell := s.cell
	if rest, ok := strings.CutPrefix(cell, "−"); ok {
		cell = "-" + rest
	}
	if r.decimal == "point" {
		return r.parse(cell)
	}
	if at := strings.IndexByte(cell, '.'); at >= 0 {
		if r.decimal == "comma" {
			return *new(T), errNotNumber
		}
		r.marks.see(point, cell[:at], cell[at+1:], s)
	} else if at := strings.IndexByte(cell, ','); at >= 0 {
		r.marks.see(comma, cell[:at], cell[at+1:], s)
		cell = r.withPoint(cell, at)
	}
	return r.parse(cell)
}

func (r *numberReader[T]) withPoint(cell string, at int) string {
	if r.points.Len()+len(cell) > r.points.Cap() {
		r.points.Reset()
		r.points.Grow(16 << 10)
	}
	start := r.points.Len()
	r.points.WriteString(cell[:at])
	r.points.WriteByte('.')
	r.points.WriteString(cell[at+1:])
	return r.points.String()[start:]
}

// Number reads cell (i, j) with either decimal mark that the file may have, and reports whether it is a number.
func (t *Table) Number(i, j int) (float64, bool) {
	cell := strings.Replace(t.Cell(i, j), "−", "-", 1)
	if t.decimal() != "point" {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	v, err := parseFloat(cell)
	return v, err == nil
}

// DecimalMark is the one that the numbers of the first rows have: "." or ",".
// Where they have none, it is the usual one for the separator.
func (t *Table) DecimalMark() string {
	for i := range min(t.Rows(), headRows) {
		for j := range t.Header {
			cell := t.Cell(i, j)
			if at := strings.IndexAny(cell, ".,"); at >= 0 {
				if _, ok := t.Number(i, j); ok {
					return cell[at : at+1]
				}
			}
		}
	}
	if t.decimal() == "comma" || t.decimal() == "" && t.sep == ';' {
		return ","
	}
	return "."
}
