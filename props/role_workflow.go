package props

import "reflect"

// RoleWorkflow is the role of a [Workflow].
const RoleWorkflow Role = "workflow"

// WorkflowFunc returns the error, or the metric, that a study would report.
type WorkflowFunc = func(X [][]float64, y []float64) (float64, error)

// Workflow is a whole study: it returns the error that it would report.
func Workflow(name string, loss Loss, study WorkflowFunc) Subject {
	return Subject{Name: name, Role: RoleWorkflow, Loss: loss, Func: study}
}

var workflowRole = role{
	name:      RoleWorkflow,
	signature: reflect.TypeFor[WorkflowFunc](),
	arguments: []string{"X", "y"},
	returns:   []string{"the reported error"},
	options:   []string{"loss", "metric"},
}
