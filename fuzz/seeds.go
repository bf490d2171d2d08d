package fuzz

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// The shapes within which the fuzzer writes tables of its own.
const mostRows, mostFeatures = 48, 12

// seedFrames returns a frame for each law, with a case of each kind. Laws that take any table and draw the same
// kinds share one, so that an edit carries an input which has reached new code under one law to the others.
func (t target) seedFrames() (frames []*frame) {
	anyFree := slices.ContainsFunc(t.laws, func(l props.Law) bool { return l.AnyTable })
	for _, law := range t.laws {
		f := &frame{
			Format: format, Subject: t.Name, Laws: []string{law.Name}, Cases: examples(law.Inputs(t.Subject)),
			Rows:         [2]int{max(t.Shape.MinRows, 1), min(t.Shape.MostRows(), mostRows)},
			Features:     [2]int{max(t.Shape.MinFeatures, 1), min(cmp.Or(t.Shape.MaxFeatures, mostFeatures), mostFeatures)},
			FreeFeatures: law.AnyTable, FreeLabels: law.AnyTable && !t.signature.Classes, early: law.AnyTable || !anyFree,
		}
		if i := slices.IndexFunc(frames, f.sharesWith); i >= 0 {
			frames[i].Laws = append(frames[i].Laws, law.Name)
		} else {
			frames = append(frames, f)
		}
	}
	return frames
}

func (f *frame) sharesWith(other *frame) bool {
	ours, theirs := f.Cases[0], other.Cases[0]
	return f.FreeFeatures && other.FreeFeatures && ours.Kind != "" && ours.Kind == theirs.Kind &&
		(ours.TestX == nil) == (theirs.TestX == nil)
}

// examples draws a small case of each kind.
// The search begins with the first, so that one gets enough rows for a long chain of conditions.
func examples(inputs props.Inputs) []props.Case {
	cases := []props.Case{inputs[0].Example(1)}
	for seed := 2; seed < 10 && 0 < len(cases[0].X) && len(cases[0].X) < 16; seed++ {
		cases[0] = inputs[0].Example(seed)
	}
	for i := 1; i < max(len(inputs), 8); i++ {
		c := inputs[i%len(inputs)].Example(i + 10)
		small := c.Rows() <= mostRows && c.Width() <= mostFeatures
		if small && !slices.ContainsFunc(cases, func(other props.Case) bool { return c.Kind != "" && c.Kind == other.Kind }) {
			cases = append(cases, c)
		}
	}
	return cases
}

// choosing returns the bytes of the edit that makes one choice among so many.
func choosing(what, choice, among int) []byte {
	for pair := range 1 << 16 {
		a, b := byte(pair>>8), byte(pair)
		if e := readEdit(a, b); e.what == what && e.value%among == choice {
			return []byte{a, b}
		}
	}
	return nil
}
