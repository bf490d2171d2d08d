package remote

import "testing"

func TestEncodeBatch(t *testing.T) {
	const raw = `[{"op":"free","model":1},{"op":"call","args":[{"kind":"float","shape":[1,1],"data":null},3,` +
		`{"kind":"index","shape":[1],"data":null}]}]` + "\n" +
		"\x00\x00\x00\x00\x00\x00\xf0\x3f" + "\x00\x00\x00\x00\x00\x00\x00\x40"
	const text = `[{"op":"free","model":1},{"op":"call","args":[{"kind":"float","shape":[1,1],"data":"AAAAAAAA8D8="},3,` +
		`{"kind":"index","shape":[1],"data":"AAAAAAAAAEA="}]}]` + "\n"
	for _, want := range []string{raw, text} {
		batch := []request{
			{Op: "free", Model: 1},
			{Op: "call", Args: []any{matrix("float", [][]float64{{1}}), 3, vector("index", []float64{2})}},
		}
		if got := string(encodeBatch(batch, want == raw)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
