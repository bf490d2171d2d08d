package props

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// errNoProbe leaves a law undecided: without a record there is nothing to recompute.
var errNoProbe = errors.New("the subject never used the model that it was given")

// skill is how often a probe's model is right about rows that it was fitted on, and about others.
type skill struct{ seen, unseen float64 }

// skills cover each order of the training error, the held-out error and the
// no-information rate, and so each branch of the .632+ estimator.
var skills = map[string]skill{
	"the model overfits":              {0.9, 0.55},
	"the model only memorises":        {1, 0},
	"the model is best on new rows":   {0.6, 0.95},
	"the model is worse than a guess": {0.1, 0.3},
}

// probe is a learning rule that records its calls. It knows every row's label, and
// answers by a hash of the training rows and the row asked, so that two different
// formulas give two different numbers. It ignores row order, and is safe for concurrent use.
type probe struct {
	subject Subject
	skill   skill
	c       Case
	classes []float64
	index   map[string]int // rows by their features: the sample's, then the test rows

	mu    sync.Mutex
	fits  []*probeFit
	stray *Finding // the first call on a row that the probe does not know
}

// probeFit is one fitted model.
type probeFit struct {
	counts []int // how often each row of the sample was in the training set
	size   int
	hash   uint64
	used   bool // it was asked to predict
}

// newProbe skips a case whose rows cannot be told apart, or whose losses would round.
func newProbe(s Subject, c Case) (*probe, error) {
	p := &probe{subject: s, skill: skills[c.Rule], c: c, classes: distinct(c.Y), index: map[string]int{}}
	for i, x := range slices.Concat(c.X, c.TestX) {
		if first, seen := p.row(x); !seen {
			p.index[string(appendKey(nil, x))] = i
		} else if first < len(c.X) {
			return nil, ErrSkip
		}
	}
	if len(c.X) < 2 || !multiples(slices.Concat(c.Y, c.TestY), 0.25) || s.Loss == ZeroOne && (len(p.classes) < 2 || !multiples(c.Y, 1)) {
		return nil, ErrSkip
	}
	return p, nil
}

// row finds a row by its features.
func (p *probe) row(x []float64) (int, bool) {
	row, ok := p.index[string(appendKey(make([]byte, 0, 64), x))]
	return row, ok
}

func appendKey(key []byte, x []float64) []byte {
	for _, v := range x {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
	}
	return key
}

// fit is the probe as a Fit.
func (p *probe) fit(X [][]float64, y []float64) (Predict, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*p.subject.work++
	if len(X) != len(y) {
		return nil, p.reject(fmt.Sprintf("a fit on %d rows and %d labels", len(X), len(y)), "one label a row", "rows and labels are out of step")
	}
	counts := make([]int, len(p.c.X))
	for i, x := range X {
		switch row, ok := p.row(x); {
		case !ok || row >= len(counts):
			return nil, p.reject("a fit on x = "+showAll(x), "rows of the sample", "the model was fitted on a row that is not in the sample")
		case y[i] != p.c.Y[row]:
			return nil, p.reject(fmt.Sprintf("a fit on x = %s with y = %s", showAll(x), show(y[i])), "y = "+show(p.c.Y[row]), "a training row came with another label")
		default:
			counts[row]++
		}
	}
	f := newProbeFit(counts)
	p.fits = append(p.fits, f)
	return func(X [][]float64) ([]float64, error) { return p.predict(f, X) }, nil
}

func newProbeFit(counts []int) *probeFit {
	f := &probeFit{counts: counts}
	for _, count := range counts {
		f.size += count
		f.hash = rand.NewPCG(f.hash, uint64(count)).Uint64()
	}
	return f
}

func (p *probe) predict(f *probeFit, X [][]float64) ([]float64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f.used = true
	predictions := make([]float64, len(X))
	for i, x := range X {
		row, ok := p.row(x)
		if !ok {
			return nil, p.reject("a prediction at x = "+showAll(x), "rows of the data", "the model was asked about a row that is not in the data")
		}
		predictions[i] = p.prediction(f, row)
	}
	return predictions, nil
}

func (p *probe) reject(got, want, cause string) error {
	if p.stray == nil {
		p.stray = &Finding{Got: got, Want: want, Cause: cause}
	}
	return errors.New(cause)
}

// prediction is a class, or a multiple of 1/8, so sums of losses are exact in float64.
func (p *probe) prediction(f *probeFit, row int) float64 {
	r := rand.New(rand.NewPCG(f.hash, uint64(row)))
	if row >= len(p.c.Y) {
		return float64(r.IntN(81)-40) / 8
	}
	label, chance := p.c.Y[row], p.skill.unseen
	if f.counts[row] > 0 {
		chance = p.skill.seen
	}
	right := r.Float64() < chance
	switch {
	case p.subject.Loss == ZeroOne && right:
		return label
	case p.subject.Loss == ZeroOne:
		return p.classes[(slices.Index(p.classes, label)+1+r.IntN(len(p.classes)-1))%len(p.classes)]
	case right:
		return label + float64(r.IntN(7)-3)/8
	}
	return float64(r.IntN(33)-16)/8 - label
}

// loss is the loss of a fit at a row of the sample.
func (p *probe) loss(f *probeFit, row int) float64 {
	return p.subject.Loss.of(p.prediction(f, row), p.c.Y[row])
}

// record runs a subject on the probe, and returns the fits that were asked to predict.
// What the probe saw to be wrong comes before anything that followed from it.
func (p *probe) record(run func(model Fit, c Case) error) ([]*probeFit, error) {
	err := run(p.fit, p.c)
	p.mu.Lock()
	defer p.mu.Unlock()
	used := slices.DeleteFunc(slices.Clone(p.fits), func(f *probeFit) bool { return !f.used })
	switch {
	case errors.Is(err, ErrProcess):
		return nil, err
	case p.stray != nil:
		return nil, p.whyStray(run)
	case err == nil && len(used) == 0:
		return nil, errNoProbe
	}
	return used, err
}

// explain adds to a finding what each fit predicts at the given rows, if the record is short enough to check by hand.
func (p *probe) explain(err error, fits []*probeFit, rows []int) error {
	var finding *Finding
	if !errors.As(err, &finding) || len(fits) > 8 || len(p.c.X) > 12 {
		return err
	}
	finding.Input = p.c.String()
	for _, f := range fits {
		predictions := make([]float64, len(rows))
		for i, row := range rows {
			predictions[i] = p.prediction(f, row)
		}
		finding.Input += fmt.Sprintf("\nfitted on rows %v, it predicts %s", f.split().Train, showAll(predictions))
	}
	return finding
}

// whole reports whether the fit was on the sample itself.
func (f *probeFit) whole() bool {
	return !slices.ContainsFunc(f.counts, func(count int) bool { return count != 1 })
}

// split returns the fit's training rows, with repeats, and the rows that it lacks.
func (f *probeFit) split() Split {
	var s Split
	for row, count := range f.counts {
		if count == 0 {
			s.Test = append(s.Test, row)
		}
		for range count {
			s.Train = append(s.Train, row)
		}
	}
	return s
}

func splitsOf(fits []*probeFit) []Split {
	splits := make([]Split, len(fits))
	for i, f := range fits {
		splits[i] = f.split()
	}
	return splits
}

// parts returns the fits that were not on the whole sample.
func parts(fits []*probeFit) []*probeFit {
	return slices.DeleteFunc(slices.Clone(fits), (*probeFit).whole)
}
