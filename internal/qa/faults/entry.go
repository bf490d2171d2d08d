package faults

import (
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/props"
)

// Entry is a subject with what an audit must say of it.
type Entry struct {
	props.Subject
	Verdicts []props.Verdict // any of these is right

	// The rest is for faults.
	Kind  string // a class of mistakes with a common cause
	Wrong string // what is wrong, in one line
	Cause string // if set, a phrase of a finding's cause, or of the reason for an undecided verdict
	On    string // if set, the mildest kind of input that the fault is found on
}

// The kinds of mistake.
const (
	leakage      = "leakage"
	badSplit     = "bad split"
	leastSquares = "least squares"
	bootstrap    = "bootstrap"
	aggregation  = "aggregation"
	intervals    = "intervals"
	decision     = "LDA, QDA, kNN" // and the other classifiers
	state        = "state"
	numberTypes  = "number types"
	metrics      = "metrics"
	weights      = "weights"
	probability  = "probabilities"
	significance = "p-values"
)

// An option adds to what a subject declares, or to what an audit must say of it.
type option func(e *Entry)

func weighted(e *Entry)        { e.Weights = true }
func byGroup(e *Entry)         { e.Groups = true }
func byTime(e *Entry)          { e.Time = true }
func drawsAfresh(e *Entry)     { e.Shuffled = true }
func ofProbabilities(e *Entry) { e.Probabilities = true }
func twoClasses(e *Entry)      { e.Shape.MaxClasses = 2 }

func onOrdinary(e *Entry)   { e.On = props.Ordinary }
func onDegenerate(e *Entry) { e.On = props.Degenerate }
func onExtreme(e *Entry)    { e.On = props.Extreme }

// undecided is for a fault that gives no wrong answer to show.
func undecided(e *Entry) { e.Verdicts[0] = props.Undecided }

// orUndecided is for a sound subject that the laws may be unable to follow.
func orUndecided(e *Entry) { e.Verdicts = append(e.Verdicts, props.Undecided) }

func says(cause string) option           { return func(e *Entry) { e.Cause = cause } }
func gap(rows int) option                { return func(e *Entry) { e.Gap = rows } }
func accepting(shape props.Shape) option { return func(e *Entry) { e.Shape = shape } }

// digits declares a precision. A fault with this option is added twice: it is sound with the declaration, and
// faulty without it.
func digits(n int) option { return func(e *Entry) { e.Digits = n } }

type catalogue struct{ faulty, sound []Entry }

// entries returns the two functions that add subjects of a role, each written as an F. The function adapt gives an F
// the signature that the subject declares. A claim ends in the loss or the metric where the role takes one, as
// "kfold:5 by rmse" and "by squared" do. The common options apply to every subject.
func entries[F any](c *catalogue, role props.Role, adapt func(f F, s props.Subject) any, common ...option) (
	sound func(name, claim string, f F, options ...option),
	fault func(name, claim, kind, wrong string, f F, options ...option),
) {
	entry := func(name, claim string, f F, verdict props.Verdict, options []option) Entry {
		claim, measure, _ := strings.Cut(claim, "by ")
		e := Entry{Verdicts: []props.Verdict{verdict}}
		e.Name, e.Role, e.Claim, e.Metric = name, role, strings.TrimSpace(claim), measure
		if slices.Contains([]string{"squared", "absolute", "zero-one"}, measure) {
			e.Loss, e.Metric = props.Loss(measure), ""
		}
		for _, apply := range slices.Concat(common, options) {
			apply(&e)
		}
		e.Func = adapt(f, e.Subject)
		return e
	}
	sound = func(name, claim string, f F, options ...option) {
		c.sound = append(c.sound, entry(name, claim, f, props.Pass, options))
	}
	return sound, func(name, claim, kind, wrong string, f F, options ...option) {
		e := entry(name, claim, f, props.Fail, options)
		if e.Digits > 0 {
			sound(name+"-declared", claim, f, append(options, says(""))...) // a pass has no cause
		}
		e.Kind, e.Wrong, e.Digits = kind, wrong, 0
		c.faulty = append(c.faulty, e)
	}
}
