package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A trial tests a study's promises on random samples. It cannot prove them, but it catches a mistake.
type trial struct {
	*Study
	in     *study.Study
	method string
	random *rand.Rand
	fast   *study.Fitter // nil if there is no integer form to try

	sample []Row
	counts []int        // of each of the population's rows in the sample
	at     [][]*big.Rat // the inputs at which models are compared

	err error // the first error of a fit, or broken promise
}

// tryPromises returns an error if a promise is seen to be false. It takes 16 to 256 samples of the sizes that the study
// fits, and about a fiftieth of its work. If the learner has an integer form, even one call to Fit can be slow beside
// the whole study. The samples then have at most 32 rows, and there may be as few as 4.
func (s *Study) tryPromises(ctx context.Context, cost Cost) error {
	if !s.Learner.Symmetric || s.Method == "sequences" { // every other promise builds on Symmetric
		return nil
	}
	in := s.internal()
	t := &trial{Study: s, in: in, method: cost.Method, random: rand.New(rand.NewPCG(1, 1))}
	if rows := in.Rows(); rows > 0 && rows <= 1024 && s.Learner.Fast != nil {
		t.fast = in.NewFitter(true)
	}
	sizes, tried := study.FitSizes(s.N, s.Estimators), map[string]bool{}
	least := 16.0
	if s.Learner.Fast != nil {
		least = min(max(1e6/in.Learner.FitWork, 4), least)
	}
	for i := range int(min(max(cost.Work/(200*in.Learner.FitWork), least), 256)) {
		size := sizes[i%len(sizes)]
		if s.Learner.Fast != nil && size > 32 {
			size = 1 + t.random.IntN(32)
		}
		if key := fmt.Sprint(t.draw(size)); in.Rows() == 0 || !tried[key] {
			tried[key] = true
			if err := cmp.Or(ctx.Err(), t.try()); err != nil {
				return err
			}
		}
	}
	return nil
}

// draw sets the sample and the inputs. It returns the sample's rows by number, if the population is listed.
func (t *trial) draw(size int) (picks []int) {
	rows := t.Population.Rows()
	t.sample, t.counts, t.at = make([]Row, size), make([]int, len(rows)), t.in.Inputs
	for i := range t.sample {
		if rows == nil {
			signs := make([]*big.Rat, t.Population.features+1)
			for j := range signs {
				signs[j] = t.in.Classes[t.random.IntN(2)]
			}
			t.sample[i] = Row{X: signs[1:], Y: signs[0]}
			continue
		}
		k := t.random.IntN(len(rows))
		picks, t.sample[i] = append(picks, k), rows[k]
		t.counts[k]++
	}
	if rows == nil || len(rows) > 1024 {
		t.at, _ = study.Columns(t.sample[:min(size, 32)])
	}
	return picks
}

// predict returns what a study's learner predicts at some inputs, or nil if it refuses the sample.
func (t *trial) predict(s *study.Study, sample []Row, at ...[]*big.Rat) []*big.Rat {
	predictions := make([]*big.Rat, len(at))
	err := s.Predict(predictions, slices.Clone(sample), at)
	if err == nil {
		return predictions
	}
	t.note(err)
	return nil
}

// note keeps the first error that is not a refusal.
func (t *trial) note(err error) {
	if !errors.Is(err, ErrRefused) {
		t.err = cmp.Or(t.err, err)
	}
}

