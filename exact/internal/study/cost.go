package study

import (
	"cmp"
	"errors"
)

// ErrOutOfReach is wrapped by every error that refuses a study for its size.
var ErrOutOfReach = errors.New("the study is too large")

// A Cost is a rough count of what a method needs. It is quick to find at any N, and never falls as N grows.
type Cost struct {
	Method       string
	Fits, Visits float64
	Work, Memory float64
}

// Add counts some work that follows the work counted so far, and can therefore reuse its memory. The first method
// gives its name to all.
func (c *Cost) Add(next Cost) {
	c.Method = cmp.Or(c.Method, next.Method)
	c.Fits += next.Fits
	c.Visits += next.Visits
	c.Work += next.Work
	c.Memory = max(c.Memory, next.Memory)
}

// Limits bound a study.
type Limits struct {
	Work, Memory float64
	Bits         int
}

// WithDefaults returns the limits with each zero field set to its default.
func (l Limits) WithDefaults() Limits {
	return Limits{cmp.Or(l.Work, 1e12), cmp.Or(l.Memory, 4<<30), cmp.Or(l.Bits, 1<<18)}
}
