package exact

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Loss scores one prediction. The zero value is no loss, and a study refuses it.
type Loss int

// The losses. The built-in regressors take squared loss, and the classifiers zero-one loss.
const (
	Squared Loss = iota + 1
	ZeroOne
	Absolute
)

// losses has a row for each loss. A new one needs no tuning: the methods then call its function.
var losses = map[Loss]struct {
	name    string
	classes bool // whether labels are classes, and not quantities
	study.Loss
}{
	Squared: {"squared", false, study.Loss{Tuning: study.Squared, Of: func(y, prediction *big.Rat) *big.Rat {
		residual := arith.Sub(y, prediction)
		return residual.Mul(residual, residual)
	}}},
	ZeroOne: {"zero-one", true, study.Loss{Tuning: study.ZeroOne, Of: func(y, prediction *big.Rat) *big.Rat {
		if arith.Cmp(y, prediction) == 0 {
			return arith.Rat(0)
		}
		return arith.Rat(1)
	}}},
	Absolute: {"absolute", false, study.Loss{Of: func(y, prediction *big.Rat) *big.Rat {
		return new(big.Rat).Abs(arith.Sub(y, prediction))
	}}},
}

// ParseLoss returns a loss by its name.
func ParseLoss(name string) (Loss, error) { return parseName("loss", lossNames(), name) }

// LossNames lists the names that [ParseLoss] accepts.
func LossNames() []string { return syntaxes(lossNames()) }

func lossNames() (names []named[Loss]) {
	for _, l := range slices.Sorted(maps.Keys(losses)) {
		names = append(names, named[Loss]{l.String(), bare(l)})
	}
	return names
}

// String returns the loss's name, such as "squared" or "zero-one".
func (l Loss) String() string { return cmp.Or(losses[l].name, fmt.Sprintf("Loss(%d)", int(l))) }

// Classifies reports whether the loss takes labels to be classes, and not quantities.
func (l Loss) Classifies() bool { return losses[l].classes }

// Of returns the loss of a prediction of the label y, or nil if l is no loss.
func (l Loss) Of(y, prediction *big.Rat) *big.Rat {
	if l.check() != nil {
		return nil
	}
	return losses[l].Of(y, prediction)
}

func (l Loss) check() error {
	if l == 0 {
		return errors.New("no loss is given; set one, such as exact.Squared or exact.ZeroOne")
	}
	if losses[l].Of == nil {
		return fmt.Errorf("unknown loss %d", int(l))
	}
	return nil
}

// Mean returns the model's mean loss on rows, or nil if there are none or it fails to predict one.
func (l Loss) Mean(model Model, rows []Row) *big.Rat {
	if len(rows) == 0 || l.check() != nil {
		return nil
	}
	each := make([]*big.Rat, len(rows))
	for i, row := range rows {
		prediction := model(row.X)
		if prediction == nil {
			return nil
		}
		each[i] = l.Of(row.Y, prediction)
	}
	nums, den := arith.CommonDenominator(each)
	return arith.Frac(arith.Sum(nums), den.Mul(den, big.NewInt(int64(len(rows)))))
}
