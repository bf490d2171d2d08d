package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// maxList limits the values that one flag may expand to.
const maxList = 10_000

// expandRange turns "2..4" into 2, 3 and 4, and "10..30..10" into 10, 20 and 30. Other text stays as it is.
func expandRange(text string) ([]string, error) {
	parts := strings.Split(text, "..")
	if len(parts) == 1 {
		return parts, nil
	}
	ends, err := parseEach(parts, func(part string) (int, error) { return parseCount(part, 0, 1<<30) })
	if err != nil || len(ends) > 3 {
		return nil, fmt.Errorf("%q is not a range of whole numbers, such as 2..8 or, in steps, 10..100..10", text)
	}
	from, to, step := ends[0], ends[1], append(ends, 1)[2]
	if to < from || step == 0 {
		return nil, fmt.Errorf("the range %s does not go up", text)
	}
	if (to-from)/step >= maxList {
		return nil, fmt.Errorf("the range %s is past the limit of %d values", text, maxList)
	}
	return data.Times((to-from)/step+1, func(i int) string { return strconv.Itoa(from + i*step) }), nil
}

// expandNames spells out a list of learners or estimators, without repeats. An argument
// may be a range, and a bare number repeats the name before it: knn:1..3,5 is four learners.
// The forms are those of the package that will parse the names; they tell 632 from a bare number.
func expandNames(items, forms []string) ([]string, error) {
	var names []string
	head := ""
	for _, item := range items {
		item = strings.TrimSpace(item)
		argument := item
		if name, rest, ok := strings.Cut(item, ":"); ok {
			head, argument = name+":", rest
		} else if strings.IndexAny(item, "0123456789.") != 0 || slices.Contains(forms, item) {
			head = ""
		}
		values, err := expandRange(argument)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			if !slices.Contains(names, head+value) {
				names = append(names, head+value)
			}
		}
	}
	return names, nil
}

// expandEstimators is expandNames, with "all" for every estimator that takes no argument, but for those named.
func expandEstimators(items, forms []string, except ...string) ([]string, error) {
	plain := data.Filter(forms, func(form string) bool {
		return !strings.Contains(form, ":") && !slices.Contains(except, form)
	})
	for i := slices.Index(items, "all"); i >= 0; i = slices.Index(items, "all") {
		items = slices.Concat(items[:i], plain, items[i+1:])
	}
	return expandNames(items, forms)
}

// expandCounts spells out a list of positive numbers such as 5,10..12, in increasing order.
func expandCounts(items []string, what string) ([]int, error) {
	var counts []int
	for _, item := range items {
		values, err := expandRange(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			n, err := parseCount(value, 1, math.MaxInt32)
			if err != nil {
				return nil, fmt.Errorf("%s %w, not %q", what, err, value)
			}
			counts = append(counts, n)
		}
	}
	if len(counts) == 0 {
		return nil, fmt.Errorf("%s is missing", what)
	}
	slices.Sort(counts)
	return slices.Compact(counts), nil
}

func parseCount(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// parseEach parses every name.
func parseEach[T any](names []string, parse func(string) (T, error)) ([]T, error) {
	values := make([]T, len(names))
	for i, name := range names {
		var err error
		if values[i], err = parse(name); err != nil {
			return nil, err
		}
	}
	return values, nil
}
