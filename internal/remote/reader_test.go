package remote

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/props"
)

func TestReaderPassesOnNoise(t *testing.T) {
	long := strings.Repeat("x", 64<<10) + marker + "{not at the start of a line}\n"
	var noise bytes.Buffer
	r := newReader(strings.NewReader("a\n\n"+long+marker+`{"op":"refuse"}`+"\r\n"+marker+`{"op":`), &noise)
	r.limit = 100
	if m, err := r.next(); err != nil || m.Op != "refuse" || noise.String() != "a\n"+long {
		t.Errorf("got %+v, %v and %d bytes of noise", m, err, noise.Len())
	}
	if _, err := r.next(); !errors.Is(err, io.EOF) {
		t.Errorf("half a message gave %v, want EOF", err)
	}
}

var malformed = []string{
	`null`,
	`{"op":"dance"}`,
	`{"op":"return","values":["AAAA"]}`,
	`{"op":"return","values":[[0.5]]}`,
	`{"op":"return","changed":{"0":"AA=="}}`,
	`{"op":"predict"}`,
	`{"op":"predict","X":{"shape":[1]}}`,
	`{"op":"predict","X":{"shape":[-1,-1],"data":"AAAAAAAAAAA="}}`,
	`{"op":"predict","X":{"shape":[4611686018427387904,0]}}`,
	`{"op":"predict","X":{"shape":[4,4611686018427387904]}}`,
	`{"op":"fit","X":{"shape":[1,1],"data":"AAAAAAAAAAA="},"y":""}`,
}

func TestReaderRejects(t *testing.T) {
	for _, text := range malformed {
		if _, err := newReader(strings.NewReader(marker+text+"\n"), io.Discard).next(); err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

// FuzzReader plays any output as the answer to a call with a probe. It must
// end in an error or a reply, and the probe must see only full tables.
func FuzzReader(f *testing.F) {
	for _, text := range malformed {
		f.Add(marker + text + "\n")
	}
	f.Add("noise\n" + marker + `{"op":"fit","model":1,"X":{"shape":[1,1],"data":"AAAAAAAA8D8="},"y":"AAAAAAAA8D8="}` +
		"\n" + marker + `{"op":"predict","model":1,"X":{"shape":[1,1],"data":"AAAAAAAA8D8="}}` + "\n" +
		marker + `{"op":"return","values":["AAAAAAAA+H8="],"changed":{"1":"AAAAAAAA8D8=","7":""}}` + "\n")
	f.Fuzz(func(t *testing.T, output string) {
		c := caller{Signature: call.Signature{Arguments: []call.Argument{call.Model, call.X, call.Y}}}
		r := c.request(func(X [][]float64, y []float64) (props.Predict, error) {
			for _, x := range X {
				if len(X) != len(y) || len(x) != len(X[0]) {
					t.Fatalf("the probe got X = %v, y = %v", X, y)
				}
			}
			return meanRule(X, y)
		}, [][]float64{{1, 2}, {3, 4}}, []float64{0, 1})
		reply, err := r.await(newReader(strings.NewReader(output), &tail{}), io.Discard)
		if (reply == nil) == (err == nil) {
			t.Fatalf("got %+v and %v", reply, err)
		}
		for i := 1; reply != nil && i < len(r.Args); i++ {
			r.Args[i].(*array).overwrite(reply.Changed[i].unpack()) // of any length
		}
	})
}
