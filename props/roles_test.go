package props

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
)

// The manual's table has a row for each role that an adapter can declare, with its arguments, claims and options.
func TestManualListsEveryRoleAndClaim(t *testing.T) {
	_, table, _ := strings.Cut(fileText(t, "../docs/audit.md"),
		"| Role | Takes | Returns | Claims | Options |\n|---|---|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	code := func(cell string) []string {
		return data.Map(regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1),
			func(m []string) string { return m[1] })
	}
	var got, want [][]string
	for _, line := range strings.Split(table, "\n") {
		cells := strings.Split(line, "|")
		got = append(got, slices.Concat(code(cells[1]), []string{strings.TrimSpace(cells[2])}, code(cells[4]),
			code(cells[5])))
	}
	for _, role := range roles {
		fields := reflect.ValueOf(role) // each role has a type of its own
		each := func(list, field string) []string {
			items := fields.FieldByName(list)
			return data.Times(items.Len(), func(i int) string { return items.Index(i).FieldByName(field).String() })
		}
		if name, _ := role.Describe(); name != RoleShortcut && name != Oracle().Role {
			want = append(want, slices.Concat([]string{string(name), strings.Join(each("Arguments", "Name"), ", ")},
				data.Filter(each("Claims", "Form"), func(form string) bool { return form != "" }),
				fields.FieldByName("Options").Interface().([]string)))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/audit.md (-code, +manual):\n%s", diff)
	}
}

func TestManualSaysWhatEachMetricIsGiven(t *testing.T) {
	given := map[metric.Kind]string{
		metric.Numbers: "numbers | numbers", metric.Classes: "classes | classes", metric.Binary: "0 or 1 | 0 or 1",
		metric.Scores: "0 or 1 | scores", metric.Probabilities: "0 or 1 | the probability",
	}
	manual := fileText(t, "../docs/audit.md")
	for _, name := range metric.Names() {
		m, err := metric.Parse(strings.Replace(name, ":B", ":10", 1))
		row := regexp.MustCompile("(?m)^\\|[^|]*`" + name + "`[^|]*" + regexp.QuoteMeta("| "+given[m.Takes]))
		if err != nil || !row.MatchString(manual) {
			t.Errorf("docs/audit.md has no row that gives %s %q (%v)", name, given[m.Takes], err)
		}
	}
}

func TestEquivalentClaimsGetTheSameInputs(t *testing.T) {
	laws, _ := Pick("exact-minimum")
	draws := func(claim string) []Case {
		inputs := laws[0].Inputs(Learner("", claim, nil).Accepting(Shape{MaxFeatures: 1}))
		return data.Times(len(inputs), func(i int) Case { return inputs[i].Example(i) })
	}
	for _, claim := range []string{"polynomial:1", "ridge:0"} {
		if diff := cmp.Diff(draws("least-squares"), draws(claim)); diff != "" || len(draws(claim)) == 0 {
			t.Errorf("%s:\n%s", claim, diff)
		}
	}
}

func TestSeedsShareNoData(t *testing.T) {
	seen := map[string]bool{}
	inputs := Laws()[0].Inputs(Learner("", "least-squares", nil))
	for seed := range 300 {
		seen[inputs[0].Example(seed).String()] = true
	}
	if len(seen) < 300 {
		t.Errorf("300 seeds gave %d cases", len(seen))
	}
}
