package table

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const visits = "age,smoker,site,sex,y\n50,True,east,m,1\n,FALSE,west,f,2\n20,false,NA,f,3\n30,TRUE,north,m,4\n" +
	"40,TRUE,east,m,4\n"

func TestTextBecomesIndicators(t *testing.T) {
	got, err := floatsOf(visits, Spec{Impute: true})
	if err != nil {
		t.Fatal(err)
	}
	gap := math.NaN()
	want := &Data[float64]{
		X: [][]float64{{50, 1, 1, 0, 0, 1}, {gap, 0, 0, 0, 1, 0}, {20, 0, gap, gap, gap, 0}, {30, 1, 0, 1, 0, 1},
			{40, 1, 1, 0, 0, 1}},
		Indicators: []string{"smoker=true", "site=east", "site=north", "site=west", "sex=m"},
		Missing:    true,
		Y:          []float64{1, 2, 3, 4, 4},
	}
	if diff := cmp.Diff(want, got, values); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	// The test set lacks some levels, and has a new one.
	table, err := open("y,sex,site,smoker,age\n1,f,west,True,1\n1,f,south,True,2\n",
		Spec{Features: []string{"age", "smoker", "site", "sex"}})
	if err != nil {
		t.Fatal(err)
	}
	test, err := table.FloatsLike(got)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([][]float64{{1, 1, 0, 0, 1, 0}, {2, 1, 1. / 3, 1. / 3, 1. / 3, 0}}, test.X); diff != "" ||
		len(table.Notes) != 1 {
		t.Errorf("notes %q (-want +got):\n%s", table.Notes, diff)
	}
}

