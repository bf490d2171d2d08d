// Package parallel spreads work over the cores, so that it can be cancelled, reports its
// progress, and gives the same result on any number of threads.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Job is a piece of work that can be cancelled and that reports its progress.
type Job struct {
	context.Context
	advance func(gain float64) // adds to the fraction done; nil if nobody is watching
	serial  bool
}

// New returns a job that tells progress, if not nil, the fraction done. A serial job stays on the calling goroutine.
func New(ctx context.Context, progress func(done float64), serial bool) Job {
	j := Job{ctx, nil, serial}
	if progress != nil {
		j.advance = meter(func(done, _ float64) { progress(done) })
	}
	return j
}

// meter returns a function that adds up gains as far as 1, and reports each from one goroutine at a time.
func meter(report func(done, gain float64)) func(gain float64) {
	var mu sync.Mutex
	done := 0.0
	return func(gain float64) {
		mu.Lock()
		defer mu.Unlock()
		if gain = min(gain, 1-done); gain > 0 {
			done += gain
			report(done, gain)
		}
	}
}

// Part returns a job that is the given share of j.
func (j Job) Part(share float64) Job {
	if parent := j.advance; parent != nil {
		j.advance = meter(func(_, gain float64) { parent(gain * share) })
	}
	return j
}

// Quiet returns j without its reports of progress, for work too brief to be worth them.
func (j Job) Quiet() Job { return Job{j.Context, nil, j.serial} }

// Serial returns j confined to the calling goroutine, for work that is already one of many tasks.
func (j Job) Serial() Job { return Job{j.Context, j.advance, true} }

// Finish counts whatever is left of j as done.
func (j Job) Finish() {
	if j.advance != nil {
		j.advance(1)
	}
}

// Each runs n equal tasks, on every core unless j is serial. Tasks start in order,
// so the error returned, that of the first to fail, does not depend on timing.
func (j Job) Each(n int, task func(j Job, i int) error) (first error) {
	var (
		next    atomic.Int64
		mu      sync.Mutex
		workers sync.WaitGroup
		failed  = n
	)
	work := func() {
		defer workers.Done()
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			part, err := j.Part(1/float64(n)), j.Err()
			if err == nil {
				err = task(part, i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failed {
					failed, first = i, err
				}
				mu.Unlock()
				return
			}
			part.Finish()
		}
	}
	workers.Add(1)
	for k := 1; !j.serial && k < n && k < runtime.GOMAXPROCS(0); k++ {
		workers.Add(1)
		go work()
	}
	work()
	workers.Wait()
	return first
}

// Map is [Job.Each] for tasks that each return a result.
func Map[T any](j Job, n int, task func(j Job, i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	return results, j.Each(n, func(j Job, i int) (err error) {
		results[i], err = task(j, i)
		return err
	})
}

// Chunks is [Job.Each] over consecutive ranges that cover 0, …, n−1.
func (j Job) Chunks(n, size int, task func(lo, hi int)) error {
	return j.Each((n+size-1)/size, func(_ Job, i int) error {
		task(i*size, min(n, (i+1)*size))
		return nil
	})
}

// InOrder is [Job.Each] for tasks whose results must be added up. Each task returns the function that adds its
// result. Those are called one at a time and in order, so that rounding does not depend on timing.
func (j Job) InOrder(n int, task func(j Job, i int) (add func(), err error)) error {
	var mu sync.Mutex
	waiting, due := map[int]func(){}, 0
	return j.Each(n, func(j Job, i int) error {
		add, err := task(j, i)
		mu.Lock()
		defer mu.Unlock()
		for waiting[i] = add; waiting[due] != nil; due++ {
			waiting[due]()
			delete(waiting, due)
		}
		return err
	})
}
