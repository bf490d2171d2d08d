package props

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// blindDesign is a way to draw data whose labels owe nothing to the features.
type blindDesign struct {
	features int
	share    float64 // of the rarer label, and so the least risk of any rule
	bound    float64 // below which an error is optimistic; a stratified test set may round the rarer label's count down
}

// blindDesigns each give one kind of leak room to show: choosing among models,
// choosing among features, and copying rows of the rarer class.
var blindDesigns = map[string]blindDesign{
	"3 features and labels with no signal":                    {3, 0.5, 0.5},
	"40 features and labels with no signal":                   {40, 0.5, 0.5},
	"3 features and labels with no signal, a third of them 1": {3, 1.0 / 3, 0.3},
}

// blindRows is a multiple of 2K for K = 2, 3, 5, 6 and 10, so that stratified folds can be exactly balanced.
const blindRows = 60

func blindSeeds(s Subject) Inputs {
	var inputs Inputs
	for _, name := range slices.Sorted(maps.Keys(blindDesigns)) {
		// Copied rows leak only into a study that makes its own splits.
		if d := blindDesigns[name]; d.share == 0.5 || s.Loss == ZeroOne && s.Role == RoleWorkflow {
			inputs = append(inputs, seeded(name))
		}
	}
	return inputs
}

// fixedLabels returns n labels in random order, of which so many are 1 and the rest are other.
func fixedLabels(r *rand.Rand, n, ones int, other float64) []float64 {
	y := make([]float64, n)
	for i, place := range r.Perm(n) {
		if y[place] = other; i < ones {
			y[place] = 1
		}
	}
	return y
}

// noSignal fails a study that is optimistic both on labels in fixed numbers and on
// independent ones. An honest stratified study can be optimistic on the second kind alone.
func noSignal(s Subject, c Case) error {
	design, r := blindDesigns[c.Rule], rand.New(rand.NewPCG(c.Seed, 0))
	n, d := s.Shape.rows(span{blindRows, blindRows}).lo, s.Shape.features(span{design.features, design.features}).lo
	ones := int(math.Round(design.share * float64(n)))
	least := big.NewRat(int64(min(ones, n-ones)), int64(n))
	// Under squared loss the labels are ±1, no rule beats an error of 1, and errors are cut off at 2.
	scale, other := 1.0, 0.0
	if s.Loss == Squared {
		scale, other = 2, -1
	}
	if least.Sign() == 0 {
		return ErrSkip
	}
	fixed := func() int { return ones }
	independent := func() int {
		return floats.Count(func(u float64) bool { return u < float64(ones)/float64(n) }, vector(n, r.Float64))
	}
	study := func(count func() int) (float64, error) {
		v, err := reportedError(s, blindFeatures(r, n, d), fixedLabels(r, n, count(), other))
		return min(max(v/scale, 0), 1), err
	}
	var means []float64
	for _, count := range []func() int{fixed, independent} {
		mean, below, err := meanBelow(float(least)*design.bound/design.share, func() (float64, error) { return study(count) })
		if err == nil && mean > tooHigh && s.Loss == ZeroOne && design.share == 0.5 {
			return notAnAccuracy(func() (float64, error) { return study(independent) })
		}
		if !below {
			return err
		}
		means = append(means, mean*scale)
	}
	return &Finding{
		Input: fmt.Sprintf("%d rows of %s, drawn afresh for each call", n, c.Rule),
		Got:   fmt.Sprintf("a mean reported error of %.3f with labels in fixed numbers, and %.3f with independent labels", means[0], means[1]),
		Want:  "at least " + fraction(mul(least, rat(scale))) + ", the least risk of any rule",
		Cause: "the reported error is optimistic: held-out rows inform the fit or the choice of model, or the estimator is biased",
	}
}

// tooHigh is an error rate that no honest study averages on fair coins.
const tooHigh = 0.55

// notAnAccuracy keeps a leaky study that reports its accuracy by mistake from passing as a cautious one.
func notAnAccuracy(study func() (float64, error)) error {
	mean, below, err := meanBelow(1-tooHigh, func() (float64, error) {
		v, err := study()
		return 1 - v, err
	})
	if below {
		return fmt.Errorf("%w: the mean reported error is %.3f where 1/2 is right; is it an accuracy?", errCannotTell, 1-mean)
	}
	return err
}

// blindFeatures are in general position, but for a last column of few levels, like a category.
func blindFeatures(r *rand.Rand, n, d int) [][]float64 {
	X := matrix(n, d, func() float64 { return math.Round(r.NormFloat64()*6000) / 1000 })
	for i := 0; i < n && d > 1; i++ {
		X[i][d-1] = float64(r.IntN(20))
	}
	return X
}

// reportedError is a workflow's answer, or a pipeline's mean loss on every other row.
func reportedError(s Subject, X [][]float64, y []float64) (float64, error) {
	if study, ok := s.Func.(WorkflowFunc); ok {
		v, err := study(X, y)
		if err == nil && (v < 0 || s.Loss == ZeroOne && v > 1) {
			err = &Finding{Got: decimal(v), Want: "a mean " + string(s.Loss) + " loss", Cause: "no mean loss takes this value"}
		}
		return v, err
	}
	var split Split
	for row := range X {
		if row%2 == 0 {
			split.Train = append(split.Train, row)
		} else {
			split.Test = append(split.Test, row)
		}
	}
	predictions, err := s.Func.(PipelineFunc)(X, y, split.Train, split.Test)
	if err != nil {
		return 0, err
	}
	sum := 0.0
	for i, row := range split.Test {
		sum += s.Loss.of(predictions[i], y[row])
	}
	return sum / float64(len(split.Test)), nil
}

const (
	// blindOdds is the wealth at which a bet proves optimism. By Ville's inequality
	// an honest study reaches it with probability at most 1/blindOdds.
	blindOdds = 1e11
	// blindSlack is the least optimism that the test stays to prove.
	blindSlack = 0.012
	blindCalls = 4000
)

// meanBelow tests whether draws in [0, 1] have a mean below bound, by betting on it at
// several stakes. It stops once that is proved, or once the mean is plainly not far below.
// A refused draw counts as 1, since leaving it out could bias the mean.
func meanBelow(bound float64, draw func() (float64, error)) (mean float64, below bool, err error) {
	stakes := []float64{0.95, 0.6, 0.3, 0.1} // the share of its wealth that a bettor loses on a draw of 1
	wealth := slices.Repeat([]float64{1 / float64(len(stakes))}, len(stakes))
	var values []float64
	var refusal error
	for calls := 1; calls <= blindCalls; calls++ {
		v, err := draw()
		switch {
		case decisive(err):
			return 0, false, err
		case err != nil:
			v, refusal = 1, err
		default:
			values = append(values, v)
		}
		if calls >= 10 && 10*(calls-len(values)) > max(calls, 30) {
			return 0, false, refusal
		}
		for i, stake := range stakes {
			wealth[i] *= 1 + stake*(bound-v)/(1-bound)
		}
		if len(values) < 20 {
			continue
		}
		var sd float64
		mean, sd = stat.MeanStdDev(values, nil)
		if floats.Sum(wealth) >= blindOdds {
			return mean, true, nil
		}
		if mean-2.5*stat.StdErr(sd, float64(len(values))) > bound-blindSlack {
			break
		}
	}
	return mean, false, nil
}
