package watch

import (
	"errors"
	"math/rand/v2"
	"regexp"

	"github.com/fitcheck/fitcheck/internal/observe"
)

// Options follow the flags of the command. All but Rand are optional.
type Options struct {
	Label, Group, Time string
	GroupPattern       *regexp.Regexp
	Tolerate           float64
	Rand               *rand.Rand
}

// A Run is the outcome of starting the script once.
type Run struct {
	Events []*observe.Event
	Stdout []byte
	Err    error // why the script stopped early, or was not started
}

// A Script runs once on each edit, perhaps side by side. Its error ends the audit.
type Script func(edits ...observe.Edit) ([]Run, error)

// ErrNothing says that a run made no fit that the observer knows.
var ErrNothing = errors.New("the observer saw no model being fitted")
