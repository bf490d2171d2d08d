package metric

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A class holds the weight of the rows that have it as their label, as their prediction, and as both.
type class struct{ actual, predicted, hits *big.Float }

func (c class) isActual() bool { return c.actual.Sign() > 0 }
func (c class) isEither() bool { return c.isActual() || c.predicted.Sign() > 0 }
func (c class) isBoth() bool   { return c.isActual() && c.predicted.Sign() > 0 }

func (c class) precision() fraction { return fraction{c.hits, c.predicted} }
func (c class) recall() fraction    { return fraction{c.hits, c.actual} }
func (c class) f1() fraction        { return fraction{add(c.hits, c.hits), add(c.actual, c.predicted)} }

// A confusion holds the margins and the diagonal of a confusion matrix. It lists
// every class that a row names, even a row with no weight.
type confusion struct {
	classes []class
	named   map[float64]class
	n       *big.Float
}

func tabulate(rows []row) *confusion {
	m := &confusion{nil, map[float64]class{}, totalWeight(rows)}
	weight := zero()
	for _, r := range rows {
		weight.SetFloat64(r.weight)
		actual, predicted := m.class(r.y), m.class(r.prediction)
		actual.actual.Add(actual.actual, weight)
		predicted.predicted.Add(predicted.predicted, weight)
		if r.y == r.prediction {
			actual.hits.Add(actual.hits, weight)
		}
	}
	return m
}

// class returns the named class, which it adds if it is new.
func (m *confusion) class(name float64) class {
	c, ok := m.named[name]
	if !ok {
		c = class{zero(), zero(), zero()}
		m.named[name], m.classes = c, append(m.classes, c)
	}
	return c
}

// those returns the classes that pass a test.
func (m *confusion) those(pass func(class) bool) []class {
	return slices.DeleteFunc(slices.Clone(m.classes), func(c class) bool { return !pass(c) })
}

// mean averages a term over some classes. A term 0/0 counts as 0.
func mean(term func(class) fraction, classes []class) Value {
	terms := slices.DeleteFunc(arith.Map(classes, term), func(t fraction) bool { return t.num.Sign() == 0 })
	return sumOver(terms, number(float64(len(classes))))
}

func (m *confusion) hits() *big.Float {
	return sum(m.classes, func(c class) *big.Float { return c.hits })
}

// chance is n² times the accuracy of predictions shuffled among the rows.
func (m *confusion) chance() *big.Float {
	return sum(m.classes, func(c class) *big.Float { return mul(c.actual, c.predicted) })
}

// specificity is the share of the rows of other classes that are not predicted as c.
func (m *confusion) specificity(c class) fraction {
	others := sub(m.n, c.actual)
	return fraction{sub(others, sub(c.predicted, c.hits)), others}
}

func accuracy(rows []row) []Value {
	m := tabulate(rows)
	return []Value{ratio(m.hits(), m.n)}
}

// balancedAccuracy is the mean recall of the classes in y, as in scikit-learn. Its
// macro recall adds the classes that are only predicted, and yardstick and caret
// average recall and specificity for each class against the rest.
func balancedAccuracy(rows []row) []Value {
	m := tabulate(rows)
	actual := m.those(class.isActual)
	if len(actual) < 2 {
		return []Value{undefined}
	}
	againstRest := func(c class) fraction {
		a, b := c.recall(), m.specificity(c)
		return fraction{add(mul(a.num, b.den), mul(b.num, a.den)), mul(number(2), mul(a.den, b.den))}
	}
	values := []Value{
		mean(class.recall, actual).under("mean recall of the classes in y"),
		mean(class.recall, m.those(class.isEither)).under("a class that is only predicted has recall 0"),
		mean(class.recall, m.classes).under("a class with no weight has recall 0"),
		mean(againstRest, actual).under("each class against the rest"),
	}
	if len(actual) < len(m.classes) {
		values = append(values, undefined.under("undefined if a class is not in y"))
	}
	return conventions(values...)
}

// macroF1 is the mean F1 of the classes that are in y or predicted, as in scikit-learn.
// yardstick leaves out a class whose precision or recall is 0/0.
func macroF1(rows []row) []Value {
	m := tabulate(rows)
	actual := m.those(class.isActual)
	if len(actual) < 2 {
		return []Value{undefined}
	}
	values := []Value{
		mean(class.f1, m.those(class.isEither)).under("classes in y or predicted"),
		mean(class.f1, actual).under("classes in y"),
		mean(class.f1, m.those(class.isBoth)).under("classes both in y and predicted"),
		mean(class.f1, m.classes).under("a class with no weight has F1 0"),
	}
	if slices.ContainsFunc(m.classes, func(c class) bool { return c.hits.Sign() == 0 }) {
		values = append(values, undefined.under("undefined if a class is never predicted rightly"))
	}
	return conventions(values...)
}

// mcc is the correlation of the labels with the predictions, each coded by indicators.
func mcc(rows []row) []Value {
	m := tabulate(rows)
	covariance := sub(mul(m.n, m.hits()), m.chance())
	actual, predicted := square(m.n), square(m.n)
	for _, c := range m.classes {
		actual, predicted = sub(actual, square(c.actual)), sub(predicted, square(c.predicted))
	}
	squared := ratio(square(covariance), mul(actual, predicted))
	if !squared.Defined() {
		return []Value{undefined}
	}
	v := root(squared)
	if covariance.Sign() < 0 {
		v.Low, v.High = new(big.Rat).Neg(v.High), new(big.Rat).Neg(v.Low)
	}
	return []Value{v}
}

// kappa is Cohen's (accuracy − chance)/(1 − chance).
func kappa(rows []row) []Value {
	m := tabulate(rows)
	return []Value{ratio(sub(mul(m.n, m.hits()), m.chance()), sub(square(m.n), m.chance()))}
}

// ofClass returns the metric that is a rate of one class.
func ofClass(name float64, rate func(class) fraction) func([]row) []Value {
	return func(rows []row) []Value {
		f := rate(tabulate(rows).class(name))
		return []Value{ratio(f.num, f.den)}
	}
}

// f1 is 0 without a true positive, where the harmonic mean of precision and recall is 0/0.
func f1(rows []row) []Value {
	f := tabulate(rows).class(1).f1()
	v := ratio(f.num, f.den)
	if f.num.Sign() > 0 {
		return []Value{v}
	}
	return conventions(v.under("from the counts"), undefined.under("from precision and recall"))
}
