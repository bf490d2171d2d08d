package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/scriptaudit"
)

type leaksOptions struct {
	command
	options scriptaudit.Options
	json    string
}

func newLeaks() *cobra.Command {
	var c leaksOptions
	o := &c.options
	flags := c.define(c.run, &cobra.Command{
		Use:   "leaks SCRIPT | leaks [FILE] -- COMMAND",
		Short: "Find a leak in your own script or notebook, and name its line",
		Long: `Run a script or a notebook of Python or R, unchanged, and watch what it reads, fits and scores. Then run it
again with its held-out rows altered, which must change nothing else. The runs write to private folders.

If the script cannot be watched, name its CSV file as FILE, with --label and --metric. The score that COMMAND
prints is then judged, by runs on labels with no signal. {} in COMMAND stands for the path of the altered file.
Metrics: ` + strings.Join(leak.Metrics(), ", ") + `.

Exit status: 0 all held, 1 a leak is found, 2 could not run or could not decide.`,
		Example: `  fitcheck leaks analysis.ipynb
  fitcheck leaks --group patient --time day train.py
  fitcheck leaks -- python -m study.train --config small.yaml
  fitcheck leaks patients.csv --label readmitted --metric roc-auc -- julia train.jl`,
	})
	flags.Var(newParsed(&o.Metric, "", leak.ParseMetric), "metric", "the `name` of the score that COMMAND prints")
	byLine := func(pattern string) (*regexp.Regexp, error) { return regexp.Compile("(?m)" + pattern) }
	flags.Var(newParsed(&o.Pattern, "", byLine), "pattern", "a `regexp` whose group is the score (default by its name)")
	flags.StringVar(&o.Positive, "positive", "", "the `class` that precision, f1 and average-precision are about")
	flags.StringVar(&o.Group, "group", "",
		"a `column`, such as the patient, whose values must stay on one side of the split")
	flags.Var(newParsed(&o.GroupPattern, "", regexp.Compile), "group-pattern",
		"a `regexp` whose group is the part of --group that counts")
	flags.Float64Var(&o.Tolerate, "tolerate", 0, "let a leak pass that is measured to move no score by this `much`")
	flags.StringVar(&o.Predictions, "predictions", "",
		"the `file` in which COMMAND writes the ids and predictions of its held-out rows")
	flags.StringSliceVar(&o.ID, "id", nil, "the `columns` that name a row in both files")
	flags.StringVar(&o.Time, "time", "", "the `column` of dates or numbers by which no prediction may use the future")
	flags.Float64Var(&o.TestShare, "test-size", 0,
		"the least `share` of the rows or groups in a test set or fold (default 0.1, and up to 0.2 below 200)")
	// The fewest runs are those on the real file, three on noise, and the controls.
	c.countFlag(&o.Runs, "runs", "60", 7, 10_000, "the most `times` that COMMAND is started")
	c.countFlag(&o.Jobs, "jobs", "", 0, 10_000, "the `number` of runs made side by side (default the cores, up to 4)")
	flags.DurationVar(&o.Timeout, "timeout", 0,
		"the time limit of a run (default a minute and 20 times the first run's time)")
	flags.StringArrayVar(&o.Copy, "copy", nil,
		"a `path` that COMMAND needs, though it is large or outside the working folder; may be repeated")
	flags.StringArrayVar(&o.Expect, "expect", nil,
		"a known finding, as LAW, FILE/LAW or `FILE:LINE/LAW`, that does not fail the run; may be repeated")
	flags.StringVar(&c.json, "json", "", "a `file` to write the report to as JSON, beside the one that is printed")
	c.fileFlags(&o.Spec)
	c.formatFlag("text", "json", "junit")
	c.seedFlag(&o.Seed)
	c.plotFlag()
	c.complete("metric", leak.Metrics())
	return c.Command
}

func (c *leaksOptions) run() error {
	if err := c.parse(); err != nil {
		return err
	}
	debug.SetGCPercent(25) // the script needs the memory, and this heap is quick to scan
	bar := newProgress()
	bar.show("the first run", 0)
	c.options.Progress = bar.showRuns
	r, err := scriptaudit.Audit(c.Context(), c.options)
	bar.clear()
	if err != nil {
		return err
	}
	for _, law := range r.Laws {
		if law.Finding != nil {
			law.Finding.Replay = c.line("leaks", c.flagWords("format", "json", "plot", "seed"), "--seed", fmt.Sprint(r.Seed))
		}
	}
	out := report.Leaks(r)
	if c.json != "" {
		var text bytes.Buffer
		err = errors.Join(out.Write(&text, "json"), os.WriteFile(c.json, text.Bytes(), 0o600))
	}
	return cmp.Or(c.printAndPlot(out, plot.Leaks(r)), err, errorOf(r.Verdict))
}

// parse checks the arguments and flags, and completes the options.
func (c *leaksOptions) parse() error {
	o, args := &c.options, c.args
	if o.Command = c.program; len(args) == 1 && len(c.program) == 0 {
		if _, err := os.Stat(args[0]); err != nil {
			return err
		}
		o.Command = observe.Command(args[0])
	} else if len(args) == 1 {
		o.File = args[0]
	}
	switch {
	case len(args) > 1 || len(o.Command) == 0:
		return errors.New("name a script or a notebook, or put a command after two dashes, as in: " +
			"fitcheck leaks -- python train.py")
	case o.File == "-":
		return errors.New("the script reads its own file, so name that file in place of standard input")
	case (o.Predictions == "") != (o.ID == nil):
		return errors.New("--predictions and --id need each other")
	case o.Timeout < 0:
		return errors.New("--timeout must be positive")
	case !(o.TestShare >= 0 && o.TestShare < 1):
		return errors.New("--test-size must be a share between 0 and 1, such as 0.2")
	}
	laws := []string{leak.HeldOutRows, leak.HeldOutFeatures, leak.HeldOutLabels, leak.NoSignal}
	for _, name := range o.Expect {
		if !slices.Contains(laws, path.Base(name)) {
			return fmt.Errorf("--expect %q does not end with a law: %s", name, strings.Join(laws, ", "))
		}
	}
	o.Jobs = cmp.Or(o.Jobs, min(runtime.GOMAXPROCS(0), 4))
	return nil
}
