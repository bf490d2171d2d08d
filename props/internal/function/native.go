package function

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
)

// native is a function written in Go. Its arguments have the types that it asks for.
type native call.Function

// Adapt makes any Go function callable on the arrays and settings of an invocation. It takes a []float64 or a []int
// for each vector, a [][]float64 for each matrix, and then the settings. It returns numbers and []float64s, and
// perhaps an error last.
func Adapt(declared string, f any) any {
	v := reflect.ValueOf(f)
	if _, ready := f.(call.Function); ready || v.Kind() != reflect.Func || v.IsNil() {
		return f
	}
	t := v.Type()
	return native(func(in call.Invocation) (answer call.Answer, err error) {
		var args []any
		for i, a := range in.Arrays {
			switch {
			case a.Matrix != nil:
				args = append(args, a.Matrix)
			case a.Type == "label" && i < t.NumIn() && t.In(i).String() == "[]int":
				args = append(args, data.Map(a.Vector, func(code float64) int { return int(code) }))
			default:
				args = append(args, a.Vector)
			}
		}
		for j, setting := range in.Settings {
			args = append(args, setting.Values[in.Choices[j]])
		}
		wrong := func(i int) bool { return args[i] == nil || !reflect.TypeOf(args[i]).AssignableTo(t.In(i)) }
		if t.NumIn() != len(args) || t.IsVariadic() || data.Any(len(args), wrong) {
			return answer, mismatch(declared, t, args)
		}
		for _, result := range v.Call(data.Map(args, reflect.ValueOf)) {
			switch r := result.Interface().(type) {
			case float64:
				answer.Numbers = append(answer.Numbers, r)
			case int:
				answer.Numbers = append(answer.Numbers, float64(r))
			case []float64:
				answer.Numbers = append(answer.Numbers, r...)
			case error, nil:
				err, _ = r.(error)
			default:
				return answer, call.Fault(fmt.Sprintf("it returns a %T, and a result must be a float64 or a []float64", r))
			}
		}
		return answer, err
	})
}

var wordForType = map[string]string{"[]float64": "numbers", "[]int": "classes", "[][]float64": "features"}

// mismatch says what would make the arguments fit a function of the type t. It keeps the declared results, and each
// declared argument of the right type.
func mismatch(declared string, t reflect.Type, args []any) error {
	d, _ := parse(declared) // no law runs unless it parses
	given := data.Map(args, func(a any) string { return fmt.Sprintf("%T", a) })
	var fitting []string
	for i, typ := range data.Times(t.NumIn(), t.In) {
		word := wordForType[typ.String()]
		if word == "" {
			break
		} else if i < len(d.in) && given[i] == typ.String() {
			word = d.in[i]
		}
		fitting = append(fitting, word)
	}
	text := fmt.Sprintf("it is a %s, but its declaration and settings call it with (%s)", t, strings.Join(given, ", "))
	if fitting != nil && !slices.Equal(fitting, d.in) {
		text += fmt.Sprintf(". A declaration that fits its data is %q", join(fitting, d.out))
	}
	if len(fitting) < t.NumIn() {
		text += `. Each argument after the data needs a setting of its type, as in WithSetting("level", 0.95)`
	}
	return call.Fault(text)
}
