package function

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/invariant"
)

// A design is a population in standard units.
type design []point

// A point has one or two coordinates, and a whole weight.
type point struct{ x, y, weight float64 }

var (
	twoPoints   = design{{-1, 0, 1}, {1, 0, 1}}
	threePoints = design{{-1, 0, 1}, {0, 0, 4}, {1, 0, 1}} // it has the skewness and the kurtosis of a normal distribution
	fivePoints  = design{{-2, 0, 1}, {-1, 0, 4}, {0, 0, 6}, {1, 0, 4}, {2, 0, 1}}
)

func (d design) weights() []float64 { return data.Map(d, func(p point) float64 { return p.weight }) }

// A population gives the rows of each sample that a function takes.
type population struct {
	*subject
	design   design
	seed     uint64
	n        []int // rows, for each sample
	null     bool  // numbers are centred on 0, and not on 5
	clusters bool  // each row is a group
}

// mostSamples is the number of calls that one population may take.
const mostSamples = 760

// populations returns two to try in turn, or none if the function takes too many columns or rows. For a test
// the columns are independent. Otherwise they are correlated, so that a method which loses their pairing is far off.
func (s *subject) populations(c data.Case, null, clusters bool) (all []population) {
	p := population{subject: s, seed: c.Seed, null: null, clusters: clusters}
	random := p.random()
	anyDiscrete := slices.ContainsFunc(data.Map(random, s.kind), discrete)
	odds := 5.0 // that the two coordinates agree
	if null {
		odds = 1
	}
	square := design{{-1, -1, odds}, {-1, 1, 1}, {1, -1, 1}, {1, 1, odds}}
	first, second := threePoints, fivePoints
	switch {
	case len(random) > 3:
		return nil
	case len(random) > 1 && anyDiscrete:
		first, second = square, square
	case len(random) > 1:
		first, second = square, slices.Concat(square, design{{0, 0, 2}})
	case anyDiscrete || s.samples > 2:
		first, second = twoPoints, twoPoints
	case s.samples > 0:
		first, second = twoPoints, threePoints
	}
	n := min(24, s.Shape.MostRows()-s.samples)
	for _, p.design = range []design{first, second} {
		for ; ; n-- { // the samples differ in size, so that one count cannot pass for another
			p.n = data.Times(1+s.samples, func(part int) int { return min(n+part*(n+2)/3, s.Shape.MostRows()) })
			count := 1
			for _, rows := range p.n {
				count *= combin.Binomial(max(rows, 0)+len(p.design)-1, len(p.design)-1)
			}
			if n < max(3, s.Shape.MinRows) {
				return all
			} else if count <= mostSamples {
				break
			}
		}
		all, n = append(all, p), n-2
	}
	return all
}

// random lists the columns that are drawn.
func (p population) random() []int {
	return data.Where(p.width(), func(j int) bool {
		return p.kind(j) != "weights" && (p.kind(j) != "groups" || !p.clusters)
	})
}

func (p population) width() int {
	if p.takes("features") {
		return len(p.kinds) + max(p.Shape.MinFeatures, 1)
	}
	return len(p.kinds)
}

// row gives each column a value of its kind. A third one takes the product of the two coordinates.
func (p population) row(at point) []float64 {
	x, z := slices.Repeat([]float64{1}, p.width()), []float64{at.x, at.y, at.x * at.y}
	for i, j := range p.random() {
		x[j] = z[i]
		switch kind := p.kind(j); {
		case discrete(kind):
			x[j] = max(x[j], 0)
		case kind == "probabilities":
			x[j] = 0.5 - x[j]*7/16/p.design[0].x // from 1/16 to 15/16, to be fair to worst-case bounds
		case kind == "positive" || kind == "numbers" && !p.null:
			x[j] += 5
		}
	}
	return x
}

// sample is the case whose samples hold each point so often.
func (p population) sample(counts [][]float64) data.Case {
	c := data.Case{Seed: p.seed, On: data.Degenerate}
	for part := range counts {
		for _, at := range data.Take(p.design, data.Copies(counts[part])) {
			c.X, c.Y = append(c.X, p.row(at)), append(c.Y, float64(part))
		}
	}
	if p.takes("queries") {
		c.TestX = append(c.TestX, p.row(p.design[0]))
	}
	return c
}

// inProportion is the case whose samples hold each point so many times its weight.
func (p population) inProportion(times float64) data.Case {
	counts := p.design.weights()
	floats.Scale(times, counts)
	return p.sample(slices.Repeat([][]float64{counts}, len(p.n)))
}

// answer calls the function on a sample. It is nil if that is refused, or a number is missing.
func (p population) answer(c data.Case) (answer, error) {
	c = invariant.Reordered(c, 1)
	for row, x := range c.X {
		if p.clusters {
			x[p.column("groups")] = float64(row)
		}
	}
	got, err := p.ask(c)
	if check.Decisive(err) {
		return nil, err
	} else if err != nil || slices.ContainsFunc(got, func(v value) bool { return math.IsNaN(v.number) }) {
		return nil, nil
	}
	return got, nil
}

// everySample returns the distribution of the answers. It is nil if a large sample is refused, or if samples are with
// a probability above a quarter.
func (p population) everySample() (*distribution, error) {
	weights := p.design.weights()
	limit, err := p.answer(p.inProportion(max(math.Floor(float64(min(480, p.Shape.MostRows()))/floats.Sum(weights)), 1)))
	if limit == nil {
		return nil, err
	}
	d, points := &distribution{limit: limit}, counting(len(weights))
	source, err := exact.NewPopulation(frac.Rows(data.AsRows(points), points), frac.Each(weights))
	var visit func(counts [][]float64, probability float64)
	visit = func(counts [][]float64, probability float64) {
		if len(counts) < len(p.n) {
			for sample, q := range source.Samples(p.n[len(counts)]) {
				visit(append(counts, data.Floats(sample)), probability*frac.Float(q))
			}
		} else if d.samples++; err == nil {
			var got answer
			if got, err = p.answer(p.sample(counts)); got != nil {
				d.answers, d.probabilities = append(d.answers, got), append(d.probabilities, probability)
			}
		}
	}
	if visit(nil, 1); err != nil || floats.Sum(d.probabilities) < 0.75 {
		return nil, err
	}
	return d, nil
}
