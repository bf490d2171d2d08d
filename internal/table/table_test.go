package table

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

func open(text string, spec Spec) (*Table, error) {
	if spec.Label == "" {
		spec.Label = "y"
	}
	return read(strings.NewReader(text), int64(len(text)), "f.csv", spec)
}

func floatsOf(text string, spec Spec) (*Data[float64], error) {
	t, err := open(text, spec)
	if err != nil {
		return nil, err
	}
	return t.Floats()
}

// values compares the numbers and the classes of two Data.
var values = cmp.Options{cmpopts.IgnoreUnexported(Data[float64]{}),
	cmpopts.IgnoreFields(Data[float64]{}, "Names", "NotNumeric", "NotClasses"), cmpopts.EquateNaNs()}

const clean = "a,b,y\n1.5,-20,no\n0.125,3,Yes\n1.234,4,no\n"

func utf16(order unicode.Endianness) string {
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	return text
}

// saved holds the clean file as various programs save it.
var saved = map[string]string{
	"clean":             clean,
	"semicolons":        strings.ReplaceAll(clean, ",", ";"),
	"decimal commas":    strings.NewReplacer(",", ";", ".", ",").Replace(clean),
	"tabs and commas":   strings.NewReplacer(",", "\t", ".", ",").Replace(clean),
	"byte-order mark":   "\ufeff" + clean,
	"UTF-16LE":          utf16(unicode.LittleEndian),
	"UTF-16BE":          utf16(unicode.BigEndian),
	"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                strings.ReplaceAll(clean, "\n", "\r"),
	"no last line end":  strings.TrimSpace(clean),
	"spaces":            strings.NewReplacer(",", " ,\t", "\n", "\u00a0\n ").Replace(clean),
	"spaces and quotes": `"` + strings.NewReplacer(",", `" , "`, "\n", "\" \n \"").Replace(clean) + `"`,
	"upper case":        "A,B,Y" + clean[5:],
	"empty rows":        "\n,,\n" + strings.ReplaceAll(clean, "\n", "\n\n  \n,,\n\"\",\"\"\n"),
	"title":             "\"Trial\" 3; spring, 2020\n\n" + clean,
	"title of commas": "Trial 3, spring, 2020\nby A, B, C\n" + strings.NewReplacer(",", ";", ".",
		",").Replace(clean),
	"title is label":        "Y,,\n" + clean,
	"sep line":              "sep=|\n" + strings.ReplaceAll(clean, ",", "|"),
	"bars":                  strings.ReplaceAll(clean, ",", "|"),
	"aligned":               " " + strings.NewReplacer(",", "   ", "\n", " \n ").Replace(clean),
	"write.table, plain":    "\"a\" \"b\" \"y\"\n\"1\" 1.5 -20 \"no\"\n\"2\" 0.125 3 \"Yes\"\n\"3 b\" 1.234 4 \"no\"\n",
	"write.table, unquoted": "a\tb\ty\nMazda RX4\t1.5\t-20\tno\n7\t0.125\t3\tYes\n3\t1.234\t4\tno\n",
	"trailing commas":       strings.ReplaceAll(clean, "\n", ",\n"),
	"minus sign":            strings.ReplaceAll(clean, "-", "−"),
	"pandas":                ",a,b,y\n0,1.5,-20,no\n1,0.125,3,Yes\n2,1.234,4,no\n",
	"pandas thrice":         ",Unnamed: 0.1,Unnamed: 0,a,b,y\n0,0,7,1.5,-20,no\n1,1,2,0.125,3,Yes\n2,2,2,1.234,4,no\n",
	"write.csv thrice":      "\"\",X.1,X,a,b,y\n1,1,3,1.5,-20,no\n2,2,1,0.125,3,Yes\n3,3,2,1.234,4,no\n",
	"numbered":              "PatientID,index,a,b,y\n1007,0,1.5,-20,no\n1003,4,0.125,3,Yes\n1210,5,1.234,4,no\n",
	"pandas twice":          "Unnamed: 0,a,b,y\n0,1.5,-20,no\n1,0.125,3,Yes\n2,1.234,4,no\n",
	"write.csv": "\"\",\"a\",\"b\",\"y\"\n\"r,\n1\",1.5,-20,\"no\"\n\"2\",0.125,3,\"Yes\"\n" +
		"\"3\",1.234,4,\"no\"\n",
	"write.table": "\"a\"\t\"b\"\t\"y\"\n\"1\"\t1.5\t-20\t\"no\"\n\"2\"\t0.125\t3\t\"Yes\"\n" +
		"\"3\"\t1.234\t4\t\"no\"\n",
}

