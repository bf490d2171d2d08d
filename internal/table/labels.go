package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
		if d.Y[i], err = numbers.read(sighting{cell, l.rows[i].line, l.label}); err == nil {
			continue
		}
		if train != nil || isMissing(cell) || errors.Is(err, errRange) {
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
	return l.errorAt(l.rows[i].line, l.label, explain(l.labels[i], err))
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
	index := map[string]int{}
	for i, cell := range cells {
		if _, ok := index[cell]; ok {
			continue
		}
		if isMissing(cell) {
			return nil, nil, l.errorAt(l.rows[i].line, column, explain(cell, nil))
		}
		if strings.Contains(cell, "\n") {
			return nil, nil, l.errorAt(l.rows[i].line, column, fmt.Errorf("%s runs over several lines; look for a stray quote", quote(cell)))
		}
		index[cell] = 0
	}
	for _, text := range known {
		delete(index, text)
	}
	texts = slices.Concat(known, slices.Sorted(maps.Keys(index)))
	for code, text := range texts {
		index[text] = code
	}
	codes = make([]T, len(cells))
	for i, cell := range cells {
		codes[i] = l.fromInt(index[cell])
	}
	return codes, texts, nil
}
