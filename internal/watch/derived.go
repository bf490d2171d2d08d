package watch

import (
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// checkDerived stands in for labelChecks with a label that the script derives, which no edit can change alone.
// The edit of the features changes it too, and shows what the fit owes to it. What remains is a feature that is made
// from a row's own label. Such a feature is the label in another code. Or else, if the training rows are scrambled in
// the columns that the model does not get, it changes in just those rows whose class does.
// A feature that only decides the label, as by a threshold, is not made from it.
func (r *round) checkDerived() {
	r.note("No single column of %s is the label, so a feature that mixes a row's own label with other values "+
		"may be missed. If one column decides the label, name it with --label.", r.table.read.Source)
	hidden := data.Filter(r.view.Features, func(j int) bool { return r.members[0].fit.X.Find(r.view.Names[j]) < 0 })
	scrambled := r.scrambling(r.table, hidden, r.train)
	for _, v := range r.members {
		made := v.giveaways(equal)
		if y := v.fit.Y; y != nil && len(data.Set(y.Hashes())) <= 20 {
			recodes := func(x *column) bool { return len(data.Set(x.Codes())) == len(data.Set(y.Hashes())) }
			made = slices.Concat(made, data.Filter(v.giveaways(function), recodes), changeWithLabel(v.fit, r.try(scrambled)))
		}
		for _, x := range made {
			r.find(v, "labels", v.fit.At, []string{x.Name}, "The script derives the label, and this feature is made from it.")
		}
	}
}

// changeWithLabel lists the features of a fit that differ in another run in just those rows whose label does.
// There must be too many of these rows, and of the others, for chance to do that.
func changeWithLabel(fit *event, other *run) []*column {
	twin, n := other.twin(fit), fit.X.Rows
	if twin.Y == nil || twin.X.Rows != n || len(twin.X.Columns) != len(fit.X.Columns) {
		return nil
	}
	changed := func(before, after *column) []int {
		u, v := before.Codes(), after.Codes()
		return data.Where(n, func(i int) bool { return u[i] != v[i] })
	}
	rows := changed(fit.Y.Last(), twin.Y.Last())
	return data.Take(fit.X.Columns, data.Where(len(fit.X.Columns), func(j int) bool {
		return min(len(rows), n-len(rows)) >= 15 && slices.Equal(rows, changed(fit.X.Columns[j], twin.X.Columns[j]))
	}))
}
