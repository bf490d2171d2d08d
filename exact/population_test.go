package exact

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

func TestPopulationsSortAndMerge(t *testing.T) {
	p := parsePopulation("2 1; 1 5; 2 1; 1 3; 0 -7", "1/2 3 1.5 1 0")
	wantText(t, "[{[1/1] 3/1} {[1/1] 5/1} {[2/1] 1/1}] [1/6 1/2 1/3]", p.Rows(), p.Probabilities())
	wantText(t, "1 [[1/1] [2/1]] [-7/1 1/1 3/1 5/1]", p.Features(), p.Inputs(), p.Classes())
}

func TestRiskAndMeanLoss(t *testing.T) {
	p := parsePopulation("1 3; 1 5; 2 1", "1 3 2")
	three := func([]*big.Rat) *big.Rat { return arith.Rat(3) }
	wantText(t, "10/3 5/6", must(p.Risk(three, Squared)), must(p.Risk(three, ZeroOne)))
	wantText(t, "8/3 2/3 <nil>", Squared.Mean(three, p.Rows()), ZeroOne.Mean(three, p.Rows()), Squared.Mean(three, nil))

	none := func([]*big.Rat) *big.Rat { return nil }
	wantText(t, "<nil>", Squared.Mean(none, p.Rows()))
	wantError(t, errorOf(p.Risk(none, Squared)), "no prediction at x = [1/1]")
	wantError(t, errorOf(p.Risk(nil, Squared)), "the model is nil")
}

func TestNewPopulationNamesTheCause(t *testing.T) {
	rows, gap := parseRows("0 0; 1 1"), Row{X: []*big.Rat{nil}, Y: arith.Rat(1)}
	for want, err := range map[string]error{
		"no rows":                               errorOf(NewPopulation(nil, nil)),
		"row 2 has 2 features, but row 1 has 1": errorOf(NewPopulation(parseRows("0 0; 1 1 1"), nil)),
		"row 1 has a missing value":             errorOf(NewPopulation([]Row{{}}, nil)),
		"row 2 has a missing value":             errorOf(NewPopulation([]Row{rows[0], gap}, nil)),
		"1 weights for 2 rows":                  errorOf(NewPopulation(rows, parseNumbers("1"))),
		"row 2 has a missing or":                errorOf(NewPopulation(rows, []*big.Rat{arith.Rat(1), nil})),
		"negative weight":                       errorOf(NewPopulation(rows, parseNumbers("1 -0.5"))),
		"every weight is zero":                  errorOf(NewPopulation(rows, parseNumbers("0 0"))),
		"from 1 to 100000 features, not 0":      errorOf(NoSignal(0)),
		"from 1 to 100000 features, not 100001": errorOf(NoSignal(100_001)),
	} {
		wantError(t, err, want)
	}
}

func TestNoSignal(t *testing.T) {
	p := must(NoSignal(2))
	listed := parsePopulation("1 1 1; 1 1 -1; 1 -1 1; 1 -1 -1; -1 1 1; -1 1 -1; -1 -1 1; -1 -1 -1", "")
	wantText(t, fmt.Sprint(listed.Rows(), listed.Probabilities()), p.Rows(), p.Probabilities())
	wantText(t, "8 4", len(p.Rows()), len(p.Inputs()))

	wide := must(NoSignal(maxNoSignal))
	wantText(t, "[] [] [] [-1/1 1/1]", wide.Rows(), wide.Inputs(), wide.Probabilities(), wide.Classes())
	wantError(t, errorOf(wide.Risk(func(x []*big.Rat) *big.Rat { return x[0] }, ZeroOne)), "too many rows to list")
	if err := must(NoSignal(maxListedNoSignal)).checkListed(); err != nil {
		t.Error(err)
	}
}

func TestSamplesHaveMultinomialProbabilities(t *testing.T) {
	var got []any
	for counts, probability := range parsePopulation("1 1; 1 3", "1 3").Samples(2) {
		got = append(got, fmt.Sprint(counts), probability)
	}
	wantText(t, "[0 2] 9/16 [1 1] 3/8 [2 0] 1/16", got...)
}
