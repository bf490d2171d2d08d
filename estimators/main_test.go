package estimators_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain fixes rapid's defaults. Flags on the command line still override them.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "150", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
