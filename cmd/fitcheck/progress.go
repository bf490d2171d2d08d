package main

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress shows how far a run is and the time left, on a terminal, once the run has lasted half a second.
type progress struct {
	bar   *progressbar.ProgressBar
	start time.Time
}

const progressSteps = 1_000_000

func newProgress() progress {
	return progress{progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetWidth(25),
		progressbar.OptionThrottle(time.Second/10),
	), time.Now()}
}

// show reports that a share of the whole run is done, and names what is running. Calls must not overlap.
func (p progress) show(running string, share float64) {
	if time.Since(p.start) > time.Second/2 {
		p.bar.Describe(running)
		_ = p.bar.Set(int(min(share, 1) * (progressSteps - 1))) // a bar that cannot be drawn stops nothing
	}
}

// clear takes the bar off the screen.
func (p progress) clear() { _ = p.bar.Clear() }

// showRuns keeps a bar moving while a script runs. It takes the runs that are left to go at the pace of those that
// have ended, as update reports them.
func showRuns() (update func(ended, expected int), stop func()) {
	type forecast struct {
		running string
		total   time.Duration
	}
	p, forecasts, stopped := newProgress(), make(chan forecast), make(chan bool)
	go func() {
		latest := forecast{"the first run", math.MaxInt64}
		for {
			select {
			case latest = <-forecasts:
			case <-time.After(time.Second):
			case <-stopped:
				return
			}
			p.show(latest.running, time.Since(p.start).Seconds()/latest.total.Seconds())
		}
	}()
	update = func(ended, expected int) {
		total := time.Since(p.start) / time.Duration(ended) * time.Duration(expected)
		forecasts <- forecast{fmt.Sprintf("%d of about %d runs", ended, expected), total}
	}
	return update, func() {
		stopped <- true
		p.clear()
	}
}
