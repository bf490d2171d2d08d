package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// choose finds the columns of the Spec, and respells their names as the header has them.
func (t *Table) choose() (err error) {
	if t.NoHeader && t.Label == DefaultLabel {
		t.Label = t.Header[len(t.Header)-1]
	}
	t.byName = map[string][]int{}
	for i, name := range t.Header {
		if key := strings.ToLower(name); key != "" {
			t.byName[key] = append(t.byName[key], i)
		}
	}
	roles := make([]string, len(t.Header))
	take := func(name *string, role, flag string) int { // it keeps the first error
		i, problem := t.Find(*name, flag)
		if problem == nil && roles[i] != "" {
			problem = fmt.Errorf("column %s is chosen twice, as %s and as %s", quote(*name), roles[i], role)
		}
		*name, roles[i], err = t.Header[i], role, cmp.Or(err, problem)
		return i
	}
	t.label = take(&t.Label, "the label", "--label")
	if t.Weight != "" {
		t.weight = take(&t.Weight, "the weight", "--weight")
	}
	if t.Group != "" {
		t.group = take(&t.Group, "the group", "--group")
	}
	if len(t.Features) > 0 && len(t.Ignore) > 0 {
		return cmp.Or(err, errors.New("--ignore has no effect beside --features; give one of them"))
	}
	for _, name := range t.Ignore {
		take(&name, "one to ignore", "--ignore")
	}
	if t.Features = slices.Clone(t.Features); t.Features == nil {
		free := data.Where(len(roles), func(j int) bool { return t.Header[j] != "" && roles[j] == "" })
		t.Features = t.defaultFeatures(free)
	}
	for j := range t.Features {
		t.features = append(t.features, take(&t.Features[j], "a feature", "--features"))
	}
	return err
}

// Find is the index of the column called name; an error advises to choose with flag.
// Letter case matters only between two names that differ in nothing else.
func (t *Table) Find(name, flag string) (int, error) {
	name = strings.TrimSpace(name)
	alike := t.byName[strings.ToLower(name)]
	if same := data.Filter(alike, func(i int) bool { return t.Header[i] == name }); len(same) > 0 {
		alike = same
	}
	switch len(alike) {
	case 0:
		return 0, fmt.Errorf("no column is named %s; the header has %s. Choose with %s", quote(name), list(t.Header), flag)
	case 1:
		return alike[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d are both named %s; rename one", alike[0]+1, alike[1]+1, quote(name))
}

// list quotes the first few names.
func list(names []string) string {
	const most = 12
	quoted := data.Map(names[:min(most, len(names))], quote)
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
