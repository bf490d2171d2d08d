package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// readLabels reads the labels as numbers if all are, and otherwise as text. A test set follows train.
func (l *loader[T]) readLabels(train *Data[T], seen *marks) error {
	d := &l.data
	d.Y = make([]T, len(l.labels))
	if train != nil && train.Classes != nil {
		return l.readClasses(train.Classes)
	}
	numbers := l.numbers()
	words := map[string]int{} // how often each stands
	var firsts []int          // the rows in which they first do
	for i, cell := range l.labels {
		if words[cell] > 0 {
			words[cell]++
			continue
		}
		var err error
		if d.Y[i], err = numbers.read(sighting{cell, i, l.label}); err == nil {
			continue
		}
		if train != nil || IsMissing(cell) || errors.Is(err, errRange) {
			return l.labelError(i, err)
		}
		words[cell], firsts = 1, append(firsts, i)
	}
	if len(firsts) == 0 {
		seen.merge(&numbers.marks)
		return nil
	}

	// Among numbers, a word that stands once is a slip and not a class.
	text := 0
	for _, count := range words {
		text += count
	}
	for _, i := range firsts {
		if words[l.labels[i]] == 1 && 2*text < len(l.labels) {
			return fmt.Errorf("%w, unlike most labels", l.labelError(i, errNotNumber))
		}
	}
	d.NotNumeric = l.labelError(firsts[0], errNotNumber)
	return l.readClasses(nil)
}

func (l *loader[T]) labelError(i int, err error) error {
	return l.ErrorAt(i, l.label, explain(l.labels[i], err))
}

func (l *loader[T]) readClasses(known []string) error {
	codes, classes, err := l.code(l.labels, l.label, known)
	if err != nil {
		return err
	}
	if known != nil && len(classes) > len(known) {
		l.note("the training file has no row of class %s, so such rows are always missed", list(classes[len(known):]))
	}
	l.data.Y, l.data.Classes = codes, classes
	return nil
}

// code numbers the texts of a column: the known ones as listed, then the others in byte order.
func (l *loader[T]) code(cells []string, column int, known []string) (codes []T, texts []string, err error) {
	counts := map[string]int{}
	var firsts []sighting
	for i := range cells {
		cells[i] = norm.NFC.String(cells[i]) // é is one letter, however it was typed
		if counts[cells[i]]++; counts[cells[i]] == 1 {
			firsts = append(firsts, sighting{cells[i], i, column})
		}
	}
	if err := l.checkTexts(firsts, counts); err != nil {
		return nil, nil, err
	}
	for _, text := range known {
		delete(counts, text)
	}
	texts = slices.Concat(known, slices.Sorted(maps.Keys(counts)))
	index := make(map[string]T, len(texts))
	for code, text := range texts {
		index[text] = l.fromInt(code)
	}
	codes = make([]T, len(cells))
	for i, cell := range cells {
		codes[i] = index[cell]
	}
	return codes, texts, nil
}

// checkTexts looks over the distinct texts of a column. Two that look alike may be meant, as
// AA and aa are, and get a note; but one that stands once beside a common twin is a slip.
func (t *Table) checkTexts(firsts []sighting, counts map[string]int) error {
	key := func(text string) string { return strings.TrimRight(strings.ToLower(norm.NFKC.String(text)), ".") }
	commonest := map[string]string{}
	for _, s := range firsts {
		if k := key(s.cell); counts[s.cell] > counts[commonest[k]] {
			commonest[k] = s.cell
		}
	}
	noted := false
	for _, s := range firsts {
		var err error
		switch twin := commonest[key(s.cell)]; {
		case IsMissing(s.cell):
			err = explain(s.cell, nil)
		case strings.Contains(s.cell, "\n"):
			err = fmt.Errorf("%s runs over several lines; look for a stray quote", quote(s.cell))
		case twin == s.cell:
		case counts[s.cell] == 1 && counts[twin] >= 5:
			err = fmt.Errorf("%s stands once and looks like a slip for %s; spell the two alike, or rename one", quote(s.cell), quote(twin))
		case !noted:
			t.note("line %d: %s and %s are kept apart, since they are spelled differently", t.Line(s.row), quote(s.cell), quote(twin))
			noted = true
		}
		if err != nil {
			return t.ErrorAt(s.row, s.column, err)
		}
	}
	return nil
}
