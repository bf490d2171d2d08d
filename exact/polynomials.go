package exact

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/simplex"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Polynomials returns each of the named figures for every weighting of the population's rows.
//
// A figure is "apparent", "risk", "optimism", or an estimator's name followed by ".mean", ".bias" or ".mse", as in
// "kfold:5.bias". The name is that of one of the study's Estimators, or one that [ParseEstimator] accepts.
// The learner must accept every sample, since a figure that is conditional on that is no polynomial.
func (s Study) Polynomials(ctx context.Context, figures ...string) ([]Polynomial, error) {
	wanted, err := s.parseFigures(figures)
	if err != nil {
		return nil, err
	}
	plain, fits, err := s.fitEverySample(ctx, wanted.cost)
	if err != nil {
		return nil, err
	}
	m := newOpenMoments(plain, wanted)
	type worker struct {
		*enumerate.Evaluator
		space.Weigher
	}
	newWorker := func() *worker { return &worker{Evaluator: fits.NewEvaluator()} }
	_, err = space.Walk(ctx, fits.Pool(), fits.Space, s.N, newWorker, func(w *worker, c *space.Cursor) error {
		return m.add(ctx, w.Evaluator, c, new(big.Rat).SetInt(w.Weight(c)))
	})
	if err != nil {
		return nil, err
	}
	polynomials := make([]Polynomial, len(wanted))
	for i, f := range wanted {
		polynomials[i] = m.polynomial(f)
	}
	plain.Pool.Meter.Finish()
	return polynomials, nil
}

// PolynomialsCost is [Study.Cost] for [Study.Polynomials].
func (s Study) PolynomialsCost(figures ...string) (Cost, error) {
	wanted, err := s.parseFigures(figures)
	if err != nil {
		return Cost{}, err
	}
	return s.costOfEverySample(wanted.cost)
}

// A figureName is a figure of the learner, or of the study's estimator with the given index.
type figureName struct {
	figure    string
	estimator int
}

type figureNames []figureName

// parseFigures reads the names, and leaves the study with just the estimators that they need.
func (s *Study) parseFigures(names []string) (figureNames, error) {
	var wanted figureNames
	var needed []Estimator
	for _, name := range names {
		if slices.Contains([]string{"apparent", "risk", "optimism"}, name) {
			wanted = append(wanted, figureName{figure: name})
			continue
		}
		dot := strings.LastIndex(name, ".")
		if dot < 0 || !slices.Contains([]string{"mean", "bias", "mse"}, name[dot+1:]) {
			return nil, fmt.Errorf("unknown figure %.40q; choose from apparent, risk, optimism, or an estimator's mean, bias or mse, as in loo.mse", name)
		}
		named := func(e Estimator) bool { return e.name == name[:dot] }
		if i := slices.IndexFunc(s.Estimators, named); i >= 0 && !slices.ContainsFunc(needed, named) {
			needed = append(needed, s.Estimators[i])
		}
		if !slices.ContainsFunc(needed, named) {
			e, err := ParseEstimator(name[:dot])
			if err != nil {
				return nil, err
			}
			needed = append(needed, e)
		}
		wanted = append(wanted, figureName{name[dot+1:], slices.IndexFunc(needed, named)})
	}
	if needed == nil { // fits are kept, with their losses in one unit, only for an estimator
		needed = []Estimator{{name: "apparent", kind: study.Apparent}}
	}
	s.Estimators = needed
	return wanted, nil
}

func (f figureNames) hasMSE() bool {
	return slices.ContainsFunc(f, func(f figureName) bool { return f.figure == "mse" })
}

// cost is that of making the polynomials, and of reading each a few dozen times in search of its extremes.
func (f figureNames) cost(s *study.Study, ordered bool, limbs float64) (work, memory float64) {
	k, degree := float64(s.Rows()), s.N+1
	if f.hasMSE() {
		degree++
	}
	length := limbs + float64(degree)/16 // of a coefficient
	terms := space.Multisets(s.Rows(), degree) * float64(len(f))
	work = (space.Count(ordered, s.Rows(), s.N)*k + terms*(k+50)) * (300 + 20*length*length)
	tables := 16 * k * float64(degree) * float64(degree) // of the factorials, and of each weight's powers
	return work, terms*(1200+160*length) + tables
}

