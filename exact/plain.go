package exact

import (
	"cmp"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"unsafe"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// This file puts a study in the terms of package study, which the methods take.

// plain returns a checked study as the methods take it.
func (s *Study) plain() *study.Study {
	plain := &study.Study{
		Table: s.Population.table, Learner: s.Learner.plain(s.Population, s.N), Loss: losses[s.Learner.Loss].Loss,
		N: s.N, Joint: s.Joint, Pool: space.Pool{Workers: cmp.Or(s.Workers, runtime.GOMAXPROCS(0)), Meter: new(space.Meter)},
		MaxBits: cmp.Or(s.Limits.Bits, DefaultBits), MaxWork: s.Limits.work(), MaxMemory: s.Limits.memory(),
	}
	for _, e := range s.Estimators {
		plain.Estimators = append(plain.Estimators, e.plain(s))
	}
	return plain
}

// plain returns the estimator as the methods take it.
func (e Estimator) plain(s *Study) study.Estimator {
	if e.own == nil {
		return study.Estimator{Kind: e.kind, Size: e.size}
	}
	return study.Estimator{Kind: e.kind, Size: cmp.Or(max(e.own.Fits, 0), s.N), Own: func(t *study.Table) func(counts, order []int) (*big.Rat, error) {
		samples := newSampler(t)
		return func(counts, order []int) (*big.Rat, error) {
			return s.estimate(e, slices.Clone(samples.rows(counts, order)))
		}
	}}
}

// publicForm gives one of the integer forms of package learn the type of [Learner.Fast].
func publicForm(form func(t *study.Table, n int) study.FastFit) func(*Population, int) FastFit {
	return func(p *Population, n int) FastFit { return retype[FastFit](form(p.table, n)) }
}

// retype converts between the two types of integer form. They differ only in the name of the struct that they point to,
// which Go can convert in a pointer but not in a function. Wrapping the function instead slows enumeration by a tenth.
func retype[To, From FastFit | study.FastFit](fit From) To {
	_ = study.Predictions(Predictions{}) // compiles only while the two structs are the same
	return *(*To)(unsafe.Pointer(&fit))
}

// plain returns the learner as the methods take it, for samples of n rows of p or of a table made from its rows.
func (l Learner) plain(p *Population, n int) study.Learner {
	features, inputs := float64(p.features+1), float64(len(p.Inputs()))
	plain := study.Learner{FitWork: cmp.Or(l.FitWork, 1000+500*inputs+float64(n)*features*(200+50*inputs))}
	if l.fitCost != nil {
		plain.SolveWork, _ = l.fitCost(p, n)
	}
	plain.Fit = func(t *study.Table) study.Fit {
		samples, predictions := newSampler(t), make([]*big.Rat, len(t.Inputs))
		return func(counts, order []int) ([]*big.Rat, error) {
			sample := samples.rows(counts, order)
			model, err := l.Fit(sample, p.Classes())
			if err != nil {
				return nil, fmt.Errorf("fitting %d rows: %w", len(sample), err)
			}
			return predictions, model.predict(predictions, t.Inputs)
		}
	}
	if l.Fast == nil || l.Loss.Classifies() && l.Loss != ZeroOne { // only zero-one loss can score the index of a class
		return plain
	}
	plain.Fast = func(t *study.Table, n int) study.FastFit {
		own := *t
		own.Total = arith.Sum(t.Weights) // a cell has the total of the whole population
		return retype[study.FastFit](l.Fast(newPopulation(&own, p.features, p.bits), n))
	}
	if l.regression != nil {
		plain.Smoother = l.regression.Smoother
	}
	return plain
}

// A sampler writes out one sample of a table's rows after another.
type sampler struct{ table, sample []Row }

func newSampler(t *study.Table) *sampler { return &sampler{table: rowsOf(t)} }

// rows returns the rows in the given order or, if that is nil, each as often as its count. They last until the next call,
// and the caller may reorder them. Most places hold the right row already, and to check is quicker than to write pointers.
func (s *sampler) rows(counts, order []int) []Row {
	if order != nil {
		s.sample = s.sample[:0]
		for _, k := range order {
			s.sample = append(s.sample, s.table[k])
		}
		return slices.Clip(s.sample)
	}
	size := 0
	for k, count := range counts {
		if size+count > len(s.sample) {
			s.sample = append(s.sample, make([]Row, size+count-len(s.sample))...)
		}
		row, places := s.table[k], s.sample[size:size+count]
		for i := range places {
			if place := &places[i]; place.Y != row.Y || len(place.X) != len(row.X) || len(row.X) > 0 && &place.X[0] != &row.X[0] {
				*place = row
			}
		}
		size += count
	}
	return s.sample[:size:size]
}
