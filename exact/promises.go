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
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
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
	at     [][]*big.Rat // the inputs at which models are compared
}

// tryPromises returns an error if a promise is seen to be false. It takes 16 to 256 samples of the sizes that the study
// fits, and about a fiftieth of its work. If the learner has an integer form, even one call to Fit can be slow beside
// the whole study. The samples then have at most 32 rows, and there may be as few as 4.
func (s *Study) tryPromises(ctx context.Context, cost Cost) error {
	if !s.Learner.Symmetric { // every other promise builds on this one
		return nil
	}
	in := s.internal()
	t := &trial{Study: s, in: in, method: cost.Method, random: rand.New(rand.NewPCG(1, 1))}
	if rows := in.Rows(); rows > 0 && rows <= 1024 && s.Learner.Fast != nil {
		t.fast = in.NewFitter(true)
	}
	sizes, tried := enumerate.FitSizes(in), map[string]bool{}
	least := 16.0
	if s.Learner.Fast != nil {
		least = min(max(1e6/in.Learner.FitWork, 4), least)
	}
	for i := range int(min(max(cost.Work/(200*in.Learner.FitWork), least), 256)) {
		size := sizes[i%len(sizes)]
		if s.Learner.Fast != nil && size > 32 {
			size = 1 + t.random.IntN(32)
		}
		picks := t.draw(size)
		key := fmt.Sprint(picks)
		if picks != nil && tried[key] {
			continue
		}
		tried[key] = true
		if err := cmp.Or(ctx.Err(), t.try(picks)); err != nil {
			return err
		}
	}
	return nil
}

// draw sets the sample and the inputs. It returns the sample's rows by number, or nil if the population is not listed.
func (t *trial) draw(size int) (picks []int) {
	table := t.Population.table
	t.sample, t.at = make([]Row, size), table.Inputs
	for i := range t.sample {
		if table.Rows() == 0 {
			signs := make([]*big.Rat, t.Population.features+1)
			for j := range signs {
				signs[j] = table.Classes[t.random.IntN(2)]
			}
			t.sample[i] = Row{X: signs[1:], Y: signs[0]}
			continue
		}
		k := t.random.IntN(table.Rows())
		picks, t.sample[i] = append(picks, k), t.Population.Rows()[k]
	}
	if table.Rows() == 0 || table.Rows() > 1024 {
		t.at, _ = study.Columns(t.sample[:min(size, 32)])
	}
	return picks
}

// predict returns the predictions of a study's learner, or nil if it refuses the sample.
func predict(s *study.Study, sample []Row, at [][]*big.Rat) ([]*big.Rat, error) {
	predictions := make([]*big.Rat, len(at))
	err := s.Predict(predictions, slices.Clone(sample), at)
	if errors.Is(err, ErrRefused) {
		return nil, nil
	}
	return predictions, err
}

// try tests each promise on the sample, by finding in another way what Fit predicts from it.
func (t *trial) try(picks []int) error {
	l, builtIn := &t.Learner, *t.in
	builtIn.Learner.Fit = l.builtIn
	want, err := predict(t.in, t.sample, t.at)
	if err != nil {
		return err
	}
	for _, promise := range []struct {
		made    bool
		broken  string
		predict func() ([]*big.Rat, error)
	}{
		{true, "the learner is not Symmetric: it predicts otherwise after sorting",
			func() ([]*big.Rat, error) { return predict(t.in, sorted(t.sample), t.at) }},
		{t.fast != nil, "the learner's Fast and Fit disagree, so mend or clear Fast; they differ on",
			func() ([]*big.Rat, error) { return t.byFast(picks, want) }},
		{l.Local, "the learner is not Local: rows at other inputs change what it predicts from",
			func() ([]*big.Rat, error) { return t.byOwnRows(want) }},
		{l.Blind, "the learner is not Blind: the inputs change what it predicts from", t.byLabels},
		{l.Linear && l.Loss == Squared, "the learner is not Linear in the labels of", t.byParts},
		{l.builtIn != nil && l.Fast != nil && (t.method == "linear" || t.method == "best-of"),
			"the Fit of a built-in learner was replaced, so start from a new Learner; the two differ on",
			func() ([]*big.Rat, error) { return predict(&builtIn, t.sample, t.at) }},
	} {
		if !promise.made {
			continue
		}
		got, err := promise.predict()
		if err != nil {
			return err
		}
		if arith.CmpVectors(got, want) != 0 {
			return fmt.Errorf("%s the sample %.200s", promise.broken, formatRows(t.sample))
		}
	}
	return t.tryEstimators(want != nil)
}

