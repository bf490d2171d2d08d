package scriptaudit

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/script"
)

// A reading is a number that the script printed.
type reading struct {
	value, rounding float64 // the value may be off by the rounding

	line  string
	lead  string // the line before the number
	words string // the part of lead since the last fraction, and the rest of the line if no number follows
	whole bool   // it has no decimals
}

const numberPattern = `[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+\b(?:\.\d*)?|0,\d+|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var (
	colours = regexp.MustCompile(`\x1b\[[\d;]*[A-Za-z]`)
	// tokens are numbers and words, so that the digits of F1, R2 and float64 are no numbers.
	// A comma parts thousands, except after a lone 0, where it is the decimal mark.
	tokens = regexp.MustCompile(numberPattern + `|[\pL_][\pL\pN_^]*`)
	// asides are the numbers that go with a score: its spread, a level of confidence, and a time.
	asides = regexp.MustCompile(`(?i)(±|\+/?-|\b(sd|std|stdev|se|sem)\b[^\d\n]{0,8})\s*` + numberPattern +
		`|\d+ ?% ?(ci|conf|interval)|[\d.]+ ?(ms|s|secs?|seconds|min|minutes)\b`)
)

// metricWords are what scripts call each metric, and some that the laws do not take.
var metricWords = map[string]string{
	"roc-auc": "auc|auroc|roc", "accuracy": "accuracy|acc", "balanced-accuracy": "(balanced.?)?(accuracy|acc)|recall",
	"f1": "f1", "macro-f1": "f1", "precision": "precision", "mcc": "mcc|matthews", "kappa": "kappa",
	"average-precision": "(average.)?precision|(pr.?)?auc|auprc|ap", "log-loss": "log.?loss", "brier": "brier",
	"r2": `r\^?2|r²|r.?squared`, "rmse": "rmse|root.mean.squared?.error", "mse": "mse|mean.squared?.error",
	"mae": "mae|mean.absolute.error", "": "mape|recall|sensitivity|specificity",
}

// word matches any of some words, where no letter adjoins it.
func word(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z])(` + words + `)(?:$|[^a-z])`)
}

var (
	anyMetric = word(strings.Join(slices.Sorted(maps.Values(metricWords)), "|"))
	training  = word(`train|training|in.sample`)
	oneOfMany = word(`(fold|epoch|split|repeat|seed|iteration) ?#?\d+|baseline|dummy`)
	heldOut   = word(`test|testing|held.?out|hold.?out`)
	averaged  = word(`mean|average|avg|overall|cv`)
)

// readScore finds the score in a script's output: in the last match of pattern, or else by the words beside it.
func readScore(output []byte, pattern *regexp.Regexp, m metric.Metric) (r reading, err error) {
	text := strings.ReplaceAll(colours.ReplaceAllString(string(output), ""), "\r", "\n")
	var found []reading
	if pattern == nil {
		found = choose(readings(text, max(len(text)-1<<16, 0), len(text)), m)
	} else if matches := pattern.FindAllStringSubmatchIndex(text, -1); matches != nil {
		last := matches[len(matches)-1]
		if len(last) > 2 && last[2] >= 0 {
			last = last[2:]
		}
		found = readings(text, last[0], last[1])
		found = found[max(len(found)-1, 0):]
	} else {
		return r, errors.New("--pattern matches nothing that it printed" + script.LastLines(output))
	}
	if len(found) == 0 {
		return r, fmt.Errorf("it printed no number that could be its %s%s", m.Name, script.LastLines(output))
	}
	if r = found[0]; len(found) > 1 {
		list := ""
		for _, r := range found[max(len(found)-8, 0):] {
			list += fmt.Sprintf("\n  %v in %.100q, by --pattern '^%s(\\S+)'", r.value, r.line, regexp.QuoteMeta(r.lead))
		}
		return r, fmt.Errorf("it printed %d numbers that could be its %s, so choose one:%s", len(found), m.Name, list)
	}
	if !(r.value >= m.Min && r.value <= m.Max) || math.IsInf(r.value, 0) {
		return r, fmt.Errorf("%v is no value of %s, and was read from the line %.200q; --pattern says where the score is",
			r.value, m.Name, r.line)
	}
	if m.Max == 1 {
		r.rounding = min(r.rounding, 0.05) // R prints a perfect score as 1
	}
	return r, nil
}

