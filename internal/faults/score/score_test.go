package main

import (
	"strings"
	"testing"
)

func TestCatalogue(t *testing.T) {
	for name, plan := range map[string]plan{"faults": {faultSeeds: 1}, "sound": {soundSeeds: 1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			if err := plan.run(t.Context(), &out); err != nil {
				t.Errorf("%v:\n%s", err, &out)
			}
		})
	}
}
