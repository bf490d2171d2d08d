package study

import (
	"fmt"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Loss scores one prediction of a label. It is never negative.
type Loss int

// The losses.
const (
	Squared Loss = iota + 1
	ZeroOne
	Absolute
)

// Known reports whether l is one of the losses.
func (l Loss) Known() bool { return Squared <= l && l <= Absolute }

// String returns the loss's name, such as "squared" or "zero-one".
func (l Loss) String() string {
	if !l.Known() {
		return fmt.Sprintf("Loss(%d)", l)
	}
	return []string{"squared", "zero-one", "absolute"}[l-Squared]
}

// Classifies reports whether the loss takes labels to be classes, and not quantities.
func (l Loss) Classifies() bool { return l == ZeroOne }

// Of returns the loss of a prediction of the label y, or nil if the loss is not known.
func (l Loss) Of(y, prediction *big.Rat) *big.Rat {
	switch l {
	case Squared:
		residual := arith.Sub(y, prediction)
		return residual.Mul(residual, residual)
	case ZeroOne:
		order := arith.Cmp(y, prediction)
		return arith.Rat(order * order)
	case Absolute:
		return new(big.Rat).Abs(arith.Sub(y, prediction))
	}
	return nil
}

// Mean returns the model's mean loss on rows, or nil if there are none or it fails to predict one.
func (l Loss) Mean(model Model, rows []Row) *big.Rat {
	if len(rows) == 0 || !l.Known() {
		return nil
	}
	var each []*big.Rat
	for _, row := range rows {
		prediction := model(row.X)
		if prediction == nil {
			return nil
		}
		each = append(each, l.Of(row.Y, prediction))
	}
	nums, den := arith.CommonDenominator(each)
	return arith.Frac(arith.Sum(nums), den, arith.Int(len(rows)))
}
