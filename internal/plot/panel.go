package plot

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

var (
	faint, grey = color.Gray{0xe4}, color.Gray{0xa8}

	// The series of a panel take these in turn. The colours are Okabe and Ito's, which stay distinct to colour-blind
	// readers.
	palette = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		{0x56, 0xb4, 0xe9, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x22, 0x22, 0x22, 0xff},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}}
)

// A panel is one chart: some series over an axis.
type panel struct {
	title, yLabel string
	axis          axis
	series        []*series
	stacked       bool // draw bars, each series on top of the one before, instead of points
	tooLarge      bool // some value would overflow the coordinates
}

// A series has a value at each position of the axis, or NaN where it has none.
type series struct {
	name      string
	values    []float64
	intervals [][]float64 // the two ends of each value's error bar, or nil where it has none
	level     bool        // draw the one value as a line across the panel
}

// add appends a value, and the ends of any error bar, to the named series. It starts that series if it is new.
func (p *panel) add(name string, value float64, interval ...float64) *series {
	k := slices.IndexFunc(p.series, func(s *series) bool { return s.name == name })
	if k < 0 {
		k, p.series = len(p.series), append(p.series, &series{name: name})
	}
	s := p.series[k]
	s.values, s.intervals = append(s.values, value), append(s.intervals, interval)
	p.tooLarge = p.tooLarge || math.Abs(value) > 1e300 || data.Largest(interval) > 1e300
	return s
}

// maxLegend is the number of names that fit beside a panel.
const maxLegend = 15

func (p panel) draw(c draw.Canvas) {
	chart, legend := plot.New(), plot.NewLegend()
	chart.Title.Text, chart.Title.TextStyle.Font, chart.Title.Padding = label(p.title, 50), sans(11), 6
	chart.Y.Label.Text, chart.X.Label.Text = p.yLabel, label(p.axis.label, 50)
	for _, a := range []*plot.Axis{&chart.X, &chart.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font, a.Color, a.Tick.Color = sans(10), sans(9), grey, grey
	}
	legend.TextStyle.Font, legend.ThumbnailWidth, legend.Padding = sans(9), 12, 3
	legend.Top, legend.Left, legend.YOffs = true, true, -titleHeight/2
	chart.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.6}})

	var below *plotter.BarChart
	for k, s := range p.series {
		var symbol plot.Thumbnailer
		if p.stacked {
			p.axis.numbers, p.axis.ordered = nil, false
			bars := &plotter.BarChart{Values: data.Map(s.values, height), Color: palette[k]}
			bars.Width = c.Size().X / 2 / vg.Length(len(s.values))
			if k > 0 {
				bars.StackOn(below)
			}
			chart.Add(bars)
			below, symbol = bars, bars
		} else {
			symbol = s.addPoints(chart, p.axis, k)
		}
		if s.name != "" && k < maxLegend {
			legend.Add(label(s.name, 26), symbol)
		}
	}
	p.axis.fit(&chart.X)
	p.fitValues(&chart.Y)
	width := legend.Rectangle(c).Size().X
	legend.Draw(draw.Crop(c, c.Size().X-width, 0, 0, 0))
	chart.Draw(draw.Crop(c, 0, -width-margin/2, 0, 0))
}

// height gives a missing value no bar.
func height(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}

// addPoints draws series k of a panel, with translucent error bars, and returns its symbol for the legend.
func (s *series) addPoints(chart *plot.Plot, a axis, k int) plot.Thumbnailer {
	ink := palette[k%len(palette)]
	line := &plotter.Line{LineStyle: draw.LineStyle{Color: ink, Width: 1.5}}
	if s.level {
		line.XYs = plotter.XYs{{X: -0.5, Y: s.values[0]}, {X: float64(len(a.names)) - 0.5, Y: s.values[0]}}
		line.Dashes = []vg.Length{4, 2}
		chart.Add(line)
		return line
	}
	pale := ink
	pale.A = 0x4c
	for i, v := range s.values {
		if !math.IsNaN(v) {
			line.XYs = append(line.XYs, plotter.XY{X: a.at(i), Y: v})
		}
		if ends := s.intervals[i]; ends != nil && !math.IsNaN(ends[0]) {
			bar := plotter.XYs{{X: a.at(i), Y: ends[0]}, {X: a.at(i), Y: ends[1]}}
			chart.Add(&plotter.Line{XYs: bar, LineStyle: draw.LineStyle{Color: pale, Width: vg.Length(4 + 2*(k%3))}})
		}
	}
	dots := &plotter.Scatter{XYs: line.XYs}
	dots.Color, dots.Radius, dots.Shape = ink, 3, shapes[k%len(shapes)]
	if a.ordered && len(line.XYs) > 1 {
		chart.Add(line)
	}
	if !a.ordered || len(line.XYs) <= 40 {
		chart.Add(dots)
	}
	return dots
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// label makes a user's text one line of at most limit characters.
func label(s string, limit int) string {
	runes := []rune(report.Safe(s))
	if len(runes) > limit {
		return string(runes[:limit/2]) + "..." + string(runes[len(runes)-limit/2+3:])
	}
	return string(runes)
}
