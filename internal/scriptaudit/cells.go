package scriptaudit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/dates"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/table"
)

// cells reads any column of a table as numbers, with NaN for a missing cell.
type cells struct {
	*table.Table
	mark string // the decimal one
}

// decoration is what stands beside the digits of an amount, such as $1,200 or 15 %.
var decoration = regexp.MustCompile(`[\p{Sc}\pZ\s%',.]`)

// column reads column j as numbers, as amounts, or else as codes.
func (c cells) column(j int) leak.Column {
	if values, texts := c.numbers(j); texts == nil {
		return leak.Numbers(values)
	}
	amounts, _ := c.parse(j, func(i int) (float64, bool) {
		whole, fraction, _ := strings.Cut(c.Cell(i, j), c.mark)
		v, err := strconv.ParseFloat(decoration.ReplaceAllString(whole, "")+"."+decoration.ReplaceAllString(fraction, ""), 64)
		return v, err == nil
	})
	if len(leak.Levels(amounts)) > 20 {
		return leak.Column{Values: amounts, Kind: leak.Amount}
	}
	return leak.Column{Values: c.codes(j), Kind: leak.Category}
}

// parse reads each cell of column j that is not missing, and lists the rows that hold no finite number.
// It gives up, and returns no values, once those are over a tenth of all.
func (c cells) parse(j int, number func(i int) (float64, bool)) (values []float64, texts []int) {
	values = slices.Repeat([]float64{math.NaN()}, c.Rows())
	for i := range values {
		if table.IsMissing(c.Cell(i, j)) {
			continue
		}
		if v, ok := number(i); ok && data.Finite(v) {
			values[i] = v
		} else if texts = append(texts, i); 10*len(texts) > len(values) {
			return nil, texts
		}
	}
	return values, texts
}

// numbers parses column j as plain numbers.
func (c cells) numbers(j int) (values []float64, texts []int) {
	return c.parse(j, func(i int) (float64, bool) { return c.Number(i, j) })
}

// codes numbers the texts of column j. The commonest gets the lowest number and the next the highest,
// so that pushing cells to either side gives them a usual value.
func (c cells) codes(j int) []float64 {
	counts := map[string]int{}
	for _, cell := range slices.DeleteFunc(c.Column(j), table.IsMissing) {
		counts[cell]++
	}
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	slices.Reverse(texts[min(len(texts), 1):])
	codes := map[string]float64{}
	for code, text := range texts {
		codes[text] = float64(code)
	}
	values, _ := c.parse(j, func(i int) (float64, bool) { return codes[c.Cell(i, j)], true })
	return values
}

// times returns column j as numbers that rise with time.
func (c cells) times(j int) ([]float64, error) {
	if values, texts := c.numbers(j); texts == nil {
		return values, nil
	}
	times, row, err := dates.Read(data.Map(c.Column(j), func(cell string) string {
		if table.IsMissing(cell) {
			return ""
		}
		return cell
	}))
	if err != nil {
		return nil, c.ErrorAt(row, j, err)
	}
	return times, nil
}
