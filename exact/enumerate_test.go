package exact

import (
	"errors"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// byPlace wraps a learner so that it depends on the order of the rows: it drops the second and repeats the last.
func byPlace(inner Learner) Learner {
	return Learner{Name: inner.Name + " by place", Loss: inner.Loss, Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
		rows := append([]Row{sample[0], sample[len(sample)-1]}, sample[min(2, len(sample)):]...)
		return inner.Fit(rows, classes)
	}}
}

// choosy wraps a learner so that it refuses the samples that hold a given row so many times.
func choosy(inner Learner, row Row, times int) Learner {
	learner := Learner{Name: "choosy " + inner.Name, Loss: inner.Loss, Symmetric: inner.Symmetric}
	learner.Fit = func(sample []Row, classes []*big.Rat) (Model, error) {
		count := 0
		for _, r := range sample {
			if compareInputs(r.X, row.X) == 0 && r.Y.Cmp(row.Y) == 0 {
				count++
			}
		}
		if count == times {
			return nil, ErrRefused
		}
		return inner.Fit(sample, classes)
	}
	return learner
}

func drawChoosy(t *rapid.T, s *Study) {
	if rapid.Bool().Draw(t, "refuses") {
		s.Learner = choosy(s.Learner, rapid.SampledFrom(s.Population.Rows()).Draw(t, "row"), rapid.IntRange(0, s.N).Draw(t, "times"))
	}
}

func TestSequencesFollowsTheDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 3)
		s.Method, s.Joint, s.Estimators = "sequences", true, drawEstimators(t, s.N)
		if rapid.Bool().Draw(t, "by place") {
			s.Learner = byPlace(s.Learner)
		}
		drawChoosy(t, &s)
		want, err := runByDefinition(&s)
		if err != nil {
			if _, err := s.Run(background); !errors.Is(err, ErrRefused) {
				t.Fatalf("every sample is refused, but got %v", err)
			}
			return
		}
		sameResult(t, mustRun(t, s), want)
		s.Estimators, want.Estimates = nil, nil
		sameResult(t, mustRun(t, s), want)
	})
}

func TestMultisetsMatchesSequences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 5)
		s.Method, s.Joint, s.Estimators = "sequences", true, drawEstimators(t, s.N)
		drawChoosy(t, &s)
		want, err := s.Run(background)
		if errors.Is(err, ErrRefused) {
			return
		}
		s.Method = "multisets"
		sameResult(t, mustRun(t, s), want)
		s.Joint, s.Estimators, want.Joint, want.Estimates = false, nil, nil, nil
		sameResult(t, mustRun(t, s), want)
	})
}
