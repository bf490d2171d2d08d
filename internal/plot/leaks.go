package plot

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fitcheck/fitcheck/internal/scriptaudit"
)

// Leaks draws the scores of a watched script with their intervals. From a printed score it draws the scores on each
// kind of labels with no signal, beside chance and the score on the real labels.
func Leaks(r *scriptaudit.Result) Figure {
	var row []panel
	for _, s := range r.Scores {
		if s.Value == nil {
			continue
		}
		k := slices.IndexFunc(row, func(p panel) bool { return p.yLabel == s.Metric })
		if k < 0 {
			k, row = len(row), append(row, panel{yLabel: s.Metric, axis: axis{label: "line"}})
		}
		row[k].add("score", *s.Value, s.Interval...)
		row[k].axis.names = append(row[k].axis.names, fmt.Sprint(s.Line, " ", s.Status))
	}
	for _, noise := range r.Laws[0].Noise {
		if len(noise.Scores) == 0 {
			continue
		}
		p := panel{title: "Labels " + noise.Labels, yLabel: r.Metric, axis: axis{label: "run"}}
		for run, score := range noise.Scores {
			p.add("no signal", score)
			p.axis.names = append(p.axis.names, fmt.Sprint(run+1))
		}
		p.add("chance", noise.Chance).level = true
		p.add("real labels", r.Score).level = true
		row = append(row, p)
	}
	return Figure{"Scores on " + filepath.Base(r.File), [][]panel{row}}
}
