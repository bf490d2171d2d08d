// Package run is the engine of the laws. It reads a subject, guards its function, tries a law on cases and shrinks
// the one that fails. It knows no role: each topic's package describes its own, with [Role] and [Law].
package run

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// RoleName is the job that a subject does.
type RoleName string

// Subject is code that can be wrong, as its author declares it. Package props documents the fields.
type Subject struct {
	Name   string
	Role   RoleName
	Claim  string
	Loss   check.Loss
	Metric string
	Shape  gen.Shape
	Func   any `json:"-"`

	Weights, Groups, Time   bool
	Probabilities, Shuffled bool
	Gap, Digits             int

	Settings  []call.Setting
	Reference any
	Waive     []string
	Strict    bool

	prepared *Prepared // set while a law runs
}

// Prepared is a subject that has been read: its claim is parsed and its loss looked up. It lasts for one law.
type Prepared struct {
	Subject
	check.Measure
	Signature call.Signature
	Tolerance check.Digits

	// A role's Complete may set these.
	Varies    []string                       // which of weights, groups and time the laws vary
	Unchecked []string                       // what the claim leaves open
	Preserve  []func(data.Case) bool         // properties that shrinking must not take from a case
	Advice    func(refused data.Case) string // what to declare, if the role can tell from a refused case
	Show      func(data.Case) string         // prints a case
	Fits      func(data.Case) bool           // in place of the bounds on a table, where a case is more than one

	// Every lists cases for the role's laws to try before any is drawn, and says which they are.
	Every func(*gen.Source) (iter.Seq[data.Case], string)

	Conventions []string // the accepted ones that the answer on the present case has matched

	Work  int    // calls to the subject, and fits that it asked for
	Bound string // what a law that samples has ruled out
	Note  string // what else a law that holds has seen

	Deadline time.Time // see [Prepared.Late]

	laws    map[string]boundLaw // those of the role, by name
	missing bool                // a feature may be NaN
	columns []call.Argument     // those that the options append
}

// MaxClaimed bounds the number in a claim or a shape, as cases must have about that many rows or columns.
const MaxClaimed = 1000

// readOptions checks the options against those that the role has, and looks up the loss or the metric.
func (s *Prepared) readOptions(allowed []string) (err error) {
	b := s.Shape
	switch {
	case min(b.MinRows, b.MaxRows, b.MinFeatures, b.MaxFeatures, b.MaxClasses) < 0,
		b.MinRows > b.MostRows(), b.MinFeatures > gen.Limit(b.MaxFeatures), b.MaxClasses == 1:
		return fmt.Errorf("no data has the shape %s", b)
	case max(b.MinRows, b.MinFeatures, s.Gap) > MaxClaimed || s.Gap < 0:
		return fmt.Errorf("the least rows and features, and the gap, are past the limit: each is from 0 to %d",
			MaxClaimed)
	case s.Digits != 0 && (s.Digits < 2 || s.Digits > 15):
		return fmt.Errorf("digits must be from 2 to 15, not %d", s.Digits)
	}
	options := []string{"metric", "probabilities", "shuffled", "gap", "settings", "reference", "waive", "strict"}
	for _, option := range chosen(options, s.Metric != "", s.Probabilities, s.Shuffled, s.Gap > 0,
		s.Settings != nil, s.Reference != nil, s.Waive != nil, s.Strict) {
		if !slices.Contains(allowed, option) {
			return fmt.Errorf("the role %s has no option %s", s.Role, option)
		}
	}
	s.columns = chosen([]call.Argument{call.Weights, call.Groups, call.Time}, s.Weights, s.Groups, s.Time)
	s.Tolerance, s.Measure = check.Digits(s.Digits), check.Losses[s.Loss]
	switch {
	case s.Metric != "" && s.Loss != "":
		err = fmt.Errorf("%s has both a loss and a metric; give one", s.Name)
	case s.Metric != "":
		s.Measure, err = check.ParseMetric(s.Metric)
	case s.RowLoss == nil && slices.Contains(allowed, "loss"):
		err = fmt.Errorf("unknown loss %q: want squared, zero-one or absolute", s.Loss)
	}
	return err
}

// chosen returns the values whose flag is set.
func chosen[T any](values []T, flags ...bool) []T {
	return data.Take(values, data.Where(len(values), func(i int) bool { return flags[i] }))
}

// Accepts reports whether c is well formed, of the shape that s asked for, and labelled as its loss requires.
func (s *Prepared) Accepts(c data.Case) bool {
	if valid := c.Valid(s.missing); s.Fits != nil {
		return valid && s.Fits(c)
	} else if !valid || c.X == nil {
		return valid
	}
	b := s.Shape
	return b.AllowsRows(c.Rows()) && b.AllowsFeatures(c.Width()) && (!s.Classes() || b.AllowsClasses(c.Y))
}

// Kinds returns the kinds of case for one of the role's laws, or none if it does not apply to s.
func (s *Prepared) Kinds(law string) []gen.Kind {
	l, ok := s.laws[law]
	if !ok || slices.Contains(s.Waive, law) {
		return nil
	}
	return data.Filter(l.kinds(), func(k gen.Kind) bool { return k.On != data.Extreme || !s.inexact() })
}

// Check tries one of the role's laws on a case, and returns the conventions that the answer matched.
func (s *Prepared) Check(law string, c data.Case) ([]string, error) {
	if len(s.Kinds(law)) == 0 || !s.Accepts(c) {
		return nil, check.ErrSkip
	}
	s.Conventions = nil
	err := s.laws[law].check(c)
	return s.Conventions, err
}

// Match compares got, the value of what, with each right value, and notes the conventions of those that it equals.
// If there is none it returns a finding, with the slips that give got.
func (s *Prepared) Match(what string, got float64, right []check.Candidate, slips ...check.Candidate) (err error) {
	s.Conventions, err = s.Tolerance.Match(what, got, right, slips...)
	return err
}

func (s *Prepared) lawNames() []string { return slices.Sorted(maps.Keys(s.laws)) }

// inexact reports whether the declared digits are too few for extreme inputs.
func (s *Prepared) inexact() bool { return s.Digits > 0 && s.Digits < 12 }

// Limits lists what the laws do not check.
func (s *Prepared) Limits() []string {
	notes, bounds := slices.Clone(s.Unchecked), s.Shape
	for _, column := range s.columns {
		if !slices.Contains(s.Varies, column.Name) {
			notes = append(notes, column.Name+": given, but no law of this claim varies it")
		} else if column.Name == call.Weights.Name {
			notes = slices.Insert(notes, 0, "weights: only whole ones are tried")
		}
	}
	for _, law := range s.lawNames() {
		s.Shape = gen.Shape{}
		unbounded := s.Kinds(law)
		if s.Shape = bounds; len(s.Kinds(law)) == 0 && len(unbounded) > 0 {
			notes = append(notes, "the bounds rule out the law "+law)
		}
	}
	if len(s.Waive) > 0 {
		notes = append(notes, "waived: "+strings.Join(s.Waive, ", "))
	}
	if s.inexact() {
		notes = append(notes, fmt.Sprintf("digits=%d: extreme inputs are not tried", s.Digits))
	}
	return notes
}
