package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
)

// A batch is a command whose tasks are listed and costed before the first starts, and run under one progress bar.
type batch struct {
	command
	maxWork, maxGiB float64
	tasks           []func() error
	work, gib       float64 // that all the tasks need

	bar           *progress
	done, current float64 // the work of the tasks that have ended, and of the one that is running
}

func (b *batch) workFlag(byDefault float64) {
	b.Flags().Float64Var(&b.maxWork, "max-work", byDefault,
		"refuse a run of more `steps`, each about a nanosecond on one core")
}

func (b *batch) addTask(work float64, run func() error) {
	b.work += work
	b.tasks = append(b.tasks, func() error {
		b.done, b.current = b.done+b.current, work
		b.showShare(0)
		return cmp.Or(run(), b.Context().Err())
	})
}

// showShare reports that a share of the current task is done.
func (b *batch) showShare(share float64) { b.bar.show("", (b.done+b.current*share)/(b.work+1)) }

func (b *batch) showCount(done, total int64) { b.showShare(float64(done) / float64(total)) }

// runTasks runs the tasks in turn, unless they are past a limit.
func (b *batch) runTasks() error {
	const tooLarge = "%w: it needs about %.3g %s, and the limit is %g; ask for less, or raise --max-%s"
	if !(b.work <= b.maxWork) {
		return fmt.Errorf(tooLarge, exact.ErrOutOfReach, b.work, "steps of work", b.maxWork, "work")
	}
	if !(b.gib <= b.maxGiB) {
		return fmt.Errorf(tooLarge, exact.ErrOutOfReach, b.gib, "GiB", b.maxGiB, "memory")
	}
	b.bar = newProgress()
	defer b.bar.clear()
	return b.interruptible(func() error { return inTurn(b.tasks...) })
}

// runFromLast starts from the last task, which is the largest as a rule, so that one that refuses to run does so before
// much time is spent.
func (b *batch) runFromLast() error {
	slices.Reverse(b.tasks)
	return b.runTasks()
}
