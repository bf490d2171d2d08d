package enumerate

import (
	"math/bits"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// classBlocks sums a classifier. It scores a whole block, and then weighs the scores in one pass.
type classBlocks struct {
	*block
	stride  int
	right   []rightRow     // by input and then by prediction, from -1 up
	scores  [][2]uint64    // by sample: the errors on it, and the risk
	sum     arith.WordSums // of a block, without its outer weight
	weighed arith.WordSums
}

// A rightRow is the row that a prediction gets right. If there is none, its mask and weight are 0.
type rightRow struct {
	row, mask int32
	weight    uint64
}

func newClassBlocks(b *block) *classBlocks {
	w := &classBlocks{block: b, stride: len(b.Classes) + 1, sum: arith.WordSums{Columns: 2}, weighed: arith.WordSums{Columns: 2}}
	w.right = make([]rightRow, len(b.Inputs)*w.stride)
	for k, weight := range b.Weights {
		w.right[b.Input[k]*w.stride+b.Class[k]+1] = rightRow{int32(k), -1, weight.Uint64()}
	}
	return w
}

func (w *classBlocks) run() error {
	size := w.size
	if len(w.scores) < size {
		w.scores = make([][2]uint64, size)
	}
	f, n, total := w.fitter, uint64(w.N), w.Total.Uint64()
	for i := range size {
		copy(w.inner, w.table.counts[i*len(w.inner):])
		if f.Fast == nil || !f.Fast(w.counts, f.Predictions) {
			accepted, err := w.fitRows(i)
			if err != nil {
				return err
			}
			if !accepted {
				w.scores[i] = [2]uint64{}
				continue
			}
		}
		rows, weight, ok := rightlyClassed(f.Values, w.counts, w.right, w.stride)
		if !ok {
			return f.Check()
		}
		w.scores[i] = [2]uint64{n - rows, total - weight}
	}
	for place := range w.table.limbs {
		for which := range 2 {
			w.sum.AddCell(place, which, weighScore(w.scores[:size], which, w.table.weights[place:], w.table.limbs))
		}
	}
	w.sum.MoveTo(&w.weighed, w.outer, make([]uint64, 2))
	return nil
}

// rightlyClassed returns the sample's rows and the population's weight that a model gets right.
// It fails on a prediction that is no class's index.
func rightlyClassed(values []int64, counts []int, right []rightRow, stride int) (rows, weight uint64, ok bool) {
	for i, class := range values {
		if uint64(class+1) >= uint64(stride) {
			return 0, 0, false
		}
		r := &right[i*stride+int(class+1)]
		rows, weight = rows+uint64(counts[r.row]&int(r.mask)), weight+r.weight
	}
	return rows, weight, true
}

// weighScore returns the sum of one of the scores times every stride-th limb.
func weighScore(scores [][2]uint64, which int, limbs []uint64, stride int) [3]uint64 {
	var low, middle, high, carry uint64
	for i := range scores {
		hi, lo := bits.Mul64(limbs[i*stride], scores[i][which&1])
		low, carry = bits.Add64(low, lo, 0)
		middle, carry = bits.Add64(middle, hi, carry)
		high, _ = bits.Add64(high, 0, carry)
	}
	return [3]uint64{low, middle, high}
}

func (w *classBlocks) finish() *Totals {
	w.weighed.AddTo(w.sums.Bucket(one))
	return w.Totals
}
