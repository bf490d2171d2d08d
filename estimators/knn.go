package estimators

import (
	"fmt"
	"math"
	"slices"
)

// KNN predicts the commonest class among the k nearest rows, by Euclidean
// distance. Every row as near as the k-th votes, and all do if there are fewer than k.
func KNN(k int) Learner {
	return Learner{name: fmt.Sprintf("knn:%d", k), loss: ZeroOne, rule: voting{min(k, math.MaxInt32)}, err: atLeast(1, k, "the number of neighbours")}
}

// Histogram predicts the commonest class among the rows with the same features.
// Features never seen are a tie between all classes.
func Histogram() Learner {
	return Learner{name: "histogram", loss: ZeroOne, rule: voting{}}
}

// voting lets the k nearest rows vote or, if k is 0, those at distance 0.
// One tree serves every fold and resample, each of which only counts the rows anew.
type voting struct{ k int }

// queryRows is how many searches are worth a task.
const queryRows = 128

func (r voting) fit(_ job, s sample) (model, error) {
	e := r.electorate(s)
	t := e.tally(nil)
	return func(j job, X [][]float64) ([]float64, error) { return e.predict(j, t, e.queries(X)) }, nil
}

// queries are the distinct rows of some X, in a good order to search in.
type queries struct {
	points [][]float64
	of     []int       // each row's place among the points
	lists  []shortlist // nil, or one for each point
}

func (e *electorate) queries(X [][]float64) queries {
	if e.tree == nil {
		return queries{points: X, of: upTo(len(X))}
	}
	distinct, of := newSites(X)
	order, place := e.tree.byLeaf(distinct.points), make([]int, len(distinct.points))
	for k, i := range order {
		place[i] = k
	}
	return queries{points: pick(distinct.points, order), of: pick(place, of)}
}

// predict votes at each query, from its shortlist if it has one that suffices.
func (e *electorate) predict(j job, t tally, q queries) ([]float64, error) {
	out := make([]float64, len(q.points))
	err := j.chunks(len(out), queryRows, func(lo, hi int) {
		p := e.poll(t, e.k)
		for i := lo; i < hi; i++ {
			ok := false
			if q.lists != nil {
				out[i], ok = p.vote(q.points[i], q.lists[i])
			}
			if !ok {
				out[i], _ = p.vote(q.points[i], p.shortlist(q.points[i]))
			}
		}
	})
	return pick(out, q.of), err
}

func (r voting) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	return withClosedForm(j, s, folds, r.leaveOneOut, r.recount)
}

func (r voting) recount(j job, s sample, folds [][]int) ([]float64, error) {
	e, predicted := r.electorate(s), make([][]float64, len(folds))
	err := j.each(len(folds), false, func(j job, f int) (err error) {
		counts := slices.Repeat([]int{1}, len(s.y))
		for _, i := range folds[f] {
			counts[i] = 0
		}
		predicted[f], err = e.predict(j, e.tally(counts), e.queries(pick(s.X, folds[f])))
		return err
	})
	return slices.Concat(predicted...), err
}

// leaveOneOut searches once at each site, for k+1 rows.
func (r voting) leaveOneOut(j job, s sample) ([]float64, error) {
	e := r.electorate(s)
	t, byCell, inputs := e.tally(nil), make([]float64, len(e.cells)), make([][]float64, len(e.first)-1)
	for i, c := range e.cellOf {
		inputs[e.cells[c].site] = s.X[i]
	}
	err := j.chunks(len(inputs), queryRows, func(lo, hi int) {
		p := e.poll(t, r.k+1)
		for site := lo; site < hi; site++ {
			list := p.shortlist(inputs[site])
			for p.absent = e.first[site]; p.absent < e.first[site+1]; p.absent++ {
				byCell[p.absent], _ = p.vote(inputs[site], list)
			}
		}
	})
	return pick(byCell, e.cellOf), err
}

// shortlistBudget is the most neighbours kept for all queries together: 256 MB.
const shortlistBudget = 1 << 24

// reweigh searches once around each query, so far out that a resample seldom needs
// another search.
func (r voting) reweigh(j job, s sample, X [][]float64) (reweighed, job, error) {
	e := r.electorate(s)
	t, q := e.tally(nil), e.queries(X)
	q.lists = make([]shortlist, len(q.points))
	depth, room := r.k+4*int(math.Sqrt(float64(r.k)))+3, shortlistBudget/len(q.lists)
	err := j.part(0.5).chunks(len(q.lists), queryRows, func(lo, hi int) {
		p := e.poll(t, depth)
		for i := lo; i < hi && min(depth, len(e.points)) <= room; i++ {
			if list := p.shortlist(q.points[i]); len(list.found) <= room {
				list.found = slices.Clone(list.found)
				q.lists[i] = list
			}
		}
	})
	return func(j job, counts []int) ([]float64, error) {
		return e.predict(job{ctx: j.ctx}, e.tally(counts), q)
	}, j.part(0.5), err
}
