package leaks

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/props/leak"
)

// batch is the least number of runs between two looks at the bet, so that the default report is the same on any machine.
const batch = 4

// noSignal runs the script on labels with no signal. If brief is set, another law has
// failed, and a design that shows nothing in its first runs gets no more.
func (a *audit) noSignal(ctx context.Context, designs []*design, brief bool) (Law, error) {
	for spare := a.controls(); a.left() > spare; {
		d := next(designs, brief)
		if d == nil {
			break
		}
		edits := make([]edit, min(max(a.Jobs, batch), a.left()-spare))
		for i := range edits {
			edits[i] = d.draw()
		}
		outcomes, err := a.all(ctx, nil, edits...)
		if err != nil {
			return Law{}, err
		}
		for _, o := range outcomes {
			a.add(d, o)
		}
	}

	law := Law{Law: leak.NoSignal, Verdict: Undecided}
	for _, d := range designs {
		law.Noise = append(law.Noise, Noise{Labels: d.name, Chance: d.Chance, Scores: append([]float64{}, d.Scores...), Refused: d.Refused, TestSize: d.testSize})
	}
	var err error
	if i := slices.IndexFunc(designs, func(d *design) bool { return d.proved }); i >= 0 {
		d := designs[i]
		if law.Reason, err = a.misread(ctx, d); err != nil || law.Reason != "" {
			return law, err
		}
		law.Verdict, law.Finding = Fail, &Finding{
			Got:  fmt.Sprintf("a mean %s of %.4g on labels with no signal", a.Metric.Name, d.Mean()),
			Want: fmt.Sprintf("no better than chance, %.4g", d.Chance),
		}
		law.Finding.diagnose("optimism", nil)
		law.trace = func(ctx context.Context) error {
			err := a.traceScore(ctx, law.Finding, designs[0], d)
			// A way of scoring depends on no one column, and a script's null has room for a squared correlation.
			if kind := law.Finding.Kind; a.Metric.Name != "r2" && (kind == "optimism" || kind == "label-feature" || kind == "fitting") {
				law.Finding.Cause += d.Caveat()
			}
			return err
		}
		return law, nil
	}
	// A real score far from all the others shows that the script reads its labels.
	if d := designs[0]; len(d.Scores) >= 3 && (d.resembles(a.real.value) || d.Suspect()) {
		if law.Reason, err = a.misread(ctx, d); err != nil || law.Reason != "" {
			return law, err
		}
	}
	bound, remark := 0.0, ""
	for _, d := range designs {
		if law.Reason = a.doubt(d); law.Reason != "" {
			return law, nil
		}
		if bound = max(bound, d.Bound()); d.Least() > 0 {
			remark = fmt.Sprintf("The scores do beat chance, by %.2g on average, which is too little to prove a leak. "+
				"If a test set is larger than assumed, say so with --test-size; --predictions finds small leaks exactly.", d.Gain(d.Mean()))
		}
	}
	law.Verdict, law.Bound, law.Reason = Pass, &bound, remark
	return law, nil
}

// add records the outcome of a run on d's labels.
func (a *audit) add(d *design, o outcome) {
	if o.err != nil {
		d.refusal, o.value = o.err, math.NaN()
	} else {
		a.step = min(a.step, o.step)
	}
	rounding := a.step / 2
	if a.Metric.Max == 1 {
		rounding = min(rounding, 0.05) // R prints a perfect score as 1
	}
	d.Add(o.value, rounding)
	d.proved = d.proved || d.Proved()
}

// next chooses the design to run: one on which the bet is winning, or else the one with the fewest runs.
// It returns nil once a leak is proved, or no design needs more.
func next(designs []*design, brief bool) (choice *design) {
	runs := func(d *design) int { return len(d.Scores) + d.Refused }
	rank := func(d *design) float64 {
		if runs(d) == 0 {
			return math.Inf(1)
		}
		if d.Evidence() > 0 {
			return d.Evidence() / float64(runs(d))
		}
		return -float64(runs(d))
	}
	for _, d := range designs {
		switch {
		case d.proved:
			return nil
		case d.Settled(), d.Refused >= 5 && d.Refused > 2*len(d.Scores), brief && len(d.Scores) >= 4 && d.Evidence() < 0:
		case choice == nil || rank(d) > rank(choice):
			choice = d
		}
	}
	return choice
}

// doubt says why d's scores, which prove no leak, make no pass either. It is empty if they do.
func (a *audit) doubt(d *design) string {
	name, guess := a.Metric.Name, 0.0 // what guessing evenly scores, where that is known
	switch name {
	case "roc-auc":
		guess = 0.5
	case "accuracy", "balanced-accuracy":
		guess = 1 / float64(len(a.file.classes))
	}
	const hint = "is the number in the line %.200q that metric? --pattern says where the score is"
	switch mean := d.Mean(); {
	case d.Refused > len(d.Scores):
		return fmt.Sprintf("the script gave no score in %d of %d runs on labels with no signal: %v", d.Refused, d.Refused+len(d.Scores), d.refusal)
	case len(d.Scores) < 3:
		return errBudget.Error()
	case d.Suspect():
		return fmt.Sprintf("the mean %s on labels with no signal is %.4g where chance is %.4g, but the runs do not prove a leak. "+
			"Give more --runs, or the real share of a test set with --test-size", name, mean, d.Chance)
	case d.Bound() >= d.Room():
		return "the scores on labels with no signal vary too much to bound the optimism; --runs gives more"
	case mean < 0.6*guess && guess > 0:
		return fmt.Sprintf("the mean %s on labels with no signal is %.4g, far below a guess; "+hint, name, mean, a.real.line)
	case d.name == "shuffled" && !d.resembles(a.real.value) && d.Gain(mean)-d.Gain(a.real.value) > d.Room()/4 && a.Metric.Takes != metric.Numbers:
		return fmt.Sprintf("the %s is better on labels with no signal than on the real ones; "+hint, name, a.real.line)
	}
	return ""
}
