package estimators

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// job is a piece of work that can be cancelled and that reports its progress.
type job struct {
	ctx   context.Context
	meter *meter // nil if nobody is watching
}

// meter holds the fraction done of a job that is a share of its parent.
type meter struct {
	mu          *sync.Mutex
	report      func(done float64)
	parent      *meter
	share, done float64
}

func newJob(ctx context.Context, progress func(done float64)) job {
	if progress == nil {
		return job{ctx: ctx}
	}
	return job{ctx, &meter{mu: new(sync.Mutex), report: progress}}
}

// part returns a job that is the given share of j.
func (j job) part(share float64) job {
	if j.meter != nil {
		j.meter = &meter{mu: j.meter.mu, report: j.meter.report, parent: j.meter, share: share}
	}
	return j
}

// finish counts whatever is left of j as done.
func (j job) finish() {
	m := j.meter
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for gain := 1.0; m.done < 1; m = m.parent {
		before := m.done
		m.done = min(1, before+gain)
		if m.parent == nil {
			m.report(m.done)
			return
		}
		gain = (m.done - before) * m.share
	}
}

// each runs n equal tasks, on every core unless serial. Tasks start in order,
// so the error returned, that of the first to fail, does not depend on timing.
func (j job) each(n int, serial bool, task func(j job, i int) error) error {
	var (
		next   atomic.Int64
		mu     sync.Mutex
		failed = n
		first  error
	)
	work := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			part := j.part(1 / float64(n))
			err := j.ctx.Err()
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
			part.finish()
		}
	}
	var helpers sync.WaitGroup
	if !serial && n > 1 {
		for range min(n, runtime.GOMAXPROCS(0)) - 1 {
			helpers.Add(1)
			go func() {
				defer helpers.Done()
				work()
			}()
		}
	}
	work()
	helpers.Wait()
	return first
}

// chunks runs task on every core, over consecutive ranges that cover 0, …, n−1.
func (j job) chunks(n, size int, task func(lo, hi int)) error {
	return j.each((n+size-1)/size, false, func(_ job, i int) error {
		task(i*size, min(n, (i+1)*size))
		return nil
	})
}

// inOrder is [job.each] for tasks whose results must be added up. It hands them
// to add one at a time and in order, so that rounding does not depend on timing.
func inOrder[T any](j job, n int, serial bool, task func(j job, i int) (T, error), add func(T)) error {
	var (
		mu    sync.Mutex
		early = map[int]T{}
		due   int
	)
	return j.each(n, serial, func(j job, i int) error {
		result, err := task(j, i)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		early[i] = result
		for result, ok := early[due]; ok; result, ok = early[due] {
			add(result)
			delete(early, due)
			due++
		}
		return nil
	})
}
