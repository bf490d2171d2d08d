package report

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		`größe "σ²" \ 身長`: `größe "σ²" \ 身長`,
		"\x1b[2Jx":        `\x1b[2Jx`,
		"a\r\nb\t":        `a\r\nb\t`,
		"\u202eabc\u009b": `\u202eabc\u009b`,
		"\xff\ufffd":      "\\xff\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := SafeLines("a\r\nb"), "a\\r\nb"; got != want {
		t.Errorf("SafeLines = %q, want %q", got, want)
	}
}
