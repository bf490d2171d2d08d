package props

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"
)

// whyStray looks into a probe's complaint about a row that it does not know.
// A subject may transform the features, and the probe then knows no row. That is a leak if
// one transform, fitted on all rows, serves every fit. Otherwise the probe cannot tell.
func (p *probe) whyStray(run func(model Fit, c Case) error) error {
	s, features := p.subject, p.c.features()
	n := s.Shape.rows(span{s.leastRows() + 20, s.leastRows() + 20}).lo
	r := rand.New(rand.NewPCG(1, 1))
	c := Case{X: matrix(n, features, r.NormFloat64), Y: fixedLabels(r, n, n/2, 0)}
	seen, fits, err := rowsSeen(c, run)
	if err != nil {
		return err
	}
	for _, x := range c.X {
		if seen[showEach(x)] {
			return p.stray
		}
	}
	if s.Role == RoleEstimator && fits > 1 && len(seen) <= n && s.kind() != "holdout" {
		c.X[0][0] += 100
		again, _, err := rowsSeen(c, run)
		if err != nil {
			return err
		}
		// An honest fit that lacks the changed row keeps its rows, so there would be more than n in all.
		shared := len(again) <= n
		maps.DeleteFunc(again, func(row string, _ bool) bool { return seen[row] })
		if shared && len(again) > n/2 {
			return &Finding{
				Input: fmt.Sprintf("%d rows, and then the same with one feature of one row changed", n),
				Got:   fmt.Sprintf("%d rows changed, in every fit", len(again)),
				Want:  "no row changed in a fit that lacks that one",
				Cause: "held-out features leak into the fit: they are transformed before the split",
			}
		}
	}
	return fmt.Errorf("%w: the subject transforms the rows, so the probe cannot know them; give it the model bare, and audit the steps as a pipeline", errCannotTell)
}

// rowsSeen runs a subject on a model that only notes the rows that it is shown.
func rowsSeen(c Case, run func(model Fit, c Case) error) (seen map[string]bool, fits int, err error) {
	var mu sync.Mutex
	seen = map[string]bool{}
	note := func(X [][]float64, fit int) ([]float64, error) {
		mu.Lock()
		defer mu.Unlock()
		fits += fit
		for _, x := range X {
			seen[showEach(x)] = true
		}
		return make([]float64, len(X)), nil
	}
	err = run(func(X [][]float64, _ []float64) (Predict, error) {
		_, err := note(X, 1)
		return func(X [][]float64) ([]float64, error) { return note(X, 0) }, err
	}, c)
	if !errors.Is(err, ErrProcess) {
		err = nil // the rows seen so far still tell
	}
	if len(seen) == 0 && err == nil {
		err = errNoProbe
	}
	return seen, fits, err
}
