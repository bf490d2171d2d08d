package report

import (
	"math/big"
	"slices"
)

// A Coverage is the probability that an interval from M independent rows holds the true error rate.
type Coverage struct {
	Interval              string
	M                     int
	Level, Rate, Coverage *big.Rat
}

// Coverages is the report of "fitcheck coverage".
func Coverages(all []*Coverage) *Report {
	out := &Report{csv: table{{"interval", "level", "m", "rate", "coverage", "exact"}}}
	rows := table{out.csv[0][:5]}
	decimals := slices.ContainsFunc(all, func(c *Coverage) bool { return !short(c.Coverage) })
	results := objects(all, func(c *Coverage) object {
		coverage, remark := exactly("", c.Coverage), ""
		if c.Coverage.Cmp(c.Level) < 0 {
			remark = "below the level"
		}
		rows.add(c.Interval, plain(c.Level), c.M, plain(c.Rate), out.cell(coverage, decimals), remark)
		out.csv.add(c.Interval, plain(c.Level), c.M, plain(c.Rate), coverage.csv)
		return object{{"interval", c.Interval}, {"level", c.Level}, {"m", c.M}, {"rate", c.Rate}, {"coverage", c.Coverage}}
	})
	out.addTable(rows)
	out.json = object{{"results", results}}
	return out
}
