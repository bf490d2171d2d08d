package main

import (
	"context"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/props"
)

func TestInterruptedAuditReportsWhatItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	subjects := []props.Subject{
		props.Interval("before", "wald", estimators.Wald.Interval),
		props.Interval("during", "wald", func(errors, m int, level float64) (float64, float64, error) {
			cancel()
			return estimators.Wald.Interval(errors, m, level)
		}),
	}
	o := auditOptions{config: props.Config{Cases: 1, Laws: props.Laws()}}
	r := &o.result
	var text strings.Builder
	if err := o.audit(ctx, subjects, 1, func(uint64) {}); err != nil || r.Report(false).Write(&text, "text") != nil {
		t.Fatal(err)
	}
	if len(r.Subjects) != 1 || r.Subjects[0].Verdict != props.Pass || r.Verdict() != props.Undecided ||
		!strings.Contains(text.String(), "during during/interval-formula") {
		t.Errorf("got %s:\n%s", r.Verdict(), &text)
	}
}
