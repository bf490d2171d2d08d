package exact

import (
	"math/big"
	"slices"
	"testing"
)

func TestFalsePromisesAreCaught(t *testing.T) {
	firstLabel := Learner{Loss: ZeroOne, Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
		return func([]*big.Rat) *big.Rat { return sample[0].Y }, nil
	}}
	plain := func(name string) Learner { return Learner{Loss: mustLearner(name).Loss, Fit: mustLearner(name).Fit} }
	replaced := func(name, by string) Learner {
		l := mustLearner(name)
		l.Fit, l.Fast = mustLearner(by).Fit, mustLearner(by).Fast
		return l
	}
	for _, c := range []struct {
		want, workload string
		learner        Learner
		promise        func(*Learner)
	}{
		{"not Symmetric", "histogram", firstLabel, func(*Learner) {}},
		{"not Symmetric", "line", orderDependent(mustLearner("polynomial:1")), func(*Learner) {}},
		{"not Local", "histogram", plain("knn:3"), func(l *Learner) { l.Local = true }},
		{"not Local", "histogram", mustLearner("majority"), func(l *Learner) { l.Local = true }},
		{"not Blind", "histogram", mustLearner("histogram"), func(l *Learner) { l.Blind = true }},
		{"not Blind", "line", plain("ridge:100"), func(l *Learner) { l.Blind = true }},
		{"not Linear", "line", byLabels(Squared, false, shrunkSquares), func(l *Learner) { l.Linear = true }},
		{"was replaced", "line", replaced("polynomial:1", "ridge:1"), func(*Learner) {}},
		{"was replaced", "no-signal", replaced("best-predictor", "majority"), func(*Learner) {}},
	} {
		s := workload(c.workload, 5)
		s.Learner = c.learner
		s.Learner.Symmetric = true
		c.promise(&s.Learner)
		wantError(t, errorOf(s.Run(background)), c.want)
	}

	firstLabel.Symmetric = true
	s := workload("histogram", 4)
	s.Learner, s.Estimators = firstLabel, mustEstimators("loo")
	wantError(t, errorOf(s.Distributions(background)), "not Symmetric")
	selection := Selection{Population: s.Population, Learners: []Learner{mustLearner("majority"), firstLabel}, N: 4, M: 1}
	wantError(t, errorOf(selection.Run(background)), "not Symmetric")

	// The method "sequences" relies on no promise, and Sorted makes this one true.
	s.Method = "sequences"
	wantText(t, "3/8", mustRun(t, s).Apparent)
	s.Learner = firstLabel.Sorted()
	want := mustRun(t, s)
	s.Method = "multisets"
	sameResult(t, mustRun(t, s), want)
}

// A Fit may reorder its sample, though the study reuses the slice.
func TestAFitMayShuffleItsSample(t *testing.T) {
	s := workload("histogram", 6)
	want, inner := mustRun(t, s), s.Learner
	s.Learner = Learner{Loss: ZeroOne, Symmetric: true, Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
		slices.Reverse(sample)
		return inner.Fit(sample, classes)
	}}
	sameResult(t, mustRun(t, s), want)
}
