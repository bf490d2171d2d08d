package leaks

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fitcheck/fitcheck/internal/table"
	"github.com/fitcheck/fitcheck/props/leak"
)

// attempts lists the changes that the law tries.
func (l *exactLaw) attempts() (attempts []attempt) {
	f, test := l.file, l.real.predictions.rows
	labels := []leak.Move{leak.Rotate, leak.Shuffle, leak.Shuffle}
	if f.classes == nil || f.times != nil {
		labels[2] = leak.Raise
	}
	switch {
	case f.times == nil && l.name == leak.HeldOutLabels:
		for k, move := range labels {
			// A stratified split moves with the labels, so there the features are dealt anew instead.
			attempts = append(attempts, append(l.relabelling(leak.AllHeldOut(test), move, "once the held-out labels change", 0), l.dealing(1-k)))
		}
	case f.times == nil:
		const words = "once the features of other held-out rows change"
		scope := leak.LaterHalf(test, f.groups)
		return []attempt{l.moving(scope, leak.Raise, words, 0), l.moving(scope, leak.Lower, words, 0), l.stretching(scope, words)}
	case l.name == leak.HeldOutLabels:
		for k, now := range f.moments(test, []int{f.label}, 3) {
			scope := leak.Future(l.name, test, f.times, f.times[now])
			attempts = append(attempts, l.relabelling(scope, labels[2*(k%2)], "once the labels change from "+f.Cell(now, f.time)+" on", now))
		}
	default:
		for k, now := range f.moments(test, f.features, 2) {
			scope := leak.Future(l.name, test, f.times, f.times[now])
			attempts = append(attempts, l.moving(scope, leak.Raise+leak.Move(k%2), "once the features change after "+f.Cell(now, f.time), now))
		}
	}
	return attempts
}

// moments chooses held-out rows after which to change the future: some evenly spread, and two at
// the gaps of each of the first few columns that have any, since only there does back-filling show.
func (f *file) moments(test, columns []int, spread int) (rows []int) {
	last := slices.Max(append(leak.Levels(f.times), math.Inf(-1)))
	test = slices.DeleteFunc(slices.Clone(test), func(row int) bool { return !(f.times[row] < last) })
	slices.SortStableFunc(test, func(a, b int) int { return cmp.Compare(f.times[a], f.times[b]) })
	if len(test) == 0 {
		return nil
	}
	for k := range spread {
		rows = append(rows, test[len(test)*(k+spread)/(2*spread)])
	}
	for _, j := range columns {
		if row := f.gap(j, test); row >= 0 && len(rows) < spread+8 {
			rows = append(rows, row, row)
		}
	}
	return rows
}

// relabelling moves the labels in scope.
func (l *exactLaw) relabelling(scope leak.Scope, move leak.Move, words string, now int) attempt {
	return attempt{func() change {
		f, y := l.file, slices.Clone(l.file.y)
		if move.Apply(y, scope.Changed, 0, l.r); f.classes != nil {
			leak.KeepOrder(f.y, y)
		}
		return change{Scope: scope, edit: edit{f.label: f.rewrite(f.y, y)}, words: words, now: now}
	}}
}

// dealing deals all cells but the labels anew among the held-out rows: at random if lean is 0, and otherwise so that the
// labels fall or rise with the predictions. One of those makes a model that was chosen on these rows the worst choice.
func (l *exactLaw) dealing(lean int) func() change {
	f, real := l.file, l.real.predictions
	return func() change {
		byPrediction := l.sorted(func(row int) float64 { return float64(lean) * real.values[row][0] })
		return change{
			Scope: leak.AllHeldOut(real.rows), words: "once the held-out labels are dealt anew",
			edit: f.deal(l.sorted(l.fallingLabel), byPrediction).without([]int{f.label}), control: l.reordering(),
		}
	}
}

// reordering deals whole held-out rows anew. Where there are classes, each label stays in its place too.
func (l *exactLaw) reordering() edit {
	class := l.fallingLabel
	if l.file.classes == nil {
		class = func(int) float64 { return 0 }
	}
	return l.file.deal(l.sorted(class), l.sorted(class))
}

func (l *exactLaw) fallingLabel(row int) float64 { return -l.file.y[row] }

// sorted lists the held-out rows by a key, with ties in random order.
func (l *exactLaw) sorted(key func(row int) float64) []int {
	rows := slices.Clone(l.real.predictions.rows)
	l.r.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
	return rows
}

// deal is the edit in which the row to[k] takes all cells of the row from[k].
func (f *file) deal(to, from []int) edit {
	c, e := f.unchanged(), edit{}
	for k, row := range to {
		c.from[row] = int32(from[k])
	}
	for j := range f.Header {
		e[j] = c
	}
	return e
}

// moving moves the features in scope: measurements far, or else within their range, and codes too unless that upsets the script.
func (l *exactLaw) moving(scope leak.Scope, move leak.Move, words string, now int) attempt {
	form := func(reach float64, kinds ...columnKind) func() change {
		return func() change {
			c := change{Scope: scope, edit: l.file.moveFeatures(scope.Changed, move, reach, kinds...), words: words, now: now}
			if l.file.times == nil && l.real.predictions.classes() {
				c.control = l.reordering() // it shifts the random numbers that break ties, as the change may
			}
			return c
		}
	}
	return attempt{form(leak.Far, measurement, count, identifier, category), form(0, measurement, count, category), form(leak.Far, measurement), form(0, measurement)}
}

