package report_test

import (
	"fmt"

	"github.com/fitcheck/fitcheck/internal/report"
)

func ExampleSafe() {
	fmt.Println(report.Safe("größe\x1b[2J\n"))
	// Output: größe\x1b[2J\n
}
