package exact

import (
	"cmp"
	"math/big"
)

// A cellWorker works out the columns for one count of a cell's rows after another.
type cellWorker struct {
	*cellColumns
	*scorer
	fitter *fitter
	unseen *Predictions
	fits   []*Predictions // on all the draws, then without one of each row
	units  [3]*big.Int    // what turns each of the losses into a statistic
	losses [3]big.Int

	terms []*big.Int
	den   big.Int
	t     big.Int
}

func (c *cell) newWorker(columns *cellColumns, total *big.Int) *cellWorker {
	w := &cellWorker{
		cellColumns: columns, scorer: newScorer(&c.Study), fitter: c.fitter(true), unseen: c.unseen,
		units: [3]*big.Int{total, intOf(c.N), total}, terms: newInts(len(columns.powers)),
	}
	for range columns.refits(len(w.rows)) {
		w.fits = append(w.fits, newPredictions(1))
	}
	w.den.SetInt64(1)
	return w
}

// predict sets out from the m draws that have the given counts.
func (w *cellWorker) predict(out *Predictions, counts []int, m int) (err error) {
	p := w.unseen
	if m > 0 {
		if p, err = w.fitter.fit(counts, nil); p == nil {
			return cmp.Or(err, errPromiseBroken)
		}
	}
	out.copyAt(p, 0)
	return nil
}

// evaluate sets terms and den, for the m draws that have the given counts.
func (w *cellWorker) evaluate(counts []int, m int) error {
	whole, without := w.fits[0], w.fits[1:]
	if err := w.predict(whole, counts, m); err != nil {
		return err
	}
	for k, out := range without {
		if counts[k] == 0 {
			out.copyAt(whole, 0)
			continue
		}
		counts[k]--
		err := w.predict(out, counts, m-1)
		if counts[k]++; err != nil {
			return err
		}
	}
	if w.squared {
		shareDenominator(w.fits)
		w.den.Exp(w.t.Mul(whole.BigDen, w.scale), intOf(2), nil)
		last := w.terms[len(w.terms)-2:]
		scaled := intProduct(whole.Big[0], w.scale)
		last[0].Mul(scaled, &w.t)
		last[1].Mul(scaled, scaled)
	}
	w.sampleLoss(&w.losses[0], whole, counts)
	w.risk(&w.losses[1], whole)
	w.losses[2].SetInt64(0)
	for k, p := range without {
		w.addLoss(&w.losses[2], w.t.SetInt64(int64(counts[k])), p, k, k)
	}
	for i, statistic := range w.statistics {
		w.terms[i].SetInt64(0)
		for part, unit := range w.units {
			if statistic>>part&1 != 0 {
				w.terms[i].Add(w.terms[i], w.t.Mul(&w.losses[part], unit))
			}
		}
	}
	if w.squares {
		squares := w.terms[len(w.statistics):]
		for i := range w.statistics {
			squares[i].Mul(w.terms[i], w.terms[i])
		}
		squaredLosses := squares[len(w.statistics)].SetInt64(0)
		for k, weight := range w.weights {
			w.addLoss(w.t.SetInt64(0), weight, whole, k, k)
			w.addLoss(squaredLosses, &w.t, whole, k, k)
		}
	}
	return nil
}
