package run

import (
	"fmt"
	"time"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Late reports whether the law is past its deadline, if it has one. A caller that asks must then stop early, which
// the result's note says. It may stop only while the law holds, so that a replay, which has no deadline, finds the
// same.
func (s *Prepared) Late() bool {
	late := !s.Deadline.IsZero() && time.Now().After(s.Deadline)
	if late && s.Note == "" {
		s.Note = "stopped early, as the subject is slow"
	}
	return late
}

// A subject is timed on firstTimedRows, and on three times as many again and again. Its time grows too fast once a
// call takes longCall, and over tooSteep times as long as the one before: a sort gives 3, and a pair of loops 9.
const (
	firstTimedRows = 8000
	longCall       = time.Second / 3
	tooSteep       = 5
)

// affordable cuts a case of repeated rows down to what the subject answers in about a second. The first large case
// is timed in steps, so that a subject whose time is quadratic is never started on hundreds of thousands of rows.
func (t *Trial) affordable(c data.Case) data.Case {
	withRows := func(rows int) data.Case {
		fewer := c
		fewer.Repeat = max(min(rows, c.Rows())/len(c.X), 1)
		return fewer
	}
	if c.Repeat <= 1 || c.Rows() <= 9*firstTimedRows || t.OrdinaryOnly && c.On != data.Ordinary {
		return c
	}
	if t.mostRows == 0 {
		t.mostRows = t.Subject.Shape.MostRows()
		work, before := t.Subject.Work, time.Hour
		for rows := firstTimedRows; rows <= 9*firstTimedRows; rows *= 3 {
			took, limit := time.Hour, max(longCall, tooSteep*before)
			for try := 0; try < 3 && (try == 0 || took > limit); try++ { // a busy machine slows some calls
				start := time.Now()
				_, _ = t.check(withRows(rows)) // the case itself is judged afterwards
				took = min(took, time.Since(start))
			}
			if took > limit {
				t.mostRows = rows / 3
				t.Subject.Note = fmt.Sprintf("tried on at most %d rows, as its time grows faster than the rows", t.mostRows)
				break
			}
			before = took
		}
		t.Subject.Work = work
	}
	return withRows(t.mostRows)
}
