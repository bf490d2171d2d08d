package fuzz

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// The shapes within which the fuzzer writes tables of its own.
const mostRows, mostFeatures = 64, 16

// seedFrames returns a frame for each kind of case that each law draws. Laws that take any table share their
// frames, so that one byte carries an input which has reached new code under one law to each of the others.
func seedFrames(s props.Subject, laws []props.Law) (frames []*frame) {
	for _, law := range laws {
		if !law.AppliesTo(s) {
			continue
		}
		var kinds []string
		inputs := law.Inputs(s)
		for i := range max(len(inputs), 8) {
			f := newFrame(s, law, inputs[i%len(inputs)].Example(i+1))
			if i > 0 && len(f.Case.X)*max(f.Case.Repeat, 1) > mostRows || f.Case.Kind != "" && slices.Contains(kinds, f.Case.Kind) {
				continue
			}
			kinds = append(kinds, f.Case.Kind)
			if same := slices.IndexFunc(frames, f.sharedWith); same >= 0 {
				f.Laws = append(f.Laws, frames[same].Laws...)
				frames[same].Laws = append(frames[same].Laws, law.Name)
			}
			frames = append(frames, f)
		}
	}
	return frames
}

func (f *frame) sharedWith(other *frame) bool {
	return f.FreeFeatures && other.FreeFeatures && f.Case.Kind != "" && f.Case.Kind == other.Case.Kind
}

func newFrame(s props.Subject, law props.Law, c props.Case) *frame {
	f := &frame{Format: format, Subject: s.Name, Laws: []string{law.Name}, Case: c}
	bounds := func(have, least, most, limit int) [2]int {
		return [2]int{min(max(least, 1), have), max(min(cmp.Or(most, limit), limit), have)}
	}
	switch n := len(c.X); {
	case n == 0:
		f.Rows = bounds(c.M, s.Shape.MinRows, s.Shape.MaxRows, mostRows)
	case law.AnyTable:
		signature, _ := s.Signature() // the law applies, so s is valid
		f.Rows = bounds(n, s.Shape.MinRows, s.Shape.MaxRows, mostRows)
		f.Features = bounds(len(c.X[0]), s.Shape.MinFeatures, s.Shape.MaxFeatures, mostFeatures)
		f.FreeFeatures, f.FreeLabels = true, !signature.Classes
	default:
		f.Rows = bounds(n, s.Shape.MinRows, n, n)
	}
	return f
}
