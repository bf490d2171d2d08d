package table

import (
	"fmt"
	"slices"
	"strings"
)

// choose finds the columns of the Spec, and respells their names as the header has them.
func (t *Table) choose() error {
	byName := map[string][]int{}
	for i, name := range t.header {
		if name != "" {
			key := strings.ToLower(name)
			byName[key] = append(byName[key], i)
		}
	}
	roles := make([]string, len(t.header))
	take := func(name *string, role, flag string) (int, error) {
		i, err := t.find(*name, byName, flag)
		if err != nil {
			return 0, err
		}
		if roles[i] != "" {
			return 0, fmt.Errorf("column %s is chosen twice, as %s and as %s", quote(*name), roles[i], role)
		}
		*name, roles[i] = t.header[i], role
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
	for _, name := range t.Ignore {
		if _, err := take(&name, "one to ignore", "--ignore"); err != nil {
			return err
		}
	}
	t.Features = slices.Clone(t.Features)
	if t.Features == nil {
		t.Features = []string{}
		for i, name := range t.header {
			if name != "" && roles[i] == "" {
				t.Features = append(t.Features, name)
			}
		}
		t.noteUnnamed()
	}
	t.features = make([]int, len(t.Features))
	for j := range t.Features {
		if t.features[j], err = take(&t.Features[j], "a feature", "--features"); err != nil {
			return err
		}
	}
	return nil
}

// find is the index of the column called name. Letter case matters only between two that differ in nothing else.
func (t *Table) find(name string, byName map[string][]int, flag string) (int, error) {
	name = strings.TrimSpace(name)
	alike := byName[strings.ToLower(name)]
	if same := slices.DeleteFunc(slices.Clone(alike), func(i int) bool { return t.header[i] != name }); len(same) > 0 {
		alike = same
	}
	switch len(alike) {
	case 0:
		return 0, fmt.Errorf("no column is named %s; the header has %s. Choose with %s", quote(name), list(t.header), flag)
	case 1:
		return alike[0], nil
	}
	return 0, fmt.Errorf("columns %d and %d are both named %s; rename one", alike[0]+1, alike[1]+1, quote(name))
}

// noteUnnamed notes the first column, row names apart, that has values and no name.
func (t *Table) noteUnnamed() {
	if !slices.Contains(t.header[1:], "") {
		return
	}
	var cells []string
	for _, r := range t.rows {
		cells, _, _ = split(r.text, t.sep, cells[:0])
		for i := 1; i < min(len(cells), len(t.header)); i++ {
			if t.header[i] == "" && cells[i] != "" {
				t.note("columns without a name are not read, such as column %d", i+1)
				return
			}
		}
	}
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
