package table

import (
	"cmp"
	"fmt"
	"strings"
)

// A cellAt is a cell and where it stands. The zero value means none.
type cellAt struct {
	cell        string
	row, column int
}

// decimal is "point", "comma", or "" where the numbers must show which.
func (t *Table) decimal() string {
	if t.Decimal == "" && t.sep == ',' {
		return "point"
	}
	return t.Decimal
}

// plain respells a number with an ASCII minus and, if the file may have decimal commas, with a point.
func (t *Table) plain(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "−"); ok {
		cell = "-" + rest
	}
	switch {
	case t.decimal() == "point":
		return cell
	case t.decimal() == "comma" && strings.Contains(cell, "."):
		return ""
	}
	return strings.Replace(cell, ",", ".", 1)
}

// Number reads cell (i, j) with either decimal mark that the file may have, and reports whether it is a number.
func (t *Table) Number(i, j int) (float64, bool) {
	v, err := parseFloat(t.plain(t.Cell(i, j)))
	return v, err == nil
}

// usualMark is the decimal mark that goes with the file's separator, unless the user has stated one.
func (t *Table) usualMark() string {
	if t.decimal() == "comma" || t.decimal() == "" && t.sep == ';' {
		return ","
	}
	return "."
}

// DecimalMark is the one that the numbers of the first rows have: "." or ",".
// Where they have none, it is the usual one for the separator.
func (t *Table) DecimalMark() string {
	for i := range min(t.Rows(), headRows) {
		for j := range t.Header {
			cell := t.Cell(i, j)
			if _, ok := t.Number(i, j); ok && strings.ContainsAny(cell, ".,") {
				return cell[strings.IndexAny(cell, ".,"):][:1]
			}
		}
	}
	return t.usualMark()
}

// digits cuts a number, without its sign, at its point or comma.
func digits(cell string) (whole, mark, fraction string) {
	cell = strings.TrimLeft(cell, "+-−")
	if at := strings.IndexAny(cell, ".,"); at >= 0 {
		return cell[:at], cell[at : at+1], cell[at+1:]
	}
	return cell, "", ""
}

// checkMarks refuses a number such as 1.234, in which the mark could set off thousands. It passes if no number has
// the other mark and one, such as 1.5, shows this mark to be the decimal one. It also passes if the mark is the usual
// one for the separator, unless its column has a number such as 944, which would be the smaller of the two.
func (t *Table) checkMarks(columns []int) error {
	oneMark := t.sep == ',' || !strings.Contains(t.text, ",") || !strings.Contains(t.text, ".")
	type marked struct{ sure, unsure cellAt } // the first of each
	marks := map[string]*marked{".": {}, ",": {}}
	unsure, longest := make([]cellAt, len(t.Header)), make([]string, len(t.Header)) // in each column
	for i := range t.Rows() {
		for _, j := range columns {
			s := cellAt{t.Cell(i, j), i, j}
			switch whole, mark, fraction := digits(s.cell); {
			case mark == "":
				if len(whole) > len(longest[j]) && isNumber(whole) {
					longest[j] = whole
				}
			case len(fraction) == 3 && len(whole) <= 3 && whole >= "1" && !strings.ContainsAny(fraction, "eE"):
				marks[mark].unsure, unsure[j] = cmp.Or(marks[mark].unsure, s), cmp.Or(unsure[j], s)
			case oneMark:
				return nil
			default:
				marks[mark].sure = cmp.Or(marks[mark].sure, s)
			}
		}
	}
	for j, s := range unsure {
		if s.cell == "" {
			continue
		}
		whole, mark, fraction := digits(s.cell)
		name, other := "point", marks[","]
		if mark == "," {
			name, other = "comma", marks["."]
		}
		doubt := fmt.Sprintf("%s is ambiguous: it could be %s.%s with a decimal %s, or %[2]s%[3]s with a thousands separator",
			quote(s.cell), whole, fraction, name)
		if witness := cmp.Or(other.sure, other.unsure); witness.cell != "" {
			return t.ErrorAt(s.row, j, fmt.Errorf("%s, since line %d has %s; save the file without thousands separators",
				doubt, t.Line(witness.row), quote(witness.cell)))
		}
		if marks[mark].sure.cell == "" && (mark != t.usualMark() || len(whole) < len(longest[j]) && len(longest[j]) <= 3) {
			return t.ErrorAt(s.row, j, fmt.Errorf("%s; give --decimal %s, or save the file without thousands separators",
				doubt, name))
		}
	}
	return nil
}
