package exact

import (
	"fmt"
	"slices"
	"sort"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Cost is what a study needs, counted roughly before it starts. It has these fields:
//
//	Method  string   the method that would run
//	Fits    float64  the calls to the learner
//	Visits  float64  the samples that are visited, which is what Progress counts
//	Work    float64  the steps, each about one multiplication of machine words, or a nanosecond
//	Memory  float64  the bytes
type Cost = study.Cost

// Limits bound a study. A zero field takes its default, and the method WithDefaults fills those in.
//
//	Work    float64  the most steps to accept; 10¹² by default
//	Memory  float64  the most bytes to accept; 4 GiB by default
//	Bits    int      a sum over samples whose denominator would be longer becomes proven bounds; 2¹⁸ by default
type Limits = study.Limits

// maxWork is the limit whatever the Limits: past it, the rank of a sample would overflow.
const maxWork = 1 << 62

// ErrOutOfReach is wrapped by every error that refuses a study for its size, such as a [*LimitError].
var ErrOutOfReach = study.ErrOutOfReach

// A LimitError refuses a study that is past one of its [Limits].
type LimitError struct {
	Resource    string // "work" or "memory"
	Need, Limit float64
	Method      string // the cheapest that applies
	MaxN        int    // the largest N within both limits, or 0 if there is none
}

// Unwrap returns [ErrOutOfReach].
func (e *LimitError) Unwrap() error { return ErrOutOfReach }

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

// excess returns an error without its MaxN, or nil if the cost is within the limits.
func excess(cost Cost, l Limits) *LimitError {
	l = l.WithDefaults()
	if limit := min(l.Work, maxWork); !(cost.Work <= limit) {
		return &LimitError{"work", cost.Work, limit, cost.Method, 0}
	}
	if !(cost.Memory <= l.Memory) {
		return &LimitError{"memory", cost.Memory, l.Memory, cost.Method, 0}
	}
	return nil
}

// checkCost returns an error if the study is past its limits, and then names the largest N that is not.
func (s Study) checkCost(cost func(*Study) Cost) error {
	past := excess(cost(&s), s.Limits)
	if past == nil {
		return nil
	}
	least := slices.Max(append(arith.Map(s.Estimators, Estimator.LeastN), 1))
	fitting := sort.Search(s.N-least, func(i int) bool {
		s.N = least + i
		return excess(cost(&s), s.Limits) != nil
	})
	if fitting > 0 {
		past.MaxN = least + fitting - 1
	}
	return past
}

// eliminationCost is the cost of solving q equations of at most the given rank, whose numbers grow by so many bits at
// each step, and of using the solution at every input.
func (p *Population) eliminationCost(q, rank, bits int) (work, bytes float64) {
	entries, steps := float64(q)*float64(q), float64(min(q, rank))
	limbs := steps * float64(bits) / 64
	return (entries*steps + float64(q*len(p.Inputs()))) * (2 + 20*limbs + limbs*limbs/4), entries * (64 + 8*limbs)
}
