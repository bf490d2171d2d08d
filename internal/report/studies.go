package report

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Studies is the result of "fitcheck exact" or of "fitcheck simulate".
type Studies struct {
	Setting
	Samples    int          // of a simulation, or 0
	Seed       uint64       // likewise
	Interval   string       // whose coverage the studies give, if any
	Level      *big.Rat     // of that interval, or nil
	Studies    []*Study     // by learner, then by n
	Selections []*Selection // by n
}

// A studyWriter fills in the report of some studies. Its CSV has a row for each figure.
type studyWriter struct {
	Report
	Studies
	studies, estimates, inputs, joint, distributions, winners grid
	verdicts                                                  []string
}

// Report lays the studies out.
func (r Studies) Report() *Report {
	w := studyWriter{Studies: r}
	head, members := r.Population.describe("population"), object{{"population", r.Population}, {"loss", r.Loss}}
	head.addLoss(r.Loss)
	detail := "exact"
	if r.Samples > 0 {
		head.add("samples", fmt.Sprintf("%d, from the seed %d", r.Samples, r.Seed))
		w.notes.Add("Each figure is followed by its Monte Carlo standard error. Four times the --samples would halve that.")
		members, detail = append(members, member{"samples", r.Samples}, member{"seed", r.Seed}), "stderr"
	}
	w.addTable(head)
	w.notes.Add(r.Notes...)
	w.csv.add("learner", "n", "method", "figure", "at", "value", detail)
	w.json = slices.Concat(members, object{
		{"interval", r.Interval}, {"level", r.Level}, {"results", objects(r.Studies, w.study)},
		{"winners", objects(r.Selections, w.selection)}, {"notes", r.Notes},
	})
	w.addGrid(w.studies, "method")
	w.addGrid(w.estimates, "estimator")
	w.addGrid(w.inputs, "x")
	w.addGrid(w.joint)
	w.addGrid(w.distributions, "estimator")
	w.addGrid(w.winners, "validation")
	w.addLines(w.verdicts...)
	for _, note := range r.Notes {
		w.csv.add("", "", "", "note", "", "", note)
	}
	return &w.Report
}

// Each of the methods below adds a part of the result to the text and the CSV, and returns it as JSON.

func (w *studyWriter) study(s *Study) object {
	notes := slices.Concat(s.Notes, s.OutOfReach)
	for _, note := range notes {
		w.notes.Add(s.Learner + ": " + note)
	}
	w.noteRefusal(s.Row, fmt.Sprintf("%s refuses a sample of %d", s.Learner, s.N),
		"its figures are conditional on a sample that it accepts.")
	w.studies.add(s, s.Figures, "", s.Name)
	w.verdicts = append(w.verdicts, s.verdict...)
	figures := w.figures(s, "", "", s.Figures, s.extra)
	estimates := data.Map(s.Estimators, func(e Row) member { return member{e.Name, w.estimator(s, e)} })
	inputs := objects(s.inputs, func(at input) object {
		x := strings.Join(at.x, " ")
		w.inputs.add(s, at.figures, "", x)
		return append(object{{"x", at.x}}, w.figures(s, "per_x.", "x="+x, at.figures)...)
	})
	joint := w.points(s, &w.joint, "joint.", s.joint)
	for _, note := range notes {
		w.csv.add(s.Learner, s.N, s.Name, "note", "", "", note)
	}
	return slices.Concat(object{{"learner", s.Learner}, {"n", s.N}, {"method", s.Name}}, figures,
		object{{"estimators", object(estimates)}, {"per_x", inputs}, {"joint", joint}, {"notes", s.Notes}})
}

