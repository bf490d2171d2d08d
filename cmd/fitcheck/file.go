package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

// A file is the rows of a CSV file, with what the report says about them.
type file[T any] struct {
	table.Data[T]
	source report.Source
}

// load reads a file with one of the readers of table.Table, and tells the user what was skipped.
func (f *file[T]) load(
	c *command, path string, spec table.Spec, read func(*table.Table) (*table.Data[T], error),
) error {
	return c.interruptible(func() error {
		t, err := table.Open(path, spec)
		if err != nil {
			return err
		}
		rows, err := read(t)
		for _, note := range t.Notes {
			c.PrintErrln("fitcheck: note:", report.Safe(note))
		}
		if err == nil {
			f.Data, f.source = *rows, report.Source{
				Name: t.Name, Rows: len(rows.Y), Label: t.Label, Classes: rows.Classes,
				Features: t.Features, Indicators: rows.Indicators, Weight: t.Weight, Group: t.Group, Notes: t.Notes,
				Imputed: gaps(rows),
			}
		}
		return err
	})
}

// gaps names the features that have missing values, and counts them.
func gaps[T any](rows *table.Data[T]) (columns []string) {
	X, _ := any(rows.X).([][]float64) // a fraction is never missing
	for j := 0; rows.Missing && j < len(rows.Names); j++ {
		if n := data.Count(data.Column(X, j), math.IsNaN); n > 0 {
			columns = append(columns, fmt.Sprintf("%s (%d missing)", rows.Names[j], n))
		}
	}
	return columns
}

// suitableLearner is the given classifier or least squares, as the labels call for.
func (f *file[T]) suitableLearner(classifier string) (string, error) {
	switch classes, err := f.HasClasses(); {
	case err != nil:
		return "", fmt.Errorf("%w; give --learner %s for classes, or --learner least-squares for a quantity", err, classifier)
	case classes:
		return classifier, nil
	}
	return "least-squares", nil
}

// suits returns an error unless the labels suit a learner or a loss, which takes either classes or numbers.
func (f *file[T]) suits(name string, takesClasses bool) error {
	switch {
	case takesClasses && f.NotClasses != nil:
		return fmt.Errorf("%s needs classes, but %w; for a quantity, use a regressor such as least-squares",
			name, f.NotClasses)
	case !takesClasses && f.NotNumeric != nil:
		return fmt.Errorf("%s needs numbers as labels: %w", name, f.NotNumeric)
	}
	return nil
}

// unusedFeatures gives a note if a learner takes fewer features than the report lists.
func (f *file[T]) unusedFeatures(learner string) []string {
	if !strings.HasPrefix(learner, "polynomial") || len(f.source.Features) < 2 {
		return nil
	}
	return []string{"A polynomial uses only the first feature, " + f.source.Features[0] + "."}
}
