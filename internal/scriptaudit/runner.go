package scriptaudit

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/script"
)

// An audit is the state of one call of Audit.
type audit struct {
	Options
	ctx    context.Context
	script *script.Script
	hidden []string        // files that every run goes without
	file   *file           // nil unless the printed score can be judged
	replay *observe.Record // of the run on the real data, once that is made
	result *Result
	fatal  error // ends the audit, as an interrupt does

	mu    sync.Mutex // guards ended, and the calls of Progress
	ended int
}

// random returns one of the independent streams of the seed.
func (a *audit) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(a.Seed, stream)) }

// A job is one run to make. A watched run gets edits of the tables that it reads, and any other an edit of the file.
type job struct {
	watched bool
	edit    observe.Edit
	file    leak.Edit
}

// tracedCells is the size of the tables up to which each statement is recorded, so that a leak's line can be found.
const tracedCells = 2_000_000

// An outcome is what one run left. Its err says that the script failed, or that the run was not made.
type outcome struct {
	script.Output
	record *observe.Record // if the run was watched
	err    error
}

// runAll makes some runs, side by side as far as Jobs allows, and within the budget of Runs.
// The first that goes well sets the time limit of the rest.
func (a *audit) runAll(jobs ...job) []outcome {
	outcomes, start := make([]outcome, len(jobs)), time.Now()
	group, ctx := errgroup.WithContext(a.ctx)
	group.SetLimit(a.Jobs)
	expected := a.Runs
	if jobs[0].watched {
		expected = max(a.result.Runs+len(jobs), 3) // the real run, and one for each law that edits
	}
	for i, j := range jobs {
		if a.fatal != nil || a.result.Runs == a.Runs {
			outcomes[i].err = leak.ErrBudget
			continue
		}
		a.result.Runs++
		group.Go(func() error {
			outcomes[i] = a.run(ctx, j)
			a.mu.Lock()
			defer a.mu.Unlock()
			if a.ended++; a.Progress != nil {
				a.Progress(a.ended, expected)
			}
			if errors.As(outcomes[i].err, new(script.Failure)) {
				return nil
			}
			return outcomes[i].err
		})
	}
	a.fatal = cmp.Or(a.fatal, group.Wait())
	if a.Timeout == 0 && (outcomes[0].err == nil || len(a.hidden) == 0) {
		a.Timeout = (20*time.Since(start) + time.Minute).Round(time.Second) // many a model fits noise far more slowly
	}
	return outcomes
}

func (a *audit) run(ctx context.Context, j job) (o outcome) {
	in := script.Input{Hide: a.hidden, Collect: a.Predictions, Timeout: a.Timeout}
	if j.watched {
		plan := observe.Plan{Seed: a.Seed, Trace: tracedCells, Edit: j.edit, Replay: a.replay}
		o.record, o.Output, o.err = observe.Run(ctx, a.script, in, plan)
	} else {
		in.WriteData = a.file.writer(j.file)
		o.Output, o.err = a.script.Run(ctx, in)
	}
	return o
}