// openMoments are expectations over the samples, with the rows' probabilities p left open. A sample with counts c stands
// for the monomial Π p^c. Its model has the loss L[k] on row k, so its risk is R = Σ p[k]·L[k], and T is an estimate.
type openMoments struct {
	study *study.Study
	mu    sync.Mutex

	apparent, risk *simplex.Polynomial
	estimates      []*simplex.Polynomial // E[T]

	// Only if an mse is wanted:
	riskSquared, lossSquared *simplex.Polynomial   // E[R²] and E[Σ p[k]·L[k]²]
	squares                  []*simplex.Polynomial // E[T² − 2·T·R]
}

func newOpenMoments(s *study.Study, wanted figureNames) *openMoments {
	k := s.Rows()
	m := &openMoments{study: s, apparent: simplex.New(k, s.N), risk: simplex.New(k, s.N+1)}
	for range s.Estimators {
		m.estimates = append(m.estimates, simplex.New(k, s.N))
	}
	if wanted.hasMSE() {
		m.riskSquared, m.lossSquared = simplex.New(k, s.N+2), simplex.New(k, s.N+1)
		for range s.Estimators {
			m.squares = append(m.squares, simplex.New(k, s.N+1))
		}
	}
	return m
}

// add takes one sample, which stands for so many sequences.
func (m *openMoments) add(ctx context.Context, e *enumerate.Evaluator, c *space.Cursor, sequences *big.Rat) error {
	refused := func() error {
		return fmt.Errorf("a figure over all populations needs a fit to every sample, and one with the row counts %v or a part of it has none: %w", c.Counts, ErrRefused)
	}
	if fit, err := e.Load(c.Counts, c.Order); fit == nil {
		return cmp.Or(err, refused())
	}
	apparent := arith.Frac(&e.SampleLoss, arith.Product(e.Unit, arith.Int(m.study.N)))
	var losses, means, squares []*big.Rat
	for _, loss := range e.Losses() {
		losses = append(losses, arith.Frac(loss, e.Unit))
	}
	for i := range m.estimates {
		v, err := e.Estimate(ctx, i)
		if err != nil || v.Ways.Cmp(e.Ways(i)) != 0 {
			return cmp.Or(err, ctx.Err(), refused())
		}
		unit := arith.Product(&v.Den, e.Unit)
		means = append(means, arith.Mul(sequences, arith.Frac(&v.First, arith.Product(&v.Ways, unit))))
		squares = append(squares, arith.Mul(sequences, arith.Frac(&v.Second, arith.Product(&v.Ways, unit, unit))))
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.apparent.AddTerm(arith.Mul(sequences, apparent), c.Counts)
	for i, mean := range means {
		m.estimates[i].AddTerm(mean, c.Counts)
	}
	for k, loss := range losses {
		for i, square := range m.squares {
			square.AddTerm(arith.Sub(squares[i], arith.Mul(means[i], arith.Add(loss, loss))), c.Counts, k)
		}
		if loss.Sign() == 0 {
			continue
		}
		weighted := arith.Mul(sequences, loss)
		m.risk.AddTerm(weighted, c.Counts, k)
		if m.riskSquared == nil {
			continue
		}
		m.lossSquared.AddTerm(arith.Mul(weighted, loss), c.Counts, k)
		for l, other := range losses {
			if other.Sign() != 0 {
				m.riskSquared.AddTerm(arith.Mul(weighted, other), c.Counts, k, l)
			}
		}
	}
	return nil
}

func (m *openMoments) polynomial(f figureName) Polynomial {
	apparent, risk := Polynomial{terms: m.apparent}, Polynomial{terms: m.risk}
	switch f.figure {
	case "apparent":
		return apparent
	case "risk":
		return risk
	case "optimism":
		return risk.Minus(apparent)
	}
	// A test error is the one estimate that depends on p. Its mean is R, and its variance that of the loss over M.
	estimator, mean := m.study.Estimators[f.estimator], Polynomial{terms: m.estimates[f.estimator]}
	if estimator.Kind == study.Test {
		mean = risk
	}
	switch {
	case f.figure == "mean":
		return mean
	case f.figure == "bias":
		return mean.Minus(risk)
	case estimator.Kind == study.Test:
		variance := m.lossSquared.Plus(m.riskSquared.Times(arith.Rat(-1)))
		return Polynomial{variance.Times(big.NewRat(1, int64(estimator.Size))), true}
	}
	return Polynomial{m.squares[f.estimator].Plus(m.riskSquared), true}
}