func TestFilesAsSaved(t *testing.T) {
	for name, text := range saved {
		got, err := floatsOf(text, Spec{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		want := &Data[float64]{X: [][]float64{{1.5, -20}, {0.125, 3}, {1.234, 4}}, Y: []float64{1, 0, 1},
			Classes: []string{"Yes", "no"}}
		if diff := cmp.Diff(want, got, values); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

var refused = []struct {
	text string
	spec Spec
	want string
}{
	{text: "x,y\n1,\"1,200\"\n2,\"1,200\"\n3,950\n4,950\n",
		want: `line 2, column 2 (y): "1,200" is not a number as it stands: save numbers without thousands`},
	{text: "x,y\n1,$5\n2,$5\n3,-$1.50\n", want: "currency or percent signs"},
	{text: "x;y\n1;2,5 %\n2;2,5 %\n", want: "currency or percent signs"},
	{text: "x,y\n1,\"2,5\"\n2,\"2,5\"\n", want: "--decimal comma"},
	{text: "x;y\n1.200,00 €;1\n1.200,00 €;2\n", want: "currency or percent signs"},
	{text: "x,y\n2020-01-02,1\n2020-01-02,2\n", want: "is a date or a time"},
	{text: "x,y\n1,1\n2,1\n1,1\n.,2\n.,2\n", want: `line 5, column 1 (x): "." is not a number, unlike most of the column`},
	{text: "x,y\nNA,1\n,2\n", spec: Spec{Impute: true}, want: "the column holds no values"},
	{text: "x,y\n1,1\n2,\n", spec: Spec{Impute: true}, want: "remove the row"},
	{text: "visit_id,y\na,1\na,1\nb,1\nb,1\nc,1\nc,1\n", want: "it is a --group"},
	{text: "a,b,y\n1,2,3\n", spec: Spec{Features: []string{"a"}, Ignore: []string{"b"}}, want: "--ignore has no effect"},
	{text: "x,y\n1,2\n-1e101,3\n", want: `line 3, column 1 (x): "-1e101" is past the limit on a number's size, ±1e+100`},
	{text: "x,y\n1,1e200\n", want: `line 2, column 2 (y): "1e200" is past the limit`},
	{text: " \n", want: "the file is empty"},
	{text: "x,y\n", want: "no rows below the header on line 1"},
	{text: "PK\x03\x04\x00", want: "not a text file"},
	{text: "Title\ndose,cured\n1,y\n2,n\n", want: `no column is named "y"; the header has "dose", "cured"`},
	{text: "1,2\nx,y\n3,4\n", want: `no column is named "y"`},
	{text: "0.5,2,a\n1.5,3,b\n2.5,1,a\n", spec: Spec{Label: "a"}, want: "the header is missing: line 1"},
	{text: "0.5,2,1\n1.5,3,0\n", spec: Spec{Label: "1"}, want: "the header is missing"},
	{text: "0.5,2,1\n1.5,3,0\n", want: "--no-header"},
	{text: "p,x,s\ne,x,y\np,b,s\n", spec: Spec{Label: "p"}, want: "the header is missing"},
	{text: "x,x,y\n1,2,3\n", want: `columns 1 and 2 are both named "x"`},
	{text: "x,y\n1,2\n", spec: Spec{Features: []string{"Y"}}, want: "chosen twice, as the label and as a feature"},
	{text: "x,y\n1,2\n\n3\n", want: "line 4, column 2 (y): the row ends after 1"},
	{text: "x,y\n1,5,2,5\n", want: "line 2, column 3: the row has 4 cells"},
	{text: "x,y\n1,2\n,3\n", want: "line 3, column 1 (x): the cell is empty"},
	{text: "x,y\n1,a\n2,NA\n", want: `line 3, column 2 (y): "NA" marks a missing value`},
	{text: "x,y\n1,0\n2,1\n3,l\n", want: `line 4, column 2 (y): "l" is not a number, unlike most labels`},
	{text: ",x,y\n\"a\nb\",1,2\nc,inf,2\n", want: `line 4, column 2 (x): "inf" is not a number`},
	{text: "y\nSun.\nsun\nsun\nsun\nsun\nsun\n",
		want: `line 2, column 1 (y): "Sun." stands once and looks like a typo for "sun"`},
	{text: "x,y\n0x1p2,1\n1,1\n", want: "not a number"},
	{text: "x,y\n1_0,1\n1,1\n", want: "not a number"},
	{text: "x,y\n1/3,1\n1,1\n", want: "not a number"},
	{text: "x,y\n1,\"a\n2,b\n", want: "line 2: a quoted cell does not end"},
	{text: "x,y\n1,\"a\n2,b\"\n", want: "stray quote"},
	{text: "x,y\n\"1,234.5\",1\n", want: "without thousands separators"},
	{text: "x,y\n\"1,5\",1\n", want: "--decimal comma"},
	{text: "x;y\n2,5;1\n1.234;2\n", want: `line 3, column 1 (x): "1.234" is ambiguous`},
	{text: "x;y\n1,234;2.5\n", want: `since line 2 has "2.5"`},
	{text: "x;y\n1.234;1\n950;2\n", want: "--decimal point"},
	{text: "x\ty\n1\t1,234\n", want: "--decimal comma"},
	{text: "a\ty\n49\t944\n41\t1.192\n",
		want: "it could be 1.192 with a decimal point, or 1192 with a thousands separator"},
	{text: "a,y\n-85,1\n-2.500,2\n", want: `line 3, column 1 (a): "-2.500" is ambiguous`},
	{text: "a;y\n1;12,500\n2;700\n", want: "--decimal comma"},
	{text: "y\n0\n-\n1\n0\n-\n1\n", want: `line 3, column 1 (y): "-" is not a number, unlike all other labels`},
	{text: "y\n0\n1\n1\nunknown\nunknown\n", want: `"unknown" is not a number, unlike all other labels`},
	{text: "y\nyes\nno\n--\n--\n", want: `line 4, column 1 (y): "--" is no name for a class`},
	{text: "x;y\n1.5;1\n", spec: Spec{Decimal: "comma"}, want: "not a number with a decimal comma"},
	{text: "y,w\n1,-1\n", spec: Spec{Weight: "w"}, want: `line 2, column 2 (w): "-1" is a negative weight`},
	{text: "y,g\n1,\n", spec: Spec{Group: "g"}, want: "line 2, column 2 (g): the cell is empty"},
	{text: "x,y\n1e999999,1\n", want: "past the limit on a number's size"},
	{text: "x,y\n1,1e-999999\n", want: "past the limit on a number's size"},
	{text: "x,y\n0." + strings.Repeat("1", maxDigits) + ",1\n", want: "past the limit of 400 characters"},
	{text: "y" + strings.Repeat(",x", maxColumns) + "\n1\n", want: "more than 100000 columns"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refused {
		if _, err := floatsOf(c.text, c.spec); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: error %v, want %q", c.text, err, c.want)
		}
	}
	if _, err := read(nil, maxBytes+1, "f.csv", Spec{}); err == nil || !strings.Contains(err.Error(), "limit of 1 GiB") {
		t.Errorf("a large file: error %v", err)
	}
}

func TestWhatOnlyLooksAmbiguous(t *testing.T) {
	for _, text := range []string{
		"a,y\n1,944\n2.5,1.192\n", "y\n1.125\n2\n", "y\n1.192\n944\n1500\n",
		"y\n+\n-\n0\n+\n-\n", "y\n-\nyes\n", "y\n1\n2\n1\n3+\n3+\n",
	} {
		if _, err := floatsOf(text, Spec{}); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestStatedDecimalMark(t *testing.T) {
	for text, mark := range map[string]string{"y;x\n1.234;1\n": "point", "y\tx\n1,234\t1\n": "comma",
		"y,x\n\"1,234\",1\n": "comma"} {
		if d, err := floatsOf(text, Spec{Decimal: mark}); err != nil || d.Y[0] != 1.234 {
			t.Errorf("%q: %v, %v", text, d, err)
		}
	}
}

func TestColumnsAndNotes(t *testing.T) {
	table, err := open("Trial\nWeight,y,Y,,site,id\n70,1,2,left,b,7\n80,3,4,,a,8\n",
		Spec{Label: "Y", Group: "SITE", Ignore: []string{"ID"}})
	if err != nil {
		t.Fatal(err)
	}
	d, err := table.Floats()
	if err != nil {
		t.Fatal(err)
	}
	got := []any{table.Spec, table.Notes, d}
	want := []any{
		Spec{Label: "Y", Features: []string{"Weight", "y"}, Group: "site", Ignore: []string{"ID"}},
		[]string{"f.csv: skipped the text above the header on line 2",
			"f.csv: columns without a name are not read, such as column 4"},
		&Data[float64]{X: [][]float64{{70, 1}, {80, 3}}, Y: []float64{2, 4}, Groups: []float64{1, 0}},
	}
	if diff := cmp.Diff(want, got, values); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestClassesThatLookAlike(t *testing.T) {
	table, err := open("y\naa\nAA\n\u00e9\ne\u0301\n\xe9\n\xe8\n", Spec{})
	if err != nil {
		t.Fatal(err)
	}
	d, err := table.Floats()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]float64{1, 0, 2, 2, 4, 3}, d.Y); diff != "" ||
		!strings.Contains(fmt.Sprint(table.Notes), `"AA" and "aa" are kept apart`) {
		t.Errorf("notes %q (-want +got):\n%s", table.Notes, diff)
	}
}

func TestALoneClassIsNoted(t *testing.T) {
	table, err := open("y\n<b>sun</b>\n"+strings.Repeat("sun\nshade\n", 15), Spec{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := table.Floats(); err != nil ||
		!strings.Contains(fmt.Sprint(table.Notes), `line 2: no other row has "<b>sun</b>"`) {
		t.Errorf("error %v, notes %q", err, table.Notes)
	}
}

func TestRats(t *testing.T) {
	table, err := open("x;y;w\n0,1;010/3;1e-2\n0e99999999999;-2,5;1/4\n", Spec{Weight: "w"})
	if err != nil {
		t.Fatal(err)
	}
	d, err := table.Rats()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(d.X, d.Y, d.Weights), "[[1/10] [0/1]] [10/3 -5/2] [1/100 1/4]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, cell := range []string{"1/0", "1e999999", "1/1e999999", "1/2/3", "/"} {
		if r, err := parseRat(cell); err == nil {
			t.Errorf("%s was read as %v", cell, r)
		}
	}
}

func TestATestSetGetsTheTrainingSetsCodes(t *testing.T) {
	train, err := floatsOf("a,b,y\n1,2,cat\n3,4,dog\n", Spec{})
	if err != nil {
		t.Fatal(err)
	}
	table, err := open("y,B,A\ndog,2,1\nant,4,3\n", Spec{Features: []string{"a", "b"}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := table.FloatsLike(train)
	want := &Data[float64]{X: train.X, Y: []float64{1, 2}, Classes: []string{"cat", "dog", "ant"}}
	if diff := cmp.Diff(want, got, values); err != nil || diff != "" || len(table.Notes) != 1 {
		t.Errorf("error %v, notes %q (-want +got):\n%s", err, table.Notes, diff)
	}
	if _, err := table.FloatsLike(&Data[float64]{levels: train.levels}); err == nil {
		t.Error("text labels passed as the test set of numeric ones")
	}
}

// randomFile has n rows of p features and a label, with the numbers that it holds.
func randomFile(n, p int) (string, [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for j := range p {
		text = fmt.Appendf(text, "x%d,", j)
	}
	text = append(text, "y\n"...)
	X := make([][]float64, n)
	for i := range X {
		for range p {
			X[i] = append(X[i], random.NormFloat64())
			text = fmt.Appendf(text, "%v,", X[i][len(X[i])-1])
		}
		text = fmt.Appendf(text, "%v\n", random.NormFloat64())
	}
	return string(text), X
}

func TestManyRows(t *testing.T) {
	text, X := randomFile(3001, 5)
	for _, text := range []string{text, strings.NewReplacer(",", ";", ".", ",").Replace(text)} {
		if d, err := floatsOf(text, Spec{}); err != nil || fmt.Sprint(d.X) != fmt.Sprint(X) {
			t.Errorf("the numbers did not come back; error %v", err)
		}
	}
	_, err := floatsOf(strings.Replace(text, "y\n", "y\nfirst", 1)+"last,1,1,1,1,1\n", Spec{})
	if err == nil || !strings.Contains(err.Error(), "line 2,") {
		t.Errorf("error %v, want that of line 2", err)
	}
}

func BenchmarkFloats(b *testing.B) {
	text, _ := randomFile(100_000, 20)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := floatsOf(text, Spec{}); err != nil {
			b.Fatal(err)
		}
	}
}
