package fuzz

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/fitcheck/fitcheck/props"
)

// search is the state of a fuzzing process. The fuzzer keeps every input that reaches new code, and shares its
// time among them. So it finds a deep fault sooner if it keeps fewer inputs.
type search struct {
	start    time.Time
	checking time.Duration // spent on laws
}

// oneShapeFor is how long the search keeps only tables of one length. Another length would run the subject's
// loops another number of times, and the fuzzer would mistake that for new code.
const oneShapeFor = 45 * time.Second

// showsCoverage reports whether to let the fuzzer see what code an input reaches.
func (s *search) showsCoverage(f *frame, edits script) bool {
	if edits.bytes > scriptLength/2 { // a change to a long script may miss the edits that count
		return false
	}
	if time.Since(s.start) > oneShapeFor {
		return true
	}
	c, n, d := f.shape(edits)
	return f.early && (len(c.X) == 0 || c.Kind == f.Cases[0].Kind && n == len(c.X) && d <= max(c.Width(), 4))
}

// checkLater runs the law in a clean-up, when coverage has been read, since exact arithmetic would
// make hundreds of inputs look new. Laws get a quarter of the time.
func (s *search) checkLater(t *testing.T, subject string, check func(context.Context) props.Result) {
	t.Cleanup(func() {
		begin := time.Now()
		if s.checking > time.Second+begin.Sub(s.start)/4 { // the first second is for the saved entries
			return
		}
		// The fuzzer takes ten seconds for a hang, so shrinking must end before then.
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if r := check(ctx); r.Verdict == props.Fail || r.Verdict == props.Error && ctx.Err() == nil {
			t.Error(r.Explain(subject))
		}
		s.checking += time.Since(begin)
	})
}

// skipMinimising turns the fuzzer's own minimising off, unless the user has set its time. It would spend up
// to a minute on each input that finds new code, and a failing case is shrunk as a table anyway.
func skipMinimising() {
	const name = "test.fuzzminimizetime"
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	if !given {
		_ = flag.Set(name, "0s") // the value is valid
	}
}
