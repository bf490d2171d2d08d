package metric

import "math/big"

func label(r row) *big.Float           { return number(r.y) }
func residual(r row) *big.Float        { return sub(number(r.y), number(r.prediction)) }
func squaredResidual(r row) *big.Float { return square(residual(r)) }

// mse is the mean of (y − prediction)². On probabilities it is the Brier score.
func mse(rows []row) []Value {
	return []Value{ratio(weightedSum(rows, squaredResidual), totalWeight(rows))}
}

func rmse(rows []row) []Value { return []Value{root(mse(rows)[0])} }

// mae is the mean of |y − prediction|.
func mae(rows []row) []Value {
	return []Value{ratio(weightedSum(rows, func(r row) *big.Float { return abs(residual(r)) }), totalWeight(rows))}
}

// r2 is 1 − Σ(y − prediction)² / Σ(y − ȳ)², not the squared correlation. Both sums are taken n times.
func r2(rows []row) []Value {
	n := totalWeight(rows)
	squares := weightedSum(rows, func(r row) *big.Float { return square(label(r)) })
	total := sub(mul(n, squares), square(weightedSum(rows, label)))
	return []Value{ratio(sub(total, mul(n, weightedSum(rows, squaredResidual))), total)}
}
