package remote

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// version is the protocol's. docs/protocol.md describes the messages below.
const version = 1

// request is one element of a batch, sent to the adapter.
type request struct {
	Op      string `json:"op"` // "call" and "predict" get a reply, "free" and "seed" none
	Subject string `json:"subject,omitempty"`
	Model   int64  `json:"model,omitempty"` // the handle to keep a fit under, to use or to free
	Seed    uint32 `json:"seed,omitempty"`
	Args    []any  `json:"args,omitempty"` // numbers, arrays and a probe

	Returns       string `json:"returns,omitempty"` // "splits", or empty for numbers
	Probabilities bool   `json:"probabilities,omitempty"`

	Settings  map[string]int `json:"settings,omitempty"`  // the index of each one's value
	Reference bool           `json:"reference,omitempty"` // call that, in place of the subject

	probe *probe
}

// encodeBatch writes requests as one line. If raw, it moves the data out of their arrays, to follow the line as bytes.
// That spares an adapter that reads text slowly: R takes 18 ms for a megabyte of base64.
func encodeBatch(batch []request, raw bool) []byte {
	var moved []byte
	for _, arg := range batch[len(batch)-1].Args { // the requests before the last have none
		if a, ok := arg.(*array); ok && raw {
			moved, a.Data = append(moved, a.Data...), nil
		}
	}
	return append(encodeLine(batch), moved...)
}

func encodeLine(v any) []byte {
	line, _ := json.Marshal(v) // only NaN and the infinities fail, and they travel as floats
	return append(line, '\n')
}

// message is one line from the adapter. Op says which fields count.
type message struct {
	Op string `json:"op"`

	// hello
	Protocol int           `json:"protocol,omitempty"`
	Subjects []declaration `json:"subjects,omitempty"`
	Raw      bool          `json:"raw,omitempty"`

	// fit, predict
	Model         int    `json:"model,omitempty"`
	X             *array `json:"X,omitempty"`
	Y             floats `json:"y,omitempty"`
	Probabilities bool   `json:"probabilities,omitempty"`

	// return, refuse, invalid
	Values  []floats       `json:"values,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Changed map[int]floats `json:"changed,omitempty"` // by position among the arguments

	Versions map[string]string `json:"versions,omitempty"`
}

// declaration introduces a subject. Its keys are the subject's fields, with those of its shape among them.
type declaration struct {
	props.Subject
	props.Shape
}

// floats is little-endian float64s, which JSON carries in base64. Every value
// survives, NaN and the infinities too, and neither side parses digits.
type floats []byte

func pack(values []float64) floats {
	packed, _ := binary.Append(floats{}, binary.LittleEndian, values) // only a type of no fixed size fails
	return packed
}

func (f floats) unpack() []float64 {
	values := make([]float64, len(f)/8)
	_, _ = binary.Decode(f, binary.LittleEndian, values) // f is long enough
	return values
}

// array is a vector, or a matrix stored row by row.
type array struct {
	Kind  string `json:"kind"` // "float", "label" for classes, "index" for row numbers, or a [call.Array]'s type
	Shape []int  `json:"shape"`
	Data  floats `json:"data"`

	source [][]float64 // the slices that Data was made from
}

func vector(kind string, v []float64) *array {
	return &array{kind, []int{len(v)}, pack(v), [][]float64{v}}
}

func matrix(kind string, X [][]float64) *array {
	return &array{kind, []int{len(X), data.Case{X: X}.Width()}, pack(slices.Concat(X...)), X}
}

// overwrite repeats on the array's source what the subject did to its copy.
func (a *array) overwrite(values []float64) {
	for _, x := range a.source {
		values = values[copy(x, values):]
	}
}

// rows unpacks a matrix that has passed [message.check].
func (a *array) rows() [][]float64 {
	values, width := a.Data.unpack(), a.Shape[1]
	return data.Times(a.Shape[0], func(i int) []float64 { return slices.Clip(values[i*width:][:width]) })
}

// maxProbeRows bounds a matrix sent to the probe: one of no columns could claim any height.
const maxProbeRows = 1 << 22

// check makes sure that m can be used without further care.
func (m *message) check() error {
	for _, f := range slices.AppendSeq(append(m.Values, m.Y), maps.Values(m.Changed)) {
		if len(f)%8 != 0 {
			return fmt.Errorf("%d bytes are no whole number of floats", len(f))
		}
	}
	switch m.Op {
	case "hello", "return", "refuse", "invalid":
		return nil
	case "fit", "predict":
		if m.X == nil || len(m.X.Shape) != 2 {
			return errors.New("the probe was sent no matrix")
		}
		n, p, size := m.X.Shape[0], m.X.Shape[1], len(m.X.Data)
		if n < 0 || n > maxProbeRows || p < 0 || p > maxMessage || 8*int64(n)*int64(p) != int64(size) {
			return fmt.Errorf("a matrix of %d × %d came in %d bytes", n, p, size)
		}
		if m.Op == "fit" && len(m.Y) != 8*n {
			return fmt.Errorf("a fit has %d rows and %d labels", n, len(m.Y)/8)
		}
		return nil
	}
	return fmt.Errorf("unknown op %.40q", m.Op)
}
