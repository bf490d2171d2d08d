package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// choose finds the columns of the Spec, and respells their names as the header has them.
func (t *Table) choose() error {
	if t.NoHeader && t.Label == DefaultLabel {
		t.Label = t.Header[len(t.Header)-1]
	}
	t.byName = map[string][]int{}
	for i, name := range t.Header {
		if name != "" {
			key := strings.ToLower(name)
			t.byName[key] = append(t.byName[key], i)
		}
	}
	roles := make([]string, len(t.Header))
	take := func(name *string, role, flag string) (int, error) {
		i, err := t.Find(*name, flag)
		if err != nil {
			return 0, err
		}
		if roles[i] != "" {
			return 0, fmt.Errorf("column %s is chosen twice, as %s and as %s", quote(*name), roles[i], role)
		}
		*name, roles[i] = t.Header[i], role
		return i, nil
	}

	var err error
	t.weight, t.group = -1, -1
	if t.label, err = take(&t.Label, "the label", "--label"); err != nil {
		return err
	}
	if t.Weight != "" {
		if t.weight, err = take(&t.Weight, "the weight", "--weight"); err != nil {
			return err
		}
	}
	if t.Group != "" {
		if t.group, err = take(&t.Group, "the group", "--group"); err != nil {
			return err
		}
	}
	if len(t.Features) > 0 && len(t.Ignore) > 0 {
		return errors.New("--ignore has no effect beside --features; give one of them")
	}
	for _, name := range t.Ignore {
		if _, err := take(&name, "one to ignore", "--ignore"); err != nil {
			return err
		}
	}
	t.Features = slices.Clone(t.Features)
	if t.Features == nil {
		var free []int
		for j, name := range t.Header {
			if name != "" && roles[j] == "" {
				free = append(free, j)
			}
		}
		t.Features = t.defaultFeatures(free)
	}
	t.features = make([]int, len(t.Features))
	for j := range t.Features {
		if t.features[j], err = take(&t.Features[j], "a feature", "--features"); err != nil {
			return err
		}
	}
	return nil
}

// Find is the index of the column called name; an error advises to choose with flag.
// Letter case matters only between two names that differ in nothing else.
func (t *Table) Find(name, flag string) (int, error) {
	name = strings.TrimSpace(name)
	alike := t.byName[strings.ToLower(name)]
	if same := slices.DeleteFunc(slices.Clone(alike), func(i int) bool { return t.Header[i] != name }); len(same) > 0 {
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
	var quoted []string
	for _, name := range names[:min(most, len(names))] {
		quoted = append(quoted, quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
