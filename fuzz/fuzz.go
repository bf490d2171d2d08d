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
	Laws(f, props.Laws(), subjects...)
}

// Laws is like [Target], for the given laws only.
func Laws(f *testing.F, laws []props.Law, subjects ...props.Subject) {
	f.Helper()
	frames, err := savedFrames(f.Name())
	if err != nil {
		f.Fatal(err)
	}
	seeded := false
	for i, s := range subjects {
		if err := s.Validate(); err != nil {
			f.Fatal(err)
		}
		if slices.ContainsFunc(subjects[:i], func(other props.Subject) bool { return other.Name == s.Name }) {
			f.Fatalf("two subjects are called %q, and a corpus entry knows its subject by name", s.Name)
		}
		for _, fr := range seedFrames(s, laws) {
			text := fr.String()
			frames[text], seeded = fr, true
			for law := range fr.Laws {
				f.Add(text, fr.unchanged(law))
			}
		}
	}
	if !seeded {
		f.Fatal("none of the laws applies to any of the subjects")
	}
	searching := flag.Lookup("test.fuzzworker").Value.String() == "true"
	skipMinimising()
	f.Fuzz(func(t *testing.T, text string, cells []byte) {
		fr := frames[text]
		if fr == nil {
			return // the fuzzer has changed the frame
		}
		name, c := fr.decode(cells)
		s := slices.IndexFunc(subjects, func(s props.Subject) bool { return s.Name == fr.Subject })
		law := slices.IndexFunc(laws, func(l props.Law) bool { return l.Name == name })
		if s < 0 || law < 0 || !slices.Contains(laws[law].Roles, subjects[s].Role) {
			t.Fatalf("this entry is a case of the law %s for the subject %q, which the target no longer has; rename it in the entry, or delete the entry", name, fr.Subject)
		}
		ctx := t.Context()
		if searching { // the fuzzer takes ten seconds for a hang, so shrinking must end before then
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, 3*time.Second)
			defer cancel()
		}
		switch r := laws[law].Run(ctx, subjects[s], c); {
		case r.Verdict == props.Fail || r.Verdict == props.Error && ctx.Err() == nil:
			t.Fatal(r.Explain(fr.Subject))
		case r.Verdict != props.Pass && !searching:
			t.Skip(r.Reason)
		}
	})
}

// skipMinimising turns the fuzzer's own minimising off, unless the user has set its time. It would spend up
// to a minute on each input that finds new code, and a failing case is shrunk as a table anyway.
func skipMinimising() {
	const name = "test.fuzzminimizetime"
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	if !given {
		_ = flag.Set(name, "0s") // the value is valid
	}
}
