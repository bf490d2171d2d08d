package observe

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A Frame is a table, a matrix or a vector that the script held.
type Frame struct {
	Rows    int
	Columns []*Column
	Index   *Column // the rows' integer labels, or nil

	id     int
	hashes []uint64 // of the rows, once they are asked for
}

// UnmarshalJSON reads the number by which an event refers to a frame.
func (f *Frame) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &f.id) }

// Find returns the place of the column that has a name, in any letter case, or −1. A number is no name.
func (f *Frame) Find(name string) int {
	if strings.Trim(name, "0123456789") == "" {
		return -1
	}
	return slices.IndexFunc(f.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) })
}

// Named returns the column that Find finds, or nil.
func (f *Frame) Named(name string) *Column {
	if j := f.Find(name); j >= 0 {
		return f.Columns[j]
	}
	return nil
}

// Last is the last column, which of two probabilities is that of the higher class.
func (f *Frame) Last() *Column { return f.Columns[len(f.Columns)-1] }

// Hashes has a hash of each row.
func (f *Frame) Hashes() []uint64 {
	if f.hashes == nil {
		f.hashes = Hashes(f.Rows, f.Columns)
	}
	return f.hashes
}

// Hashes has a hash of the codes in each row of some columns.
func Hashes(rows int, columns []*Column) []uint64 {
	hashes := make([]uint64, rows)
	for _, c := range columns {
		for i, code := range c.Codes() {
			hashes[i] = (hashes[i] ^ hashes[i]>>29 ^ uint64(math.Float32bits(code))) * 0x9e3779b97f4a7c15
		}
	}
	return hashes
}

// A Column stays on disk until its values are asked for.
type Column struct {
	Name   string
	Type   Type
	Levels []string // of text; an observer need not repeat those of a column that it wrote before
	At     int64    // the number of values before it in the file

	rows int
	file *valueFile
}

// A Type says what a column's values stand for.
type Type string

// The types of column.
const (
	Number  Type = "number"
	Integer Type = "integer" // booleans too
	Text    Type = "text"    // positions in Levels
	Time    Type = "time"    // seconds since 1970
)

// A valueFile holds the columns of one process. It keeps the codes of those that were read last.
type valueFile struct {
	path  string
	codes map[int64][]float32 // by Column.At
	cells int                 // in codes
}

// maxCells limits the codes that a valueFile keeps in memory.
const maxCells = 24 << 20

// Values reads the column, in which NaN is a gap. An observer writes values before it refers to them, so they
// are missing only if another program removes the record, and Values then panics.
func (c *Column) Values() []float64 {
	values := make([]float64, c.rows)
	file, err := os.Open(c.file.path)
	if err == nil {
		defer file.Close()
		err = binary.Read(io.NewSectionReader(file, 8*c.At, math.MaxInt64), binary.LittleEndian, values)
	}
	if err != nil && c.rows > 0 {
		panic(err)
	}
	return values
}

// Numbers reads the column as numbers. Text that spells a number is that number, and other gives the rest theirs.
func (c *Column) Numbers(other func(text string) float64) []float64 {
	levels := data.Map(c.Levels, func(text string) float64 {
		if v, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			return v
		}
		return other(text)
	})
	return data.Map(c.Values(), func(v float64) float64 {
		if c.Type == Text && !math.IsNaN(v) {
			return levels[int(v)]
		}
		return v
	})
}

// Codes has a number for each cell that can be compared between frames and between runs, and NaN for a gap.
// Text is hashed. Numbers are rounded to float32, so that they stay the same through a file, a change of type
// or another order of summation. The caller must not change the result.
func (c *Column) Codes() []float32 {
	f := c.file
	if codes := f.codes[c.At]; len(codes) == c.rows {
		return codes
	}
	hash := func(text string) float64 { // from 2 to 2⁶⁵
		return float64(math.Float32frombits(1<<30 | crc32.ChecksumIEEE([]byte(text))>>3))
	}
	if f.cells += c.rows; f.cells > maxCells {
		clear(f.codes)
		f.cells = c.rows
	}
	f.codes[c.At] = data.Map(c.Numbers(hash), func(v float64) float32 {
		if math.IsNaN(v) {
			v = math.NaN() // all gaps get the same bits
		}
		return float32(v) + 0 // and so do 0 and −0
	})
	return f.codes[c.At]
}

// Ints reads a column of places or of row labels.
func (c *Column) Ints() []int { return data.Map(c.Values(), func(v float64) int { return int(v) }) }
