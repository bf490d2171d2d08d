// Package plot draws the reports of the commands exact and estimate.
package plot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/fitcheck/fitcheck/internal/report"
)

// MaxRows limits the rows of panels in a figure.
const MaxRows = 12

const (
	panelWidth  = 5.2 * vg.Inch
	panelHeight = 3.4 * vg.Inch
	titleHeight = 0.4 * vg.Inch
	margin      = 0.15 * vg.Inch
)

// A Figure is a title above rows of panels.
type Figure struct {
	title string
	rows  [][]panel
}

// canvases makes a canvas for each file extension.
var canvases = map[string]func(w, h vg.Length) vg.CanvasWriterTo{
	".svg": func(w, h vg.Length) vg.CanvasWriterTo { return vgsvg.New(w, h) },
	".pdf": func(w, h vg.Length) vg.CanvasWriterTo { return pdf{vgpdf.New(w, h)} },
	".png": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(150))}
	},
}

// pdf writes text in the one encoding that vgpdf's fonts have.
type pdf struct{ *vgpdf.Canvas }

func (c pdf) FillString(face font.Face, at vg.Point, s string) {
	var encoded []byte
	for _, r := range s {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = '?'
		}
		encoded = append(encoded, b)
	}
	c.Canvas.FillString(face, at, string(encoded))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// CheckPath reports why a figure could not be saved at path.
func CheckPath(path string) error {
	if canvases[extension(path)] == nil {
		return errors.New("the name must end in .svg, .png or .pdf")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a directory")
	}
	_, err := os.Stat(filepath.Dir(path))
	return err
}

// Save writes the figure to a path that [CheckPath] accepts. If it fails, what was there stays.
func (f Figure) Save(path string) error {
	columns := 0
	for _, row := range f.rows {
		columns = max(columns, len(row))
	}
	width := vg.Length(max(float64(columns), 1.5)) * panelWidth
	canvas := canvases[extension(path)](width, titleHeight+vg.Length(len(f.rows))*panelHeight)
	err := f.draw(draw.New(canvas), columns)
	if err == nil {
		err = writeWhole(path, canvas)
	}
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", path, err)
	}
	return nil
}

func (f Figure) draw(c draw.Canvas, columns int) error {
	c.SetColor(paper)
	c.Fill(c.Path())
	title := style(13)
	title.YAlign = text.YTop
	c.FillText(title, vg.Point{X: margin, Y: c.Max.Y - margin}, label(f.title, 80))
	tiles := draw.Tiles{
		Rows: len(f.rows), Cols: columns,
		PadTop: titleHeight + margin/2, PadBottom: margin, PadLeft: margin, PadRight: margin, PadX: 2 * margin, PadY: 2 * margin,
	}
	for i, row := range f.rows {
		for j, p := range row {
			if err := p.draw(tiles.At(c, j, i)); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeWhole writes beside path and then renames, so that no reader sees half a file.
func writeWhole(path string, content io.WriterTo) error {
	draft := filepath.Join(filepath.Dir(path), ".fitcheck-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	_, err = content.WriteTo(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func style(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// label makes a user's text one line of at most so many characters.
func label(s string, most int) string {
	runes := []rune(report.Safe(s))
	if len(runes) > most {
		return string(runes[:most/2]) + "..." + string(runes[len(runes)-most/2+3:])
	}
	return string(runes)
}
