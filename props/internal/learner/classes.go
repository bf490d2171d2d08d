package learner

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/learner/classify"
	"github.com/fitcheck/fitcheck/props/internal/learner/linear"
)

var exactDecision = law{
	Name:      "exact-decision",
	Statement: "Away from ties, a classifier predicts the class that its rule gives in exact arithmetic.",
	Assumptions: "Any rule for ties and either covariance divisor is accepted. " +
		"A singular covariance allows any class, unless a constant or copied feature is its only cause.",
	Applies:  func(s *subject) bool { return s.rule != nil },
	Kinds:    claimedKinds,
	AnyTable: true,
	Check: func(s *subject, c data.Case) error {
		readings, err := s.readings(c)
		if err != nil {
			return err
		}
		got, err := s.predict(c, likeliestClass)
		if err != nil {
			return err
		}
		return s.agree(readings, func(r classify.Reading) error {
			return amongClasses(got, c, r.Allowed, "the rule decides otherwise, however ties are broken")
		})
	},
}

// readings skips a sample that the rule does not take, before the subject can refuse it.
func (s *subject) readings(c data.Case) ([]classify.Reading, error) {
	if data.Levels(c.Y) < 2 {
		return nil, check.ErrSkip
	}
	return s.rule(c, s.Tolerance)
}

// agree notes the conventions under which judge finds nothing. If there is none, it returns the miss under the first.
func (s *subject) agree(readings []classify.Reading, judge func(classify.Reading) error) error {
	if readings[0].Open {
		return check.ErrSkip
	}
	for _, r := range readings {
		if judge(r) == nil {
			s.Conventions = append(s.Conventions, r.Convention)
		}
	}
	if s.Conventions == nil {
		return judge(readings[0])
	}
	return nil
}

func amongClasses(got []float64, c data.Case, allowed func(x []float64) []float64, cause string) error {
	for i, x := range c.TestX {
		if classes := allowed(x); !slices.Contains(classes, got[i]) {
			want := "class " + strings.Join(data.Map(classes, data.Show), " or ")
			return check.Broken(fmt.Sprintf("class %s for new row %d", data.Show(got[i]), i), want, cause)
		}
	}
	return nil
}

var knownClasses = law{
	Name:        "known-classes",
	Statement:   "A classifier predicts labels of its sample, however the classes are coded.",
	Assumptions: "The sample holds every class, and at least two.",
	Applies:     func(s *subject) bool { return s.Classes() && s.rule == nil && !s.Probabilities },
	Kinds:       claimedKinds,
	Cases:       60,
	AnyTable:    true,
	Check: func(s *subject, c data.Case) error {
		got, err := s.predict(c, nil)
		if err != nil {
			return err
		}
		classes := func([]float64) []float64 { return data.Distinct(c.Y) }
		return amongClasses(got, c, classes, "the prediction is no label of the sample")
	},
}

var probabilitiesAddUp = law{
	Name:        "probabilities-add-up",
	Statement:   "A model gives each row one probability for each class of its sample, and they add up to 1.",
	Assumptions: "The sample has at least two classes.",
	Applies:     func(s *subject) bool { return s.Probabilities },
	Kinds:       claimedKinds,
	Cases:       60,
	AnyTable:    true,
	Check: func(s *subject, c data.Case) error {
		rows, err := s.fitProbabilities(c)(c.TestX)
		for i, p := range rows {
			if sum := floats.Sum(p); max(math.Abs(sum-1), -floats.Min(p)) > s.Tolerance.Margin(1e-6) {
				return &check.Finding{
					Got: fmt.Sprintf("the probabilities %s for new row %d", data.ShowAll(p), i), Want: "a sum of 1, and none below 0",
					Miss: check.Distance(sum, 1), Cause: "the probabilities are not normalised",
				}
			}
		}
		return err
	},
}

var bayesProbabilities = law{
	Name:        "bayes-probabilities",
	Statement:   "The probabilities of LDA and QDA are those of Bayes' rule, under one covariance divisor throughout.",
	Assumptions: "Every covariance is regular, unless a constant or copied feature is the only cause.",
	Applies:     func(s *subject) bool { return s.bayes && s.Probabilities },
	Kinds:       claimedKinds,
	Cases:       60,
	AnyTable:    true,
	Check: func(s *subject, c data.Case) error {
		readings, err := s.readings(c)
		if err != nil || readings[0].Open {
			return cmp.Or(err, check.ErrSkip)
		}
		got, err := s.fitProbabilities(c)(c.TestX)
		if err != nil {
			return err
		}
		return s.agree(readings, func(r classify.Reading) error {
			for i, x := range c.TestX {
				want := r.Posterior(x)
				if gap := floats.Distance(got[i], want, math.Inf(1)); gap > 100*s.Tolerance.Margin(1e-7) {
					return &check.Finding{
						Got:  fmt.Sprintf("the probabilities %.6g for new row %d", got[i], i),
						Want: fmt.Sprintf("%.6g (%s)", want, r.Convention),
						Miss: fmt.Sprintf("%.2g", gap), Cause: "the probabilities are not those of Bayes' rule, under either divisor",
					}
				}
			}
			return nil
		})
	},
}

var logisticMinimum = law{
	Name:        "logistic-minimum",
	Statement:   "A logistic fit minimises Σ log loss + L·‖slopes‖², with a free intercept.",
	Assumptions: "There are two classes, and the inputs that occur in both span the space, so there is one minimum.",
	Applies:     func(s *subject) bool { return s.logistic != nil },
	Kinds:       claimedKinds,
	Cases:       60,
	Check: func(s *subject, c data.Case) error {
		if len(c.Y) == 0 || !linear.Inseparable(c) {
			return check.ErrSkip
		}
		rows, err := s.fitProbabilities(c)(slices.Concat(c.X, c.TestX))
		if err != nil {
			return err
		}
		return linear.Logistic(c, data.Column(rows, 1), frac.Float(s.logistic)/float64(max(c.Repeat, 1)), s.Tolerance)
	},
}
