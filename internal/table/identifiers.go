package table

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

var (
	// rowNames matches the headings that pandas and readr make up for an index that they read back.
	rowNames = regexp.MustCompile(`^(Unnamed[:.][ .]0(\.\d+)*|\.\.\.1|(?i:row\.?_?names?))$`)
	// identifier matches the names that people give to one.
	identifier = regexp.MustCompile(`^(?i:id|idx|index|level_0|row|row[ _.]?(id|no|num|number)|obs|#|.*[ _.-]id|id[ ` +
		`_.-].*)$|\p{Ll}I[dD]$`)
	// numbered matches names such as sample_no, which a large table's distinct whole numbers confirm.
	numbered = regexp.MustCompile(`(?i:[ _.-](n[or]\.?|num|number))$|\p{Ll}(N[or]|Num|Number)$`)
	// counter matches names that a real feature may have too. R's read.csv calls row names X.
	counter = regexp.MustCompile(`^(X(\.?\d+)?\.\d+|X|Column ?1|(?i:n[or]\.?|num|number|case|record|serial))$`)
)

// IsRowNumber reports whether column j only tells the rows apart, as its name and its values both show.
func (t *Table) IsRowNumber(j int) bool {
	switch name := t.Header[j]; {
	case rowNames.MatchString(name):
		return true
	case identifier.MatchString(name), numbered.MatchString(name) && t.Rows() >= manyRows:
		return t.distinctIntegers(j) != nil
	case counter.MatchString(name):
		values := t.distinctIntegers(j)
		return values != nil && slices.Min(values) <= 1 && slices.Max(values)-slices.Min(values) == t.Rows()-1
	}
	return false
}

// distinctIntegers returns the values of column j if each row has a whole number of its own, and otherwise nil.
func (t *Table) distinctIntegers(j int) (values []int) {
	seen := map[float64]bool{}
	for i := range t.Rows() {
		v, ok := t.Number(i, j)
		if !ok || seen[v] || v != math.Trunc(v) || v < 0 || v >= 1<<53 {
			return nil
		}
		values, seen[v] = append(values, int(v)), true
	}
	return values
}

// The rows that it takes for a pattern to be no accident.
const (
	manyRows      = 11 // for a column's order, or its distinct values
	separatedRows = 30 // for classes whose values do not overlap
)

// separates reports whether column j alone tells the classes apart: the range of its numbers in one class never meets
// that in another. The classes must have five rows on average, and five must lie outside the largest.
func (t *Table) separates(j int) bool {
	type span struct {
		least, most float64
		rows        int
	}
	classes, n, largest := map[string]span{}, t.Rows(), 0
	for k := range n {
		i := []int{k / 2, n - 1 - k/2}[k%2] // from both ends, so that a sorted file soon shows an overlap
		label := t.Cell(i, t.label)
		v, ok := t.Number(i, j)
		own := cmp.Or(classes[label], span{v, v, 0})
		own = span{min(own.least, v), max(own.most, v), own.rows + 1}
		classes[label], largest = own, max(largest, own.rows)
		for name, other := range classes {
			ok = ok && (name == label || other.most < own.least || own.most < other.least)
		}
		if !ok || len(classes) > min(100, n/5) {
			return false
		}
	}
	return n-largest >= 5
}

// defaultFeatures are the names of some columns, but for those that number the rows. Where the classes were collected
// or sorted one after the other, such a column predicts the label perfectly.
func (t *Table) defaultFeatures(columns []int) []string {
	const use = "so it is no feature; to use it, list the --features"
	names := []string{}
	// If every column looks like an identifier, it is likelier that the classes lie far apart.
	othersRemain := !data.All(columns, func(j int) bool {
		return t.IsRowNumber(j) || t.distinctIntegers(j) != nil && t.separates(j)
	})
	for _, j := range columns {
		name, integers := t.Header[j], t.distinctIntegers(j)
		rises := slices.IsSorted(integers)
		slices.Reverse(integers)
		monotone := len(integers) >= manyRows && (rises || slices.IsSorted(integers))
		separates := (monotone || t.Rows() >= separatedRows) && len(columns) > 1 && t.separates(j)
		switch {
		case t.IsRowNumber(j) && (len(columns) > 1 || name != "X"):
			t.note("column %s numbers the rows, %s", quote(name), use)
			continue
		case separates && othersRemain && monotone:
			t.note("column %s follows the order of the rows, which are sorted by class, %s", quote(name), use)
			continue
		case separates && othersRemain && integers != nil:
			t.note("column %s gives each row a whole number of its own, and each class a range of them, as an "+
				"identifier would, %s", quote(name), use)
			continue
		case separates:
			t.note("column %s alone separates the classes; if it is not known before the label is, give --ignore %[1]s",
				quote(name))
		case monotone:
			t.note("column %s follows the order of the rows; unless that means something, give --ignore %[1]s", quote(name))
		case identifier.MatchString(name) && isNumber(t.Cell(0, j)):
			t.note("column %s is named like an identifier; if it is one, give it to --ignore or, where it ties rows "+
				"together, to --group", quote(name))
		}
		names = append(names, name)
	}
	return names
}
