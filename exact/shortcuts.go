package exact

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// This file holds what the methods "cells", "linear" and "best-of" share.

// serves returns an error if the study asks for an estimator of any other kind.
func (s *Study) serves(kinds ...estimatorKind) error {
	for _, e := range s.Estimators {
		if !slices.Contains(kinds, e.kind) {
			return fmt.Errorf("it does not describe the estimator %s", e)
		}
	}
	return nil
}

// byMoments returns why a method that sums moments over multisets cannot carry out the study.
func (s *Study) byMoments(kinds ...estimatorKind) error {
	if s.Joint {
		return errors.New("it does not give the joint distribution")
	}
	if err := s.serves(kinds...); err != nil {
		return err
	}
	return multisetsApply(s)
}

var errPromiseBroken = errors.New("the learner refused a sample, which one that is Local, Blind or Linear must not do")

// productWork estimates the steps to multiply two numbers of the given length, by Karatsuba's method.
func productWork(bits float64) float64 {
	words := bits / 64
	return 20 + min(words*words, 5*math.Pow(words, math.Log2(3)))
}

// reductionWork estimates the steps to reduce a fraction whose terms have the given length.
func reductionWork(bits float64) float64 {
	words := bits / 64
	return 200 + 400*words + 3*words*words
}

// shareDenominator widens the predictions of several regressors, and writes them over one denominator.
func shareDenominator(all []*Predictions) {
	inverses := make([]*big.Rat, len(all))
	for i, p := range all {
		p.widen()
		inverses[i] = ratFrac(intOf(1), p.BigDen)
	}
	factors, den := integers(inverses)
	for i, p := range all {
		for _, v := range p.Big {
			v.Mul(v, factors[i])
		}
		p.Den = 0
		p.BigDen.Set(den)
	}
}
