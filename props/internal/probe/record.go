package probe

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// BeyondChance is a sample size from which no fair resample is a permutation of
// the sample: that has probability n!/nⁿ < 1e-16.
const BeyondChance = 40

// ErrTransformed says that the probe was shown rows that it does not know.
var ErrTransformed error = check.CannotTell("the subject transforms the rows, so the probe cannot know them; " +
	"give it the model bare, and audit the steps as a pipeline")

const errRelabelled = check.CannotTell("the subject also fits on other labels than the rows' own, " +
	"so the probe cannot tell which fits count")

// Record is what a probe saw during one call.
type Record struct {
	*Probe
	Fits []*Fit // those that were asked to predict
}

// Record returns the record, or why there is none to read.
func (p *Probe) Record() (Record, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := Record{p, data.Filter(p.fits, func(f *Fit) bool { return len(f.asked) > 0 })}
	switch {
	case p.unknown:
		return r, ErrTransformed
	case p.shuffled != nil && len(r.Parts()) == 0:
		return r, p.shuffled
	case p.relabelled:
		return r, errRelabelled
	case len(r.Fits) == 0:
		return r, ErrUnused
	}
	return r, nil
}

// Parts returns the fits that were not on the whole sample.
func (r Record) Parts() []*Fit { return slices.DeleteFunc(slices.Clone(r.Fits), (*Fit).whole) }

// Splits returns the training rows of each part, and the rows that it lacks.
func (r Record) Splits() []split.Split { return data.Map(r.Parts(), (*Fit).Split) }

// TestOnAsked narrows each fit's test rows to those that it was asked about, for splits in time, which leave rows on
// neither side. If every fit was asked about every row, the record does not show which were scored.
func (r Record) TestOnAsked() error {
	for _, f := range r.Fits {
		f.onlyAsked = true
	}
	if parts := r.Parts(); len(parts) > 1 && data.All(parts, func(f *Fit) bool { return len(f.asked) == len(r.c.X) }) {
		return check.CannotTell("the subject asks each model about every row, so the probe cannot tell which rows " +
			"are scored; predict only the test rows")
	}
	return nil
}

// readings lists the sets of fits that may have been the resamples. A fit on the whole
// sample may be for the training error or, in a small sample, a resample like any other.
func (r Record) readings() (all [][]*Fit) {
	resamples := r.Parts()
	if len(resamples) > 0 {
		all = append(all, resamples)
	}
	for _, f := range r.Fits {
		if f.whole() && len(f.Counts) < BeyondChance {
			resamples = append(slices.Clip(resamples), f)
			all = append(all, resamples)
		}
	}
	return all
}

// Unscored finds a row that a fit neither trains on nor predicts.
func (r Record) Unscored() error {
	for _, f := range r.Parts() {
		s := f.Split()
		if idle := data.Filter(s.Test, func(row int) bool { return !f.asked[row] }); len(idle) > 0 {
			return check.Broken(
				fmt.Sprintf("a fit on rows %s that is not asked about rows %s", data.ShowAll(s.Train), data.ShowAll(idle)),
				"each row either trained on or scored",
				"some rows are in neither set: the model trains on fewer rows than the claim says, or is scored on fewer")
		}
	}
	return nil
}

// explain adds to a miss what each fit predicts at the given rows, if the record is short enough to check by hand.
func (r Record) explain(err error, rows []int) error {
	if miss := check.Found(err); miss != nil && len(r.Fits) <= 8 && len(r.c.X) <= 12 {
		for _, f := range r.Fits {
			miss.Detail += fmt.Sprintf("\nfitted on rows %v, the model predicts %s", f.Split().Train,
				data.ShowAll(r.predictions(f, rows)))
		}
	}
	return err
}
