// Score runs the laws on the catalogue of faulty and sound subjects, and prints which law catches which fault.
// It exits with status 1 on a miss, a false alarm, or a check that catches nothing.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
)

func main() {
	var plan plan
	flag.IntVar(&plan.firstSeed, "first-seed", 1, "the seed to start from")
	flag.IntVar(&plan.faultSeeds, "fault-seeds", 20, "seeds on each of which every fault must be caught")
	flag.IntVar(&plan.soundSeeds, "sound-seeds", 40, "seeds on each of which every sound subject must pass")
	flag.BoolVar(&plan.verbose, "v", false, "print the findings of the first seed")
	flag.StringVar(&plan.only, "only", "", "run the subjects whose names match this `pattern`")
	flag.Parse()
	if err := plan.run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
