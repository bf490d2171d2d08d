package theorem

import (
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fitcheck/fitcheck/exact"
)

// possible reports whether the study's method applies, and offers all that is asked.
func possible(study exact.Study) bool {
	_, err := study.Cost()
	return err == nil
}

// fullStudy asks a method for every figure that it offers.
func (s setting) fullStudy(method string) exact.Study {
	study := s.design(s.N)
	study.Method, study.Joint = method, true
	study.Joint = possible(study)
	for _, form := range exact.EstimatorNames() {
		e, err := exact.ParseEstimator(filled(form, 2))
		wider := study
		wider.Estimators = append(slices.Clip(study.Estimators), e)
		if err == nil && possible(wider) {
			study = wider
		}
	}
	return study
}

var equalFractions = cmp.Comparer(func(a, b fraction) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 })

func methodsAgree(s setting) {
	plainest := s.fullStudy("sequences")
	all := s.ask(plainest)
	for _, method := range exact.MethodNames() {
		study := s.fullStudy(method)
		if !possible(study) || method == "sequences" {
			continue
		}
		got, want := s.ask(study), *all
		want.Method, want.Estimates = got.Method, nil
		for _, e := range study.Estimators {
			want.Estimates = append(want.Estimates, all.Estimates[slices.Index(plainest.Estimators, e)])
		}
		if !study.Joint {
			want.Joint = nil
		}
		if diff := cmp.Diff(&want, got, equalFractions, cmpopts.EquateEmpty()); diff != "" {
			fail("the lines marked + in\n"+diff, "those marked -, from sequences",
				"the method "+got.Method+" disagrees with sequences")
		}
	}
}
