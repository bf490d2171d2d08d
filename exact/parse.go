package exact

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// maxCount limits the whole numbers in names.
const maxCount = 1_000_000_000

// A named is a row in a table of learners or estimators. The argument of build is the text after the colon.
type named[T any] struct {
	syntax string
	build  func(argument string) (T, error)
}

// bare builds a name that takes no argument.
func bare[T any](value T) func(string) (T, error) {
	return func(string) (T, error) { return value, nil }
}

// counted builds a name whose argument is a whole number, such as knn:3.
func counted[T any](least, most int, build func(int) T) func(string) (T, error) {
	return func(argument string) (none T, err error) {
		k, err := strconv.Atoi(argument)
		if err != nil || k < least || k > most {
			return none, fmt.Errorf("want a whole number from %d to %d, not %.20q", least, most, argument)
		}
		return build(k), nil
	}
}

func parseName[T any](kind string, table []named[T], name string) (none T, err error) {
	head, argument, colon := strings.Cut(name, ":")
	for _, row := range table {
		prefix, _, takes := strings.Cut(row.syntax, ":")
		prefix, optional := strings.CutSuffix(prefix, "[")
		if head != prefix {
			continue
		}
		if colon != takes && !optional || colon && argument == "" {
			return none, fmt.Errorf("%s %.40q: write it as %s", kind, name, row.syntax)
		}
		value, err := row.build(argument)
		if err != nil {
			return none, fmt.Errorf("%s %.40q: %w", kind, name, err)
		}
		return value, nil
	}
	return none, fmt.Errorf("unknown %s %.40q; choose from %s", kind, name, strings.Join(syntaxes(table), ", "))
}

func syntaxes[T any](table []named[T]) []string {
	return arith.Map(table, func(row named[T]) string { return row.syntax })
}

// maxDigits limits both the length and the decimal exponent of a number in text. Every float64 fits.
const maxDigits = 1000

var numberSyntax = regexp.MustCompile(`^(?:([+-]?\d+)/(\d+)|[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?)$`)

// ParseNumber reads a decimal, such as -0.1 or 2e-3, or a fraction, such as 1/3, without rounding.
// The length of the text and its exponent are each limited to 1,000.
func ParseNumber(text string) (*big.Rat, error) {
	if len(text) > maxDigits {
		return nil, fmt.Errorf("the number %.20q... is longer than the limit of %d characters", text, maxDigits)
	}
	parts := numberSyntax.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	if parts[1] != "" { // Rat.SetString would read 010/3 as octal
		num, _ := new(big.Int).SetString(parts[1], 10)
		den, _ := new(big.Int).SetString(parts[2], 10)
		if den.Sign() == 0 {
			return nil, fmt.Errorf("%q divides by zero", text)
		}
		return new(big.Rat).SetFrac(num, den), nil
	}
	if parts[3] != "" {
		if e, err := strconv.Atoi(parts[3]); err != nil || e < -maxDigits || e > maxDigits {
			return nil, fmt.Errorf("the exponent of %q is past the limit of ±%d", text, maxDigits)
		}
	}
	r, _ := new(big.Rat).SetString(text)
	return r, nil
}

// unless returns an error with the given text, unless ok.
func unless(ok bool, text string) error {
	if ok {
		return nil
	}
	return errors.New(text)
}
