package table

import (
	"encoding/csv"
	"math"
	"slices"
	"strings"
	"testing"
)

// FuzzRead holds that no file panics, that rows split as in encoding/csv wherever
// that accepts them, and that the two kinds of number agree.
func FuzzRead(f *testing.F) {
	for _, text := range saved {
		f.Add(text)
	}
	for _, c := range refused {
		if len(c.text) < 100 {
			f.Add(c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkSplit(t, strings.ReplaceAll(text, "\r", ""))
		table, err := open(text, Spec{})
		if err != nil {
			return
		}
		exact, ratErr := table.Rats()
		d, err := table.Floats()
		if err != nil || d.Classes != nil && strings.Contains(text, "/") { // only Rats reads 1/3 as a number
			return
		}
		if ratErr != nil {
			t.Fatalf("read as floats, but as fractions: %v", ratErr)
		}
		for i := range d.X {
			for j, r := range append(exact.X[i], exact.Y[i]) {
				got := append(d.X[i], d.Y[i])[j]
				if want, _ := r.Float64(); got != want || math.IsInf(got, 0) {
					t.Fatalf("row %d, value %d: %v as a float, %v as a fraction", i, j, got, r)
				}
			}
		}
	})
}

func checkSplit(t *testing.T, text string) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil {
		return
	}
	var got, want [][]string
	for _, record := range records {
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		if strings.Join(record, "") != "" {
			want = append(want, record)
		}
	}
	s := splitter{text, ','}
	for start := 0; start < len(text); {
		r, err := s.split(start, nil)
		if err != nil {
			t.Fatalf("line %d: %v", s.line(r), err)
		}
		if s.used(r) > 0 {
			got = append(got, s.cells(r))
		}
		start = r.end()
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("cells %q, want %q", got, want)
	}
}
