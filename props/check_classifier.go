package props

import (
	"fmt"
	"slices"
)

// classify fits the subject and predicts the test rows.
func classify(s Subject, c Case) ([]float64, error) {
	if !classifiable(s, c) {
		return nil, ErrSkip
	}
	_, predictions, err := predictAfter(s.Func.(Fit), c)
	return predictions, err
}

func exactDecision(s Subject, c Case) ([]string, error) {
	got, err := classify(s, c)
	if err != nil {
		return nil, err
	}
	allowed, err := rulings(s, c)
	if err != nil {
		return nil, err
	}
	var matched []string
	var first error
	for _, r := range allowed {
		if err := r.judge(c, got); err == nil {
			matched = append(matched, r.convention)
		} else if first == nil {
			first = err
		}
	}
	if matched == nil {
		return nil, first
	}
	if allowed[0].open {
		return nil, ErrSkip
	}
	return matched, nil
}

func (r ruling) judge(c Case, got []float64) error {
	for i, x := range c.TestX {
		if !r.allows(x, got[i]) {
			return &Finding{
				Got:   fmt.Sprintf("class %s at x = %s", show(got[i]), showAll(x)),
				Want:  "a class in " + showAll(r.right(x)),
				Cause: "the rule decides otherwise, however ties are broken",
			}
		}
	}
	return nil
}

func knownClasses(s Subject, c Case) error {
	got, err := classify(s, c)
	if err != nil {
		return err
	}
	classes := distinct(c.Y)
	for _, class := range got {
		if !slices.Contains(classes, class) {
			return &Finding{Got: "class " + show(class), Want: "a class in " + showAll(classes), Cause: "the prediction is no label of the sample; is a coding such as 0/1 assumed?"}
		}
	}
	return nil
}
