package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/builtin"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/props"
)

type auditOptions struct {
	command
	laws, subjects []string
	inputs         string
	verbose        bool
	config         props.Config
	process        process
	result         report.Audit
}

func newAudit() *cobra.Command {
	var o auditOptions
	flags := o.define(o.run, &cobra.Command{
		Use:   "audit [-- COMMAND]",
		Short: "Hold code that evaluates models to the laws",
		Long: `Run every law that applies on each subject that COMMAND declares, or with no command on the
built-in estimators. 'fitcheck init' writes a file of subjects, and 'fitcheck laws' lists the laws.

Exit status: 0 all held, 1 a law is broken, 2 could not run or could not decide.`,
		Example: `  fitcheck audit
  fitcheck audit -- python subjects.py
  fitcheck audit --subject study --law no-signal -- Rscript subjects.R
  fitcheck audit --expect ols/exact-minimum --format junit -- python subjects.py > fitcheck.xml`,
	})
	flags.StringSliceVar(&o.laws, "law", nil, "run only these `laws`")
	flags.StringArrayVar(&o.subjects, "subject", nil, "audit only the subject of this `name`; may be repeated")
	flags.StringArrayVar(&o.config.Expect, "expect", nil,
		"a known finding, as `SUBJECT/LAW` or SUBJECT/LAW/extreme, that does not fail the run; may be repeated")
	o.countFlag(&o.config.Cases, "cases", "100", 1, 1_000_000,
		"the effort: a law of ordinary cost runs this `number` of cases, an expensive one fewer")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "also show each law that held, and expected findings")
	o.choiceFlag(&o.inputs, "inputs", "all", "ordinary leaves out degenerate and extreme inputs", "all", props.Ordinary)
	o.process.addFlags(flags)
	o.formatFlag("text", "json", "junit")
	o.seedFlag(&o.config.Seed)
	o.complete("law", lawNames())
	return o.Command
}

// patience is the time for each law on another process.
const patience = 4 * time.Second

func (o *auditOptions) run() (err error) {
	switch {
	case len(o.args) > 0:
		return fmt.Errorf("put the command after two dashes, as in: fitcheck audit -- %s", shellLine(o.args...))
	case o.program != nil && len(o.program) == 0:
		return errors.New("no command follows the two dashes")
	}
	if o.config.Laws, err = pickLaws(o.laws); err != nil {
		return err
	}
	kept := o.flagWords("seed", "law", "subject", "expect", "verbose", "format", "show-output")
	o.config.Replay = func(subject, law string) string {
		words := []string{"--seed", fmt.Sprint(o.config.Seed), "--law", law, "--subject", subject}
		for _, known := range o.config.Expect { // the search went on past a known finding on one kind of input
			if strings.HasPrefix(known, subject+"/"+law+"/") {
				words = append(words, "--expect", known)
			}
		}
		return o.line("audit", words, kept...)
	}
	o.config.OrdinaryOnly = o.inputs == props.Ordinary
	o.result = report.Audit{Seed: o.config.Seed, Command: o.program, OrdinaryOnly: o.config.OrdinaryOnly}
	if o.program == nil {
		err = o.auditBuiltin()
	} else {
		err = o.auditProgram()
	}
	if err != nil {
		return err
	}
	o.result.Versions["fitcheck"] = version()
	if o.process.Parent != nil { // one line of JSON ends that adapter's batches, and the usual report follows
		err = json.NewEncoder(os.Stdout).Encode(o.result)
	}
	return cmp.Or(err, o.print(o.result.Report(o.verbose)), errorOf(o.result.Verdict()))
}