// try tests each promise on the sample, by finding in another way what Fit predicts from it.
func (t *trial) try() error {
	l, want := &t.Learner, t.predict(t.in, t.sample, t.at...)
	expect := func(got []*big.Rat, broken string) {
		if arith.CmpVectors(got, want) != 0 {
			t.note(fmt.Errorf("%s the sample %.200s", broken, formatRows(t.sample)))
		}
	}
	expect(t.predict(t.in, sorted(t.sample), t.at...),
		"the learner is not Symmetric: it predicts otherwise after sorting")
	if t.fast != nil {
		expect(t.byFast(want), "the learner's Fast and Fit disagree, so mend or clear Fast; they differ on")
	}
	if l.Local {
		expect(t.byOwnRows(want), "the learner is not Local: rows at other inputs change what it predicts from")
	}
	if l.Blind {
		expect(t.byLabels(), "the learner is not Blind: the inputs change what it predicts from")
	}
	if l.Linear && l.Loss == Squared {
		expect(t.byParts(), "the learner is not Linear in the labels of")
	}
	if l.builtIn != nil && l.Fast != nil && (t.method == "linear" || t.method == "best-of") {
		builtIn := *t.in
		builtIn.Learner.Fit = l.builtIn
		expect(t.predict(&builtIn, t.sample, t.at...),
			"the Fit of a built-in learner was replaced, so start from a new Learner; the two differ on")
	}
	for _, e := range t.Estimators {
		if e.IsOwn() && !e.Ordered && want != nil && len(t.sample) == t.N &&
			t.estimate(e, t.sample) != t.estimate(e, sorted(t.sample)) {
			t.note(fmt.Errorf("the estimator %s is not Symmetric: it changes after sorting the sample %.200s",
				e, formatRows(t.sample)))
		}
	}
	return t.err
}

// estimate returns the estimate of a user's own estimator, as text.
func (t *trial) estimate(e Estimator, sample []Row) string {
	value, err := t.in.Estimate(e, sample)
	t.note(err)
	return fmt.Sprint(value)
}

// byFast returns what the integer form predicts. Where that is none of the classes, it takes the label from want.
func (t *trial) byFast(want []*big.Rat) (predictions []*big.Rat) {
	fit, err := t.fast.Fit(t.counts, nil)
	t.note(err)
	for i := range len(fit) - 1 {
		switch class := fit[i].Word(); {
		case t.in.Loss != ZeroOne:
			predictions = append(predictions, arith.Frac(fit[i], fit.Den()))
		case class >= 0:
			predictions = append(predictions, t.in.Classes[class])
		case want != nil && study.ClassOf(t.in.Classes, want[i]) < 0:
			predictions = append(predictions, want[i])
		}
	}
	return predictions
}

// byOwnRows returns want, but with the prediction at one input made from only the sample's rows there. If it has none
// there, the prediction is made from one other row.
func (t *trial) byOwnRows(want []*big.Rat) []*big.Rat {
	i := t.random.IntN(len(t.at))
	rows := slices.DeleteFunc(slices.Clone(t.sample), func(r Row) bool { return arith.CmpVectors(r.X, t.at[i]) != 0 })
	if len(rows) == 0 {
		rows = t.sample[:1]
	}
	here := t.predict(t.in, rows, t.at[i])
	if want == nil {
		return here
	}
	return slices.Concat(want[:i], here, want[i+1:])
}

// byLabels predicts at the first input, with every row moved there.
func (t *trial) byLabels() []*big.Rat {
	moved := arith.Map(t.sample, func(row Row) Row { return Row{X: t.at[0], Y: row.Y} })
	return slices.Repeat(t.predict(t.in, moved, t.at[0]), len(t.at))
}

// byParts splits each label as a + 2·b, and combines the fits to the two parts.
func (t *trial) byParts() []*big.Rat {
	a, b := slices.Clone(t.sample), slices.Clone(t.sample)
	for i, row := range t.sample {
		b[i].Y = arith.Rat(t.random.IntN(19) - 9)
		a[i].Y = arith.Sub(row.Y, arith.Add(b[i].Y, b[i].Y))
	}
	fromA, fromB := t.predict(t.in, a, t.at...), t.predict(t.in, b, t.at...)
	if fromA == nil || fromB == nil {
		t.note(study.ErrPromiseBroken)
		return nil
	}
	for i, v := range fromB {
		fromA[i] = arith.Add(fromA[i], arith.Add(v, v))
	}
	return fromA
}

// formatRows writes rows as (x₁, x₂; y).
func formatRows(rows []Row) string {
	return strings.Join(arith.Map(rows, func(row Row) string {
		return fmt.Sprintf("(%s; %s)", strings.Join(arith.Map(row.X, (*big.Rat).RatString), ", "), row.Y.RatString())
	}), " ")
}
