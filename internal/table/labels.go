package table

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/fitcheck/fitcheck/internal/data"
)

const placeholderAdvice = "if it marks a missing label, remove those rows, and if it is a class, name every class " +
	"in words"

// readLabels reads the labels as numbers if all are, and otherwise as text. A test set follows train.
func (l *loader[T]) readLabels(train *Data[T]) error {
	cells := l.Column(l.label)
	l.Y = make([]T, len(cells))
	if train != nil && train.Classes != nil {
		return l.readClasses(cells, train.Classes)
	}
	words := map[string]int{} // how often each stands
	var firsts []int          // the rows in which they first do
	for i, cell := range cells {
		if words[cell] > 0 {
			words[cell]++
			continue
		}
		var err error
		if l.Y[i], err = l.number(cell); err == nil {
			continue
		}
		if train != nil || IsMissing(cell) || errors.Is(err, errRange) {
			return l.ErrorAt(i, l.label, explain(cell, err))
		}
		words[cell], firsts = 1, append(firsts, i)
	}
	if len(firsts) == 0 {
		l.numeric = append(l.numeric, l.label)
		l.judgeNumbers()
		return nil
	}

	notNumber := func(i int) error { return l.ErrorAt(i, l.label, explain(cells[i], errNotNumber)) }
	text := 0 // cells that no spreadsheet would take for a number
	for word, count := range words {
		if !formatted.MatchString(word) {
			text += count
		}
	}
	// Among numbers, one in a display format is no class. A word that stands once is a typo, and one that is the only
	// word, such as "unknown", may stand for a missing label. A class such as "5+" has a digit.
	for _, i := range firsts {
		switch {
		case 2*text >= len(cells):
		case formatted.MatchString(cells[i]):
			return notNumber(i)
		case words[cells[i]] == 1:
			return fmt.Errorf("%w, unlike most labels", notNumber(i))
		case len(words) == 1 && !strings.ContainsFunc(cells[i], unicode.IsDigit):
			return fmt.Errorf("%w, unlike all other labels; %s", notNumber(i), placeholderAdvice)
		}
	}
	l.NotNumeric = notNumber(firsts[0])
	return l.readClasses(cells, nil)
}

// mostClasses is the most distinct labels that repeat enough to be classes.
func (t *Table) mostClasses() int { return max(5, t.Rows()/2) }

// judgeNumbers finds whether labels that are numbers could be classes.
func (l *loader[T]) judgeNumbers() {
	values, whole := map[float64]bool{}, true
	least, most := math.Inf(1), math.Inf(-1)
	for _, y := range l.Y {
		v := l.float(y)
		values[v], whole, least, most = true, whole && v == math.Trunc(v), min(least, v), max(most, v)
		if len(values) > l.mostClasses() || len(values) > maxLevels && !whole {
			l.NotClasses = fmt.Errorf("the labels hardly repeat: column %s has over %d different numbers in %d rows",
				quote(l.Label), len(values)-1, l.Rows())
			return
		}
	}
	n := len(values)
	consecutive := (least == 0 || least == 1) && most-least == float64(n-1) && n <= l.Rows()/10
	l.classes = n == 2
	if whole && n > 2 && (n <= min(maxLevels, l.Rows()/2) || consecutive) {
		l.ambiguous = fmt.Errorf("%s: column %s holds %d whole numbers from %g to %g, which could be codes of classes "+
			"or a quantity",
			l.Name, quote(l.Label), n, least, most)
	}
}

// HasClasses reports whether the labels look like classes: two numbers, or text that repeats.
// It fails on a few whole numbers, which may be either classes or a quantity.
func (d *Data[T]) HasClasses() (bool, error) { return d.classes, d.ambiguous }

