package props

import "reflect"

// RolePipeline is the role of a [Pipeline].
const RolePipeline Role = "pipeline"

// PipelineFunc returns predictions for the test rows.
type PipelineFunc = func(X [][]float64, y []float64, train, test []int) ([]float64, error)

// Pipeline prepares features, fits on the train rows and predicts the test rows.
// It sees all rows, and so can leak.
func Pipeline(name string, loss Loss, predict PipelineFunc) Subject {
	return Subject{Name: name, Role: RolePipeline, Loss: loss, Func: predict}
}

var pipelineRole = role{
	name:      RolePipeline,
	signature: reflect.TypeFor[PipelineFunc](),
	arguments: []string{"X", "y", "train", "test"},
	options:   []string{"loss"},
}
