package neighbors

import (
	"math"
	"slices"
)

// vote returns the winning class at the list's x, unless the list is too short to tell.
func (s *searcher) vote(list candidates) (label float64, ok bool) {
	clear(s.votes)
	found, at := list.found, s.kth(list.found, s.k)
	if at < 0 || s.k == 0 {
		s.addVotes(found)
		return s.winner(), s.k == 0 && list.bound == 0 || math.IsInf(list.bound, 1)
	}
	// Rounding may have misordered the points from lo to hi.
	squared := found[at].squared
	margin := tolerance(squared, list.size)
	lo, hi := within(found[:at], math.Nextafter(squared-margin, -1)), within(found, squared+margin)
	edge, needed := found[lo:hi], s.k-s.addVotes(found[:lo])
	if len(edge) > 1 {
		nearer := func(a, b neighbor) int { return compareDistances(list.x, s.points[a.point], s.points[b.point]) }
		edge = slices.DeleteFunc(slices.Clone(edge), func(n neighbor) bool { return s.weight(n.point) == 0 })
		slices.SortFunc(edge, nearer)
		last := edge[s.kth(edge, needed)]
		edge = slices.DeleteFunc(edge, func(n neighbor) bool { return nearer(n, last) > 0 })
	}
	s.addVotes(edge)
	return s.winner(), squared+margin <= list.bound
}

// addVotes adds the votes of some points, and returns how many there are.
func (s *searcher) addVotes(found []neighbor) (total int) {
	for _, n := range found {
		for c := s.first[n.point]; c < s.first[n.point+1]; c++ {
			votes := s.rows[c]
			if c == s.absent {
				votes--
			}
			s.votes[s.cells[c].class] += votes
			total += votes
		}
	}
	return total
}

func (s *searcher) winner() float64 {
	switch {
	case !s.scores:
		return s.labels[slices.Index(s.votes, slices.Max(s.votes))]
	case s.votes[0] == s.votes[1]: // perhaps there are none
		return 0.5
	}
	return float64(s.votes[1]) / float64(s.votes[0]+s.votes[1])
}
