package exact

import (
	"strings"
	"testing"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "1/10", "-1/3": "-1/3", "+6/4": "3/2", "010/08": "5/4", "010": "10", "2e-3": "1/500", ".5": "1/2", "5.": "5",
		"1E+2": "100", "1e1000": "1" + strings.Repeat("0", 1000), "1e-1000": "1/1" + strings.Repeat("0", 1000),
		strings.Repeat("7", maxDigits): strings.Repeat("7", maxDigits),
	} {
		wantText(t, want, must(ParseNumber(text)).RatString())
	}
	for text, want := range map[string]string{
		"": "not a number", "0x10": "not a number", "1_000": "not a number", "NaN": "not a number", "1/-2": "not a number",
		"1.5/2": "not a number", "1p9999999": "not a number", "1 2": "not a number", ".": "not a number",
		"1/0":      "divides by zero",
		"1e999999": "past the limit", "1e1001": "past the limit", "1e-1001": "past the limit",
		"1e99999999999999999999": "past the limit", strings.Repeat("7", maxDigits+1): "longer than the limit",
	} {
		wantError(t, errorOf(ParseNumber(text)), want)
	}
}
