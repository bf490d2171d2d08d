package leak

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
)

// falseAlarm bounds the chance that an honest study of a fixed table fails no-signal, over both designs.
const falseAlarm = 1e-6

// A design is a way to draw labels with no signal, with the test of a study's scores on them.
type design struct {
	Test
	name     string
	testSize int
	draw     func() Edit
}

// Shuffles holds a study of a fixed table to no-signal.
type Shuffles struct {
	*Table
	Study     Study
	Metric    metric.Metric
	TestShare float64 // the least share of the rows or groups in a test set; 0 for the default
	Rand      *rand.Rand

	designs  []*design // shuffled, and then one for the groups if there are any
	shuffled *design
	pool     []int // the rows whose labels the groups draw from
	inPlace  bool  // the rows keep their order
}

// Prepare sets up the designs. Its error says why the table and the metric allow none.
func (s *Shuffles) Prepare() error {
	s.inPlace, s.pool = s.Times != nil, present(s.Labels)
	_, size := testSet(s.TestShare, float64(len(s.pool)))
	null, err := Shuffled(s.Metric, data.Take(s.Labels, s.pool), size)
	s.shuffled = &design{Test{Null: null, FalseAlarm: falseAlarm}, "shuffled", size, s.shuffle}
	if s.designs = []*design{s.shuffled}; err != nil || s.Groups == nil {
		return err
	}

	groups := Levels(s.Groups)
	place, sizes := make([]int, len(s.Groups)), make([]float64, len(groups))
	for row, group := range s.Groups {
		place[row], _ = slices.BinarySearch(groups, group)
		sizes[place[row]]++
	}
	if len(sizes) < 4 {
		return fmt.Errorf("--group needs four groups or more, and there are %d", len(sizes))
	}
	if s.Classes { // each is equally likely, so that a rare class hides nothing
		s.pool = data.Map(Levels(s.Labels), func(class float64) int { return slices.Index(s.Labels, class) })
	}
	null, size, err = grouped(s.Metric, data.Take(s.Labels, s.pool), sizes, s.TestShare)
	s.shuffled.FalseAlarm /= 2
	s.designs = append(s.designs, &design{Test{Null: null, FalseAlarm: falseAlarm / 2}, "by group", size, func() Edit {
		return s.drawLabels(place)
	}})
	return err
}

// present lists the rows in which a column has a value.
func present(column []float64) []int {
	return data.Where(len(column), func(row int) bool { return known(column[row]) })
}

// order returns the rows in a random order.
func (s *Shuffles) order() []int { return s.Rand.Perm(len(s.Labels)) }

// shuffle puts the rows in one random order, and the labels, missing ones included, in another.
func (s *Shuffles) shuffle() Edit {
	e, labels := Edit{}, s.order()
	if !s.inPlace {
		e = s.everyColumn(copies(s.order()))
	}
	e[s.Label] = copies(labels)
	return e
}

// drawLabels draws a label from the pool for each group, and gives each row that of its group.
// The groups are numbered from 0.
func (s *Shuffles) drawLabels(groups []int) Edit {
	from := data.Times(slices.Max(groups)+1, func(int) int { return s.pool[s.Rand.IntN(len(s.pool))] })
	return Edit{s.Label: copies(data.Take(from, groups))}
}

// score runs the study on one edit. The score is NaN if the study gives none.
func (s *Shuffles) score(e Edit) float64 {
	if r := s.Study(e)[0]; r.Err == nil {
		return r.Score
	}
	return math.NaN()
}
