package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"
	"strings"
)

// A method is one way to carry out a study. All that apply give the same figures.
type method struct {
	name    string
	applies func(s *Study) error // says why not
	cost    func(s *Study) Cost  // quick at any N, and never falls as N grows
	run     func(ctx context.Context, s *Study) (*Result, error)
}

var methods = []method{
	{"sequences", sequencesApply, sequencesCost, runSequences},
	{"multisets", multisetsApply, multisetsCost, runMultisets},
	{"cells", cellsApply, cellsCost, runCells},
	{"linear", linearApplies, linearCost, runLinear},
	{"best-of", bestOfApplies, bestOfCost, runBestOf},
}

// MethodNames lists the values of [Study.Method].
func MethodNames() []string {
	names := []string{"auto"}
	for _, m := range methods {
		names = append(names, m.name)
	}
	return names
}

// A Cost is what a study needs, estimated before it starts.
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
	_, cost, err := s.plan()
	return cost, err
}

func (s *Study) plan() (method, Cost, error) {
	if err := s.check(); err != nil {
		return method{}, Cost{}, err
	}
	m, cost, err := s.cheapest()
	if err != nil {
		return m, cost, err
	}
	past := s.Limits.refuse(cost)
	if past == nil {
		return m, cost, nil
	}
	least, smaller := 1, *s
	for _, e := range s.Estimators {
		least = max(least, e.leastN())
	}
	if fitting := sort.Search(s.N-least, func(i int) bool {
		smaller.N = least + i
		_, cost, err := smaller.cheapest()
		return err != nil || s.Limits.refuse(cost) != nil
	}); fitting > 0 {
		past.MaxN = least + fitting - 1
	}
	return m, cost, past
}

// cheapest returns the method of least work among those that apply, preferring any that is within the limits.
func (s *Study) cheapest() (best method, least Cost, err error) {
	auto := s.Method == "" || s.Method == "auto"
	var reasons []error
	for _, m := range methods {
		if !auto && m.name != s.Method {
			continue
		}
		if err := m.applies(s); err != nil {
			reasons = append(reasons, fmt.Errorf("the method %s does not apply: %w", m.name, err))
			continue
		}
		cost := m.cost(s)
		cost.Method = m.name
		if s.Learner.fitBytes != nil {
			cost.Memory += min(float64(s.workers()), cost.Fits+1) * s.Learner.fitBytes(s.Population, s.N)
		}
		within, bestWithin := s.Limits.refuse(cost) == nil, s.Limits.refuse(least) == nil
		if best.run == nil || within && !bestWithin || within == bestWithin && cost.Work <= least.Work {
			best, least = m, cost
		}
	}
	switch {
	case best.run != nil:
		return best, least, nil
	case reasons != nil:
		return best, least, errors.Join(reasons...)
	}
	return best, least, fmt.Errorf("unknown method %.40q; choose from %s", s.Method, strings.Join(MethodNames(), ", "))
}

func (l Limits) memory() float64 { return cmp.Or(l.Memory, DefaultMemory) }

func (l Limits) refuse(cost Cost) *LimitError {
	if limit := cmp.Or(l.Work, DefaultWork); !(cost.Work <= limit) {
		return &LimitError{Resource: "work", Need: cost.Work, Limit: limit, Method: cost.Method}
	}
	if limit := l.memory(); !(cost.Memory <= limit) {
		return &LimitError{Resource: "memory", Need: cost.Memory, Limit: limit, Method: cost.Method}
	}
	return nil
}
