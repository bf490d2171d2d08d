//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// workloads are the arguments of fitcheck exact, by the names that baseline.py takes.
var workloads = map[string]string{
	"no-signal":      "no-signal:2 --learner best-predictor",
	"no-signal:1000": "no-signal:1000 --learner best-predictor",
	"histogram":      "histogram.csv --weight w --learner histogram",
	"line":           "line.csv --learner polynomial:1",
}

func workloadFile(name string) (string, error) {
	folder := os.Getenv("FITCHECK_WORKLOADS")
	if folder == "" {
		return "", errors.New("FITCHECK_WORKLOADS does not name the folder of baseline.py")
	}
	return filepath.Join(folder, name), nil
}

func baseline(workload string) func() (figure, error) {
	return sync.OnceValues(func() (figure, error) {
		script, err := workloadFile("baseline.py")
		if err != nil {
			return figure{}, err
		}
		return best(func() error {
			_, err := execute(python(), script, workload, "30")
			return err
		})
	})
}

func (b *bench) exact(workload, flags string) func() (figure, error) {
	return func() (_ figure, err error) {
		args := strings.Fields("exact " + workloads[workload] + " --format json " + flags)
		if strings.HasSuffix(args[1], ".csv") {
			if args[1], err = workloadFile(args[1]); err != nil {
				return figure{}, err
			}
		}
		elapsed, _, err := b.command(args...)
		return elapsed, err
	}
}

func (b *bench) exactRows() []row {
	const (
		enumerate  = "-n 30 --method multisets"
		same       = "baseline.py"
		yardstick  = "baseline.py histogram 30"
		bootstraps = "-n 10 --estimator optimism-bootstrap --estimator loo-bootstrap --estimator 632 --estimator 632plus"
	)
	histogram, limit := baseline("histogram"), fixed(figure{seconds: 10})
	return []row{
		{"exact multisets no-signal n=30", b.exact("no-signal", enumerate), baseline("no-signal"), same, 30},
		{"exact multisets histogram n=30", b.exact("histogram", enumerate), histogram, same, 30},
		{"exact multisets line n=30", b.exact("line", enumerate), baseline("line"), same, 15},
		{"exact reach no-signal:2 n=20000", b.exact("no-signal", "-n 20000"), histogram, yardstick, 1},
		{"exact reach no-signal:1000 n=200", b.exact("no-signal:1000", "-n 200"), histogram, yardstick, 1},
		{"exact reach histogram n=2000", b.exact("histogram", "-n 2000"), histogram, yardstick, 1},
		{"exact reach histogram with loo n=500", b.exact("histogram", "-n 500 --estimator loo"), histogram, yardstick, 1},
		{"exact reach line n=200", b.exact("line", "-n 200"), histogram, yardstick, 1},
		{"exact bootstraps no-signal n=10", b.exact("no-signal", bootstraps), limit, "the limit", 1},
		{"exact bootstraps histogram n=10", b.exact("histogram", bootstraps), limit, "the limit", 1},
		{"exact bootstraps line n=10", b.exact("line", bootstraps), limit, "the limit", 1},
	}
}
