package function

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// declaration is the meaning of a claim such as "numbers, weights -> number^1, se".
type declaration struct {
	in, out   []string // the words on each side of the arrow
	arguments []argument
	results   []result
	kinds     []string // of a case's first columns; any features follow them
	samples   int      // besides the first
	inGo      bool     // so the arguments have the types that the function asks for
}

// An argument is some columns of some rows of a case.
type argument struct {
	kind   string // of its values: a sample or queries are like another argument
	column int    // unless the kind is features
	part   int    // the rows whose Y is this, or queries
}

// queries is the part of a case that its test rows hold.
const queries = -1

type result struct {
	word  string  // as declared, without a unit or a level
	shape string  // the word that gives its length, which for se and interval is the first result's
	power float64 // of the unit; NaN if none is declared
	level float64 // of an interval
}

var (
	argumentWords = words("numbers positive binary classes scores probabilities weights groups features queries sample")
	resultWords   = words("number per-row per-query per-group per-feature se interval p")

	// needs names the argument without which a result has no length.
	needs = map[string]string{"per-query": "queries", "per-group": "groups", "per-feature": "features"}

	// measured are the kinds whose values have a unit. The first that a function takes is the one that ^d refers to.
	measured = words("numbers positive scores features")
)

func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func join(in, out []string) string { return strings.Join(in, ", ") + " -> " + strings.Join(out, ", ") }

// parse reads a declaration. An error shows one that is right, and as near to the text as can be told.
func parse(text string) (d declaration, _ error) {
	left, right, _ := strings.Cut(text, "->")
	in, out, problem := words(left), words(right), ""
	complain := func(format string, args ...any) { problem = cmp.Or(problem, fmt.Sprintf(format, args...)) }
	if len(out) == 0 {
		out = append(out, "number")
		complain("it needs an arrow, and then the results")
	}
	for i, word := range in {
		if in[i] = meant(word, argumentWords); in[i] != word {
			complain("%q is none of the arguments %v", word, argumentWords)
		} else if word == "features" && slices.Index(in, word) < i {
			in[i] = "queries"
			complain("a second table of features is queries, or a sample")
		}
	}
	for i, word := range out {
		r, ok := parseResult(word)
		if !ok {
			out[i] = meant(r.word, resultWords)
			if _, ok := parseResult(out[i] + word[len(r.word):]); ok {
				out[i] += word[len(r.word):]
			}
			complain("%q is none of the results %v, with a unit such as ^1, or for an interval a level such as :0.9",
				word, resultWords)
		} else if need := needs[r.word]; need != "" && !slices.Contains(in, need) {
			in = append(in, need)
			complain("%s needs the argument %s", r.word, need)
		}
		if i > 0 && (r.word == "se" || r.word == "interval") {
			if r.shape = d.results[0].word; math.IsNaN(r.power) {
				r.power = d.results[0].power
			}
		}
		d.results = append(d.results, r)
	}
	first := slices.IndexFunc(in, func(word string) bool { return word != "weights" && word != "groups" })
	if first < 0 || in[first] == "queries" && !slices.Contains(in, "features") {
		in = slices.Insert(in, 0, "numbers")
		complain("it needs values for each row")
	}
	if problem != "" {
		return d, fmt.Errorf("in the declaration %q, %s. This one would do: %q", text, problem, join(in, out))
	}
	d.in, d.out = in, out
	d.place(first)
	return d, nil
}

func parseResult(text string) (r result, ok bool) {
	text, power, hasUnit := strings.Cut(text, "^")
	word, level, _ := strings.Cut(text, ":")
	var err1, err2 error
	r = result{word: word, shape: word, power: math.NaN()}
	r.level, err1 = strconv.ParseFloat(cmp.Or(level, "0.95"), 64)
	if hasUnit {
		r.power, err2 = strconv.ParseFloat(power, 64)
	} else if word == "p" {
		r.power = 0
	}
	return r, slices.Contains(resultWords, word) && err1 == nil && err2 == nil && 0 < r.level && r.level < 1 &&
		(level == "" || word == "interval") && (!hasUnit || word != "p" && math.Abs(r.power) <= 16)
}

// meant returns the first known word that begins as the given one does and has all its letters, which allows for
// letters that are swapped or left out. Otherwise it returns the first of all, which assumes least.
func meant(word string, known []string) string {
	word = strings.ToLower(word)
	return known[max(0, slices.IndexFunc(known, func(k string) bool {
		return strings.HasPrefix(word, k[:min(2, len(k))]) && strings.Trim(word, k+"_") == ""
	}))]
}

// place gives each argument its columns and rows. Further samples are like the first argument that holds values.
func (d *declaration) place(first int) {
	for i, word := range d.in {
		a := argument{kind: word, column: len(d.kinds)}
		switch {
		case word == "features":
		case word == "queries" && slices.Contains(d.in, "features"):
			a.kind, a.part = "features", queries
		case word == "queries":
			a = d.arguments[first]
			a.part = queries
		case word == "sample" && i > first:
			d.samples++
			a = d.arguments[first]
			a.part = d.samples
		default:
			a.kind = strings.ReplaceAll(word, "sample", "numbers")
			d.kinds = append(d.kinds, a.kind)
		}
		d.arguments = append(d.arguments, a)
	}
}

func (d declaration) takes(word string) bool {
	return slices.Contains(d.in, word) || slices.Contains(d.kinds, word)
}

// find returns the index of the first result of that name, or −1.
func (d declaration) find(word string) int {
	return slices.IndexFunc(d.results, func(r result) bool { return r.word == word })
}

func (d declaration) gives(word string) bool { return d.find(word) >= 0 }

// column returns the first of a case's columns that is of the given kind, or −1.
func (d declaration) column(kind string) int {
	return slices.Index(append(slices.Clip(d.kinds), "features"), kind)
}

// kind returns that of a case's column j.
func (d declaration) kind(j int) string {
	if j < len(d.kinds) {
		return d.kinds[j]
	}
	return "features"
}

// rewritten returns a copy of c in which f has mapped the values of the given kinds.
func (d declaration) rewritten(c data.Case, f func(float64) float64, kinds ...string) data.Case {
	c = c.Clone()
	for j := range c.Width() {
		if slices.Contains(kinds, d.kind(j)) {
			c.Rewrite(j, f)
		}
	}
	return c
}
