package fuzz

import (
	"encoding/json"
	"math"

	"github.com/fitcheck/fitcheck/props"
)

// frame is the first value of a corpus entry, as JSON. The second is bytes that edit the frame's case.
// Users store entries, so what given bytes mean in a given frame must never change.
type frame struct {
	Format  int        `json:"format"`
	Subject string     `json:"subject"`
	Laws    []string   `json:"laws"` // the first, unless the bytes choose another
	Case    props.Case `json:"case"`

	// The least and the most that the bytes may ask for. Zeros keep the case's own.
	Rows     [2]int `json:"rows,omitzero"`
	Features [2]int `json:"features,omitzero"`

	// A free column takes any number. Another takes the values that it has in Case.
	FreeFeatures bool `json:"free_features,omitempty"`
	FreeLabels   bool `json:"free_labels,omitempty"`
}

const format = 2

func (f *frame) String() string {
	text, _ := json.Marshal(f) // a case has no infinite cell
	return string(text)
}

// An edit sets the law, the number of rows or of features, or one cell. Each pair of neighbouring bytes is one.
// So whatever the fuzzer changes, inserts or cuts alters a few cells and leaves all others in place.
type edit struct{ what, place, value int }

// Of 32 edits, one is of each of these kinds, and the rest set cells.
const setLaw, setRows, setFeatures = 0, 1, 2

func readEdit(a, b byte) edit {
	bits := scramble(uint64(a)<<8 | uint64(b))
	return edit{what: int(bits & 31), place: int(bits >> 8 & 0xffffff), value: int(bits >> 32 & 0xffffff)}
}

// scramble spreads small numbers evenly over all bits.
func scramble(v uint64) uint64 {
	v = (v + 1) * 0x9e3779b97f4a7c15
	v = (v ^ v>>31) * 0xd6e8feb86659fd93
	return v ^ v>>32
}

// numbers are the values of free cells: mostly whole ones up to 10, then quarters, whole ones up to 50, and powers of two.
var numbers = func() (all [256]float64) {
	for i := range all {
		switch size := i / 2; {
		case i < 168:
			all[i] = float64(i%21 - 10)
			continue
		case size < 96:
			all[i] = float64(size-83) / 4
		case size < 120:
			all[i] = math.Floor(11 + float64(size-96)*1.7)
		default:
			all[i] = math.Ldexp(1, size-114)
		}
		all[i] *= float64(1 - i%2*2)
	}
	return all
}()

func within(bounds [2]int, own, value int) int {
	if bounds[1] == 0 || value < 0 {
		return own
	}
	return bounds[0] + value%(bounds[1]-bounds[0]+1)
}

// decode applies the edits. Where two set the same thing, the later wins.
func (f *frame) decode(bytes []byte) (law string, c props.Case) {
	last := [32]int{setRows: -1, setFeatures: -1}
	edits := make([]edit, max(len(bytes)-1, 0))
	for i := range edits {
		edits[i] = readEdit(bytes[i], bytes[i+1])
		last[edits[i].what] = edits[i].value
	}
	law, c = f.Laws[last[setLaw]%len(f.Laws)], f.Case
	if len(edits) > 0 && c.Kind != "" {
		c.Kind += ", as the fuzzer edited it"
	}
	if len(c.X) == 0 {
		return law, f.editCounts(c, edits)
	}
	n, d := within(f.Rows, len(c.X), last[setRows]), within(f.Features, len(c.X[0]), last[setFeatures])
	var cells []cell
	c.X = resizeRows(c.X, n, d, f.FreeFeatures, &cells)
	c.Y = resize(c.Y, n, f.FreeLabels, &cells)
	c.Weights, c.Groups, c.Time = resize(c.Weights, n, false, &cells), resize(c.Groups, n, false, &cells), resize(c.Time, n, false, &cells)
	c.TestX = resizeRows(c.TestX, len(c.TestX), d, f.FreeFeatures, &cells)
	c.TestY = resize(c.TestY, len(c.TestY), f.FreeLabels, &cells)
	for _, e := range edits {
		if cell := cells[e.place%len(cells)]; e.what > setFeatures {
			*cell.at = cell.values[e.value%len(cell.values)]
		}
	}
	return law, c
}

// editCounts edits a case without a table: its test rows and errors, or else its seed.
func (f *frame) editCounts(c props.Case, edits []edit) props.Case {
	for _, e := range edits {
		if c.Level > 0 {
			c.M = within(f.Rows, c.M, e.value)
			c.Errors = e.place % (c.M + 1)
		} else if c.Seed != 0 {
			c.Seed = scramble(c.Seed + uint64(e.value))
		}
	}
	return c
}

// cell is a place in a case, with the values that it may take.
type cell struct {
	at     *float64
	values []float64
}

// fill sets the cells of one column and lists them. Those past the frame's own get a small value that their place decides.
func fill(to []*float64, own []float64, free bool, cells *[]cell) {
	values, small := own, own
	if free {
		values, small = numbers[:], numbers[:21]
	}
	for i, at := range to {
		*at = small[scramble(uint64(len(*cells)))%uint64(len(small))]
		if i < len(own) {
			*at = own[i]
		}
		*cells = append(*cells, cell{at, values})
	}
}

func resize(own []float64, n int, free bool, cells *[]cell) []float64 {
	if own == nil {
		return nil
	}
	column, places := make([]float64, n), make([]*float64, n)
	for i := range places {
		places[i] = &column[i]
	}
	fill(places, own, free, cells)
	return column
}

func resizeRows(own [][]float64, n, d int, free bool, cells *[]cell) [][]float64 {
	if own == nil {
		return nil
	}
	X, places := make([][]float64, n), make([]*float64, n)
	for i := range X {
		X[i] = make([]float64, d)
	}
	for j := range d {
		var column []float64
		for i := 0; j < len(own[0]) && i < len(own); i++ {
			column = append(column, own[i][j])
		}
		for i := range X {
			places[i] = &X[i][j]
		}
		fill(places, column, free, cells)
	}
	return X
}
