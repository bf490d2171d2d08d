package props

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// show prints v so that it reads back the same, with an exponent only where that is much shorter.
func show(v float64) string {
	plain := strconv.FormatFloat(v+0, 'f', -1, 64)
	short := strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'e', -1, 64))
	if len(short)+2 < len(plain) {
		return short
	}
	return plain
}

func showEach(values []float64) string {
	shown := make([]string, len(values))
	for i, v := range values {
		shown[i] = show(v)
	}
	return strings.Join(shown, " ")
}

func showAll(values []float64) string { return "[" + showEach(values) + "]" }

func showRows(X [][]float64) string {
	shown := make([]string, len(X))
	for i, x := range X {
		shown[i] = showEach(x)
	}
	return "[" + strings.Join(shown, "; ") + "]"
}

// showIndices prints a list of rows, cut short if it is long.
func showIndices(rows []int) string {
	const most = 40
	if len(rows) > most {
		return strings.TrimSuffix(fmt.Sprint(rows[:most]), "]") + fmt.Sprintf(" … %d in all]", len(rows))
	}
	return fmt.Sprint(rows)
}

// fraction prints r as a fraction and a decimal, or as a decimal alone if the fraction is too long to read.
func fraction(r *big.Rat) string {
	switch s := r.RatString(); {
	case r.IsInt():
		return s
	case len(s) > 40:
		return decimal(float(r))
	default:
		return s + " = " + decimal(float(r))
	}
}

func decimal(v float64) string { return fmt.Sprintf("%.10g", v) }
