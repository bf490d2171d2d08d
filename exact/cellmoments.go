package exact

import (
	"context"
	"math/big"
	"slices"
)

// cellMoments turns the moments within cells into expectations over whole samples.
//
// A column of a cell of weight w is a series A(z) = Σ moments[m]·zᵐ/m!. With W the population's weight, Wⁿ times the
// column's expectation is the term in zⁿ/n! of A(z)·exp((W − w)·z), and for the product of columns in two cells, that
// of A(z)·A′(z)·exp((W − w − w′)·z). Both rise with every moment, so bounds on the moments give bounds on them.
type cellMoments struct {
	*Study
	cells []*cell
	*cellColumns
}

// A series holds the coefficients of zᵐ/m!, for m from 0 to n.
type series []*big.Int

// timesExp returns the series times exp(a·z).
func (s series) timesExp(ctx context.Context, a *big.Int) series {
	z, t := series(newInts(len(s))), new(big.Int)
	addInts(z, s)
	for i := 1; i < len(z) && ctx.Err() == nil; i++ {
		for m := len(z) - 1; m >= i; m-- {
			z[m].Add(z[m], t.Mul(a, z[m-1]))
		}
	}
	return z
}

// lastOfProduct returns Σ C(n,m)·aⁿ⁻ᵐ·term(m). That is the last coefficient of a product of series.
func lastOfProduct(ctx context.Context, n int, a *big.Int, term func(m int) *big.Int) *big.Int {
	total, t := new(big.Int), new(big.Int)
	for m, factor := range binomialTerms(n, intOf(1), a) {
		if ctx.Err() != nil {
			break
		}
		total.Add(total, t.Mul(factor, term(m)))
	}
	return total
}

// expect returns the figure that sum works out from one column of the given cells.
func (c *cellMoments) expect(cells []*cell, column int, sum func(columns []series, den *big.Int) (*big.Rat, error)) (Figure, error) {
	var lows, highs []*big.Rat
	zero := exactly(new(big.Rat))
	for _, cell := range cells {
		for _, moments := range cell.moments {
			moment := zero
			if moments != nil {
				moment = moments[column]
			}
			lows, highs = append(lows, moment.Low), append(highs, moment.High)
		}
	}
	from := func(values []*big.Rat) (*big.Rat, error) {
		nums, den := integers(values)
		return sum(slices.Collect(slices.Chunk(series(nums), c.N+1)), den)
	}
	low, err := from(lows)
	if err != nil || slices.Equal(lows, highs) {
		return exactly(low), err
	}
	high, err := from(highs)
	return Figure{low, high}, err
}

// outside returns the weight of the rows that are not in the cell.
func (c *cellMoments) outside(cell *cell) *big.Int {
	return new(big.Int).Sub(c.Population.list().total, cell.Population.list().total)
}

// mean returns the expectation of a column, summed over the given cells.
func (c *cellMoments) mean(ctx context.Context, cells []*cell, column int) (Figure, error) {
	return c.expect(cells, column, func(columns []series, den *big.Int) (*big.Rat, error) {
		totals := newInts(len(cells))
		err := c.parallel(ctx, len(cells), func(ctx context.Context, _, i int) error {
			totals[i] = lastOfProduct(ctx, c.N, c.outside(cells[i]), func(m int) *big.Int { return columns[i][m] })
			return ctx.Err()
		})
		return ratFrac(intSum(totals), intProduct(den, intPower(c.Population.list().total, c.N))), err
	})
}