func (t *trial) tryEstimators(accepted bool) error {
	for _, e := range t.Estimators {
		if !e.IsOwn() || e.Ordered || !accepted || len(t.sample) != t.N {
			continue
		}
		var values [2]string
		for i, sample := range [][]Row{t.sample, sorted(t.sample)} {
			value, err := t.in.Estimate(e, sample)
			if err != nil && !errors.Is(err, ErrRefused) {
				return err
			}
			values[i] = fmt.Sprint(value)
		}
		if values[0] != values[1] {
			return fmt.Errorf("the estimator %s is not Symmetric: it changes after sorting the sample %.200s",
				e, formatRows(t.sample))
		}
	}
	return nil
}

// byFast returns what the integer form predicts. Where that is none of the classes, it takes the label from want.
func (t *trial) byFast(picks []int, want []*big.Rat) (predictions []*big.Rat, err error) {
	counts, classes := make([]int, t.in.Rows()), t.in.Classes
	for _, k := range picks {
		counts[k]++
	}
	fit, err := t.fast.Fit(counts, nil)
	for i := range len(fit) - 1 {
		switch class := fit[i].Word(); {
		case t.in.Loss != ZeroOne:
			predictions = append(predictions, arith.Frac(fit[i], fit.Den()))
		case class >= 0:
			predictions = append(predictions, classes[class])
		case want != nil && study.ClassOf(classes, want[i]) < 0:
			predictions = append(predictions, want[i])
		}
	}
	return predictions, err
}

// byOwnRows returns want, but with the prediction at one input made from only the sample's rows there. If it has none
// there, the prediction is made from one other row.
func (t *trial) byOwnRows(want []*big.Rat) ([]*big.Rat, error) {
	i := t.random.IntN(len(t.at))
	rows := slices.DeleteFunc(slices.Clone(t.sample), func(r Row) bool { return arith.CmpVectors(r.X, t.at[i]) != 0 })
	if len(rows) == 0 {
		rows = t.sample[:1]
	}
	here, err := predict(t.in, rows, t.at[i:i+1])
	if want == nil {
		return here, err
	}
	return slices.Concat(want[:i], here, want[i+1:]), err
}

// byLabels predicts at the first input, with every row moved there.
func (t *trial) byLabels() ([]*big.Rat, error) {
	moved := slices.Clone(t.sample)
	for i := range moved {
		moved[i].X = t.at[0]
	}
	first, err := predict(t.in, moved, t.at[:1])
	return slices.Repeat(first, len(t.at)), err
}

// byParts splits each label as a + 2·b, and combines the fits to the two parts.
func (t *trial) byParts() ([]*big.Rat, error) {
	a, b := slices.Clone(t.sample), slices.Clone(t.sample)
	for i, row := range t.sample {
		b[i].Y = arith.Rat(t.random.IntN(19) - 9)
		a[i].Y = arith.Sub(row.Y, arith.Add(b[i].Y, b[i].Y))
	}
	fromA, errA := predict(t.in, a, t.at)
	fromB, errB := predict(t.in, b, t.at)
	if err := cmp.Or(errA, errB, unless(fromA != nil && fromB != nil, study.ErrPromiseBroken.Error())); err != nil {
		return nil, err
	}
	for i, v := range fromB {
		fromA[i] = arith.Add(fromA[i], arith.Add(v, v))
	}
	return fromA, nil
}

// formatRows writes rows as (x₁, x₂; y).
func formatRows(rows []Row) string {
	var texts []string
	for _, row := range rows {
		var x []string
		for _, v := range row.X {
			x = append(x, v.RatString())
		}
		texts = append(texts, fmt.Sprintf("(%s; %s)", strings.Join(x, ", "), row.Y.RatString()))
	}
	return strings.Join(texts, " ")
}