// stretching takes counts out of their range, which a scale from the least to the greatest feels. If they are
// codes, the script meets a new one and may number them all anew, but it will not matter how far out that lies.
func (l *exactLaw) stretching(scope leak.Scope, words string) attempt {
	out := func(reach float64) (e edit) {
		e = edit{}
		for _, j := range l.file.features {
			if !l.file.isCode(j) {
				continue
			}
			if old, kind := l.file.feature(j); kind == count {
				values := slices.Clone(old)
				leak.Raise.Apply(values, scope.Changed, reach, nil)
				e[j] = l.file.rewrite(old, values)
			}
		}
		return e
	}
	return attempt{func() change {
		return change{Scope: scope, edit: out(leak.Far), words: words, farther: func() edit { return out(2 * leak.Far) }}
	}}
}

// A columnKind says how freely a feature may be changed.
type columnKind int

const (
	measurement columnKind = iota // many numbers, not all whole or hardly repeated
	count                         // many whole numbers that repeat, which may also be codes
	amount                        // many numbers that are written as text, such as $1,200 or 5%
	identifier                    // whole numbers or text, never the same twice
	category                      // text, or up to 20 numbers
)

// feature returns a column as numbers, and its kind.
func (f *file) feature(j int) ([]float64, columnKind) {
	values, numeric := f.column(j)
	if !numeric {
		if amounts := f.amounts(j); len(leak.Levels(amounts)) > 20 {
			return amounts, amount
		}
	}
	whole, levels := f.isCode(j), map[float64]bool{}
	for i := 0; numeric && i < len(values) && (whole || len(levels) <= 20); i++ {
		if !math.IsNaN(values[i]) {
			levels[values[i]] = true
		}
	}
	switch {
	case whole && !slices.ContainsFunc(values, math.IsNaN) && len(firstRows(values)) == len(values):
		return values, identifier
	case len(levels) <= 20:
		return values, category
	case whole && 2*len(levels) < len(values):
		return values, count
	}
	return values, measurement
}

// amounts reads column j by its digits alone, or returns nil if over a tenth of its cells have more than signs and separators beside them.
func (f *file) amounts(j int) []float64 {
	values, others := make([]float64, f.Rows()), 0
	for i := range values {
		digits := strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || strings.ContainsRune("%',.", r) && string(r) != f.mark {
				return -1
			}
			return r
		}, f.Cell(i, j))
		var err error
		if values[i], err = strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64); err != nil || math.IsInf(values[i], 0) {
			if values[i] = math.NaN(); !table.IsMissing(f.Cell(i, j)) {
				others++
			}
		}
		if 10*others > len(values) {
			return nil
		}
	}
	return values
}

// ofKind lists those of some columns that are of a kind.
func (f *file) ofKind(columns []int, want columnKind) (some []int) {
	for _, j := range columns {
		if _, kind := f.feature(j); kind == want {
			some = append(some, j)
		}
	}
	return some
}

// moveFeatures is the edit that raises or lowers some rows in the features of some kinds.
func (f *file) moveFeatures(rows []int, move leak.Move, reach float64, kinds ...columnKind) edit {
	e, chosen := edit{}, make([]bool, f.Rows())
	for _, i := range rows {
		chosen[i] = true
	}
	for _, j := range f.features {
		old, kind := f.feature(j)
		values := slices.Clone(old)
		switch {
		case kind == amount:
			move.Apply(values, rows, 0, nil) // so each cell is a copy of another, and spelled as the script expects
		case !slices.Contains(kinds, kind):
			continue
		case kind == identifier && !f.isNumber(j), kind == count, kind == category:
			moveCodes(values, chosen, move)
		case move == leak.Lower && !slices.ContainsFunc(old, func(v float64) bool { return v < 0 }):
			move.Apply(values, rows, 0, nil) // positive numbers stay so, for the sake of logarithms
		default:
			move.Apply(values, rows, reach, nil)
		}
		if slices.ContainsFunc(rows, func(i int) bool { return values[i] != old[i] && !math.IsNaN(old[i]) }) {
			e[j] = f.rewrite(old, values)
		}
	}
	return e
}

// moveCodes gives each chosen row the highest or the lowest code above it. The codes and the order in which
// they first appear stay, since a script may number them before the split and learn nothing by it.
func moveCodes(codes []float64, chosen []bool, move leak.Move) {
	seen, high, low := map[float64]bool{}, math.Inf(-1), math.Inf(1)
	for i, code := range codes {
		switch {
		case math.IsNaN(code):
		case !seen[code]:
			seen[code], high, low = true, max(high, code), min(low, code)
		case chosen[i] && move == leak.Raise:
			codes[i] = high
		case chosen[i]:
			codes[i] = low
		}
	}
}
