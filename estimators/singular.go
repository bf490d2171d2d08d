package estimators

import (
	"context"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// SingularError says that a class spans fewer dimensions than all the rows do. [QDA] then gives
// that class every row in its span, whatever the other features say.
type SingularError struct {
	Class    float64
	Rows     int  // of the class
	Column   int  // a feature that the others determine within the class, or −1 if the class has too few rows
	Constant bool // that feature has one value in the class
}

func (e *SingularError) Error() string {
	return e.Describe(fmt.Sprint(e.Class), fmt.Sprint("column ", e.Column))
}

// Describe is Error with other names for the class and the column.
func (e *SingularError) Describe(class, column string) string {
	switch {
	case e.Constant:
		return fmt.Sprintf("%s is constant in class %s, so the class's covariance is singular", column, class)
	case e.Column < 0:
		return fmt.Sprintf("class %s has only %s, too few for a covariance of all the features", class, count(e.Rows, "row"))
	}
	return fmt.Sprintf("the other features determine %s in class %s, so the class's covariance is singular", column, class)
}

// CheckRank returns a [*SingularError] if l is [QDA], alone or after steps, and would be degenerate on these rows.
// A feature that is constant or redundant in all the rows does no harm, and passes.
func (l Learner) CheckRank(ctx context.Context, X [][]float64, y []float64) error {
	if l.checkRank == nil {
		return l.check()
	}
	j, s, err := l.start(ctx, X, y, Options{})
	if err != nil {
		return err
	}
	return l.checkRank(j, s)
}

func checkClassRanks(j parallel.Job, s sample) error {
	classes, err := classMoments(j, s, s.rows(), nil)
	if err != nil {
		return err
	}
	merged := linalg.Pool(classes)
	all := merged.Factor()
	for c, m := range classes {
		own := m.Factor()
		if len(own.Basis) >= len(all.Basis) {
			continue
		}
		e := &SingularError{Class: s.classes[c] + 0, Rows: int(m.N), Column: -1}
		for _, d := range own.Rest {
			constant := len(d.T) == 0 && linalg.Norm(merged.Root[d.Column]) > 0
			if e.Rows > len(all.Basis) && !e.Constant && (constant || slices.Contains(all.Basis, d.Column)) {
				e.Column, e.Constant = d.Column, constant
			}
		}
		return e
	}
	return nil
}
