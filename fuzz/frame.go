package fuzz

import (
	"encoding/json"
	"hash/fnv"
	"math"

	"github.com/fitcheck/fitcheck/props"
)

// frame is the first value of a corpus entry, as JSON. The second is bytes that say how the case differs
// from the frame's own. Users store entries, so what given bytes mean in a given frame must never change.
type frame struct {
	Format  int        `json:"format"`
	Subject string     `json:"subject"`
	Laws    []string   `json:"laws"`
	Case    props.Case `json:"case"`

	// The least and the most that the bytes may ask for.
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

// unchanged returns bytes for one of the laws on the frame's own case, with a place for each cell.
func (f *frame) unchanged(law int) []byte {
	in := &input{}
	f.read(in)
	cells := make([]byte, in.used)
	cells[0] = byte(law)
	return cells
}

// input hands out the fuzzer's bytes, and then zeros.
type input struct {
	bytes []byte
	used  int
}

func (in *input) next() int {
	if in.used++; in.used > len(in.bytes) {
		return 0
	}
	return int(in.bytes[in.used-1])
}

// within moves a number round its bounds, by the next byte.
func (in *input) within(from int, bounds [2]int) int {
	by := in.next()
	if bounds[1] == 0 {
		return from
	}
	return bounds[0] + (from-bounds[0]+by)%(bounds[1]-bounds[0]+1)
}

func (f *frame) decode(cells []byte) (law string, c props.Case) { return f.read(&input{bytes: cells}) }

// read takes a byte for the law, one each for the rows and the features, and one for each cell, row by row.
// A case without a table has bytes for its counts and its seed instead. A zero leaves things as the frame has them.
func (f *frame) read(in *input) (law string, c props.Case) {
	law, c = f.Laws[in.next()%len(f.Laws)], f.Case
	if len(c.X) == 0 {
		if c.Level > 0 {
			c.M = in.within(c.M, f.Rows)
			c.Errors = (c.Errors + in.next()) % (c.M + 1)
		}
		for shift := 0; shift < 32 && f.Case.Seed != 0; shift += 8 {
			c.Seed ^= uint64(in.next()) << shift
		}
		return law, c
	}
	n, d := in.within(len(c.X), f.Rows), in.within(len(c.X[0]), f.Features)
	c.X, c.Y, c.Weights, c.Groups, c.Time, c.TestX, c.TestY = nil, nil, nil, nil, nil, nil, nil
	label := func(to *[]float64, from []float64, i int, free bool) {
		if from != nil {
			*to = append(*to, cell(in.next(), from, i, -1, free))
		}
	}
	for i := range n {
		c.X = append(c.X, f.row(in, f.Case.X, i, d))
		label(&c.Y, f.Case.Y, i, f.FreeLabels)
		label(&c.Weights, f.Case.Weights, i, false)
		label(&c.Groups, f.Case.Groups, i, false)
		label(&c.Time, f.Case.Time, i, false)
	}
	for i := range f.Case.TestX {
		c.TestX = append(c.TestX, f.row(in, f.Case.TestX, i, d))
		label(&c.TestY, f.Case.TestY, i, f.FreeLabels)
	}
	return law, c
}

func (f *frame) row(in *input, X [][]float64, i, d int) []float64 {
	x := make([]float64, d)
	for j := range x {
		var column []float64
		for k := 0; j < len(X[0]) && k < len(X); k++ {
			column = append(column, X[k][j])
		}
		x[j] = cell(in.next(), column, i, j, f.FreeFeatures)
	}
	return x
}

// cell is the value that a byte gives to row i of column j. Past the frame's table, a zero stands for a byte that the place decides.
func cell(b int, column []float64, i, j int, free bool) float64 {
	if b == 0 && i >= len(column) {
		place := fnv.New32a()
		place.Write([]byte{byte(i), byte(j), byte(i), byte(j)})
		if b = int(place.Sum32()>>8%126) - 63; b <= 0 {
			b += 255
		}
	}
	if free && b != 0 {
		return number(int8(b))
	}
	return column[(i+b)%len(column)]
}

// number gives half of the bytes to the whole numbers up to 10, and the rest to quarters, to those up to 50 and to powers of two.
func number(b int8) float64 {
	size := math.Abs(float64(b))
	switch {
	case size < 64:
		return float64(b % 11)
	case size < 80:
		size = (size - 63) / 4
	case size < 120:
		size -= 69
	default:
		size = math.Ldexp(1, int(size)-114)
	}
	return math.Copysign(size, float64(b))
}
