package parallel

import (
	"slices"
	"testing"
)

func TestChunksCoverTheRowsOnce(t *testing.T) {
	for n := range 10 {
		seen := make([]int, n)
		err := New(t.Context(), nil, false).Chunks(n, 4, func(lo, hi int) {
			if lo >= hi {
				t.Errorf("%d rows: the chunk from %d to %d", n, lo, hi)
			}
			for i := lo; i < hi; i++ {
				seen[i]++
			}
		})
		if err != nil || !slices.Equal(seen, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d rows were seen %v times, %v", n, seen, err)
		}
	}
}
