package leaks

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A reading is a score as the script printed it.
type reading struct {
	value float64
	step  float64 // of its last digit
	line  string
}

var (
	colours = regexp.MustCompile(`\x1b\[[\d;]*[A-Za-z]`)
	// tokens are numbers and words, so that the digits of F1, R2 and float64 are no numbers.
	// A comma parts thousands, except after a lone 0, where it is the decimal mark.
	tokens = regexp.MustCompile(`[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+\b(?:\.\d*)?|0,\d+|\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\pL_][\pL\pN_]*`)
)

// readScore finds the last number in a script's output, or in the last match of pattern, or in that match's first group.
func readScore(output []byte, pattern *regexp.Regexp) (reading, error) {
	text := colours.ReplaceAllString(string(output), "")
	from, to := max(len(text)-1<<14, 0), len(text)
	if pattern != nil {
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		if matches == nil {
			return reading{}, errors.New("--pattern matches nothing that it printed" + lastLines(output))
		}
		last := matches[len(matches)-1]
		if from, to = last[0], last[1]; len(last) > 2 && last[2] >= 0 {
			from, to = last[2], last[3]
		}
	}
	found := tokens.FindAllStringIndex(text[from:to], -1)
	for i := len(found) - 1; i >= 0; i-- {
		start, end := from+found[i][0], from+found[i][1]
		token := text[start:end]
		if strings.HasPrefix(strings.TrimLeft(token, "-+"), "0,") {
			token = strings.Replace(token, ",", ".", 1)
		}
		token = strings.ReplaceAll(token, ",", "")
		line, _, _ := strings.Cut(text[strings.LastIndexAny(text[:start], "\r\n")+1:], "\n")
		r := reading{step: lastDigit(token), line: strings.TrimSpace(line)}
		value, err := strconv.ParseFloat(token, 64)
		if token == "NA" || math.IsNaN(value) || math.IsInf(value, 0) {
			return r, fmt.Errorf("its score is %s, in the line %.200q", token, r.line)
		}
		if err != nil {
			continue
		}
		if r.value = value; strings.HasPrefix(strings.TrimLeft(text[end:], " "), "%") {
			r.value, _ = strconv.ParseFloat(strconv.FormatFloat(value/100, 'g', 15, 64), 64) // so that 85.3% is 0.853
			r.step /= 100
		}
		return r, nil
	}
	return reading{}, errors.New("it printed no number on standard output" + lastLines(output))
}

// lastDigit is the place value of a number's last digit: 0.01 for 0.85, and 100 for 1.2e3.
func lastDigit(number string) float64 {
	digits, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	power, _ := strconv.Atoi(exponent) // none is 0
	if point := strings.IndexAny(digits, ".,"); point >= 0 {
		power -= len(digits) - point - 1
	}
	return math.Pow10(power)
}
