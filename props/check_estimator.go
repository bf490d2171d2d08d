package props

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"

	"pgregory.net/rapid"
)

// leastRows is the smallest sample on which an estimator's or a splitter's claim makes sense.
func (s Subject) leastRows() int {
	switch s.kind() {
	case "holdout", "forward":
		return s.number() + 1
	case "kfold", "stratified-kfold", "group-kfold":
		return s.number()
	}
	return 2
}

// resamples reports whether the claim is a bootstrap.
func (s Subject) resamples() bool {
	return slices.Contains([]string{"bootstrap", "optimism-bootstrap", "loo-bootstrap", "632", "632plus"}, s.kind())
}

// quadratic reports whether sound code may spend n² steps on each resample, as it may on the no-information rate.
func (s Subject) quadratic() bool { return s.kind() == "632plus" }

// probeSample draws n rows that column 0 tells apart.
func (s Subject) probeSample(t *rapid.T, n int, rule string) Case {
	r := even(t)
	c := Case{X: matrix(n, s.Shape.features(span{1, 2}).draw(t), spread(r, 4)), Y: s.targets(t, r, n), Rule: rule}
	for i, id := range r.Perm(n) {
		c.X[i][0] = float64(id)
	}
	return c
}

// probeSamples pairs every probe with a small and a larger size, and one with hundreds of rows.
func probeSamples(s Subject) Inputs {
	least, rules := max(s.leastRows(), 3), slices.Sorted(maps.Keys(skills))
	sample := func(rows span, rule string) *rapid.Generator[Case] {
		return rapid.Custom(func(t *rapid.T) Case { return s.probeSample(t, s.Shape.rows(rows).draw(t), rule) })
	}
	var inputs Inputs
	for _, rule := range rules {
		inputs = append(inputs, sample(span{least + 1, 3*least + 4}, rule))
	}
	inputs = append(inputs, sample(span{least, least + 1}, rules[0]), sample(span{least + beyondChance, least + beyondChance + 9}, rules[3]))
	if k := s.number(); s.kind() == "kfold" {
		// One row over a multiple of K is where sizes that are rounded up can leave a fold empty.
		for _, n := range []int{k + 1, 2*k + 1, 2*k + 1, 2*k + 1, 3*k + 1} {
			inputs = append(inputs, sample(span{n, n}, rules[len(inputs)%len(rules)]))
		}
	}
	if s.quadratic() {
		return inputs
	}
	return append(inputs, sample(span{least + 258, least + 270}, rules[3]))
}

// observe runs an estimator on a probe, and returns its answer with the probe's record.
func observe(s Subject, c Case) (got float64, p *probe, fits []*probeFit, err error) {
	if len(c.X) < s.leastRows() {
		return 0, nil, nil, ErrSkip
	}
	if p, err = newProbe(s, c); err != nil {
		return 0, nil, nil, err
	}
	fits, err = p.record(func(model Fit, c Case) (err error) {
		got, err = s.Func.(EstimatorFunc)(model, c.X, c.Y)
		return err
	})
	// In a tiny sample every resample can hold every row, and Err1 is then undefined.
	if s.resamples() && len(fits) > 0 && len(parts(fits)) == 0 && len(c.X) < beyondChance && !errors.Is(err, ErrProcess) {
		err = ErrSkip
	}
	return got, p, fits, err
}

func trainingRows(s Subject, c Case) error {
	_, _, fits, err := observe(s, c)
	if err != nil {
		return err
	}
	return fitsAsClaimed(s, c, fits)
}

// fitsAsClaimed holds the training sets in a record to the claim.
// Besides those, a subject may fit the whole sample, and may repeat its scheme.
func fitsAsClaimed(s Subject, c Case, fits []*probeFit) error {
	n, splits := len(c.X), splitsOf(parts(fits))
	needsWhole := !slices.Contains([]string{"holdout", "kfold", "loo", "loo-bootstrap"}, s.kind())
	switch {
	case needsWhole && len(splits) == len(fits):
		return &Finding{Got: "no fit on the whole sample", Want: "one, for the training error", Cause: "the training error comes from the wrong fit"}
	case s.kind() == "apparent":
		return nil
	case len(splits) == 0:
		return &Finding{Got: "only fits on all rows", Want: "fits that lack the rows they are scored on", Cause: "held-out rows leak into the fit"}
	case s.resamples():
		return resampleSizes(splits, n)
	}
	if err := disjoint(splits, n); err != nil {
		return err
	}
	if s.kind() == "holdout" {
		return holdoutSizes(splits, n, s.number())
	}
	folds := n
	if s.kind() == "kfold" {
		folds = s.number()
	}
	if err := partition(splits, n, folds, max(len(splits)/folds, 1)); err != nil {
		return err
	}
	if s.Loss == ZeroOne && stratified(splits, c.Y) == nil {
		return nil
	}
	return equalFolds(splits)
}

func estimateRecomputed(s Subject, c Case) ([]string, error) {
	got, p, fits, err := observe(s, c)
	if err != nil {
		return nil, err
	}
	candidates := p.candidates(fits)
	if len(candidates) == 0 {
		return nil, fitsAsClaimed(s, c, fits)
	}
	matched, err := matching(got, candidates, s.Loss)
	return matched, p.explain(err, fits, upTo(len(c.X)))
}

// matching returns the conventions under which got is right, or a finding against the first.
func matching(got float64, candidates []candidate, loss Loss) ([]string, error) {
	var matched []string
	for _, c := range candidates {
		if near(got, float(c.value)) {
			matched = append(matched, c.convention)
		}
	}
	if matched != nil {
		return matched, nil
	}
	want := candidates[0]
	f := &Finding{Got: decimal(got), Want: fraction(want.value), Cause: whyWrong(got, want.value, loss)}
	if want.convention != "" {
		f.Want += fmt.Sprintf(" (%s; no other accepted convention gives it either)", want.convention)
	}
	return nil, f
}

// whyWrong names the commonest slips in a mean loss by their marks.
func whyWrong(got float64, right *big.Rat, loss Loss) string {
	switch want := float(right); {
	case got > 1.5*want && (loss == Squared || got > 1) && near(got/want, math.Round(got/want)):
		return "it is a whole multiple of the mean loss; is it a sum?"
	case loss == ZeroOne && (got < 0 || got > 1):
		return "an error rate lies outside [0, 1]"
	case near(got, -want):
		return "its sign is reversed, as in a score"
	case near(got, math.Sqrt(want)):
		return "it is the root of the mean loss"
	case math.Abs(got-want) < 1e-5*want:
		return "it is right to a few digits only, as after rounding or float32"
	}
	return "it is not what the definition gives for the model's predictions"
}
