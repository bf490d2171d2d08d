package table

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fitcheck/fitcheck/internal/data"
)

// maxLevels is the most distinct texts in a column that is read as indicators.
const maxLevels = 20

// A missingError is a fault that imputing mends.
type missingError struct{ error }

// readFeatures names in one error all the features that cannot be used.
func (l *loader[T]) readFeatures(train *Data[T]) error {
	other := l.readNumbers()
	var faults []error
	var unusable []string
	for j, column := range l.features {
		var err error
		switch {
		case train != nil && train.levels[j] != nil:
			l.levels[j] = train.levels[j]
			err = l.checkMissing(l.Column(column), column)
		case other[j].Load():
			err = l.readFeature(j, train == nil)
		}
		if l.levels[j] == nil {
			l.numeric = append(l.numeric, column)
		}
		if err == nil {
			continue
		}
		if faults = append(faults, err); !errors.As(err, new(missingError)) {
			unusable = append(unusable, l.Features[j])
		}
	}
	if faults == nil {
		return l.expand()
	}
	blanks := len(faults) > len(unusable)
	if most := 20; len(faults) > most {
		faults = append(faults[:most], fmt.Errorf("%d more columns cannot be used", len(faults)-most))
	}
	if blanks {
		faults = append(faults, errors.New(l.missingAdvice))
	}
	if unusable != nil {
		faults = append(faults, fmt.Errorf("to leave columns out, give --ignore %q or list the --features",
			strings.Join(unusable, ",")))
	}
	return errors.Join(faults...)
}

// readFeature reads feature j as numbers with missing values or, if text is allowed, finds its levels.
func (l *loader[T]) readFeature(j int, text bool) error {
	column := l.features[j]
	cells := l.Column(column)
	words, values, blanks := map[string]bool{}, 0, 0
	for i, cell := range cells {
		var err error
		l.X[i][j], err = l.number(cell)
		switch {
		case err == nil:
			values++
		case IsMissing(cell):
			l.X[i][j] = l.blank
			blanks++
		case words[cell]:
		case errors.Is(err, errRange) || formatted.MatchString(cell):
			return l.ErrorAt(i, column, explain(cell, err))
		case date.MatchString(cell):
			return l.ErrorAt(i, column, fmt.Errorf("%s is a date or a time; turn it into a number, such as days since the "+
				"first", quote(cell)))
		default:
			words[cell] = true
		}
	}
	switch {
	case blanks == len(cells) && text:
		return l.ErrorAt(0, column, errors.New("the column holds no values"))
	case len(words) == 0:
		return l.checkMissing(cells, column)
	case !text || 2*values >= len(cells)-blanks:
		i := slices.IndexFunc(cells, func(cell string) bool { return words[cell] })
		return l.ErrorAt(i, column, fmt.Errorf("%s is not a number, unlike most of the column", quote(cells[i])))
	}
	return l.readLevels(j, cells)
}

var date = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|\pL{3})[-/.]\d\d|\d\d?:\d\d)`)

// checkMissing refuses a column with missing values, unless they will be imputed.
func (l *loader[T]) checkMissing(cells []string, column int) error {
	i := slices.IndexFunc(cells, IsMissing)
	if i < 0 {
		return nil
	}
	if l.Missing = true; l.Impute {
		return nil
	}
	return l.ErrorAt(i, column, missingError{errors.New(missing(cells[i]))})
}

// readLevels finds the distinct texts of feature j, which must be few and repeat.
func (l *loader[T]) readLevels(j int, cells []string) error {
	column := l.features[j]
	levels := countTexts(cells, column, level)
	rows, n := levels.rows, len(levels.firsts)
	switch first := levels.firsts[0]; {
	case n == rows && n > 2:
		return l.ErrorAt(first.row, column,
			fmt.Errorf("%s is an identifier or free text: no two rows share one", quote(first.cell)))
	case n > min(maxLevels, max(5, rows/2)) || n > 2 && identifier.MatchString(l.Header[column]):
		return l.ErrorAt(first.row, column, fmt.Errorf("%s is one of %d texts in %d rows, so an identifier or free "+
			"text; if it ties rows together, it is a --group",
			quote(first.cell), n, rows))
	}
	if err := l.checkSpelling(levels); err != nil {
		return err
	}
	l.levels[j] = slices.Sorted(maps.Keys(levels.counts))
	if data.All(l.levels[j], isLogical) {
		l.levels[j] = []string{"false", "true"}
	}
	return l.checkMissing(cells, column)
}

func isLogical(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

// level is the one spelling of a cell of a text feature.
func level(cell string) string {
	if isLogical(cell) {
		return strings.ToLower(cell)
	}
	return norm.NFC.String(cell)
}

// indicated are the levels that get a column: all, but of two the second alone.
func indicated(levels []string) []string {
	if len(levels) == 2 {
		return levels[1:]
	}
	return levels
}

// expand puts indicator columns in place of each text feature, and names the columns.
func (l *loader[T]) expand() error {
	for j, name := range l.Features {
		if l.levels[j] == nil {
			l.Names = append(l.Names, name)
		}
		for _, text := range indicated(l.levels[j]) {
			l.Names, l.Indicators = append(l.Names, name+"="+text), append(l.Indicators, name+"="+text)
		}
	}
	if err := l.checkSize(len(l.Names)); err != nil || l.Indicators == nil {
		return err
	}
	zero, one, noted := l.fraction(0, 1), l.fraction(1, 1), false
	for i, x := range l.X {
		values := make([]T, 0, len(l.Names))
		for j, levels := range l.levels {
			if levels == nil {
				values = append(values, x[j])
				continue
			}
			cell, other := level(l.Cell(i, l.features[j])), zero
			switch {
			case slices.Contains(levels, cell):
			case IsMissing(cell):
				other = l.blank
			default:
				if other = l.fraction(1, len(levels)); !noted {
					l.note("line %d: the training file has no %s in column %s, so such a text counts as an even mix of those it has",
						l.Line(i), quote(cell), quote(l.Features[j]))
					noted = true
				}
			}
			for _, text := range indicated(levels) {
				if values = append(values, other); text == cell {
					values[len(values)-1] = one
				}
			}
		}
		l.X[i] = values
	}
	return nil
}
