package props

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/exact"
)

// refitting gives the losses of an exact learner on one feature.
func refitting(t *testing.T, name string, x, y []float64) losses {
	t.Helper()
	learner, err := exact.ParseLearner(name)
	if err != nil {
		t.Fatal(err)
	}
	rows := exactRows(slices.Collect(slices.Chunk(x, 1)), y)
	return func(f *probeFit, row int) float64 {
		var sample []exact.Row
		for _, i := range f.split().Train {
			sample = append(sample, rows[i])
		}
		model, err := learner.Fit(sample, rats(distinct(y)))
		if err != nil {
			t.Fatal(err)
		}
		return float(learner.Loss.Mean(model, rows[row:row+1]))
	}
}

func fitsOn(n int, samples ...[]int) (fits []*probeFit) {
	for _, rows := range samples {
		fits = append(fits, newProbeFit(tally(n, rows)))
	}
	return fits
}

func TestFoldConventions(t *testing.T) {
	loss := refitting(t, "polynomial:0", []float64{0, 1, 2}, []float64{0, 1, 2})
	_, perFold, _, pooled := loss.heldOut(fitsOn(3, []int{2}, []int{0, 1}))
	if pooled.RatString() != "29/12" || perFold.RatString() != "19/8" {
		t.Errorf("got %s pooled and %s by fold, want 29/12 and 19/8", pooled, perFold)
	}
}

func TestErr1Conventions(t *testing.T) {
	loss := refitting(t, "polynomial:1", []float64{0, 1, 2, 3, 4}, []float64{0, 1, 1, 4, 2})
	want := map[string]float64{"Err1 per row": 2.436863, "Err1 per resample": 3.013285, "Err1 weighted per resample": 2.765378, "Err1 pooled": 2.612811}
	got := loss.err1(fitsOn(5, []int{0, 0, 1, 2, 3}, []int{1, 2, 2, 4, 4}, []int{0, 3, 3, 4, 4}, []int{0, 1, 1, 1, 4}, upTo(5)))
	if len(got) != len(want) {
		t.Fatalf("got %d conventions", len(got))
	}
	for _, c := range got {
		if math.Abs(float(c.value)-want[c.convention]) > 5e-7 {
			t.Errorf("%s = %v, want %v", c.convention, float(c.value), want[c.convention])
		}
	}
}

// The inputs on which mlxtend and ipred go wrong. The first two values are one less the accuracy.
func TestBlendsOfNearestNeighbour(t *testing.T) {
	three := refitting(t, "knn:1", []float64{0, 1, 3}, []float64{0, 1, 0}).err1(fitsOn(3, []int{0, 1, 0}, []int{1, 1, 2}))
	two := refitting(t, "knn:1", []float64{0, 1}, []float64{0, 1}).err1(fitsOn(2, []int{0, 0}, []int{0, 1}, []int{1, 0}, []int{1, 1}))
	for want, got := range map[string][]candidate{
		"79/125":  blends(whole(0), three, nil),
		"179/225": blends(whole(0), three, big.NewRat(4, 9)),
		"102/125": blends(whole(0), two, big.NewRat(1, 2)),
	} {
		if got[0].value.RatString() != want {
			t.Errorf("got %s, want %s", got[0].value, want)
		}
	}
}

func TestReadings(t *testing.T) {
	for n, want := range map[int]int{3: 3, beyondChance: 1} {
		if got := readings(fitsOn(n, upTo(n), make([]int, n), upTo(n))); len(got) != want {
			t.Errorf("n = %d: got %d readings, want %d", n, len(got), want)
		}
	}
}

// Why no-signal needs both kinds of labels: honest stratified folds are optimistic on one.
func TestStratifiedFoldsOnCoinLabels(t *testing.T) {
	var coin, fixed average
	for bits := range 1 << 6 {
		y := make([]float64, 6)
		for i := range y {
			y[i] = float64(bits >> i & 1)
		}
		slices.Sort(y)
		_, _, _, pooled := refitting(t, "majority", make([]float64, 6), y).heldOut(fitsOn(6, []int{0, 2, 4}, []int{1, 3, 5}))
		if coin.add(pooled); y[2] != y[3] {
			fixed.add(pooled)
		}
	}
	if coin.value().RatString() != "19/48" || float(fixed.value()) < 0.5 {
		t.Errorf("got %s on coin labels and %s on balanced ones, want 19/48 and at least 1/2", coin.value(), fixed.value())
	}
}

func TestProbeFindsMinusZero(t *testing.T) {
	p, err := newProbe(Subject{Loss: Squared}, Case{X: [][]float64{{1}, {0}}, Y: []float64{0, 0}})
	if err != nil {
		t.Fatal(err)
	}
	if row, ok := p.row([]float64{math.Copysign(0, -1)}); !ok || row != 1 {
		t.Errorf("got row %d, %v", row, ok)
	}
}
