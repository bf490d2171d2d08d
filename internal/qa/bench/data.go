//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/fitcheck/fitcheck/estimators"
)

// size is that of a data set: n rows of p features that vary, and then so many constant ones.
type size struct{ n, p, constants int }

var (
	small, large = size{1000, 10, 0}, size{100000, 20, 0}
	sizes        = []size{small, large}
)

func (s size) String() string {
	return fmt.Sprintf("%dx%d%s", s.n, s.p, strings.Repeat("+constant", s.constants))
}

// standardized before a learner's name puts that step in front of it. A metric may follow it, after a comma.
const standardized = "standardized-"

func parseLearner(name string) estimators.Learner {
	if name, scaled := strings.CutPrefix(name, standardized); scaled {
		return estimators.Standardized(parseLearner(name))
	}
	name, metric, _ := strings.Cut(name, ",")
	l := must(estimators.ParseLearner(name))
	return l.ScoredBy(cmp.Or(estimators.Loss(metric), l.Loss()))
}

// draw gives use each row of normal features, with a label that follows the first two: a number or, for a classifier,
// one of two classes. It keeps no row, so that a large file costs no memory.
func (s size) draw(loss estimators.Loss, use func(x []float64, y float64)) {
	r := rand.New(rand.NewPCG(1, 2))
	for range s.n {
		x := slices.Repeat([]float64{1}, s.p+s.constants)
		for j := range s.p {
			x[j] = r.NormFloat64()
		}
		y := r.NormFloat64() + x[0] - x[1]
		if loss.HasClasses() {
			y = (1 + math.Copysign(1, y)) / 2
		}
		use(x, y)
	}
}

// file returns the path of a CSV file of data that suit the learner, to six decimals.
func (s size) file(learner string) string {
	loss := parseLearner(learner).Loss()
	path := filepath.Join(scratch, fmt.Sprintf("%v-%s.csv", s, loss))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	f := must(os.Create(path))
	w := bufio.NewWriter(f)
	for j := range s.p + s.constants {
		fmt.Fprintf(w, "x%d,", j)
	}
	fmt.Fprintln(w, "y")
	s.draw(loss, func(x []float64, y float64) {
		for _, v := range x {
			fmt.Fprintf(w, "%.6f,", v)
		}
		fmt.Fprintln(w, scalar.Round(y, 6))
	})
	return must(path, cmp.Or(w.Flush(), f.Close()))
}
