package watch

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// locate makes the findings of a breach.
func (r *round) locate(b breach) (findings []*Finding) {
	v, what := b.of, strings.TrimPrefix(b.law, "held-out-")
	add := func(kind string, at observe.Place, columns []string, effect string) []*Finding {
		evidence := fmt.Sprintf("Changing the %s of %d held-out rows changed %s.", what, len(b.edited), effect)
		if b.tied {
			evidence = "With two values made equally common in the table, c" + evidence[1:]
		}
		return append(findings, r.find(v, kind, at, columns, evidence))
	}
	same := v.giveaways(equal)
	if r.Options.Label != "" { // the script may recode the column that was given
		same = v.giveaways(function)
	}
	switch {
	case b.filter != nil:
		return add("filtering", b.filter.At, nil, "which of the other rows are kept")
	case b.moved == movedSettings && b.before == r.real:
		return add("tuning", b.chooser().At, nil, otherSettings(v, b.after.again(v)))
	case b.moved == movedPredictions && !v.moves(b.after, inputs):
		return add("tuning", v.scores[0].Place, nil, "the predictions")
	case len(same) > 0 && what == "labels":
		return add(what, v.fit.At, []string{same[0].Name}, "a feature of this fit, which is the label itself")
	}
	sources := b.sources(false)
	if sources == nil && what == "labels" {
		sources = latest(b.sources(true), 1)
	}
	if sources == nil {
		return add(what, v.fit.At, nil, "what this model is given. The statement that does so could not be traced")
	}
	for len(sources) > 0 {
		at, gaps := sources[0].at, true
		var columns []string
		var rows []int
		sources = slices.DeleteFunc(sources, func(s source) bool {
			if s.at == at {
				rows, gaps = append(rows, s.rows...), gaps && r.table.lacks(s.column, s.rows)
				if !slices.Contains(columns, s.column) && strings.Trim(s.column, "0123456789") != "" {
					columns = append(columns, s.column)
				}
			}
			return s.at == at
		})
		reached := setOf(rows)
		fitted := reached.count(slices.Collect(maps.Keys(setOf(v.train))))
		kind, effect := what, fmt.Sprintf("%d of the training rows", fitted)
		if fitted == 0 {
			effect = fmt.Sprintf("%d of the test rows", len(reached))
		}
		switch {
		case what == "labels":
		case r.inTime() && fitted == 0:
			kind = "future"
		case gaps:
			kind = "filling"
		case fitted == 0:
			kind = "refit"
		}
		findings = add(kind, at, columns, effect)
	}
	return findings
}

// lacks reports whether t has a gap in a column for all of some rows, or a zero that may stand for one.
func (t *table) lacks(column string, rows []int) bool {
	c := t.Named(column)
	return c != nil && data.All(rows, t.has) &&
		data.All(data.Take(c.Codes(), t.own(rows)), func(code float32) bool { return code == 0 || gap(code) })
}

// otherSettings names the first setting in which two fits differ.
func otherSettings(before, after *evaluation) string {
	separator := regexp.MustCompile(`[,;{}][,;{} ]*`)
	old, now := separator.Split(before.model(), -1), separator.Split(after.model(), -1)
	for i := range min(len(old), len(now)) {
		if old[i] != now[i] {
			return fmt.Sprintf("the model from %.60s to %.60s", old[i], now[i])
		}
	}
	return "the model's settings"
}
