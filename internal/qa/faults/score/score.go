package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/internal/qa/faults"
	"github.com/fitcheck/fitcheck/props"
)

// plan says how much of the catalogue to run.
type plan struct {
	firstSeed, faultSeeds, soundSeeds int
	only                              string // a pattern for the subjects' names
	verbose                           bool
}

func (p plan) run(ctx context.Context, w io.Writer) error {
	only, err := regexp.Compile(p.only)
	if err != nil {
		return err
	}
	debug.SetGCPercent(800) // the heap is small, and mostly garbage
	var totals string
	catches, wrong, idle := map[string]bool{}, 0, 0
	score := func(list func() []faults.Entry, seeds int, success string) {
		var right, all int
		for i, reports := range p.audit(ctx, list, only, seeds) {
			if len(reports) > 0 {
				all++
				if p.judge(w, list()[i], reports, catches) {
					right++
				}
			}
		}
		wrong += all - right
		totals += fmt.Sprintf("%d of %d %s on each of %d seeds; ", right, all, success, seeds)
	}
	score(faults.Faulty, p.faultSeeds, "faults caught")
	score(faults.Sound, p.soundSeeds, "sound subjects pass")
	for _, law := range props.Laws() {
		if !catches[law.Name] && p.only == "" && p.faultSeeds > 0 && !law.AppliesTo(props.Oracle()) {
			idle++
			fmt.Fprintf(w, "IDLE   %s catches nothing\n", law.Name)
		}
	}
	fmt.Fprintf(w, "%s%d checks catch nothing\n", totals, idle)
	if wrong+idle > 0 {
		return errors.New("the laws fall short of the catalogue")
	}
	return nil
}

// audit gives each entry of a list a report for each seed, at default settings, or none if it is not chosen.
// Each seed gets fresh subjects, so that one which counts its calls repeats.
func (p plan) audit(ctx context.Context, list func() []faults.Entry, only *regexp.Regexp, seeds int) [][]props.Report {
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	reports := make([][]props.Report, len(list()))
	for i, entry := range list() {
		if only.MatchString(entry.Name) {
			reports[i] = make([]props.Report, seeds)
		}
		for k := range reports[i] {
			g.Go(func() error {
				reports[i][k] = props.Config{Seed: uint64(p.firstSeed + k)}.Audit(ctx, list()[i].Subject)
				return nil
			})
		}
	}
	_ = g.Wait() // no task fails
	return reports
}

// judge reports whether every seed gave what the entry asks for. It prints the laws that failed, or for a sound
// subject the conventions that it matched, each with its number of seeds if not all. Below that go the shortfalls.
func (p plan) judge(w io.Writer, e faults.Entry, reports []props.Report, catches map[string]bool) bool {
	mark, missed := string(reports[0].Verdict), "ALARM"
	if e.Wrong != "" {
		mark, missed = strings.Replace(mark, string(props.Fail), "caught", 1), "MISS"
	}
	var details string
	seeds := map[string]int{}
	for i, report := range reports {
		short := shortfall(e, report)
		if short != "" {
			mark = missed
			details += fmt.Sprintf("  seed %d: %s. %s\n", p.firstSeed+i, short, e.Wrong)
		}
		for _, r := range report.Laws {
			if r.Verdict == props.Fail {
				seeds[r.Law]++
				catches[r.Law] = true
			} else if e.Wrong == "" && r.Convention != "" {
				seeds[r.Convention] = len(reports)
			}
			if r.Verdict != props.Pass && (short != "" || p.verbose && i == 0) {
				details += fmt.Sprintf("  %s\n", r)
			}
		}
	}
	seen := slices.Sorted(maps.Keys(seeds))
	for i, name := range seen {
		if seeds[name] < len(reports) {
			seen[i] += fmt.Sprintf(" (%d)", seeds[name])
		}
	}
	fmt.Fprintf(w, "%-9s %-14s %-40s %s\n%s", mark, e.Kind, e.Name, strings.Join(seen, "; "), details)
	return mark != missed
}

// shortfall says how a report differs from what the entry asks of it, if it does.
func shortfall(e faults.Entry, report props.Report) string {
	var causes []string
	on := map[string]bool{}
	for _, r := range report.Laws {
		if r.Finding != nil {
			causes, on[r.Finding.On] = append(causes, r.Finding.Cause), true
		} else if r.Verdict == report.Verdict {
			causes = append(causes, r.Reason)
		}
	}
	text := strings.Join(causes, "\n")
	kinds := []string{props.Ordinary, props.Degenerate, props.Extreme}
	mildest := slices.IndexFunc(kinds, func(kind string) bool { return on[kind] })
	switch {
	case len(report.Laws) == 0:
		return "no law applies"
	case !slices.Contains(e.Verdicts, report.Verdict):
		return fmt.Sprintf("the verdict is %s", report.Verdict)
	case !strings.Contains(text, e.Cause):
		return fmt.Sprintf("%q is in none of the causes %q", e.Cause, causes)
	case (e.Kind == "bad split" || e.Kind == "aggregation") && strings.Contains(text, "float32"):
		return fmt.Sprintf("a cause blames float32: %q", causes)
	case e.On != "" && mildest != slices.Index(kinds, e.On):
		return fmt.Sprintf("it is found on %v input, not %s", slices.Sorted(maps.Keys(on)), e.On)
	}
	return ""
}
