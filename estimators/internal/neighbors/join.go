package neighbors

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// maxCandidates is the most neighbours kept in the lists of all the points together: 256 MB.
const maxCandidates = 1 << 24

// prunes reports whether a search of the tree skips many points, judging by a few searches.
func (ix *Index) prunes() bool {
	s, step := ix.searcher(ix.weigh(nil), ix.k), len(ix.points)/8+1
	for i := 0; i < len(ix.points); i += step {
		s.nearest(ix.points[i])
	}
	return s.sifted < 6*len(ix.points)
}

// join searches around all the points at once, for so many rows. It sieves each pair of leaves once and not twice, and
// so makes 10-fold on 5,000 × 200 1.6 times as fast. The pairs of one round share no leaf, and can run side by side.
func (ix *Index) join(j parallel.Job, depth int) []candidates {
	leaves := slices.DeleteFunc(slices.Clone(ix.nodes), func(node kdNode) bool { return node.right > 0 })
	w, lists := ix.weigh(nil), emptyLists(ix.points, math.Inf(1))
	for round := range leaves {
		_ = j.Part(1/float64(len(leaves))).Chunks(len(leaves), 1, func(a, _ int) { // the votes report a cancellation
			s, b := ix.searcher(w, depth), (round+len(leaves)-a)%len(leaves)
			offer := func(to, point int) {
				if s.offer(&lists[to], point, point+1); len(lists[to].found) > maxCandidates/len(lists) {
					lists[to].found, lists[to].bound = nil, math.Inf(-1)
				}
			}
			for i := leaves[a].lo; a <= b && i < leaves[a].hi; i++ {
				products, offset, scale := s.sift(&leaves[b], ix.points[i])
				for at, product := range products {
					other, least := leaves[b].lo+at, (float64(product)+offset)*scale
					if !(least > lists[i].bound) {
						offer(i, other)
					}
					if a < b && !(least > lists[other].bound) {
						offer(other, i)
					}
				}
			}
		})
	}
	return lists
}
