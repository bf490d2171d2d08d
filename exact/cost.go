package exact

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Cost is what a study needs, counted roughly before it starts.
type Cost struct {
	Method string
	Fits   float64 // calls to the learner
	Work   float64 // in steps; a step is about one multiplication of machine words, a nanosecond or so
	Memory float64 // in bytes
}

// Limits bound a study. A zero field takes its default.
type Limits struct {
	Work   float64 // the most [Cost.Work] to accept
	Memory float64 // the most [Cost.Memory] to accept
	Bits   int     // a sum over samples whose denominator would be longer becomes proven bounds; see [Figure]
}

// The defaults of [Limits].
const (
	DefaultWork   = 1e12
	DefaultMemory = 4 << 30
	DefaultBits   = 1 << 18
)

// maxWork is the limit whatever the Limits: past it, the rank of a sample would overflow.
const maxWork = 1 << 62

var errTooLarge = errors.New("the study is too large to enumerate, whatever its limits")

// A LimitError refuses a study that is past one of its [Limits].
type LimitError struct {
	Resource    string // "work" or "memory"
	Need, Limit float64
	Method      string // the cheapest that applies
	MaxN        int    // the largest N within both limits, or 0 if there is none
}

func (e *LimitError) Error() string {
	unit, fits := "steps of work", "no n fits"
	if e.Resource == "memory" {
		unit = "bytes of memory"
	}
	if e.MaxN > 0 {
		fits = fmt.Sprintf("the largest n that fits is %d", e.MaxN)
	}
	need := fmt.Sprintf("about %.3g", e.Need)
	if e.Need > 1e300 {
		need = "over 1e+300"
	}
	return fmt.Sprintf("the study is too large: by the method %s it needs %s %s, and the limit is %.3g; %s",
		e.Method, need, unit, e.Limit, fits)
}

// Cost returns what [Study.Run] would need, or the error with which it would refuse to start.
// The cost is set beside a [*LimitError] too.
func (s Study) Cost() (Cost, error) {
	p, err := s.plan()
	return Cost{p.parts[0].name, p.cost.Fits, p.cost.Work, p.cost.Memory}, err
}

func (l Limits) work() float64 { return cmp.Or(l.Work, DefaultWork) }

func (l Limits) memory() float64 { return cmp.Or(l.Memory, DefaultMemory) }

// refuse returns a [*LimitError] without its MaxN, or nil if the cost is within the limits.
func (l Limits) refuse(method string, cost study.Cost) error {
	if limit := l.work(); !(cost.Work <= limit) {
		return &LimitError{Resource: "work", Need: cost.Work, Limit: limit, Method: method}
	}
	if limit := l.memory(); !(cost.Memory <= limit) {
		return &LimitError{Resource: "memory", Need: cost.Memory, Limit: limit, Method: method}
	}
	return nil
}