// auditBuiltin also computes the example with which its report opens.
func (o *auditOptions) auditBuiltin() error {
	population, _ := exact.NoSignal(2) // these arguments are valid
	learner, _ := exact.ParseLearner("best-predictor")
	example, err := exact.Study{Population: population, Learner: learner, N: 2}.Run(o.Context())
	if err != nil {
		return err
	}
	o.result.Example = &report.AuditExample{
		Apparent: example.Apparent.Low, Risk: example.Risk.Low, Optimism: example.Optimism.Low,
	}
	o.result.Versions = map[string]string{"go": runtime.Version()}
	return o.audit(o.Context(), builtin.Subjects(), runtime.GOMAXPROCS(0), func(uint64) {})
}

func (o *auditOptions) auditProgram() error {
	session, err := o.process.start(&o.command)
	if err != nil {
		return err
	}
	defer session.Close()
	if o.laws == nil && !o.given("cases") { // so a replay, which names its law, is never cut short
		o.config.Patience = patience
	}
	err = o.audit(o.Context(), session.Subjects(), 1, session.Seed)
	o.result.Versions = session.Versions()
	return err
}

// A check is one law on one subject.
type check struct {
	subject props.Subject
	law     props.Law
	report  *props.Report // nil until it has run
	took    time.Duration
}

// audit adds the chosen subjects' reports to the result, and runs so many checks at once. It seeds the subjects before
// each, which makes a law's result the same alone, as in a replay, as among the others.
func (o *auditOptions) audit(ctx context.Context, subjects []props.Subject, workers int, seed func(uint64)) error {
	checks, err := o.checks(subjects)
	if err != nil {
		return err
	}
	bar := newProgress()
	defer bar.clear()
	var group errgroup.Group
	group.SetLimit(workers)
	for i, c := range checks {
		group.Go(func() error { // Go waits for a free worker
			if ctx.Err() != nil {
				return nil
			}
			seed(o.config.Seed)
			config, start := o.config, time.Now()
			config.Laws = []props.Law{c.law}
			if report := config.Audit(ctx, c.subject); ctx.Err() == nil || report.Verdict == props.Fail {
				c.report, c.took = &report, time.Since(start)
			}
			return nil
		})
		bar.show(fmt.Sprintf("%-24.24s", report.Safe(c.subject.Name)), float64(i)/float64(len(checks)))
	}
	_ = group.Wait() // no task fails
	r := &o.result
	for _, c := range checks {
		if c.report == nil {
			r.Interrupted, r.Running = true, cmp.Or(r.Running, c.subject.Name+"/"+c.law.Name)
		} else {
			r.Add(*c.report, c.took)
		}
	}
	if r.Subjects == nil {
		return fmt.Errorf("%w during %s", ctx.Err(), r.Running)
	}
	return nil
}

// checks lists what the flags choose, subject by subject.
// A name that matches nothing is an error, as it would test nothing.
func (o *auditOptions) checks(subjects []props.Subject) ([]*check, error) {
	var names []string
	var checks []*check
	for _, s := range subjects {
		if names = append(names, s.Name); o.subjects != nil && !slices.Contains(o.subjects, s.Name) {
			continue
		}
		if s.Validate() != nil { // its audit says why
			checks = append(checks, &check{subject: s})
		}
		for _, law := range o.config.Laws {
			if law.AppliesTo(s) {
				checks = append(checks, &check{subject: s, law: law})
			}
		}
	}
	for _, name := range o.subjects {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown subject %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	for _, finding := range o.config.Expect {
		for _, kind := range []string{props.Ordinary, props.Degenerate, props.Extreme} {
			finding = strings.TrimSuffix(finding, "/"+kind)
		}
		slash := strings.LastIndex(finding, "/")
		if slash < 0 || !slices.Contains(names, finding[:slash]) || !slices.Contains(lawNames(), finding[slash+1:]) {
			return nil, fmt.Errorf("--expect %q does not name a subject and a law as SUBJECT/LAW", finding)
		}
	}
	if checks == nil {
		return nil, errors.New("none of the chosen laws applies to a chosen subject; 'fitcheck laws' gives each law's roles")
	}
	return checks, nil
}
