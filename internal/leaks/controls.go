package leaks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact/metric"
)

// A script that never reads its labels, or scores something else than it is said to, looks just like
// one that leaks. The runs in this file tell them apart.

// controls is the most runs that misread makes.
func (a *audit) controls() int {
	if a.inUnits() || a.byShares() {
		return 3
	}
	return 2
}

// inUnits reports whether the score is in the label's units.
func (a *audit) inUnits() bool { return a.Metric.Takes == metric.Numbers && !a.Metric.HigherIsBetter }

// byShares reports whether a script that merges or drops classes would have a higher chance level.
func (a *audit) byShares() bool {
	return len(a.file.classes) > 2 && a.Metric.Min == 0 && a.Metric.Takes == metric.Classes
}

// resembles reports whether a score could be one more of d's.
func (d *design) resembles(score float64) bool {
	mean, sd := stat.MeanStdDev(d.Scores, nil)
	return math.Abs(score-mean) <= max(6*sd, d.Gain(mean)/2, 1e-9*d.Room())
}

// misread makes sure that d's scores mean what they seem to. Its error says that the script ignores
// its labels. Otherwise it returns the reason, if there is one, why the scores prove nothing.
func (a *audit) misread(ctx context.Context, d *design) (string, error) {
	f := a.file
	row := f.labelled[0]
	if f.classes != nil {
		row = f.classes[0]
	}
	// On one label throughout, a script that reads it fails, or scores perfectly, or no better than chance.
	one, err := a.once(ctx, f.writer(f.relabel(func(int) int { return row })), nil)
	if err != nil {
		return "", err
	}
	perfect := one.err == nil && d.Gain(one.value) >= 0.99*d.Room()
	if one.err == nil && d.resembles(one.value) {
		constant := slices.Min(d.Scores) == one.value && slices.Max(d.Scores) == one.value
		if !perfect && (d.Gain(one.value) > 0 || constant) {
			return "", a.ignores(fmt.Sprintf("its score ignores the labels: it is %.4g even when every %s is the same", one.value, f.Label))
		}
		none, err := a.once(ctx, func(io.Writer) error { return nil }, nil)
		if err != nil {
			return "", err
		}
		if none.err == nil && d.resembles(none.value) {
			return "", a.ignores(fmt.Sprintf("its score ignores the labels: it is %.4g even when the file is empty", none.value))
		}
	}
	switch {
	case !d.proved && !d.Suspect():
		return "", nil
	case perfect && a.Metric.Takes == metric.Binary:
		return fmt.Sprintf("the script scores perfectly when no label is %q, so its %s is not that class's. "+
			"Name the class with --positive, or use a metric such as macro-f1", f.Cell(f.classes[1], f.label), a.Metric.Name), nil
	case a.inUnits():
		return a.otherUnits(ctx, d)
	case a.byShares():
		return a.otherClasses(ctx, d)
	}
	return "", nil
}

func (a *audit) ignores(how string) error {
	return errors.New("the script cannot be judged, because " + how + ".\nIt may read " + a.File +
		" by an absolute path (write {} in the command for the copy's path), load a cache, predict another column, or print another number last." +
		fmt.Sprintf("\nThe score was read from the line %.200q.", a.real.line))
}

// otherUnits finds a script that scores a logarithm or a standardised label: its error does not grow with the labels.
func (a *audit) otherUnits(ctx context.Context, d *design) (string, error) {
	f, drawn := a.file, d.draw()[a.file.label].from
	tenfold := make([]float64, len(f.y))
	for i := range tenfold {
		tenfold[i] = 10 * f.y[drawn[i]]
	}
	o, err := a.once(ctx, f.writer(edit{f.label: f.rewrite(f.y, tenfold)}), nil)
	if err != nil || o.err != nil {
		return "", err
	}
	want := 10.0
	if a.Metric.Name == "mse" {
		want = 100
	}
	// An error of nearly 0 is rounding, in any unit.
	if growth := o.value / d.Mean(); d.Mean() > 1e-12*d.Chance && o.value > 0 && growth < want/3 {
		return fmt.Sprintf("the score is not the %s of %s as the file has it: on tenfold labels it is %.2g times as large, where %v is right. "+
			"For a transformed label, print R² and use --metric r2", a.Metric.Name, f.Label, growth, want), nil
	}
	return "", nil
}

// otherClasses finds a script that merges or drops classes: on two classes that it keeps apart, it scores no better than a coin.
func (a *audit) otherClasses(ctx context.Context, d *design) (string, error) {
	f := a.file
	pair := []int{f.classes[0], f.classes[len(f.classes)-1]}
	if !f.isNumber(f.label) {
		rarest := slices.MinFunc(f.byClass()[1:], func(a, b []int) int { return cmp.Compare(len(a), len(b)) })
		pair[1] = rarest[0]
	}
	e := f.shuffle(pair, a.random(2))
	if d.name != "shuffled" {
		e = f.relabel(func(k int) int { return pair[a.random(math.Float64bits(f.groups[f.labelled[k]])).IntN(2)] })
	}
	o, err := a.once(ctx, f.writer(e), nil)
	if err != nil || o.err != nil || o.value-0.5 > d.Gain(d.Mean())/4 {
		return "", err
	}
	return fmt.Sprintf("the %s beats chance on the %d classes of %s, but not on two of them, so the script may merge or drop classes. "+
		"Use --metric roc-auc or kappa, or put the label that it predicts in the file", a.Metric.Name, len(f.classes), f.Label), nil
}
