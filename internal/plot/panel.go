package plot

import (
	"errors"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	paper = color.White
	ink   = color.Gray{0x22}
	faint = color.Gray{0xe4}
	grey  = color.Gray{0xa8}

	// Okabe and Ito's colours, which stay distinct to colour-blind readers.
	blue      = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	vermilion = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	green     = color.RGBA{0x00, 0x9e, 0x73, 0xff}
	orange    = color.RGBA{0xe6, 0x9f, 0x00, 0xff}
	palette   = []color.Color{
		blue, orange, green, color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff}, vermilion, ink, grey,
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
)

// A panel is one chart: some series over an axis.
type panel struct {
	title, yLabel string
	axis          axis
	kind          kind
	series        []series
}

type kind int

const (
	lines  kind = iota // points, joined where the axis is ordered
	stacks             // bars, each series on top of the one before
)

// An axis holds the places at which a panel has values.
type axis struct {
	label   string
	names   []string
	numbers []float64 // where the places lie; nil for equal steps
	ordered bool
}

// A series has a value at each place of the axis, or NaN where it has none.
type series struct {
	name      string
	color     color.Color
	values    []float64
	low, high []float64 // the ends of error bars, if any
	level     bool      // draw the one value as a line across the panel
}

func (a axis) at(i int) float64 {
	if a.numbers != nil {
		return a.numbers[i]
	}
	return float64(i)
}

func (p panel) draw(c draw.Canvas) error {
	chart := plot.New()
	chart.Title.Text, chart.Title.TextStyle.Font, chart.Title.Padding = label(p.title, 50), style(11).Font, 6
	chart.Y.Label.Text, chart.X.Label.Text = p.yLabel, label(p.axis.label, 50)
	for _, a := range []*plot.Axis{&chart.X, &chart.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font = style(10).Font, style(9).Font
		a.Color, a.Tick.Color, a.Tick.Length, a.Padding, a.Label.Padding = grey, grey, 3, 0, 4
	}
	chart.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.6}})
	add := p.addPoints
	if p.kind == stacks {
		p.axis.numbers = nil
		add = p.addStacks
	}
	if errors.Join(p.addRanges(chart), add(chart)) != nil || chart.Y.Max > 1e300 {
		return errors.New("a value is too large to draw")
	}
	p.axis.fit(&chart.X, p.kind == stacks)
	p.fitValues(&chart.Y)
	chart.Draw(p.legend(c))
	return nil
}

// legend draws the names of the series at the right of c, and returns the room that is left.
func (p panel) legend(c draw.Canvas) draw.Canvas {
	legend := plot.NewLegend()
	legend.TextStyle.Font, legend.ThumbnailWidth, legend.Padding = style(9).Font, 12, 3
	legend.Top, legend.Left, legend.YOffs = true, true, -titleHeight/2
	for k, s := range p.series[:min(len(p.series), maxLegend)] {
		var thumbnail plot.Thumbnailer = &plotter.Scatter{GlyphStyle: s.glyphStyle(k)}
		switch {
		case s.name == "":
			continue
		case s.level:
			thumbnail = &plotter.Line{LineStyle: s.lineStyle()}
		case p.kind == stacks:
			thumbnail = &plotter.Polygon{Color: s.color}
		}
		legend.Add(label(s.name, 26), thumbnail)
	}
	width := legend.Rectangle(c).Size().X
	legend.Draw(draw.Crop(c, c.Size().X-width, 0, 0, 0))
	return draw.Crop(c, 0, -width-margin/2, 0, 0)
}

// maxLegend is the number of names that fit beside a panel.
const maxLegend = 15

func (s series) glyphStyle(k int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: s.color, Radius: 3, Shape: shapes[k%len(shapes)]}
}

func (s series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.color, Width: 1.5}
	if s.level {
		style.Dashes = []vg.Length{4, 2}
	}
	return style
}

// addRanges draws the error bars, pale and behind all points. Each series' are narrower than the last's, so none is hidden.
func (p panel) addRanges(chart *plot.Plot) error {
	ranged := slices.DeleteFunc(slices.Clone(p.series), func(s series) bool {
		return !slices.ContainsFunc(s.low, func(v float64) bool { return !math.IsNaN(v) })
	})
	for k, s := range ranged {
		for i, low := range s.low {
			if math.IsNaN(low) {
				continue
			}
			bar, err := plotter.NewLine(plotter.XYs{{X: p.axis.at(i), Y: low}, {X: p.axis.at(i), Y: s.high[i]}})
			if err != nil {
				return err
			}
			r, g, b, _ := s.color.RGBA()
			pale := func(v uint32) uint8 { return uint8(0xb3 + 3*(v>>8)/10) }
			bar.LineStyle = draw.LineStyle{Color: color.RGBA{pale(r), pale(g), pale(b), 0xff}, Width: vg.Length(4 * (len(ranged) - k))}
			chart.Add(bar)
		}
	}
	return nil
}

