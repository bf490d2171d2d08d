package remote

import (
	"fmt"
	"math"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// probe stands for the law's model during one call. The exported fields go to the adapter.
type probe struct {
	Kind          string     `json:"kind"`
	Loss          props.Loss `json:"loss"`   // tells a classifier from a regressor
	Fitted        bool       `json:"fitted"` // as model 0
	Classes       []float64  `json:"classes,omitempty"`
	Probabilities bool       `json:"probabilities,omitempty"`

	rule     props.Fit
	models   map[int]props.Predict
	refitted bool // a fitted probe was fitted again
}

// newProbe stands for the model among a call's arguments: a learning rule, or else a fitted model.
func newProbe(s call.Signature, model any, args []any) *probe {
	p := &probe{Kind: "probe", Loss: props.Squared, Probabilities: s.Probabilities, models: map[int]props.Predict{}}
	labels := args[s.Index(call.Labels)].([]float64)
	p.rule, _ = model.(props.Fit)
	if p.models[0], p.Fitted = model.(props.Predict); p.Fitted {
		// A scorer's model predicts the first feature, which may hold classes that y lacks.
		labels = append(data.Column(args[s.Index(call.Features)].([][]float64), 0), labels...)
	}
	if s.Probabilities {
		labels = []float64{0, 1}
	}
	if s.Classes {
		p.Loss, p.Classes = props.ZeroOne, data.Distinct(labels)
	}
	return p
}

// fit gets no reply, so a failure waits for the model's first use.
func (p *probe) fit(m *message) {
	if p.Fitted {
		p.models[m.Model], p.refitted = p.models[0], true
		return
	}
	model, err := p.rule(m.X.rows(), m.Y.unpack())
	if err != nil {
		model = func([][]float64) ([]float64, error) { return nil, err }
	}
	p.models[m.Model] = model
}

func (p *probe) predict(m *message) message {
	model := p.models[m.Model]
	if model == nil {
		return message{Op: "refuse", Reason: fmt.Sprintf("model %d has not been fitted in this call", m.Model)}
	}
	y, err := model(m.X.rows())
	if err != nil {
		return message{Op: "refuse", Reason: err.Error()}
	}
	for i := 0; p.Probabilities && !m.Probabilities && i < len(y); i++ {
		y[i] = math.Round(y[i]) // the likelier class
	}
	return message{Op: "return", Values: []floats{pack(y)}}
}