// readings lists the numbers in text[from:to], without the asides.
func readings(text string, from, to int) (found []reading) {
	plain := asides.ReplaceAllStringFunc(text[from:to], func(s string) string { return strings.Repeat(" ", len(s)) })
	since := 0 // where the last fraction ended
	for _, place := range tokens.FindAllStringIndex(plain, -1) {
		start, end := from+place[0], from+place[1]
		token := strings.Replace(text[start:end], "NA", "NaN", 1)
		if strings.HasPrefix(strings.TrimLeft(token, "-+"), "0,") {
			token = strings.Replace(token, ",", ".", 1)
		}
		token = strings.ReplaceAll(token, ",", "")
		value, err := strconv.ParseFloat(token, 64)
		if err != nil {
			continue
		}
		first := strings.LastIndexByte(text[:start], '\n') + 1
		rest, _, _ := strings.Cut(text[end:], "\n")
		r := reading{value: value, rounding: lastDigit(token) / 2, lead: text[first:start]}
		r.line, r.words = strings.TrimSpace(text[first:end+len(rest)]), text[max(first, since):start]
		if strings.HasPrefix(strings.TrimLeft(rest, " "), "%") {
			r.value, r.rounding = data.Round(value/100, 15), r.rounding/100 // so that 85.3% is 0.853
		}
		if r.whole = r.rounding >= 0.5 && !math.IsNaN(value); !r.whole {
			since = end
		}
		if !strings.ContainsAny(rest, "0123456789") {
			r.words += rest
		}
		found = append(found, r)
	}
	return found
}

// choose narrows the numbers down to those that could be the score. It drops those of another metric,
// and then applies each preference that leaves some.
func choose(found []reading, m metric.Metric) []reading {
	own := regexp.MustCompile(`(?i)^(` + metricWords[m.Name] + `)$`)
	name := func(r reading) string { // the last metric that the line names before the number, or else after it
		for _, text := range []string{r.lead, r.words} {
			if names := anyMetric.FindAllStringSubmatch(strings.ReplaceAll(text, ":", "::"), -1); names != nil {
				return names[len(names)-1][1]
			}
		}
		return ""
	}
	found = slices.DeleteFunc(found, func(r reading) bool { return name(r) != "" && !own.MatchString(name(r)) })
	for _, prefer := range []func(reading) bool{
		func(r reading) bool { return name(r) != "" },
		func(r reading) bool { return !r.whole },
		func(r reading) bool { return !training.MatchString(r.lead+r.words) || heldOut.MatchString(r.words) },
		func(r reading) bool { return !oneOfMany.MatchString(r.lead) },
		func(r reading) bool { return !(r.value < m.Min || r.value > m.Max) },
		func(r reading) bool { return heldOut.MatchString(r.words) },
		func(r reading) bool { return anyMetric.MatchString(r.words) },
		func(r reading) bool { return averaged.MatchString(r.words) },
	} {
		if preferred := data.Filter(found, prefer); len(preferred) > 0 {
			found = preferred
		}
	}
	return slices.CompactFunc(found, func(a, b reading) bool { return a.value == b.value })
}

// lastDigit is the place value of a number's last digit: 0.01 for 0.85, and 100 for 1.2e3.
func lastDigit(number string) float64 {
	digits, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	power, _ := strconv.Atoi(exponent) // none is 0
	if point := strings.IndexAny(digits, ".,"); point >= 0 {
		power -= len(digits) - point - 1
	}
	return math.Pow10(power)
}