func (w *studyWriter) estimator(s *Study, e Row) object {
	if !math.IsNaN(e.Figures.Value("coverage")) {
		level, _ := w.Level.Float64()
		w.notes.Add(fmt.Sprintf("coverage is how often the %.6g%% %s interval, made from the held-out errors, "+
			"holds the true value for the model fitted on the whole sample.", 100*level, w.Interval))
	}
	shown, remark := e.Figures, ""
	if e.outOfReach != "" {
		shown, remark = shown[:2], "<- variance and mse are out of reach"
	} else if e.best {
		remark = "<- least mse"
	}
	if e.refusal != "" {
		remark = strings.TrimSpace(remark + " <- undefined with probability " + e.refusal)
		w.notes.Add("An estimator's figures leave out the samples on which refusals leave it undefined.")
	}
	w.estimates.add(s, shown, remark, e.Name)
	members := w.figures(s, e.Name+".", "", e.Figures, e.extra)
	if w.Samples > 0 && len(s.Estimators) > 1 {
		members = append(members, member{"best", e.best})
	}
	return append(members, member{"out_of_reach", e.outOfReach},
		member{"distribution", w.points(s, &w.distributions, e.Name+".distribution.", e.points, e.Name)})
}

func (w *studyWriter) selection(s *Selection) object {
	at := fmt.Sprint("validation=", s.M)
	figures := w.figures(&Study{N: s.N}, "winner.", at, s.Figures, s.extra)
	shares := data.Map(s.chosen, func(f figure) string {
		w.csv.add(f.name, s.N, "", "winner.chosen", at, f.csv)
		return f.name + " " + w.cell(f, s.chosen.needDecimals())
	})
	w.notes.Add("The winner is the learner with the best score on the validation rows. The first listed wins a tie.")
	w.noteRefusal(s.Row, fmt.Sprintf("At n = %d some learner refuses the sample", s.N),
		"the winner's figures are conditional on a sample that all accept.")
	w.winners.add(&s.Study, s.Figures, "chosen: "+strings.Join(shares, ", "), fmt.Sprint(s.M))
	return slices.Concat(object{{"n", s.N}, {"validation", s.M}}, figures, object{{"chosen", s.chosen.members()}})
}

// points adds a distribution. Each point has a value, a risk and a probability.
func (w *studyWriter) points(s *Study, g *grid, prefix string, points []Figures, about ...string) []object {
	return objects(points, func(p Figures) object {
		g.add(s, p, "", about...)
		w.figures(s, prefix, fmt.Sprintf("%s=%s risk=%s", p[0].name, p[0].csv[1], p[1].csv[1]), p[2:])
		return p.members()
	})
}

// figures adds to the CSV only.
func (w *studyWriter) figures(s *Study, prefix, at string, lists ...Figures) object {
	all := slices.Concat(lists...)
	for _, f := range all {
		w.csv.add(s.Learner, s.N, s.Name, prefix+f.name, at, f.csv)
	}
	return all.members()
}

// noteRefusal says how often an event makes the row's figures undefined, if it ever does.
func (r *Report) noteRefusal(row Row, event, consequence string) {
	if row.refusal == "1" {
		r.notes.Add(event + " on every sample.")
	} else if row.refusal != "" {
		r.notes.Add(event + " with probability " + row.refusal + "; " + consequence)
	}
}

// A grid is a text table whose rows each have a learner, a size and some figures.
type grid []gridRow

type gridRow struct {
	study   *Study
	about   []string
	figures Figures
	remark  string
}

func (g *grid) add(s *Study, figures Figures, remark string, about ...string) {
	*g = append(*g, gridRow{s, about, figures, remark})
}

// addGrid shows decimals in all rows of one n if any has a long fraction, so that they can be compared.
func (w *studyWriter) addGrid(g grid, about ...string) {
	if g == nil {
		return
	}
	decimals := map[int]bool{}
	var headings []string
	for _, row := range g {
		if row.figures.needDecimals() {
			decimals[row.study.N] = true
		}
		for _, f := range row.figures[min(len(headings), len(row.figures)):] {
			if f.name == "risk" && w.Loss.HigherIsBetter() {
				f.name = "true"
			}
			headings = append(headings, f.name)
		}
	}
	var t table
	t.add("learner", "n", about, headings)
	for _, row := range g {
		cells := make([]string, len(headings))
		for i, f := range row.figures {
			cells[i] = w.cell(f, decimals[row.study.N])
		}
		t.add(row.study.Learner, row.study.N, row.about, cells, row.remark)
	}
	w.addTable(t)
}
