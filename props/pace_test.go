package props_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/props"
)

func TestPatienceEndsALawAfterTwoTurnsOfEachKind(t *testing.T) {
	s := props.Interval("wald", "wald", estimators.Wald.Interval)
	laws, _ := props.Pick("interval-formula")
	r := props.Config{Laws: laws, Patience: time.Nanosecond}.Audit(t.Context(), s).Laws[0]
	if r.Verdict != props.Pass || r.Cases != 2*len(laws[0].Inputs(s)) || !strings.Contains(r.Note, "stopped early") {
		t.Errorf("got %s on %d cases, with the note %q", r.Verdict, r.Cases, r.Note)
	}
}

// A replay has no patience, so a run that has some must find only what the replay will find too.
func TestPatienceChangesNoFinding(t *testing.T) {
	laws, _ := props.Pick("exact-minimum")
	failures := 0
	for rows := 2; rows < 25; rows++ {
		s := wrongWhen(func(X [][]float64) bool { return len(X) == rows })
		hurried := props.Config{Laws: laws, Patience: time.Nanosecond}.Audit(t.Context(), s).Laws[0]
		if hurried.Verdict != props.Fail {
			continue
		}
		failures++
		// The longer search may go on to an ordinary case, and then shows the first finding as the other one.
		replay := result(t, "exact-minimum", s)
		if !cmp.Equal(hurried.Finding, replay.Finding) && !cmp.Equal(hurried.Finding.Case, replay.Other.Case) {
			t.Errorf("the run gave %s\nand its replay %s", hurried, replay)
		}
	}
	if failures < 5 {
		t.Errorf("only %d subjects failed", failures)
	}
}