func (l *loader[T]) readClasses(cells, known []string) (err error) {
	if l.Y, l.Classes, err = l.code(cells, l.label, known); err != nil {
		return err
	}
	// A class of mere punctuation beside several with names, as "-" beside "yes" and "no", is a blank filled in.
	signs := data.Filter(l.Classes[len(known):], func(class string) bool {
		return strings.TrimFunc(class, unicode.IsPunct) == ""
	})
	if len(signs) > 0 && len(l.Classes) >= len(signs)+2 && !slices.Contains(l.Classes, "+") {
		err := fmt.Errorf("%s is no name for a class; %s", quote(signs[0]), placeholderAdvice)
		return l.ErrorAt(slices.Index(cells, signs[0]), l.label, err)
	}
	if known != nil && len(l.Classes) > len(known) {
		l.note("the training file has no row of class %s, so such rows are always missed", list(l.Classes[len(known):]))
	}
	if l.classes = len(l.Classes) <= l.mostClasses(); !l.classes {
		l.NotClasses = fmt.Errorf("the labels hardly repeat: column %s has %d different texts in %d rows", quote(l.Label),
			len(l.Classes), l.Rows())
	}
	return nil
}

// code numbers the texts of a column: the known ones as listed, then the others in byte order.
func (l *loader[T]) code(cells []string, column int, known []string) (codes []T, all []string, err error) {
	if i := slices.IndexFunc(cells, IsMissing); i >= 0 {
		return nil, nil, l.ErrorAt(i, column, explain(cells[i], nil))
	}
	found := countTexts(cells, column, norm.NFC.String) // é is one letter, however it was typed
	if err := l.checkSpelling(found); err != nil {
		return nil, nil, err
	}
	for _, text := range known {
		delete(found.counts, text)
	}
	all = slices.Concat(known, slices.Sorted(maps.Keys(found.counts)))
	index := make(map[string]T, len(all))
	for code, text := range all {
		index[text] = l.fraction(code, 1)
	}
	return data.Map(cells, func(cell string) T { return index[cell] }), all, nil
}

// texts are the distinct values of a column.
type texts struct {
	firsts []cellAt
	counts map[string]int
	rows   int // that have a value
}

// countTexts respells the cells in place, and counts those that are not missing.
func countTexts(cells []string, column int, respell func(string) string) texts {
	t := texts{counts: map[string]int{}}
	for i, cell := range cells {
		if cells[i] = respell(cell); IsMissing(cell) {
			continue
		}
		if t.counts[cells[i]] == 0 {
			t.firsts = append(t.firsts, cellAt{cells[i], i, column})
		}
		t.counts[cells[i]]++
		t.rows++
	}
	return t
}

// checkSpelling looks for texts that look alike. Two may be meant, as AA and aa are,
// and get a note; but one that stands once beside a common twin is a typo.
// A text that stands once among a few common ones gets a note too.
func (t *Table) checkSpelling(found texts) error {
	key := func(text string) string { return strings.TrimRight(strings.ToLower(norm.NFKC.String(text)), ".") }
	commonest, counts := map[string]string{}, found.counts
	for _, s := range found.firsts {
		if k := key(s.cell); counts[s.cell] > counts[commonest[k]] {
			commonest[k] = s.cell
		}
	}
	noted := false
	for _, s := range found.firsts {
		var err error
		switch twin := commonest[key(s.cell)]; {
		case strings.Contains(s.cell, "\n"):
			err = fmt.Errorf("%s runs over several lines; look for a stray quote", quote(s.cell))
		case twin == s.cell:
			if counts[s.cell] == 1 && len(counts) <= min(maxLevels, found.rows/10) && !noted {
				t.note("line %d: no other row has %s in column %s", t.Line(s.row), quote(s.cell), quote(t.Header[s.column]))
				noted = true
			}
		case counts[s.cell] == 1 && counts[twin] >= 5:
			err = fmt.Errorf("%s stands once and looks like a typo for %s; spell the two alike, or rename one", quote(s.cell),
				quote(twin))
		case !noted:
			t.note("line %d: %s and %s are kept apart, since they are spelled differently", t.Line(s.row), quote(s.cell),
				quote(twin))
			noted = true
		}
		if err != nil {
			return t.ErrorAt(s.row, s.column, err)
		}
	}
	return nil
}
