package props

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
)

// claims gives, for each role with a closed list of claims, the least value of
// the number after a claim's colon, or 0 if it takes none.
var claims = map[Role]map[string]int{
	RoleFamily: {"polynomial": 0, "nested": 0},
	RoleEstimator: {
		"apparent": 0, "holdout": 1, "kfold": 2, "loo": 0,
		"optimism-bootstrap": 0, "loo-bootstrap": 0, "632": 0, "632plus": 0,
	},
	RoleSplitter: {"kfold": 2, "holdout": 1, "stratified-kfold": 2, "bootstrap": 0, "forward": 1, "group-kfold": 2},
	RoleInterval: {"wald": 0, "wilson": 0, "clopper-pearson": 0},
}

// maxClaimed bounds the number in a claim, as cases must have about that many rows or columns.
const maxClaimed = 1000

// kind is the claim up to its colon.
func (s Subject) kind() string {
	kind, _, _ := strings.Cut(s.Claim, ":")
	return kind
}

// number is the whole number after the claim's colon, or −1 if there is none.
func (s Subject) number() int {
	_, text, _ := strings.Cut(s.Claim, ":")
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

// learnerLoss is the loss that a learner's claim implies, or empty if the claim is unknown.
func learnerLoss(claim string) Loss {
	learner, err := exact.ParseLearner(claim)
	switch {
	case claim == "classifier", err == nil && learner.Loss == exact.ZeroOne:
		return ZeroOne
	case claim == "regressor", err == nil:
		return Squared
	}
	return ""
}

// Validate reports why s cannot be audited, if it cannot.
func (s Subject) Validate() error {
	if f := reflect.ValueOf(s.Func); s.Role != RoleOracle && (!f.IsValid() || f.IsZero()) {
		return fmt.Errorf("%s has no function", s.Name)
	}
	if err := s.Shape.validate(); err != nil {
		return err
	}
	if known, ok := claims[s.Role]; ok {
		switch least, ok := known[s.kind()]; {
		case !ok || least == 0 && s.Claim != s.kind():
			return fmt.Errorf("unknown %s claim %q: want one of %s", s.Role, s.Claim, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case least > 0 && s.number() < least:
			return fmt.Errorf("claim %q needs a whole number of at least %d, as in %s:5", s.Claim, least, s.kind())
		}
	}
	switch {
	case s.Role == RoleLearner && s.Loss == "":
		_, err := exact.ParseLearner(s.Claim)
		return fmt.Errorf("%w; or claim regressor or classifier", err)
	case s.number() > maxClaimed && s.kind() != "ridge":
		return fmt.Errorf("claim %q is past the limit of %d: audit the same code with a smaller number", s.Claim, maxClaimed)
	case s.Role == RoleSplitter || s.Role == RoleInterval || s.Role == RoleOracle:
	case s.Loss != Squared && s.Loss != ZeroOne:
		return fmt.Errorf("unknown loss %q: want %s or %s", s.Loss, Squared, ZeroOne)
	}
	return nil
}
