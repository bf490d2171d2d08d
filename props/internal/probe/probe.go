// Package probe has the model that estimators are given, and recomputes their answers from its record.
package probe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// ErrUnused skips a case: without a record there is nothing to recompute.
var ErrUnused error = check.Skip("the subject never used the model that it was given")

// Names name the probes. They cover each order of the training error, the held-out
// error and the no-information rate, and so each branch of the .632+ estimator.
var Names = []string{
	"the model overfits", "the model only memorises", "the model is best on new rows", "the model is worse than a guess",
}

// accuracies say how often each probe is right about new rows, and about those that it was fitted on.
var accuracies = [][]float64{{0.55, 0.9}, {0, 1}, {0.95, 0.6}, {0.3, 0.1}}

// Probe is a learning rule that records its calls. It knows every row's label, and
// answers by a hash of the training rows and the row asked, so that two different
// formulas give two different numbers. It ignores row order, and is safe for concurrent use.
type Probe struct {
	c        data.Case
	measure  check.Measure
	accuracy []float64
	classes  []float64
	index    map[string]int // rows by their features: the sample's, then the test rows

	mu         sync.Mutex
	fits       []*Fit
	unknown    bool  // it was shown a row that it does not know
	relabelled bool  // some fit's labels were not the rows' own
	shuffled   error // the finding on the first such fit that no recoding explains
}

// Fit is one fitted model.
type Fit struct {
	Counts []int // how often each row of the sample was in the training set
	hash   uint64
	asked  map[int]bool // the rows that it predicted

	onlyAsked bool // see [Record.TestOnAsked]
}

// NewFit is the model fitted on rows with the given counts.
func NewFit(counts []int) *Fit {
	f := &Fit{Counts: counts, asked: map[int]bool{}}
	for _, count := range counts {
		f.hash = rand.NewPCG(f.hash, uint64(count)).Uint64()
	}
	return f
}

// whole reports whether the fit was on the sample itself.
func (f *Fit) whole() bool { return slices.Min(f.Counts) == 1 && slices.Max(f.Counts) == 1 }

// Split returns the fit's training rows, with repeats, and its test rows, which are those that it lacks.
func (f *Fit) Split() split.Split {
	var s split.Split
	for row, count := range f.Counts {
		if count == 0 && (f.asked[row] || !f.onlyAsked) {
			s.Test = append(s.Test, row)
		}
		for range count {
			s.Train = append(s.Train, row)
		}
	}
	return s
}

// New skips a case whose rows cannot be told apart, or whose losses would round.
func New(c data.Case, measure check.Measure) (*Probe, error) {
	p := &Probe{
		c: c, measure: measure, accuracy: accuracies[max(slices.Index(Names, c.Rule), 0)], classes: data.Distinct(c.Y),
		index: map[string]int{},
	}
	for i, x := range slices.Concat(c.X, c.TestX) {
		if first, seen := p.index[key(x)]; !seen {
			p.index[key(x)] = i
		} else if first < len(c.X) {
			return nil, check.ErrSkip
		}
	}
	if len(c.Y) < 2 || c.Repeat > 1 || !data.Multiples(slices.Concat(c.Y, c.TestY), 0.25) || measure.Classes() &&
		len(p.classes) < 2 {
		return nil, check.ErrSkip
	}
	return p, nil
}

func key(x []float64) string {
	key := make([]byte, 0, 64)
	for _, v := range x {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
	}
	return string(key)
}

func (p *Probe) rows(X [][]float64) (rows []int, _ error) {
	for _, x := range X {
		row, known := p.index[key(x)]
		if !known {
			p.unknown = true
			return nil, errors.New("the model was shown a row that is not in the data")
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Fit is the probe as a learner.
func (p *Probe) Fit(X [][]float64, y []float64) (call.Predict, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rows, err := p.rows(X)
	switch {
	case err != nil:
		return nil, err
	case len(X) != len(y):
		return nil, check.Broken(fmt.Sprintf("a fit on %d rows and %d labels", len(X), len(y)), "one label a row", outOfStep)
	case len(rows) > 0 && slices.Max(rows) >= len(p.c.X):
		return nil, check.Broken("a fit on a test row", "fits on rows of the sample", "test rows leak into the fit")
	}
	f := NewFit(split.Counts(len(p.c.X), rows))
	if slices.Equal(y, data.Take(p.c.Y, rows)) {
		p.fits = append(p.fits, f)
	} else {
		p.noteLabels(rows, y)
	}
	return func(X [][]float64) ([]float64, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		rows, err := p.rows(X)
		for _, row := range rows {
			f.asked[row] = true
		}
		return p.predictions(f, rows), err
	}, nil
}

const outOfStep = "rows and labels are out of step"

// noteLabels detects labels that have been moved between rows. It looks for two rows that share a label in the sample
// but arrived with different ones, which no transform of the labels could cause. A fifth of the labels must have moved,
// since clipping a lone feature puts a few rows on others.
func (p *Probe) noteLabels(rows []int, y []float64) {
	p.relabelled = true
	own := data.Take(p.c.Y, rows)
	moved := data.Where(len(y), func(i int) bool { return y[i] != own[i] })
	if 5*len(moved) < len(y) || data.Levels(slices.Concat(y, p.classes)) > len(p.classes) {
		return
	}
	recoded := map[float64]float64{}
	for i, row := range rows {
		if before, seen := recoded[own[i]]; seen && before != y[i] && y[i] != own[i] && p.shuffled == nil {
			p.shuffled = check.Broken(fmt.Sprintf("a fit with the label %s for row %d", data.Show(y[i]), row),
				data.Show(own[i]), outOfStep)
		}
		recoded[own[i]] = y[i]
	}
}

func (p *Probe) predictions(f *Fit, rows []int) []float64 {
	return data.Map(rows, func(row int) float64 { return p.prediction(f, row) })
}

// prediction is a class or a short binary fraction, so sums of losses are exact in float64.
func (p *Probe) prediction(f *Fit, row int) float64 {
	r := rand.New(rand.NewPCG(f.hash, uint64(row)))
	if row >= len(p.c.Y) {
		return float64(r.IntN(81)-40) / 8
	}
	label, right := p.c.Y[row], r.Float64() < p.accuracy[min(f.Counts[row], 1)]
	switch {
	case !p.measure.Classes() && right:
		return label + float64(r.IntN(7)-3)/8
	case !p.measure.Classes():
		return float64(r.IntN(33)-16)/8 - label
	case !right:
		label = p.classes[(slices.Index(p.classes, label)+1+r.IntN(len(p.classes)-1))%len(p.classes)]
	}
	if p.measure.Graded() { // an odd number of 32nds on the label's side of 1/2, so ties occur and edges of bins do not
		return label/2 + float64(2*r.IntN(8)+1)/32
	}
	return label
}