func TestOneMessageNamesEveryUnusableColumn(t *testing.T) {
	_, err := floatsOf("name,age,fee,ok,y\nAnn,1,$2,a,1\nBo,NA,$2,a,2\nCy,3,$3,b,3\n", Spec{})
	want := `f.csv: line 2, column 1 (name): "Ann" is an identifier or free text: no two rows share one
f.csv: line 3, column 2 (age): "NA" marks a missing value
f.csv: line 2, column 3 (fee): "$2" is not a number as it stands: ` +
		`save numbers without separators, currency or percent signs
to fill in missing values inside each training set, give --impute
to leave columns out, give --ignore "name,fee" or list the --features`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// file has a header, and n rows from a function of the row's index.
func file(header string, n int, row func(i int) string) string {
	for i := range n {
		header += "\n" + row(i)
	}
	return header
}

func TestIdentifiersAreNoDefaultFeatures(t *testing.T) {
	check := func(header string, n int, features, note string, cells func(i int) []any) {
		t.Helper()
		row := func(i int) string { return fmt.Sprintf("%v,%v,%v", cells(i)...) }
		table, err := open(file(header, n, row), Spec{})
		if err != nil {
			t.Fatal(err)
		}
		notes := strings.Join(table.Notes, "")
		if fmt.Sprint(table.Features) != features || !strings.Contains(notes, note) || note == "" && notes != "" {
			t.Errorf("%s with the row %s: features %q, notes %q", header, row(1), table.Features, notes)
		}
	}

	// With one class, only a column's name and its values tell.
	for _, c := range []struct {
		name           string
		value          func(i int) int
		features, note string
	}{
		{"X", func(i int) int { return i + 1 }, "[a]", "numbers the rows"},
		{"No.", func(i int) int { return i * 5 % 12 }, "[a]", "numbers the rows"},
		{"customer_id", func(i int) int { return 900 + 7*i }, "[a]", "numbers the rows"},
		{"customer_id", func(i int) int { return i / 2 }, "[customer_id a]", "--group"},
		{"week", func(i int) int { return i }, "[week a]", "follows the order"},
		{"X", func(i int) int { return 10 * (i * 5 % 12) }, "[X a]", ""},
		{"acid", func(i int) int { return 7 * (i * 5 % 12) }, "[acid a]", ""},
		{"sample_no", func(i int) int { return 1000 + 3*(i*5%12) }, "[a]", "numbers the rows"},
	} {
		check(c.name+",a,y", 12, c.features, c.note, func(i int) []any { return []any{c.value(i), 0.5, 1} })
	}

	// The rows are shuffled, and the ten highest ranks of forty belong to one class.
	for _, c := range []struct {
		values         func(rank int) []any
		features, note string
	}{
		{func(rank int) []any { return []any{7000 + 13*rank, 0.5} }, "[a]", "as an identifier would"},
		{func(rank int) []any { return []any{7000 + 13*rank, 3 * rank} }, "[MRN a]", "alone separates the classes"},
		{func(rank int) []any { return []any{float64(rank) / 4, 0.5} }, "[MRN a]", "alone separates the classes"},
		{func(rank int) []any { return []any{rank / 10, 0.5} }, "[MRN a]", "alone separates the classes"},
		{func(rank int) []any { return []any{rank / 4, 0.5} }, "[MRN a]", ""},
		{func(rank int) []any { return []any{(rank + 1) % 40, 0.5} }, "[MRN a]", ""},
	} {
		check("MRN,a,y", 40, c.features, c.note, func(i int) []any { return append(c.values(i*7%40), i*7%40/30) })
	}

	// A column that rises or falls with the rows goes only if they are sorted by class.
	const header = "specimen,a,y"
	check(header, 30, "[a]", "sorted by class", func(i int) []any { return []any{1000 + 3*i, 0.5, i / 10} })
	check(header, 30, "[a]", "sorted by class", func(i int) []any { return []any{5000 - i*i, 0.5, i / 15} })
	check(header, 30, "[specimen a]", "follows the order", func(i int) []any { return []any{1000 + 3*i, 0.5, i / 5 % 2} })
	check(header, 30, "[specimen a]", "follows the order", func(i int) []any { return []any{1990 + i, 0.5, i * i} })
}

func TestWhatLabelsLookLike(t *testing.T) {
	for name, c := range map[string]struct {
		label                          func(i int) any
		classes, ambiguous, notClasses bool
	}{
		"two numbers":   {label: func(i int) any { return i%2*2 - 1 }, classes: true},
		"words":         {label: func(i int) any { return fmt.Sprint("<=", i%7, "K") }, classes: true},
		"codes":         {label: func(i int) any { return 101 + 10*(i%3) }, ambiguous: true},
		"many codes":    {label: func(i int) any { return i % 26 }, ambiguous: true},
		"ages":          {label: func(i int) any { return 18 + i%60 }},
		"few fractions": {label: func(i int) any { return float64(i%4) / 4 }},
		"rounded":       {label: func(i int) any { return float64(i%40) / 4 }, notClasses: true},
		"counts":        {label: func(i int) any { return i }, notClasses: true},
		"names":         {label: func(i int) any { return fmt.Sprint("n", i) }, notClasses: true},
	} {
		d, err := floatsOf(file("y", 300, func(i int) string { return fmt.Sprint(c.label(i)) }), Spec{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if classes, err := d.HasClasses(); classes != c.classes || (err != nil) != c.ambiguous ||
			(d.NotClasses != nil) != c.notClasses {
			t.Errorf("%s: classes %v, error %v, not classes %v", name, classes, err, d.NotClasses)
		}
	}
}

func TestFilesWithNumbersInTheFirstRow(t *testing.T) {
	for text, spec := range map[string]Spec{
		"0.5,2,1\n1.5,3,0\n":              {NoHeader: true},
		"0,1,2\n0.5,2,1\n1.5,3,0\n":       {Label: "2"},
		"2019,2020,y\n0.5,2,1\n1.5,3,0\n": {},
	} {
		if d, err := floatsOf(text, spec); err != nil || fmt.Sprint(d.X, d.Y) != "[[0.5 2] [1.5 3]] [1 0]" {
			t.Errorf("%q: %v, %v", text, d, err)
		}
	}
}
