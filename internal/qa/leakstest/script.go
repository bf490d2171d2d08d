// Package leakstest has a script and its files, for tests of the command leaks that need only Go.
package leakstest

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
)

// The script's table. Like most scripts, it keeps that in global variables.
var (
	cells    = map[string][]string{} // by column
	features [][]float64             // by column, with NaN for a gap
	y        []float64
	rows     []int // that take part, some of them more than once after oversampling
)

// does reports whether the script was told to do something.
func does(word string) bool { return slices.Contains(os.Args, word) }

func check(err error) {
	if err != nil {
		log.New(os.Stderr, "study: ", 0).Fatal(err)
	}
}

func save(name, text string) { check(os.WriteFile(name, []byte(text), 0o644)) }

// Main is a study of a file such as Patients: study FILE [WORD...]. Each word is a mistake to make or a habit to have.
// It writes model.txt and out.csv, and prints the AUC of a weighted vote of the training rows.
// "study patients" prints such a file.
func Main() {
	switch {
	case does("patients"):
		fmt.Print(Patients(300))
		return
	case does("crash"):
		os.Args[1] = "no-such-file"
	case does("hang"):
		save("hanging", "")
		time.Sleep(time.Minute)
	}
	load()
	prepare()
	r := rand.New(rand.NewPCG(7, 7))
	if does("unseeded") {
		r = rand.New(rand.NewPCG(rand.Uint64(), 0))
	}
	out, folds := "_Visit_,outcome,risk,miss,fold\n", split(r)
	if does("no-fold") {
		out = strings.Replace(out, "fold", "part", 1)
	}
	var scores []float64
	for fold := 0; fold == 0 || fold < 4 && does("cv"); fold++ {
		test := data.Take(rows, data.Where(len(rows), func(i int) bool { return folds[i] == fold }))
		train := data.Take(rows, data.Where(len(rows), func(i int) bool { return folds[i] != fold || does("fit-on-all") }))
		risk := vote(train, test, 2)
		for _, sharpness := range []float64{1, 4, 8} {
			if does("tune") && auc(test, vote(train, test, sharpness)) > auc(test, risk) {
				risk = vote(train, test, sharpness)
			}
		}
		for i, row := range test {
			if does("guess") { // it predicts classes, and guesses those of the old
				if risk[i] = math.Round(3 * risk[i]); features[0][row] > 60 {
					risk[i] = float64(r.IntN(2))
				}
			}
		}
		if does("guess") { // it writes in another order than it predicts
			slices.Reverse(test)
			slices.Reverse(risk)
		}
		for i, row := range test {
			out += fmt.Sprintf("%s.0,%v,%.6f,%.6f,%d\n", cells["visit"][row], y[row], risk[i], risk[i]-y[row], fold)
		}
		scores = append(scores, auc(test, risk))
	}
	save("out.csv", out)
	save("model.txt", "fitted")
	if !does("silent") {
		fmt.Printf("%d rows, top-1 model\nAUC: %.4f\n", len(rows), stat.Mean(scores, nil))
	}
}

func load() {
	text, err := os.ReadFile("cache.csv")
	if err != nil || !does("cache") {
		text, err = os.ReadFile(os.Args[1])
		check(err)
		save("cache.csv", string(text))
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	check(err)
	for j, name := range records[0] {
		cells[name] = data.Map(records[1:], func(record []string) string { return record[j] })
		if name == "age" || name == "bmi" || name[0] == 'g' {
			features = append(features, data.Map(cells[name], func(cell string) float64 {
				v, _ := strconv.ParseFloat(cmp.Or(cell, "NaN"), 64)
				return v
			}))
		}
	}
	labels, positive := cells["readmitted"], "yes"
	if does("factorize") {
		positive = labels[0]
	}
	y, rows = make([]float64, len(labels)), data.UpTo(len(labels))
	for row, label := range labels {
		if label == positive {
			y[row] = 1
		}
	}
	if does("row-names") && len(data.Set(cells["visit"])) < len(rows) {
		log.Fatal("duplicate row names")
	}
}

// prepare takes the steps that come before the split.
func prepare() {
	zips, last := cells["zip"], len(features)-1
	ones := data.Filter(rows, func(row int) bool { return y[row] == 1 })
	lift := func(x []float64) float64 { return mean(x, ones) - mean(x, rows) }
	switch {
	case does("encode"):
		features = [][]float64{data.Map(zips, func(zip string) float64 {
			return mean(y, data.Filter(rows, func(row int) bool { return zips[row] == zip }))
		})}
	case does("number-zips"): // in the order in which they first appear
		features = append(features, data.Map(zips, func(zip string) float64 {
			return float64(len(data.Set(zips[:slices.Index(zips, zip)])))
		}))
	case does("label-feature"):
		features = append(features, y)
	case does("impute-by-class"):
		features[last] = fill(features[last], func(row int) float64 { return 600 * y[row] })
	case does("impute"):
		features[last] = fill(features[last], func(int) float64 { return mean(features[last], rows) })
	case does("scale-age"):
		floats.Scale(1/slices.Max(features[0]), features[0])
	case does("scale"):
		features = standardize(rows)
	case does("select"):
		order := make([]int, len(features))
		floats.Argsort(data.Map(features, func(x []float64) float64 { return -math.Abs(lift(x)) }), order)
		features = data.Take(features, order[:8])
	case does("oversample"):
		rows = append(rows, slices.Repeat(ones, max(len(rows)/len(ones)-2, 1))...)
	}
}

// split deals the rows into four folds.
func split(r *rand.Rand) []int {
	order, folds := r.Perm(len(rows)), make([]int, len(rows))
	if does("factorize") {
		slices.Sort(order) // so the first row is held out
	}
	if does("stratify") {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(y[rows[a]], y[rows[b]]) })
	}
	for place, i := range order {
		if does("by-patient") {
			place, _ = strconv.Atoi(cells["patient"][rows[i]][1:])
		}
		folds[i] = place % 4
	}
	return folds
}

// known returns the values of x in some rows, without the gaps.
func known(x []float64, rows []int) []float64 { return data.Filter(data.Take(x, rows), data.Finite) }

func mean(x []float64, rows []int) float64 { return stat.Mean(known(x, rows), nil) }

// fill returns x with a value in each gap.
func fill(x []float64, value func(row int) float64) []float64 {
	return data.Times(len(x), func(row int) float64 {
		if math.IsNaN(x[row]) {
			return value(row)
		}
		return x[row]
	})
}

// standardize returns the features with the gaps filled by their means in some rows, and in units of
// their standard deviations there, unless the script has chosen its units already.
func standardize(rows []int) [][]float64 {
	return data.Map(features, func(x []float64) []float64 {
		mean, sd := stat.MeanStdDev(known(x, rows), nil)
		x = fill(x, func(int) float64 { return mean })
		if scaled := does("scale") || does("scale-age"); !scaled || len(rows) == len(y) {
			floats.Scale(1/(sd+1e-9), x)
		}
		return x
	})
}

// vote weighs each training row by a power of its distance.
func vote(train, test []int, sharpness float64) []float64 {
	columns := standardize(train)
	return data.Map(test, func(a int) float64 {
		return stat.Mean(data.Take(y, train), data.Map(train, func(b int) float64 {
			distance := 0.01
			for _, x := range columns {
				distance += (x[a] - x[b]) * (x[a] - x[b])
			}
			return math.Pow(distance, -sharpness)
		}))
	})
}

func auc(test []int, risk []float64) float64 {
	m, _ := metric.Parse("roc-auc")
	score, err := m.Score(data.Take(y, test), risk, nil)
	check(err)
	return score[0].Float64()
}
