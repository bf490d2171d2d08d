package fuzz_test

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/fuzz"
	"github.com/fitcheck/fitcheck/internal/builtin"
	"github.com/fitcheck/fitcheck/internal/qa/faults"
	"github.com/fitcheck/fitcheck/props"
)

// inRoles returns the built-in subjects, and from the catalogue those for the laws that they leave out.
func inRoles(roles ...props.Role) []props.Subject {
	subjects := builtin.Subjects()
	for _, law := range props.Laws() {
		for _, entry := range faults.Sound() {
			if slices.Contains(roles, entry.Role) && law.AppliesTo(entry.Subject) &&
				!slices.ContainsFunc(subjects, law.AppliesTo) {
				subjects = append(subjects, entry.Subject)
			}
		}
	}
	return slices.DeleteFunc(subjects, func(s props.Subject) bool { return !slices.Contains(roles, s.Role) })
}

// target also counts the cases on which each law held, and fails if the corpus left one with none.
func target(f *testing.F, roles ...props.Role) {
	laws, held := props.Laws(), map[string]bool{}
	for i, law := range laws {
		laws[i].Check = func(s props.Subject, c props.Case) ([]string, error) {
			conventions, err := law.Check(s, c)
			held[law.Name] = held[law.Name] || err == nil
			return conventions, err
		}
	}
	subjects := inRoles(roles...)
	fuzz.Laws(f, laws, subjects...)
	if flag.Lookup("test.fuzz").Value.String() != "" || strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		return // the cases ran in other processes, or only some were asked for
	}
	for _, law := range laws {
		if slices.ContainsFunc(subjects, law.AppliesTo) && !held[law.Name] {
			panic("the corpus never reaches " + law.Name) // f takes no failure once it has run
		}
	}
}

func FuzzLearners(f *testing.F)  { target(f, props.RoleLearner, props.RoleFamily) }
func FuzzShortcuts(f *testing.F) { target(f, props.RoleShortcut) }
func FuzzLeaks(f *testing.F)     { target(f, props.RolePipeline, props.RoleWorkflow) }
func FuzzFunctions(f *testing.F) { target(f, props.RoleFunction) }
func FuzzOracle(f *testing.F)    { target(f, props.Oracle().Role) }

func FuzzEstimates(f *testing.F) {
	target(f, props.RoleScorer, props.RoleEstimator, props.RoleSplitter, props.RoleInterval, props.RoleDecomposition)
}

func FuzzMetrics(f *testing.F) {
	target(f, props.RoleMetric, props.RoleSampleInterval, props.RoleConformal, props.RoleComparison)
}

func FuzzRidge(f *testing.F) {
	fuzz.Target(f, props.Learner("ridge", "ridge:2", estimators.Ridge(2).Fit))
}

// FuzzWrongClaim must fail, so it runs only as the child of TestCorpusFindsAFault.
func FuzzWrongClaim(f *testing.F) {
	if os.Getenv("FITCHECK_CHILD") == "" {
		f.Skip("run by TestCorpusFindsAFault")
	}
	fuzz.Target(f, props.Learner("ridge", "least-squares", estimators.Ridge(2).Fit))
}

func TestCorpusFindsAFault(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run", "^FuzzWrongClaim$")
	cmd.Env = []string{"FITCHECK_CHILD=1"}
	if out, err := cmd.Output(); err == nil || !strings.Contains(string(out), "FAIL ridge: exact-minimum") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

// A fit with a penalty breaks the laws on values, and keeps the rest.
func FuzzKnownFindings(f *testing.F) {
	config := props.Config{Expect: []string{"ridge/exact-minimum", "ridge/exact-prediction", "ridge/repeated-rows"}}
	fuzz.With(f, config, props.Learner("ridge", "least-squares", estimators.Ridge(2).Fit))
}
