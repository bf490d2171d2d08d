package exact

import "math/big"

// A Loss scores one prediction.
type Loss int

// Regressors take squared loss, and classifiers zero-one loss.
const (
	Squared Loss = iota
	ZeroOne
)

// String returns "squared" or "zero-one".
func (l Loss) String() string {
	if l == ZeroOne {
		return "zero-one"
	}
	return "squared"
}

// Of returns the loss of a prediction of the label y.
func (l Loss) Of(y, prediction *big.Rat) *big.Rat {
	if l == Squared {
		residual := ratSub(y, prediction)
		return residual.Mul(residual, residual)
	}
	if compareRats(y, prediction) == 0 {
		return new(big.Rat)
	}
	return ratInt(1)
}

// Mean returns the model's mean loss on rows, or nil if there are none or it fails to predict one.
func (l Loss) Mean(model Model, rows []Row) *big.Rat {
	if len(rows) == 0 {
		return nil
	}
	losses := make([]*big.Rat, len(rows))
	for i, row := range rows {
		prediction := model(row.X)
		if prediction == nil {
			return nil
		}
		losses[i] = l.Of(row.Y, prediction)
	}
	nums, den := integers(losses)
	total := new(big.Int)
	for _, num := range nums {
		total.Add(total, num)
	}
	return ratFrac(total, den.Mul(den, big.NewInt(int64(len(rows)))))
}
