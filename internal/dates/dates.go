// Package dates reads dates as people write them in tables.
package dates

import (
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// dateLayouts are the ways to write a date, which a time of day may follow.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006-1", "2.1.2006", "2-Jan-2006", "2-Jan-06", "2 Jan 2006", "Jan 2, 2006",
	"January 2, 2006", "Jan 2006", "1/2/2006", "2/1/2006", "1-2-2006", "2-1-2006", "1/2/06", "2/1/06",
}

var clockLayouts = []string{
	"", " 15:04:05", " 15:04", "T15:04:05", "T15:04", "T15:04:05Z07:00", " 15:04:05Z07:00",
	" 15:04:05 MST", " 3:04:05 PM", " 3:04 PM",
}

// Read returns dates as seconds, with NaN for an empty cell. With an error, it returns the place of the cell at fault.
// Where both day/month and month/day fit every cell, it takes the reading in which the cells are in order.
func Read(cells []string) (times []float64, place int, err error) {
	err = errors.New("this is no number, and no date in a known form such as 2024-01-31")
	var readings [][]float64
	for _, layout := range dateLayouts {
		times = nil
		unread := slices.IndexFunc(cells, func(cell string) bool {
			v, ok := parse(layout, cell)
			times = append(times, v)
			return !ok && cell != ""
		})
		if place = max(place, unread); unread < 0 {
			readings = append(readings, times)
		}
	}
	for _, times := range readings {
		known := slices.DeleteFunc(slices.Clone(times), math.IsNaN)
		rising := slices.IsSorted(known)
		if slices.Reverse(known); len(readings) == 1 || rising || slices.IsSorted(known) {
			return times, 0, nil
		}
		place, err = 0, errors.New("the dates may have the day or the month first; write them as 2024-01-31")
	}
	return nil, place, err
}

// Is reports whether a cell is a date.
func Is(cell string) bool {
	return slices.ContainsFunc(dateLayouts, func(layout string) bool {
		_, ok := parse(layout, cell)
		return ok
	})
}

// ISO reads a date such as 2024-01-31, with or without a time of day, as seconds.
func ISO(cell string) (float64, bool) { return parse(dateLayouts[0], cell) }

// parse reads a date in the given layout, with or without a time of day, as seconds.
func parse(date, cell string) (float64, bool) {
	clocks := clockLayouts[:1]
	if strings.Contains(cell, ":") {
		clocks = clockLayouts[1:]
	}
	for _, clock := range clocks {
		if t, err := time.Parse(date+clock, cell); err == nil {
			return float64(t.UnixMicro()) / 1e6, true
		}
	}
	return math.NaN(), false
}
