package simplex

import (
	"context"
	"slices"
)

// A cell is a part of the simplex, itself a simplex, with the polynomial's Bernstein coefficients there.
// They are whole numbers that have only ever been rounded up, so the greatest bounds the polynomial on the cell.
type cell struct {
	coefficients []int64
	top          int       // the index of the greatest coefficient
	corners      []float64 // k points of k coordinates. They guide the search, and no bound rests on them
}

func (c *cell) bound() int64 { return c.coefficients[c.top] }

func (c *cell) findTop() { c.top = slices.Index(c.coefficients, slices.Max(c.coefficients)) }

// A search halves cells depth first, and so holds two cells for each level.
type search struct {
	basis
	root   *cell
	levels [][2]*cell
	lines  map[[2]int][][]int32 // by edge; see linesAlong
	Goal                        // its Work is the steps that are left

	best    int64 // the greatest coefficient seen at a corner, which is very nearly the value there
	witness []float64
}

// newSearch starts from coefficients whose greatest at a corner is 0, at the given one.
func newSearch(b basis, coefficients []int64, corner int, g Goal) *search {
	root := &cell{coefficients: coefficients, corners: make([]float64, b.K*b.K)}
	root.findTop()
	for i := range b.K {
		root.corners[i*b.K+i] = 1
	}
	s := &search{basis: b, root: root, lines: map[[2]int][][]int32{}, Goal: g}
	s.witness = slices.Clone(s.point(root, corner))
	return s
}

func (s *search) point(c *cell, corner int) []float64 { return c.corners[corner*s.K:][:s.K] }

// refine halves c until every part's bound is good enough, and returns the greatest of them.
// That is a true bound on c even if the work runs out or ctx ends first.
func (s *search) refine(ctx context.Context, c *cell, depth int, enough func(bound int64) bool) int64 {
	if c.bound() <= s.best || enough(c.bound()) || s.Work <= 0 || depth == s.maxDepth() || ctx.Err() != nil {
		return c.bound()
	}
	for len(s.levels) <= depth {
		s.levels = append(s.levels, [2]*cell{s.newCell(), s.newCell()})
	}
	first, second := s.levels[depth][0], s.levels[depth][1]
	s.halve(c, first, second)
	if second.bound() > first.bound() {
		first, second = second, first
	}
	bound := s.refine(ctx, first, depth+1, enough)
	return min(c.bound(), max(bound, s.refine(ctx, second, depth+1, enough)))
}

func (s *search) spend(steps int) {
	s.Work -= float64(steps)
	s.Spent(steps)
}

func (s *search) newCell() *cell {
	return &cell{coefficients: make([]int64, s.size()), corners: make([]float64, s.K*s.K)}
}

// maxDepth is enough to shrink a cell past the precision of its coefficients, if the cells fit in maxWords.
func (s *search) maxDepth() int { return min(64*s.K, maxWords/(2*(s.size()+s.K*s.K))) }

const maxWords = 1 << 27

// halve cuts c at the middle of an edge, by de Casteljau's rule: along each line of coefficients
// that runs with the edge, means of neighbours are taken again and again. Every mean is rounded up.
func (s *search) halve(c, nearI, nearJ *cell) {
	i, j := s.chooseEdge(c)
	for _, half := range []*cell{nearI, nearJ} {
		copy(half.coefficients, c.coefficients)
		copy(half.corners, c.corners)
	}
	steps := 2 * (s.size() + s.K*(s.K+min(s.K, s.degree)*min(s.K, s.degree)))
	scratch := make([]int64, s.degree+1)
	for _, line := range s.linesAlong(i, j) {
		means, last := scratch[:len(line)], len(line)-1
		for t, index := range line {
			means[t] = c.coefficients[index]
		}
		for round := 1; round <= last; round++ {
			for t := range last - round + 1 {
				means[t] = (means[t] + means[t+1] + 1) >> 1
			}
			nearI.coefficients[line[round]] = means[0]
			nearJ.coefficients[line[last-round]] = means[last-round]
		}
		steps += len(line) * (len(line) + 6) / 2
	}
	s.spend(steps)
	nearI.findTop()
	nearJ.findTop()

	middle := s.point(nearI, j)
	for t, v := range s.point(c, i) {
		middle[t] = (middle[t] + v) / 2
	}
	copy(s.point(nearJ, i), middle)
	if value := nearI.coefficients[s.corner(j)]; value > s.best {
		s.best = value
		copy(s.witness, middle)
	}
}

// linesAlong returns the lines of two or more monomials that differ only in how variables i and j
// share their exponents. Each starts where i has it all.
func (s *search) linesAlong(i, j int) [][]int32 {
	lines, known := s.lines[[2]int{i, j}]
	if known {
		return lines
	}
	for monomial := range s.All(s.degree) {
		if monomial.Counts[i] == 0 || monomial.Counts[j] > 0 {
			continue
		}
		var line []int32
		exponents := slices.Clone(monomial.Counts)
		for ; exponents[i] >= 0; exponents[i], exponents[j] = exponents[i]-1, exponents[j]+1 {
			line = append(line, int32(s.index(exponents)))
		}
		lines = append(lines, line)
	}
	s.lines[[2]int{i, j}] = lines
	s.spend(4 * s.size() * (s.K + s.degree))
	return lines
}

// chooseEdge returns the edge that does most to lift the greatest coefficient above the polynomial.
// For exponents e, that excess is nearly in proportion to the sum over the edges of e[i]·e[j] times
// the coefficients' second difference. Among equals, the longest edge is taken.
// The greatest coefficient must not be at a corner.
func (s *search) chooseEdge(c *cell) (bestI, bestJ int) {
	e, most, longest := s.At(s.degree, c.top).Counts, -1.0, 0.0
	drop := func(to, from int) float64 {
		e[to], e[from] = e[to]+1, e[from]-1
		neighbour := c.coefficients[s.index(e)]
		e[to], e[from] = e[to]-1, e[from]+1
		return float64(c.bound() - neighbour)
	}
	for i := range s.K {
		for j := i + 1; j < s.K; j++ {
			if e[i] == 0 || e[j] == 0 {
				continue
			}
			excess, length := float64(e[i]*e[j])*(drop(i, j)+drop(j, i)), 0.0
			for t, v := range s.point(c, i) {
				d := v - s.point(c, j)[t]
				length += float64(d * d)
			}
			if excess > most || excess == most && length > longest {
				bestI, bestJ, most, longest = i, j, excess, length
			}
		}
	}
	return bestI, bestJ
}
