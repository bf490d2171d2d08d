package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
)

func simulatedRow(name string, refused estimators.Figure, figures ...figure) Row {
	row := Row{Name: name, Figures: figures}
	if f := simulated("refused", refused); f.value > 0 {
		row.extra, row.refusal = Figures{f}, f.text
	}
	return row
}

// SetSimulated fills in the study from a simulation of the named estimators.
func (s *Study) SetSimulated(r *estimators.Simulated, loss estimators.Loss, names []string) {
	s.Row = simulatedRow("simulation", r.Refused,
		simulated("apparent", r.Apparent), simulated("risk", r.Risk), simulated("optimism", r.Optimism))
	if r.Refusal != nil {
		reason := strings.TrimPrefix(r.Refusal.Error(), s.Learner+": ")
		s.Notes = append(s.Notes, fmt.Sprintf("at n = %d, one refusal was: %s", s.N, reason))
	}
	if loss.HigherIsBetter() {
		s.Notes = append(s.Notes,
			fmt.Sprintf("optimism is the apparent %s minus the true one, which JSON and CSV call risk.", loss))
	}
	if loss == estimators.Squared {
		s.Figures = append(s.Figures,
			simulated("noise", r.Noise), simulated("bias2", r.Bias2), simulated("variance", r.Variance))
	}
	for _, at := range r.Inputs {
		s.inputs = append(s.inputs, input{data.Map(at.X, func(v float64) string { return fmt.Sprint(v) }), Figures{
			simulated("probability", estimators.Figure{Value: at.Probability}),
			simulated("mean_label", estimators.Figure{Value: at.MeanLabel}), simulated("mean_prediction", at.MeanPrediction),
			simulated("noise", at.Noise), simulated("bias2", at.Bias2), simulated("variance", at.Variance),
		}})
	}
	// The least mse means little if it leaves out many samples that the learner can fit.
	best := r.Best
	if len(best) == 1 && r.Estimates[best[0]].Refused.Value > r.Refused.Value+0.1 {
		best = nil
	}
	for k, e := range r.Estimates {
		row := simulatedRow(names[k], e.Refused,
			simulated("mean", e.Mean), simulated("bias", e.Bias), simulated("variance", e.Variance), simulated("mse", e.MSE))
		if !math.IsNaN(e.Coverage.Value) {
			row.Figures = append(row.Figures, simulated("coverage", e.Coverage))
		}
		if len(names) > 1 {
			row.extra, row.best = append(row.extra, simulated("excess_mse", e.Excess)), slices.Equal(best, []int{k})
		}
		s.Estimators = append(s.Estimators, row)
	}
	if len(names) > 1 && len(best) > 0 {
		test := ", by a paired test on the same samples (1% level)."
		if len(best) > 1 {
			test = "; a paired test on the same samples (1% level) cannot tell which."
		}
		least := strings.Join(data.Take(names, best), " or ")
		s.verdict = []string{fmt.Sprintf("%s at n = %d: %s has the least mse%s", s.Learner, s.N, least, test)}
	}
}

// SetSimulated fills in the selection from a simulation.
func (s *Selection) SetSimulated(r *estimators.Simulated, learners []estimators.Learner) {
	s.Row = simulatedRow("", r.Refused,
		simulated("score", r.Apparent), simulated("risk", r.Risk), simulated("optimism", r.Optimism))
	for i, learner := range learners {
		s.chosen = append(s.chosen, simulated(learner.Name(), r.Chosen[i]))
	}
}
