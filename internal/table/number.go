package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
)

var (
	errNotNumber = errors.New("is not a number")
	errRange     = errors.New("is past the limit on a number's size")
	errExtreme   = fmt.Errorf("%w, 1e-308 to 1.8e308", errRange)
	errLarge     = fmt.Errorf("%w, ±%g; change the column's unit", errRange, maxFloat)
	errLong      = fmt.Errorf("is past the limit of %d characters for a number", maxDigits)
)

// parseFloat reads a finite number in decimal notation, with a point.
func parseFloat(s string) (float64, error) {
	if len(s) > maxDigits {
		return 0, errLong
	}
	v, err := strconv.ParseFloat(s, 64)
	switch size := math.Abs(v); {
	case errors.Is(err, strconv.ErrRange):
		return 0, errExtreme
	case err != nil, !(size <= math.MaxFloat64), isGoSyntax(s):
		return 0, errNotNumber
	case size < 1e-308 && !isZero(s):
		return 0, errExtreme
	}
	return v, nil
}

// isGoSyntax reports whether a number that strconv took has underscores or is hexadecimal.
func isGoSyntax(number string) bool {
	return strings.IndexByte(number, '_') >= 0 || len(number) > 2 && (number[1]|0x20 == 'x' || number[2]|0x20 == 'x')
}

// parseBounded is parseFloat, for the numbers that package estimators takes.
func parseBounded(s string) (float64, error) {
	v, err := parseFloat(s)
	if math.Abs(v) > maxFloat {
		return 0, errLarge
	}
	return v, err
}

func isZero(number string) bool {
	rest := strings.TrimLeft(number, "+-0.")
	return rest == "" || rest[0]|0x20 == 'e'
}

// parseRat reads what parseFloat does, exactly, and also fractions such as 1/3.
func parseRat(s string) (*big.Rat, error) {
	v, err := parseFloat(s)
	if errors.Is(err, errNotNumber) || v != 0 {
		if r, err := exact.ParseNumber(s); err == nil {
			return r, nil
		}
	}
	return new(big.Rat), err
}

func isNumber(cell string) bool {
	_, err := parseFloat(strings.Replace(cell, ",", ".", 1))
	return err == nil
}

// IsMissing reports whether a cell is empty, or holds what programs write for a missing value.
func IsMissing(cell string) bool { return slices.Contains(missingValues, strings.ToLower(cell)) }

var missingValues = []string{
	"", "?", "na", "n/a", "<na>", "nan", "null",
	"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
}

func missing(cell string) string {
	if cell == "" {
		return "the cell is empty"
	}
	return quote(cell) + " marks a missing value"
}

var (
	thousands = regexp.MustCompile(`^[-+−]?(\d{1,3}([.,'’\pZ]\d{3})+|\d\d?(,\d\d)+,\d{3})([.,]\d+)?$`)
	// A formatted number has separators, a currency or a percent sign, or an accountant's brackets or minus.
	formatted = regexp.MustCompile(`^[-+−(]?(\p{Lu}{0,2}\p{Sc}|EUR|USD|GBP|CHF)?\pZ*[-−(]?` +
		`\d+([.,'’\pZ]\d{3}|,\d\d)*([.,]\d+)?([eE][-+]?\d+)?\pZ*(\p{Sc}|%|EUR|USD|GBP|CHF)?[-)]?$`)
)

// explain words the reason why a cell was not read as a number.
func explain(cell string, err error) error {
	hint := ""
	switch {
	case IsMissing(cell):
		return errors.New(missing(cell) + "; remove the row, or give it its true value")
	case !errors.Is(err, errNotNumber):
	case thousands.MatchString(cell) && strings.Count(cell, ",") == 1 && isNumber(cell):
		hint = " as it stands: save numbers without thousands separators or, if the comma is a decimal mark, give " +
			"--decimal comma"
	case thousands.MatchString(cell):
		hint = " as it stands: save numbers without thousands separators"
	case isNumber(cell) && strings.Contains(cell, ","):
		hint = "; if its comma is a decimal mark, give --decimal comma"
	case isNumber(cell):
		hint = " with a decimal comma"
	case formatted.MatchString(cell):
		hint = " as it stands: save numbers without separators, currency or percent signs"
	}
	return fmt.Errorf("%s %w%s", quote(cell), err, hint)
}
