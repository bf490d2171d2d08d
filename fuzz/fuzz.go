// Package fuzz runs the laws of package props under Go's native fuzzer.
//
//	func FuzzFolds(f *testing.F) { fuzz.Target(f, props.Splitter("folds", "kfold:5", folds)) }
//
// Plain go test runs the seed corpus, and go test -fuzz FuzzFolds searches on from it.
// The fuzzer's bytes are the shape and the cells of a case, so coverage steers it cell by cell.
//
// A corpus entry holds its subject's name, its law's name and all that makes its case.
// It stays the same case whatever subjects, laws or generators come and go.
package fuzz

import (
	"context"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/fitcheck/fitcheck/props"
)

// Target makes f a fuzz target for every law that applies to any of the subjects.
func Target(f *testing.F, subjects ...props.Subject) {
	f.Helper()
	With(f, props.Config{}, subjects...)
}

// Laws is like [Target], for the given laws only.
func Laws(f *testing.F, laws []props.Law, subjects ...props.Subject) {
	f.Helper()
	With(f, props.Config{Laws: laws}, subjects...)
}

// With is like [Target], for config.Laws if there are any. It leaves out the
// inputs that config.OrdinaryOnly does, and those that config.Expect covers.
func With(f *testing.F, config props.Config, subjects ...props.Subject) {
	f.Helper()
	laws := config.Laws
	if laws == nil {
		laws = props.Laws()
	}
	frames, err := savedFrames(f.Name())
	if err != nil {
		f.Fatal(err)
	}
	seeded, targets := false, map[string]target{}
	for _, s := range subjects {
		if _, taken := targets[s.Name]; taken {
			f.Fatalf("two subjects are called %q, and a corpus entry knows its subject by name", s.Name)
		}
		if err := s.Validate(); err != nil {
			f.Fatal(err)
		}
		t := target{Subject: s, laws: slices.Clone(laws)}
		t.laws = slices.DeleteFunc(t.laws, func(l props.Law) bool { return !l.AppliesTo(s) })
		s.Func = &t.signature
		_ = s.Validate() // it only fills the signature in
		targets[s.Name] = t
		for _, fr := range t.seedFrames() {
			frames[fr.String()], seeded = fr, true
			addSeeds(f, fr)
		}
	}
	if !seeded {
		f.Fatal("none of the laws applies to any of the subjects")
	}
	skipMinimising()
	var worker *search
	if flag.Lookup("test.fuzzworker").Value.String() == "true" {
		worker = &search{start: time.Now()}
	}
	// The fuzzer changes one argument at random, and a changed frame is useless. Splitting the edits makes that rarer.
	f.Fuzz(func(t *testing.T, text string, first, second, third []byte) {
		fr := frames[text]
		if fr == nil {
			return // the fuzzer has changed the frame
		}
		edits, s := readScript(slices.Concat(first, second, third)), targets[fr.Subject]
		check := func(ctx context.Context) props.Result { return s.check(ctx, config, fr.law(edits), fr.decode(edits)) }
		if worker != nil {
			worker.checkLater(t, fr.Subject, check)
			if worker.showsCoverage(fr, edits) {
				s.callOnce(fr.decode(edits).Expanded())
			}
		} else if r := check(t.Context()); r.Verdict == props.Undecided {
			t.Skip(r.Reason)
		} else if r.Verdict != props.Pass {
			t.Fatal(r.Explain(fr.Subject))
		}
	})
}

// addSeeds adds a seed for each law and each case of a frame, for plain go test.
// A search gets only one seed, since it finds the others quickly and each would slow it down.
func addSeeds(f *testing.F, fr *frame) {
	add := func(seed []byte) { f.Add(fr.String(), seed, []byte{}, []byte{}) }
	add([]byte{})
	for what, among := range []int{chooseLaw: len(fr.Laws), chooseCase: len(fr.Cases)} {
		for i := 1; i < among && flag.Lookup("test.fuzz").Value.String() == ""; i++ {
			add(choosing(what, i, among))
		}
	}
}
