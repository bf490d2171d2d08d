package enumerate

import (
	"math/bits"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A classBlock sums a classifier. It scores a whole block, and then weighs the scores in one pass.
//
// The score of some rows is one word. Its high bits are their weight in the population, and its low bits their count
// in the sample.
type classBlock struct {
	*block
	countBits int
	right     [][]uint64 // by input and then by prediction, from -1 up: the score of the row that it gets right, or 0
	places    []*uint64  // by row, its place in right
	scores    []uint64   // by sample: the score of the rows that its fit gets wrong
}

func newClassBlock(b *block) *classBlock {
	w := &classBlock{block: b, countBits: bits.Len(uint(b.N))}
	for range b.Inputs {
		w.right = append(w.right, make([]uint64, len(b.Classes)+1))
	}
	for k, input := range b.Input {
		w.places = append(w.places, &w.right[input][b.Class[k]+1])
	}
	return w
}

func (w *classBlock) score(weight arith.Integer, count int) uint64 {
	return uint64(weight.Word())<<w.countBits + uint64(count)
}

func (w *classBlock) add() error {
	for k, place := range w.places {
		*place = w.score(w.Weights[k], w.counts[k])
	}
	w.scores = slices.Grow(w.scores[:0], w.table.size)[:w.table.size]
	f, all := w.fitter, w.score(w.Total, w.N)
	for i := range w.scores {
		if w.turnTo(i); f.Fast == nil || !f.Fast(w.counts, f.Predictions) {
			if fit, err := w.fitRows(); err != nil {
				return err
			} else if fit == nil {
				w.addLong(i, nil)
				w.scores[i] = 0
				continue
			}
		}
		score, ok := rightlyClassed(f.Values, w.right)
		if !ok {
			_, err := f.Answer()
			return err
		}
		w.scores[i] = all - score
	}
	mistakes, risk := arith.WeighLimbs(w.scores, w.countBits, w.table.weights, w.table.limbs)
	w.sums.Add(arith.One, w.outer, mistakes, risk)
	return nil
}

// turnTo brings the counts and the scores of the inner rows to sample i of the block.
func (w *classBlock) turnTo(i int) {
	inner := w.inner
	places := w.places[len(w.places)-len(inner):][:len(inner)]
	for k, count := range w.table.counts[i*len(inner):][:len(inner)] {
		*places[k] += uint64(count - inner[k])
		inner[k] = count
	}
}

// rightlyClassed returns the score of the rows that a model gets right. It fails if a class's index is out of range.
func rightlyClassed(values []int64, right [][]uint64) (score uint64, ok bool) {
	for i, class := range values[:len(right)] {
		scores, place := right[i], uint64(class+1)
		if place >= uint64(len(scores)) {
			return 0, false
		}
		score += scores[place]
	}
	return score, true
}
