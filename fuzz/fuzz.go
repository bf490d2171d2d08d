// Package fuzz runs the laws of package props under Go's native fuzzer.
//
//	func FuzzFolds(f *testing.F) { fuzz.Target(f, props.Splitter("folds", "kfold:5", folds)) }
//
// Plain go test runs the seed corpus, and go test -fuzz FuzzFolds searches on from it.
package fuzz

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/props"
)

const (
	seedsPerLaw = 4
	seedBytes   = 256
	tailBytes   = 1 << 15 // more than any built-in generator draws
)

// Target makes f a fuzz target for every law that applies to any of the subjects.
func Target(f *testing.F, subjects ...props.Subject) {
	f.Helper()
	Laws(f, props.Laws(), subjects...)
}

// Laws is like [Target], for the given laws only.
func Laws(f *testing.F, laws []props.Law, subjects ...props.Subject) {
	f.Helper()
	var properties []func(*testing.T, []byte)
	for _, s := range subjects {
		if err := s.Validate(); err != nil {
			f.Fatal(err)
		}
		for _, law := range laws {
			if law.AppliesTo(s) {
				properties = append(properties, rapid.MakeFuzz(law.Property(s)))
			}
		}
	}
	if len(properties) == 0 {
		f.Fatal("none of the laws applies to any of the subjects")
	}
	noise := rand.NewChaCha8([32]byte{})
	random := func(n int) []byte {
		b := make([]byte, n)
		_, _ = noise.Read(b) // it never fails
		return b
	}
	// rapid skips an input whose bytes run out, and a target that skips passes.
	// With a fixed tail, every input makes a whole case, however short it is.
	tail := random(tailBytes)
	for i := range seedsPerLaw * len(properties) {
		f.Add(uint16(i/seedsPerLaw), random(seedBytes))
	}
	f.Fuzz(func(t *testing.T, law uint16, choices []byte) {
		properties[int(law)%len(properties)](t, slices.Concat(choices, tail))
	})
}
