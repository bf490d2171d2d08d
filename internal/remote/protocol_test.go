package remote

import "testing"

func TestEncodeBatch(t *testing.T) {
	batch := []request{
		{Op: "call", Args: []any{matrix([][]float64{{1}}), 3}},
		{Op: "predict", Args: []any{vector(kindIndex, []int{2})}},
	}
	const raw = `[{"op":"call","args":[{"kind":"float","shape":[1,1],"data":null},3]},` +
		`{"op":"predict","args":[{"kind":"index","shape":[1],"data":null}]}]` + "\n" +
		"\x00\x00\x00\x00\x00\x00\xf0\x3f" + "\x00\x00\x00\x00\x00\x00\x00\x40"
	const text = `[{"op":"call","args":[{"kind":"float","shape":[1,1],"data":"AAAAAAAA8D8="},3]},` +
		`{"op":"predict","args":[{"kind":"index","shape":[1],"data":"AAAAAAAAAEA="}]}]` + "\n"
	for _, want := range []string{raw, text} { // in this order, to see that the requests keep their data
		if got := string(encodeBatch(batch, want == raw)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}
