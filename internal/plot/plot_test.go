package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func figureOf(text string, values ...float64) Figure {
	a := axis{label: text, names: slices.Repeat([]string{text}, len(values)), ordered: true}
	points, bars := panel{title: text, axis: a}, panel{axis: a, stacked: true}
	for _, v := range values {
		points.add(text, v)
		bars.add(text, v)
	}
	return Figure{title: text, rows: [][]panel{{points, bars}}}
}

func saved(t *testing.T, f Figure, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

const markup = "<b>$\\x$ &\x1b 身"

func TestFormats(t *testing.T) {
	for name, magic := range map[string]string{"a.PNG": "\x89PNG", "a.pdf": "%PDF", "a.svg": "<?xml"} {
		if !bytes.HasPrefix(saved(t, figureOf(markup, 1, 2), name), []byte(magic)) {
			t.Errorf("%s does not start with %q", name, magic)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(saved(t, figureOf(markup, 1, 2), "a.svg"), &svg); err != nil {
		t.Fatal(err)
	}
	if want := `<b>$\x$ &\x1b 身`; !slices.Contains(svg.Texts, want) {
		t.Errorf("no %q among %q", want, svg.Texts)
	}
}

func TestAwkwardValues(t *testing.T) {
	nan := math.NaN()
	for _, values := range [][]float64{{0}, {0, 0}, {nan, nan}, {1, nan, -1}, {1e-3, 1e5}, {5e-324, 0}, {1e299, -1e299}} {
		svg := saved(t, figureOf("a", values...), "a.svg")
		if bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("Inf")) {
			t.Errorf("%v: a coordinate is not finite", values)
		}
	}
}

type halfWritten struct{}

func (halfWritten) WriteTo(w io.Writer) (int64, error) {
	n, _ := io.WriteString(w, "half")
	return int64(n), errors.New("the disk is full")
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.svg")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	if writeAtomically(path, halfWritten{}) == nil || figureOf("a", math.Inf(1)).Save(path) == nil {
		t.Error("a failure was not reported")
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); string(content) != "old" || len(files) != 1 {
		t.Errorf("left %q among %v", content, files)
	}
}
