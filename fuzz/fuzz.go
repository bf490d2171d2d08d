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
	"cmp"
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
	seeded, calls := false, map[string]func(props.Case){}
	for _, s := range subjects {
		if err := s.Validate(); err != nil {
			f.Fatal(err)
		}
		if calls[s.Name] != nil {
			f.Fatalf("two subjects are called %q, and a corpus entry knows its subject by name", s.Name)
		}
		calls[s.Name] = s.Caller()
		for _, fr := range seedFrames(s, laws) {
			frames[fr.String()], seeded = fr, true
			f.Add(fr.String(), []byte{})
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
	f.Fuzz(func(t *testing.T, text string, edits []byte) {
		fr := frames[text]
		if fr == nil {
			return // the fuzzer has changed the frame
		}
		name, c := fr.decode(edits)
		check := func(ctx context.Context) props.Result {
			s := slices.IndexFunc(subjects, func(s props.Subject) bool { return s.Name == fr.Subject })
			law := slices.IndexFunc(laws, func(l props.Law) bool { return l.Name == name })
			if s < 0 || law < 0 || !laws[law].AppliesTo(subjects[s]) {
				return props.Result{Law: name, Verdict: props.Error, Reason: "the target no longer has this entry's subject and law; rename them in the entry, or delete it"}
			}
			if config.Expects(fr.Subject, name, c.On) || config.OrdinaryOnly && cmp.Or(c.On, props.Ordinary) != props.Ordinary {
				return props.Result{Verdict: props.Undecided, Reason: "the configuration leaves this input out"}
			}
			return laws[law].Run(ctx, subjects[s], c)
		}
		if worker != nil {
			worker.try(t, fr.Subject, check)
			if call := calls[fr.Subject]; call != nil {
				call(c)
			}
		} else if r := check(t.Context()); r.Verdict == props.Undecided {
			t.Skip(r.Reason)
		} else if r.Verdict != props.Pass {
			t.Fatal(r.Explain(fr.Subject))
		}
	})
}

// search is a fuzzing process. The fuzzer gives equal time to every input that has reached new code,
// and exact arithmetic would add hundreds of them. So the subject is called alone, and the law is run
// in a clean-up, when coverage has been read. Laws get half of the time, and the rest goes to steering.
type search struct {
	start    time.Time
	checking time.Duration
}

func (s *search) try(t *testing.T, subject string, check func(context.Context) props.Result) {
	t.Cleanup(func() {
		begin := time.Now()
		if s.checking > time.Second+begin.Sub(s.start)/2 { // the first second is for the saved entries
			return
		}
		// The fuzzer takes ten seconds for a hang, so shrinking must end before then.
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if r := check(ctx); r.Verdict == props.Fail || r.Verdict == props.Error && ctx.Err() == nil {
			t.Error(r.Explain(subject))
		}
		s.checking += time.Since(begin)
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
