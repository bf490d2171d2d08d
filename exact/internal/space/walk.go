package space

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Pool is the goroutines that share some work.
type Pool struct {
	Workers int
	Meter   *Meter
}

// Computing returns the pool with no more workers than cores, for work that never waits on a learner.
func (p Pool) Computing() Pool { return Pool{min(p.Workers, runtime.GOMAXPROCS(0)), p.Meter} }

// Share runs tasks 0 to tasks−1, until one fails or ctx ends, and returns the workers that took part.
// A worker has one task at a time.
func Share[W any](
	ctx context.Context, p Pool, tasks int, newWorker func() W, do func(ctx context.Context, w W, task int) error,
) ([]W, error) {
	group, ctx := errgroup.WithContext(ctx)
	workers := make([]W, min(p.Workers, tasks))
	var next atomic.Int64
	for i := range workers {
		group.Go(func() error {
			workers[i] = newWorker()
			for task := int(next.Add(1) - 1); task < tasks && ctx.Err() == nil; task = int(next.Add(1) - 1) {
				if err := do(ctx, workers[i], task); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return workers, group.Wait()
}

// Each is [Share] for tasks that need no worker's state and cannot fail.
func Each(ctx context.Context, p Pool, tasks int, do func(task int)) error {
	_, err := Share(ctx, p, tasks, func() any { return nil }, func(_ context.Context, _ any, task int) error {
		do(task)
		return nil
	})
	return err
}

// Walk visits every sample of n rows. It shares them by ranges of rank, and counts each as one on the meter.
func Walk[W any](
	ctx context.Context, p Pool, s *Space, n int, newWorker func() W, visit func(W, *Cursor) error,
) ([]W, error) {
	size := s.Size(n)
	length := size/max(1024, 8*p.Workers) + n/16 + 1 // placing a cursor takes longer as n grows
	return Share(ctx, p, (size+length-1)/length, newWorker, func(ctx context.Context, w W, task int) error {
		from, to, stop := task*length, min((task+1)*length, size), ctx.Done()
		for c := range s.between(n, from, to) {
			select {
			case <-stop:
				return ctx.Err()
			default:
			}
			if err := visit(w, c); err != nil {
				return err
			}
		}
		p.Meter.Add(to - from)
		return nil
	})
}

// Gather is a [Walk] whose workers add up. It returns their sum.
func Gather[W interface{ Merge(W) }](
	ctx context.Context, p Pool, s *Space, n int, newWorker func() W, visit func(W, *Cursor) error,
) (W, error) {
	workers, err := Walk(ctx, p, s, n, newWorker, visit)
	for i := 1; err == nil && i < len(workers); i++ {
		workers[0].Merge(workers[i])
	}
	return workers[0], err
}

// A Meter reports progress towards a total that need only be about right. The zero Meter reports nothing.
type Meter struct {
	mu                sync.Mutex
	report            func(done, total int64)
	done, told, total int64
}

// NewMeter returns a meter that calls report, one call at a time, unless that is nil.
func NewMeter(total float64, report func(done, total int64)) *Meter {
	return &Meter{report: report, total: int64(total) + 1}
}

// Add counts some work. Its reports stop short of the total.
func (m *Meter) Add(work int) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += int64(work)
	if m.done > m.told && m.done < m.total {
		m.told = m.done
		m.report(m.done, m.total)
	}
}

// Finish reports the total.
func (m *Meter) Finish() {
	if m.report != nil {
		m.report(m.total, m.total)
	}
}

// Restart is for work that begins again. Reports resume once it has caught up.
func (m *Meter) Restart() { m.done = 0 }
