package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// writeJSON writes v indented, with every character escaped that a terminal would not show.
func writeJSON(w io.Writer, v any) error {
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	var b strings.Builder
	for _, r := range string(text) {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	_, err = fmt.Fprintln(w, b.String())
	return err
}

// An object is a JSON object that keeps its keys in order. It leaves out the members whose value is an empty string,
// a nil slice or a nil pointer. Only a plain nil is written as null. A *big.Rat is written as a string, such as "3/8".
type object []member

type member struct {
	key   string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	var members []string
	for _, m := range o {
		key, _ := json.Marshal(m.key) // a string cannot fail
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		if m.value == nil || string(value) != `""` && string(value) != "null" {
			members = append(members, fmt.Sprintf("%s:%s", key, value))
		}
	}
	return fmt.Appendf(nil, "{%s}", strings.Join(members, ",")), nil
}

// objects returns f of each value, or nil if there are none.
func objects[T any](values []T, f func(T) object) (list []object) {
	for _, v := range values {
		list = append(list, f(v))
	}
	return list
}
