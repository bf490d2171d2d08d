package fuzz_test

import (
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/fuzz"
	"github.com/fitcheck/fitcheck/props"
)

// In a test file, give the function a name that starts with Fuzz.
func ExampleTarget() {
	_ = func(f *testing.F) {
		fuzz.Target(f, props.Learner("lda", "lda", estimators.LDA().Fit))
	}
}