func (p panel) addPoints(chart *plot.Plot) error {
	for k, s := range p.series {
		var points plotter.XYs
		for i, v := range s.values {
			if !math.IsNaN(v) {
				points = append(points, plotter.XY{X: p.axis.at(i), Y: v})
			}
		}
		if s.level {
			points = plotter.XYs{{X: -0.5, Y: s.values[0]}, {X: float64(len(p.axis.names)) - 0.5, Y: s.values[0]}}
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.LineStyle, dots.GlyphStyle = s.lineStyle(), s.glyphStyle(k)
		if len(points) > 1 && (p.axis.ordered || s.level) {
			chart.Add(line)
		}
		if !s.level && (len(points) <= 40 || !p.axis.ordered) {
			chart.Add(dots)
		}
	}
	return nil
}

func (p panel) addStacks(chart *plot.Plot) error {
	half := 0.35
	if len(p.axis.names) > 40 {
		half = 0.5
	}
	for i := range p.axis.names {
		x, bottom := p.axis.at(i), 0.0
		for _, s := range p.series {
			if math.IsNaN(s.values[i]) {
				continue
			}
			top := bottom + s.values[i]
			box, err := plotter.NewPolygon(plotter.XYs{{X: x - half, Y: bottom}, {X: x + half, Y: bottom}, {X: x + half, Y: top}, {X: x - half, Y: top}})
			if err != nil {
				return err
			}
			box.Color, box.LineStyle, bottom = s.color, draw.LineStyle{}, top
			chart.Add(box)
		}
	}
	return nil
}

// fit sets the range and the ticks of the horizontal axis.
func (a axis) fit(x *plot.Axis, bars bool) {
	n := len(a.names)
	pad := 0.04 * (a.at(n-1) - a.at(0))
	if bars || !a.ordered || n == 1 {
		pad = 0.6
	}
	x.Min, x.Max = a.at(0)-pad, a.at(n-1)+pad
	crowd := 12.0 // the most ticks
	if !a.ordered {
		crowd = 24
	}
	if a.numbers != nil && n > int(crowd) {
		x.Tick.Marker = plot.TickerFunc(roundTicks)
		return
	}
	var ticks plot.ConstantTicks
	letters := 0
	for i, name := range a.names {
		if i == 0 || a.at(i)-ticks[len(ticks)-1].Value >= (a.at(n-1)-a.at(0))/crowd {
			ticks = append(ticks, plot.Tick{Value: a.at(i), Label: label(name, 24)})
			letters = max(letters, len(name))
		}
	}
	x.Tick.Marker = ticks
	if letters*len(ticks) > 54 {
		x.Tick.Label.Rotation, x.Tick.Label.XAlign, x.Tick.Label.YAlign = math.Pi/6, text.XRight, text.YTop
	}
}

// fitValues starts the vertical axis at zero, unless that would flatten the curves.
func (p panel) fitValues(y *plot.Axis) {
	if p.kind == lines && y.Min > 0 && y.Max > 200*y.Min && y.Min > 1e-9*y.Max {
		y.Scale, y.Tick.Marker, y.Min, y.Max = plot.LogScale{}, plot.LogTicks{Prec: -1}, y.Min/1.3, y.Max*1.3
		y.Label.Text += " (log scale)"
		return
	}
	if span := y.Max - y.Min; p.kind == lines && p.axis.ordered && y.Min > y.Max/2 && span > y.Max/1e4 {
		y.Min, y.Max = y.Min-span/12, y.Max+span/12
	} else {
		y.Min, y.Max = 1.06*min(y.Min, 0), 1.06*max(y.Max, 0)
	}
	if y.Max-y.Min < 1e-300 {
		y.Max = 1
	}
	y.Tick.Marker = plot.TickerFunc(roundTicks)
}

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten. The library's ticks are harder
// to read: it marks a range of 19 at 0, 9 and 18, and one of 55 at 0.00, 25.00 and 50.00.
func roundTicks(low, high float64) []plot.Tick {
	rough := high/7 - low/7
	unit := math.Pow10(int(math.Floor(math.Log10(rough))))
	steps := []float64{unit, 2 * unit, 5 * unit, 10 * unit, rough}
	step := steps[slices.IndexFunc(steps, func(s float64) bool { return s >= rough })]
	var ticks []plot.Tick
	for k := int(math.Ceil(low / step)); float64(k)*step <= high; k++ {
		v := float64(k) * step
		ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 6, 64)})
	}
	return ticks
}
