package remotetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

type subject struct {
	role, claim, loss string
	answer            func(request) reply
}

func regressor(answer func(request) reply) subject {
	return subject{"learner", "baseline-regressor", "", answer}
}

func workflow(answer func(request) reply) subject {
	return subject{"workflow", "", "zero-one", answer}
}

var shapes = map[string]reply{"narrow": {"min_rows": 3, "max_features": 1}}

var subjects = map[string]subject{
	"mean": {"learner", "polynomial:0", "", func(r request) reply {
		fmt.Print("chatter")
		return r.keep(stat.Mean(r.floats(1), nil))
	}},
	"apparent": {"estimator", "apparent", "squared", func(r request) reply { return number(apparent(r)) }},
	"doubled":  {"estimator", "apparent", "squared", func(r request) reply { return number(2 * apparent(r)) }},
	"halves":   {"splitter", "holdout:1", "", func(request) reply { return values([]float64{0.5}, []float64{1}) }},
	"typo":     {"learner", "least-square", "", nil},

	"smallest": {"learner", "baseline-classifier", "", func(r request) reply { return r.keep(slices.Min(r.floats(1))) }},
	"first":    {"learner", "baseline-classifier", "", func(r request) reply { return r.keep(r.floats(1)[0]) }},
	"stranger": {"learner", "baseline-classifier", "", func(r request) reply { return r.keep(7) }},
	"picky": {"learner", "baseline-classifier", "", func(r request) reply {
		if y := r.floats(1); slices.Min(y) < slices.Max(y) {
			return r.keep(slices.Min(y))
		}
		return refuse("one class")
	}},
	"narrow": regressor(func(r request) reply { return r.keep(0) }),
	"random": regressor(func(r request) reply { return r.keep(rand.Float64()) }),
	"echo": regressor(func(r request) reply {
		models[r.Model] = func(int) []float64 { return r.floats(1) }
		return values()
	}),
	"vandal": regressor(func(r request) reply {
		X := r.floats(0)
		X[len(X)-1] = 9
		return reply{"op": "refuse", "reason": "too late", "changed": reply{"0": encode(X)}}
	}),

	"models": workflow(func(request) reply { return number(float64(len(models))) }),
	"seed":   workflow(func(request) reply { return number(float64(seed)) }),
	"pair":   workflow(func(request) reply { return values([]float64{1, 2}) }),
	"text":   workflow(func(request) reply { return reply{"op": "invalid", "reason": "returned str"} }),
	"refuse": workflow(func(request) reply { return refuse("no \x1b[31m<b>]]>") }),
	"stray":  workflow(func(request) reply { return reply{"op": "hello"} }),
	"crash": workflow(func(request) reply {
		fmt.Fprintln(os.Stderr, strings.Repeat("early words\n", 1000)+"last words")
		os.Exit(3)
		return nil
	}),
	"garbage": workflow(func(request) reply {
		fmt.Println("\n@fitcheck {oops")
		return nil
	}),
	"flood": workflow(func(request) reply {
		fmt.Print("\n@fitcheck ")
		for chunk := strings.Repeat("x", 1<<20); ; {
			fmt.Print(chunk)
		}
	}),
	// The child inherits standard error, and holds the file open for as long as it lives.
	"hang": workflow(func(request) reply {
		if path := os.Getenv("REMOTETEST_FIFO"); path != "" {
			child := exec.Command("sleep", "600")
			child.Stdout, child.Stderr = must(os.OpenFile(path, os.O_WRONLY, 0)), os.Stderr
			must(0, child.Start())
			fmt.Fprint(child.Stdout, "!")
		}
		time.Sleep(time.Hour)
		return nil
	}),
}

// apparent fits the probe on all rows and returns its mean squared error on them.
func apparent(r request) float64 {
	X, y := r.Args[1], r.floats(2)
	send(reply{"op": "fit", "model": 1, "X": X, "y": encode(y)})
	send(reply{"op": "predict", "model": 1, "X": X})
	var answer struct{ Values [][]byte }
	must(0, requests.Decode(&answer))
	if len(answer.Values) == 0 {
		return math.NaN()
	}
	residuals := decode(answer.Values[0])
	floats.Sub(residuals, y)
	return floats.Dot(residuals, residuals) / float64(len(y))
}
