package main

import (
	"strings"
	"testing"
)

func TestExpandEstimators(t *testing.T) {
	for list, want := range map[string]string{
		"kfold:2..4":         "kfold:2 kfold:3 kfold:4",
		"kfold:2..9..3, 20":  "kfold:2 kfold:5 kfold:8 kfold:20",
		"kfold:5,632,7":      "kfold:5 632 7",
		"ridge:0.1,.5,1/3":   "ridge:0.1 ridge:.5 ridge:1/3",
		"632,all,kfold:2,2,": "632 loo 632plus kfold:2 ",
		"kfold:2,632plus":    "kfold:2 632plus",
	} {
		got, err := expandEstimators(strings.Split(list, ","), []string{"kfold:K", "loo", "632", "632plus"})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, error %v; want %q", list, got, err, want)
		}
	}
}
