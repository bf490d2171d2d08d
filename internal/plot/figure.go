// Package plot draws the reports of the commands as figures.
package plot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// MaxRows limits the rows of panels in a figure.
const MaxRows = 12

const (
	panelWidth  = 5.2 * vg.Inch
	panelHeight = 3.4 * vg.Inch
	titleHeight = 0.35 * vg.Inch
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

// pdf is a canvas that converts text to Windows-1252, the only encoding that vgpdf's fonts have.
type pdf struct{ *vgpdf.Canvas }

func (c pdf) FillString(face font.Face, at vg.Point, s string) {
	encoded, _ := encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder()).String(s) // it then cannot fail
	c.Canvas.FillString(face, at, strings.ReplaceAll(encoded, "\x1a", "?"))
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

// Save writes the figure to a path that [CheckPath] accepts. If it fails, any earlier file there is kept.
func (f Figure) Save(path string) error {
	tiles := draw.Tiles{Rows: len(f.rows), PadTop: titleHeight, PadX: 2 * margin, PadY: 2 * margin}
	for _, row := range f.rows {
		tiles.Cols = max(tiles.Cols, len(row))
	}
	width := max(vg.Length(tiles.Cols), 1.5) * panelWidth
	canvas := canvases[extension(path)](width, titleHeight+vg.Length(tiles.Rows)*panelHeight)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	title := text.Style{Color: color.Black, Font: sans(13), YAlign: text.YTop, Handler: plot.DefaultTextHandler}
	c.FillText(title, vg.Point{X: margin, Y: c.Max.Y}, label(f.title, 80))
	for i, row := range f.rows {
		for j, p := range row {
			if p.tooLarge {
				return fmt.Errorf("cannot draw %s: a value is too large", path)
			}
			p.draw(tiles.At(c, j, i))
		}
	}
	return writeAtomically(path, canvas)
}

// writeAtomically writes beside path and then renames, so that no reader sees half a file.
func writeAtomically(path string, content io.WriterTo) error {
	draft, err := os.Create(filepath.Join(filepath.Dir(path), ".fitcheck-"+rand.Text()))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = content.WriteTo(draft)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
