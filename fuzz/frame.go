package fuzz

import (
	"encoding/json"

	"github.com/fitcheck/fitcheck/props"
)

// frame is the first value of a corpus entry, as JSON.
// The rest are bytes that choose a law and a case, and edit the case.
// Users store entries, so what given bytes mean in a given frame must never change.
type frame struct {
	Format  int          `json:"format"`
	Subject string       `json:"subject"`
	Laws    []string     `json:"laws"`
	Cases   []props.Case `json:"cases"`

	// The least and the most that the bytes may ask for.
	Rows     [2]int `json:"rows,omitzero"`
	Features [2]int `json:"features,omitzero"`

	// A free column takes any number. Another takes the values that it has in the case.
	// Without free features, a table keeps its width and gains no row.
	FreeFeatures bool `json:"free_features,omitempty"`
	FreeLabels   bool `json:"free_labels,omitempty"`

	early bool // its coverage counts from the start of a search
}

const format = 2

func (f *frame) String() string {
	text, _ := json.Marshal(f) // a case has no infinite cell
	return string(text)
}

// An edit changes one cell, and may make a choice. Each pair of neighbouring bytes is one. So whatever
// the fuzzer changes, inserts or cuts alters a few cells and leaves all others in place.
type edit struct{ what, place, value int }

// Of the 32 kinds of edit, these also make a choice.
const chooseLaw, chooseCase, chooseShape, chooseWidth = 0, 1, 2, 3

func readEdit(a, b byte) edit {
	bits := scramble(uint64(a)<<8 | uint64(b))
	return edit{what: int(bits & 31), place: 1 + int(bits>>8&0xffffff), value: 1 + int(bits>>32&0xffffff)}
}

// scramble spreads small numbers evenly over all bits.
func scramble(v uint64) uint64 {
	v = (v + 1) * 0x9e3779b97f4a7c15
	v = (v ^ v>>31) * 0xd6e8feb86659fd93
	return v ^ v>>32
}

// script is the edits of an entry. Where two make the same choice, the later wins.
type script struct {
	bytes int
	edits []edit
	last  [32]edit // of each kind; zero if there is none
}

// scriptLength is the number of edits that count, from the end. A shorter script is padded with
// edits of the value 0. Otherwise the fuzzer would mistake each length of script for new code.
const scriptLength = 127

func readScript(bytes []byte) (s script) {
	if len(bytes) < 2 {
		return s
	}
	s.bytes = len(bytes)
	for at := len(bytes) - scriptLength; at < len(bytes); at++ {
		second := max(at, 1)
		e := readEdit(bytes[second-1], bytes[second])
		s.last[e.what] = e
		e.value *= min(max(at, 0), 1)
		s.edits = append(s.edits, e)
	}
	return s
}

// within is the size that a choice gives, or own if there is no choice.
func within(bounds [2]int, own, choice int) int {
	if choice == 0 || bounds[0] == 0 || bounds[1] < bounds[0] {
		return own
	}
	return bounds[0] + choice%(bounds[1]-bounds[0]+1)
}

func (f *frame) law(s script) string { return f.Laws[s.last[chooseLaw].value%len(f.Laws)] }

// shape returns the chosen case, with the rows and features that it is to have.
func (f *frame) shape(s script) (c props.Case, n, d int) {
	c, shape := f.Cases[s.last[chooseCase].value%len(f.Cases)], s.last[chooseShape]
	switch n = len(c.X); {
	case n == 0:
		return c, within(f.Rows, c.M, shape.place), 0
	case f.FreeFeatures:
		return c, within(f.Rows, n, shape.place), within(f.Features, c.Width(), shape.value+s.last[chooseWidth].value)
	}
	return c, within([2]int{f.Rows[0], n}, n, shape.place), c.Width()
}

// decode returns the edited case. One without a table has its counts or its seed edited.
func (f *frame) decode(s script) props.Case {
	c, n, d := f.shape(s)
	if s.edits != nil && c.Kind != "" {
		c.Kind += ", as the fuzzer edited it"
	}
	if len(c.X) > 0 {
		return f.editTable(c, n, d, s.edits)
	}
	for _, e := range s.edits {
		if c.Level > 0 {
			c.M, c.Errors = n, e.place%(n+1)
		} else if c.Seed != 0 {
			c.Seed = scramble(c.Seed + uint64(e.value))
		}
	}
	return c
}
