package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress shows how far a run is and the time left, on a terminal, once the run has lasted half a second.
type progress struct {
	terminal bool
	start    time.Time
	task     string // shown beside the bar
	bar      *progressbar.ProgressBar
}

const progressSteps = 1_000_000

func newProgress() *progress {
	return &progress{terminal: term.IsTerminal(int(os.Stderr.Fd())), start: time.Now()}
}

// show reports that a share of the whole run is done. Calls must not overlap.
func (p *progress) show(share float64) {
	if !p.terminal || time.Since(p.start) < time.Second/2 {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(progressSteps,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetWidth(25),
			progressbar.OptionThrottle(time.Second/10),
		)
	}
	p.bar.Describe(p.task)
	_ = p.bar.Set(int(min(share, 1) * (progressSteps - 1))) // a bar that cannot be drawn stops nothing
}

// clear takes the bar off the screen.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
