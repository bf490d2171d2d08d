package estimators

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Histogram predicts the commonest class among the rows with the same features.
// Features never seen are a tie between all classes.
func Histogram() Learner {
	return Learner{name: "histogram", loss: ZeroOne, rule: ruleFunc(func(_ job, s sample) (model, error) {
		t, of := newSites(s.X)
		votes := grid(len(t.points), len(s.classes))
		for i, site := range of {
			votes[site][s.class(i)]++
		}
		return eachRow(func(x []float64) float64 {
			if site, ok := t.number[string(siteKey(nil, x))]; ok {
				return s.classes[floats.MaxIdx(votes[site])]
			}
			return s.classes[0]
		}), nil
	})}
}

// KNN predicts the commonest class among the k nearest rows, by Euclidean
// distance. Every row as near as the k-th votes, and all do if there are fewer than k.
func KNN(k int) Learner {
	return Learner{name: fmt.Sprintf("knn:%d", k), loss: ZeroOne, err: atLeast(1, k, "the number of neighbours"),
		rule: ruleFunc(func(_ job, s sample) (model, error) {
			s.X, s.y = cloneRows(s.X), slices.Clone(s.y)
			return eachRow(func(x []float64) float64 {
				distances, votes := make([]float64, len(s.X)), make([]float64, len(s.classes))
				for i, row := range s.X {
					for c, v := range row {
						distances[i] += (v - x[c]) * (v - x[c])
					}
				}
				reach := slices.Sorted(slices.Values(distances))[min(k, len(s.X))-1]
				for i, d := range distances {
					if d <= reach {
						votes[s.class(i)]++
					}
				}
				return s.classes[floats.MaxIdx(votes)]
			}), nil
		})}
}
