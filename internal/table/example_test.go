package table_test

import (
	"fmt"
	"log"

	"github.com/fitcheck/fitcheck/internal/table"
)

// The file has a title, row names, semicolons and decimal commas.
func ExampleOpen() {
	t, err := table.Open("../../docs/examples/export.csv", table.Spec{Label: "y", Weight: "patients"})
	if err != nil {
		log.Fatal(err)
	}
	data, err := t.Floats()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.X, data.Y, data.Classes, data.Weights)
	// Output: [[0.5] [0.5] [1.25] [1.25]] [0 1 0 1] [no yes] [8 2 3 7]
}
