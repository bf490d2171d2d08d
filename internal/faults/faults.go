// Package faults is a catalogue of subjects whose verdict is known: faulty ones
// that some law must catch, and sound ones that no law may fail.
//
// Each family has one sound implementation with a few hooks, and a fault changes
// one of them, the way a programmer might. None is aimed at a law's inputs, and
// none shares code with the oracle or with package estimators.
package faults

import "github.com/fitcheck/fitcheck/props"

// Kind is a class of mistakes with a common cause.
type Kind string

// The kinds.
const (
	Leakage      Kind = "leakage"
	BadSplit     Kind = "bad split"
	LeastSquares Kind = "least squares"
	Bootstrap    Kind = "bootstrap"
	Aggregation  Kind = "aggregation"
	Intervals    Kind = "intervals"
	Decision     Kind = "LDA, QDA, kNN" // and the other classifiers
	State        Kind = "state"
	NumberTypes  Kind = "number types"
)

// Fault is a subject that breaks its claim under every accepted convention.
type Fault struct {
	Subject props.Subject
	Kind    Kind
	Wrong   string // what is wrong, in one line
}

// Faulty returns the faults. Each call starts their state and randomness afresh.
func Faulty() []Fault { return build().faults }

// Sound returns subjects that keep their claims. Each call starts their
// randomness afresh, so they repeat, but for those with "unseeded" in their name.
func Sound() []props.Subject { return build().sounds }

type catalogue struct {
	faults []Fault
	sounds []props.Subject
}

func (c *catalogue) fault(kind Kind, wrong string, s props.Subject) {
	c.faults = append(c.faults, Fault{s, kind, wrong})
}

func (c *catalogue) sound(s props.Subject) { c.sounds = append(c.sounds, s) }

func build() *catalogue {
	c := new(catalogue)
	c.regressors()
	c.families()
	c.voters()
	c.discriminants()
	c.stateful()
	c.scorers()
	c.validations()
	c.bootstraps()
	c.splitters()
	c.pipelines()
	c.workflows()
	c.intervals()
	c.decompositions()
	c.shortcuts()
	return c
}
