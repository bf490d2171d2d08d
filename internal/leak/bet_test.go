package leak

import (
	"cmp"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var studies = flag.Int("studies", 1080, "the number of honest studies to simulate")

// scored is the record of a score, or of a refusal if it is NaN.
func scored(score, rounding float64) Record {
	if math.IsNaN(score) {
		return Record{Err: errors.New("no score")}
	}
	return Record{Score: score, Rounding: rounding}
}

// A simulation is an honest study of one fixed file with a single feature.
type simulation struct {
	x, groups []float64
	folds     func(y []float64, r *rand.Rand) []int // the fold of each row, or -1 if it is never held out
	learn     func(x, y []float64) func(float64) float64
	seeded    bool
}

// deal puts the units in k folds, within classes if y is not nil, and in their own order if r is nil.
// It holds out only the first few folds.
func deal(n, k, tested int, y []float64, r *rand.Rand) []int {
	order, folds := make([]int, n), make([]int, n)
	for i := range order {
		order[i] = i
	}
	if r != nil {
		order = r.Perm(n)
	}
	if y == nil {
		y = make([]float64, n)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(y[a], y[b]) })
	sizes := map[float64]int{}
	for _, label := range y {
		sizes[label]++
	}
	for place, i := range order {
		if y[i] == 1 {
			place -= sizes[0]
		}
		if folds[i] = place * k / sizes[y[i]]; folds[i] >= tested {
			folds[i] = -1
		}
	}
	return folds
}

var learners = []func(x, y []float64) func(float64) float64{
	func(x, y []float64) func(float64) float64 { // the share of class 1 in each of 16 bins
		var ones, all [16]float64
		for i := range x {
			ones[int(16*x[i])] += y[i]
			all[int(16*x[i])]++
		}
		return func(x float64) float64 { return (ones[int(16*x)] + 0.5) / (all[int(16*x)] + 1) }
	},
	func(_, y []float64) func(float64) float64 { // the majority
		share := floats.Sum(y) / float64(len(y))
		return func(float64) float64 { return share }
	},
	func(_, y []float64) func(float64) float64 { // the minority: the test set has what the others lack
		share := 1 - floats.Sum(y)/float64(len(y))
		return func(float64) float64 { return share }
	},
	func(_, _ []float64) func(float64) float64 { return math.Abs }, // a fixed rule with no ties
}

// score is the mean over folds of the accuracy or the AUC, and NaN if that is undefined.
func (s simulation) score(name string, y []float64, r *rand.Rand) float64 {
	if s.seeded {
		r = rand.New(rand.NewPCG(42, 0))
	}
	folds, total := s.folds(y, r), 0.0
	for fold := range slices.Max(folds) + 1 {
		x, labels := make([]float64, 0, len(y)), make([]float64, 0, len(y))
		var predicted [2][]float64
		for i := range y {
			if folds[i] != fold {
				x, labels = append(x, s.x[i]), append(labels, y[i])
			}
		}
		model := s.learn(x, labels)
		for i := range y {
			if folds[i] == fold {
				predicted[int(y[i])] = append(predicted[int(y[i])], model(s.x[i]))
			}
		}
		right, all := 0.0, float64(len(predicted[0])*len(predicted[1]))
		if name == "accuracy" {
			all = float64(len(predicted[0]) + len(predicted[1]))
			right = float64(len(predicted[0])) - sum(predicted[0], math.Round) + sum(predicted[1], math.Round)
		} else {
			for _, one := range predicted[1] {
				right += sum(predicted[0], func(zero float64) float64 { return float64(cmp.Compare(one, zero)+1) / 2 })
			}
		}
		total += right / all
	}
	return total / float64(slices.Max(folds)+1)
}

