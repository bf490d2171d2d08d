package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkQuick(t *testing.T, s string) bool {
	got, ok := quickFloat(s)
	if want, err := strconv.ParseFloat(s, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("quickFloat(%q) = %v, but strconv gives %v, %v", s, got, want, err)
	}
	return ok
}

func TestQuickFloatRoundsAsStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		digits := strconv.FormatUint(random.Uint64N(1e19)>>random.IntN(64), 10)
		at := random.IntN(len(digits) + 1)
		// Between 2⁵² and 2⁵³ the float64s are the whole numbers, so a half is a tie.
		tie := 1<<52 + random.Uint64N(1<<52)
		for _, s := range []string{
			digits[:at] + "." + digits[at:], fmt.Sprintf("-.%019s", digits),
			fmt.Sprint(tie, ".5"), fmt.Sprint(tie, ".499"), fmt.Sprint(tie, ".501"), fmt.Sprint(tie<<10 + 512), fmt.Sprint(tie<<10 + 513),
		} {
			if !checkQuick(t, s) {
				t.Fatalf("quickFloat declined %q", s)
			}
		}
	}
}

func FuzzQuickFloat(f *testing.F) {
	for _, s := range []string{"", "-", ".", "-0", "0.", "1.2.3", "--1", "9999999999999999999", "18446744073709551616", "0.1", "1e3"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { checkQuick(t, s) })
}
