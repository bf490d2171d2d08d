package remote

import (
	"fmt"

	"github.com/fitcheck/fitcheck/props"
)

// probe stands for the law's model during one call. The exported fields go to the adapter.
type probe struct {
	Kind   string     `json:"kind"`
	Loss   props.Loss `json:"loss"`
	Fitted bool       `json:"fitted"` // as model 0

	rule   props.Fit
	models map[int]props.Predict
}

func newProbe(loss props.Loss, rule props.Fit) *probe {
	return &probe{Kind: "probe", Loss: loss, rule: rule, models: map[int]props.Predict{}}
}

// fit gets no reply, so a failure waits for the model's first use.
func (p *probe) fit(m *message) {
	model, err := p.rule(m.X.rows(), m.Y.unpack())
	if err != nil {
		model = func([][]float64) ([]float64, error) { return nil, err }
	}
	p.models[m.Model] = model
}

func (p *probe) predict(m *message) message {
	model, ok := p.models[m.Model]
	if !ok {
		return message{Op: "refuse", Reason: fmt.Sprintf("model %d has not been fitted in this call", m.Model)}
	}
	y, err := model(m.X.rows())
	if err != nil {
		return message{Op: "refuse", Reason: err.Error()}
	}
	return message{Op: "return", Values: []floats{pack(floats{}, y)}}
}
