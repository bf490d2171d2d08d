package main

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress shows how far a run is and the time left, on a terminal. It is drawn every half second, so a quick run
// shows none, and a slow first step does not hold it back.
type progress struct {
	bar     *progressbar.ProgressBar
	start   time.Time
	latest  atomic.Pointer[stage]
	stopped chan bool
}

// A stage names what is running, and gives the share of the whole run that is done.
type stage struct {
	running string
	share   func() float64
}

const progressSteps = 1_000_000

func newProgress() *progress {
	p := &progress{start: time.Now(), stopped: make(chan bool), bar: progressbar.NewOptions(progressSteps+1,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetWidth(25),
	)}
	p.show("", 0)
	go p.draw()
	return p
}

func (p *progress) draw() {
	for drawn := 0; ; {
		select {
		case <-p.stopped:
			return
		case <-time.After(time.Second / 2):
		}
		now := p.latest.Load()
		// The bar takes its pace from the last few calls of Set, so none is made while the run stands still.
		if step := int(min(now.share(), 1) * progressSteps); step != drawn {
			_ = p.bar.Set(step) // a bar that cannot be drawn stops nothing
			drawn = step
		}
		p.bar.Describe(now.running)
	}
}

// clear takes the bar off the screen for good.
func (p *progress) clear() {
	p.stopped <- true
	_ = p.bar.Clear()
}

func (p *progress) show(running string, share float64) {
	p.latest.Store(&stage{running, func() float64 { return share }})
}

// showRuns keeps the bar moving while a script runs. It takes the runs that are left to go at the pace of those that
// have ended.
func (p *progress) showRuns(ended, expected int) {
	total := time.Since(p.start).Seconds() / float64(ended) * float64(expected)
	p.latest.Store(&stage{fmt.Sprintf("%d of about %d runs", ended, expected), func() float64 {
		return time.Since(p.start).Seconds() / total
	}})
}