// across returns the expected product of a column in two different cells, summed over the ordered pairs. Splitting
// the exponential as exp(−w·z)·exp((W − w′)·z) lets each cell meet the sum of all the others at once.
func (c *cellMoments) across(ctx context.Context, column int) (Figure, error) {
	if len(c.cells) == 1 {
		return exactly(new(big.Rat)), nil
	}
	return c.expect(c.cells, column, func(columns []series, den *big.Int) (*big.Rat, error) {
		spread, all, totals := make([]series, len(columns)), newInts(c.N+1), newInts(len(columns))
		if err := c.parallel(ctx, len(columns), func(ctx context.Context, _, i int) error {
			spread[i] = columns[i].timesExp(ctx, c.outside(c.cells[i]))
			return ctx.Err()
		}); err != nil {
			return nil, err
		}
		for _, s := range spread {
			addInts(all, s)
		}
		err := c.parallel(ctx, len(columns), func(ctx context.Context, _, i int) error {
			own := columns[i].timesExp(ctx, new(big.Int).Neg(c.cells[i].Population.list().total))
			totals[i] = lastOfProduct(ctx, c.N, intOf(1), func(m int) *big.Int {
				others := new(big.Int).Sub(all[c.N-m], spread[i][c.N-m])
				return others.Mul(others, own[m])
			})
			return ctx.Err()
		})
		return ratFrac(intSum(totals), intProduct(den, den, intPower(c.Population.list().total, c.N))), err
	})
}

// statisticMoments returns the expectation of each statistic and, with estimators, of its square.
func (c *cellMoments) statisticMoments(ctx context.Context) (first, second map[statistic]Figure, err error) {
	first, second = map[statistic]Figure{}, map[statistic]Figure{}
	unit := ratFrac(intOf(1), intProduct(intOf(c.N), c.Population.list().total))
	for i, statistic := range c.statistics {
		mean, err := c.mean(ctx, c.cells, i)
		if err != nil {
			return nil, nil, err
		}
		if first[statistic] = mean.times(unit); !c.squares {
			continue
		}
		within, err := c.mean(ctx, c.cells, len(c.statistics)+i)
		if err != nil {
			return nil, nil, err
		}
		across, err := c.across(ctx, i)
		if err != nil {
			return nil, nil, err
		}
		second[statistic] = within.plus(across).times(ratMul(unit, unit))
	}
	return first, second, nil
}

func (c *cellMoments) result(ctx context.Context) (*Result, error) {
	first, second, err := c.statisticMoments(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{Apparent: first[onSample], Risk: first[onPopulation]}
	for _, e := range c.Estimators {
		estimate := Estimate{Estimator: e.name, Refused: new(big.Rat)}
		if t, ok := cellEstimators[e.kind]; ok { // (T − R)² = 2T² + 2R² − (T + R)²
			estimate.Mean, estimate.Bias, estimate.Variance = first[t], first[t].minus(result.Risk), varianceOf(first[t], second[t])
			estimate.MSE = second[t].plus(second[onPopulation]).times(ratInt(2)).minus(second[t|onPopulation]).nonNegative()
		} else { // given the model, a test error has mean R and variance (E[loss²] − R²)/M
			squares, err := c.mean(ctx, c.cells, 2*len(c.statistics))
			if err != nil {
				return nil, err
			}
			squares = squares.times(ratFrac(intOf(1), c.Population.list().total))
			estimate.Mean, estimate.Bias = result.Risk, exactly(new(big.Rat))
			estimate.MSE = squares.minus(second[onPopulation]).nonNegative().times(big.NewRat(1, int64(e.size)))
			estimate.Variance = varianceOf(result.Risk, second[onPopulation]).plus(estimate.MSE)
		}
		result.Estimates = append(result.Estimates, estimate)
	}
	if c.Learner.Loss == Squared {
		result.Decomposition, err = c.decomposition(ctx)
	}
	return result, err
}

func (c *cellMoments) decomposition(ctx context.Context) (*Decomposition, error) {
	l := c.Population.list()
	var moments [2][]Figure
	for power := range moments {
		for i := range c.cells {
			moment, err := c.mean(ctx, c.cells[i:i+1], len(c.powers)-2+power)
			if err != nil {
				return nil, err
			}
			moments[power] = append(moments[power], slices.Repeat([]Figure{moment}, len(l.inputs)/len(c.cells))...)
		}
	}
	return l.decompose(moments[0], moments[1]), nil
}
