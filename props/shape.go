package props

import (
	"cmp"
	"fmt"
	"math"
)

// Shape bounds the data that a subject is given. Zero means no bound.
type Shape struct {
	MinRows, MaxRows         int
	MinFeatures, MaxFeatures int
	MaxClasses               int
}

// Accepting returns s, to be called only on data of the given shape.
func (s Subject) Accepting(shape Shape) Subject {
	s.Shape = shape
	return s
}

func (s Shape) validate() error {
	switch {
	case min(s.MinRows, s.MaxRows, s.MinFeatures, s.MaxFeatures, s.MaxClasses) < 0,
		s.MinRows > limit(s.MaxRows), s.MinFeatures > limit(s.MaxFeatures), s.MaxClasses == 1:
		return fmt.Errorf("no data has the shape %+v", s)
	case max(s.MinRows, s.MinFeatures) > maxClaimed:
		return fmt.Errorf("the shape %+v is past the limit of %d on least rows and features", s, maxClaimed)
	}
	return nil
}

// limit turns an absent upper bound into a large one.
func limit(most int) int { return cmp.Or(most, math.MaxInt32) }

// span is a range of sizes, ends included.
type span struct{ lo, hi int }

// within slides r up to start at least, and cuts it off at most.
func (r span) within(least, most int) span {
	shift := max(least-r.lo, 0)
	return span{min(r.lo+shift, limit(most)), min(r.hi+shift, limit(most))}
}

func (s Shape) rows(r span) span     { return r.within(s.MinRows, s.MaxRows) }
func (s Shape) features(r span) span { return r.within(s.MinFeatures, s.MaxFeatures) }

// accepts reports whether c's sample, if it has one, is of the shape that s asked for.
func (s Subject) accepts(c Case) bool {
	b := s.Shape
	return c.X == nil ||
		c.rows() >= b.MinRows && c.rows() <= limit(b.MaxRows) &&
			c.features() >= b.MinFeatures && c.features() <= limit(b.MaxFeatures) &&
			(s.Loss == Squared || len(distinct(c.Y)) <= limit(b.MaxClasses))
}
