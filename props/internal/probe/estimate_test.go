package probe

import (
	"math"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// refitting gives the scores of an exact learner on one feature, fitted on each list of rows.
func refitting(t *testing.T, name string, x, y []float64, samples ...[]int) Scores {
	t.Helper()
	learner, err := exact.ParseLearner(name)
	if err != nil {
		t.Fatal(err)
	}
	rows := frac.Rows(data.AsRows(x), y)
	return Scores{
		Measure: check.Measure{RowLoss: func(label, prediction float64) float64 {
			return frac.Float(learner.Loss.Of(frac.Of(label), frac.Of(prediction)))
		}},
		Fits: fitsOn(len(y), samples...),
		Y:    y,
		Predict: func(f *Fit, asked []int) []float64 {
			model, err := learner.Fit(data.Take(rows, f.Split().Train), frac.Each(data.Distinct(y)))
			if err != nil {
				t.Fatal(err)
			}
			return data.Map(asked, func(row int) float64 { return frac.Float(model(rows[row].X)) })
		},
	}
}

func fitsOn(n int, samples ...[]int) []*Fit {
	return data.Map(samples, func(rows []int) *Fit { return NewFit(split.Counts(n, rows)) })
}

func TestFoldConventions(t *testing.T) {
	got, _ := Validation(refitting(t, "polynomial:0", []float64{0, 1, 2}, []float64{0, 1, 2}, []int{2}, []int{0, 1}))
	if got[0].Value.RatString() != "29/12" || got[1].Value.RatString() != "19/8" {
		t.Errorf("got %v, want 29/12 pooled and 19/8 by fold", got)
	}
}

func TestErr1Conventions(t *testing.T) {
	want := map[string]float64{
		"Err1 per row": 2.436863, "Err1 per resample": 3.013285, "Err1 weighted per resample": 2.765378,
		"Err1 pooled": 2.612811,
	}
	got, _ := Err1(refitting(t, "polynomial:1", []float64{0, 1, 2, 3, 4}, []float64{0, 1, 1, 4, 2},
		[]int{0, 0, 1, 2, 3}, []int{1, 2, 2, 4, 4}, []int{0, 3, 3, 4, 4}, []int{0, 1, 1, 1, 4}, data.UpTo(5)))
	if len(got) != len(want) {
		t.Fatalf("got %d conventions", len(got))
	}
	for _, c := range got {
		if math.Abs(frac.Float(c.Value)-want[c.Name]) > 5e-7 {
			t.Errorf("%s = %v, want %v", c.Name, frac.Float(c.Value), want[c.Name])
		}
	}
}

// The inputs on which mlxtend and ipred go wrong. The first two values are one less the accuracy.
func TestBlendsOfNearestNeighbour(t *testing.T) {
	three := refitting(t, "knn:1", []float64{0, 1, 3}, []float64{0, 1, 0}, []int{0, 1, 0}, []int{1, 1, 2})
	two := refitting(t, "knn:1", []float64{0, 1}, []float64{0, 1}, []int{0, 0}, []int{0, 1}, []int{1, 0}, []int{1, 1})
	for _, test := range []struct {
		formula Formula
		scores  Scores
		want    string
	}{{Point632, three, "79/125"}, {Point632Plus, three, "179/225"}, {Point632Plus, two, "102/125"}} {
		if got, _ := test.formula(test.scores); got[0].Value.RatString() != test.want {
			t.Errorf("got %s, want %s", got[0].Value, test.want)
		}
	}
}

func TestReadings(t *testing.T) {
	for n, want := range map[int]int{3: 3, BeyondChance: 1} {
		if got := (Record{Fits: fitsOn(n, data.UpTo(n), make([]int, n), data.UpTo(n))}).readings(); len(got) != want {
			t.Errorf("n = %d: got %d readings, want %d", n, len(got), want)
		}
	}
}

// Honest stratified folds are optimistic on labels from a coin, and not on labels in fixed numbers.
func TestStratifiedFoldsOnCoinLabels(t *testing.T) {
	var coin, fixed frac.Average
	for _, y := range data.Sequences([]float64{0, 1}, 6) {
		slices.Sort(y)
		pooled := refitting(t, "majority", make([]float64, 6), y, []int{0, 2, 4}, []int{1, 3, 5}).heldOut().pooled
		if coin.Add(pooled); y[2] != y[3] {
			fixed.Add(pooled)
		}
	}
	if coin.Value().RatString() != "19/48" || frac.Float(fixed.Value()) < 0.5 {
		t.Errorf("got %s on coin labels and %s on balanced ones, want 19/48 and at least 1/2", coin.Value(), fixed.Value())
	}
}

func TestProbeFindsMinusZero(t *testing.T) {
	p, err := New(data.Case{X: [][]float64{{1}, {0}}, Y: []float64{0, 0}}, check.Measure{})
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := p.rows([][]float64{{math.Copysign(0, -1)}}); err != nil || rows[0] != 1 {
		t.Errorf("got %v, %v", rows, err)
	}
}