// TestHonestStudies runs the test to the command's default budget, on studies whose test sets are as small as
// the null allows or smaller. None may fail, and by Ville's inequality the wealth reaches 100 in at most a hundredth.
func TestHonestStudies(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	rich, suspect := 0, 0
	for study := range *studies {
		name, n := []string{"roc-auc", "accuracy"}[r.IntN(2)], []int{100, 130, 200}[r.IntN(3)]
		s := simulation{learn: learners[r.IntN(len(learners))], seeded: r.IntN(2) == 0}
		y, share := make([]float64, n), []float64{0.5, 0.3, 0.15}[r.IntN(3)]
		var sizes []float64
		for i := range y {
			if i == 0 || r.IntN(2) == 0 {
				sizes = append(sizes, 0)
			}
			sizes[len(sizes)-1]++
			s.x, s.groups = append(s.x, r.Float64()), append(s.groups, float64(len(sizes)-1))
			if float64(i) < share*float64(n) {
				y[i] = 1
			}
		}
		slices.Sort(s.x) // the feature tells the row's place, and its group
		least, size := testSet(0, float64(n))
		k := []int{int(1 / least), 5, 4}[r.IntN(3)]
		tested := []int{1, 1, k}[r.IntN(3)]
		null, _ := Shuffled(parse(t, name), y, size)
		draw := func() {
			r.Shuffle(n, func(a, b int) { y[a], y[b] = y[b], y[a] })
			r.Shuffle(n, func(a, b int) { s.x[a], s.x[b] = s.x[b], s.x[a] })
		}
		switch kind := study % 6; kind {
		case 0:
			s.folds = func(_ []float64, r *rand.Rand) []int { return deal(n, k, tested, nil, r) }
		case 1:
			s.folds = func(y []float64, r *rand.Rand) []int { return deal(n, k, tested, y, r) }
		case 2: // stratified in row order
			s.folds = func(y []float64, _ *rand.Rand) []int { return deal(n, k, k, y, nil) }
		case 3:
			s.folds = func(y []float64, r *rand.Rand) []int { return deal(n, 10, 10, y, r) }
		default: // by group, and stratified too
			null, _, _ = grouped(parse(t, name), []float64{0, 1}, sizes, 0)
			labels := make([]float64, len(sizes))
			draw = func() {
				for g := range labels {
					labels[g] = float64(r.IntN(2))
				}
				for i := range y {
					y[i] = labels[int(s.groups[i])]
				}
			}
			s.folds = func(_ []float64, r *rand.Rand) (folds []int) {
				ofGroup := deal(len(sizes), 5, min(tested, 5), [][]float64{nil, labels}[kind-4], r)
				for _, group := range s.groups {
					folds = append(folds, ofGroup[int(group)])
				}
				return folds
			}
		}
		test, top, proved := Test{Null: null, FalseAlarm: 1e-6}, 0.0, false
		for range 57 {
			draw()
			test.Add(scored(s.score(name, y, r), 0))
			top, proved = max(top, test.Evidence()), proved || test.Proved()
		}
		if proved {
			t.Errorf("study %d fails, with a mean %s of %.3f", study, name, test.Mean())
		}
		if top > math.Log(100) {
			rich++
		}
		if test.BeatsChance() {
			suspect++
		}
	}
	t.Logf("%d studies: the wealth reached 100 in %d, and %d end as suspect", *studies, rich, suspect)
	if rich > *studies/120 || suspect > *studies/200 {
		t.Fail()
	}
}

// TestPower holds that a gain of a quarter is proved in the 17 runs that --runs 20 leaves,
// with the scatter of a 5-fold mean.
func TestPower(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, name := range []string{"roc-auc", "accuracy"} {
		for _, n := range []int{100, 200, 1200, 100_000} {
			y := slices.Repeat([]float64{0, 1}, n/2)
			_, size := testSet(0, float64(n))
			null, _ := Shuffled(parse(t, name), y, size)
			proved, runs := 0, 0
			for range 200 {
				test := Test{Null: null, FalseAlarm: 1e-6}
				for ; len(test.Scores) < 17 && !test.Proved(); runs++ {
					test.Add(scored(0.75+0.5/math.Sqrt(float64(n))*r.NormFloat64(), 0.0005))
				}
				if test.Proved() {
					proved++
				}
			}
			t.Logf("%s on %d rows: %d of 200 proved, in %.1f runs on average", name, n, proved, float64(runs)/200)
			if proved < 196 {
				t.Fail()
			}
		}
	}
}

// TestATestSetFarTooSmall gives the scores twenty times the variance that the null allows,
// as a script does that samples a large file.
func TestATestSetFarTooSmall(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	null, _ := Shuffled(parse(t, "roc-auc"), []float64{0, 1}, 10_000)
	rich, proved := 0, 0
	for range 500 {
		test := Test{Null: null, FalseAlarm: 1e-6}
		for len(test.Scores) < 57 && !test.Proved() {
			test.Add(scored(0.5+math.Sqrt(40*null.moment)*r.NormFloat64(), 0))
		}
		if test.Evidence() > math.Log(1e6) {
			rich++
		}
		if test.Proved() {
			proved++
		}
	}
	t.Logf("of 500, %d win the bet, and %d also the t-test", rich, proved)
	if rich < 100 || proved > 0 {
		t.Fail()
	}
}

func TestRoundingAndRefusalsProveNothing(t *testing.T) {
	null, _ := Shuffled(parse(t, "accuracy"), slices.Repeat([]float64{0, 0, 0, 0, 0, 0, 1}, 100), 10_000)
	rounded := Test{Null: null, FalseAlarm: 1e-6}
	exact, refused := rounded, rounded
	for range 20 {
		rounded.Add(scored(0.9, 0.05)) // 6/7 to one decimal
		exact.Add(scored(0.9, 0))
		refused.Add(scored(math.NaN(), 0))
	}
	if rounded.Proved() || !exact.Proved() || refused.Proved() || refused.Enough() || refused.Refused != 20 {
		t.Errorf("proved: rounded %v, exact %v, refused %v", rounded.Proved(), exact.Proved(), refused.Proved())
	}
}
