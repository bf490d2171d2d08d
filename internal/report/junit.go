package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/props"
)

type junitTotals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

// seconds is written with three decimals, as the common schemas require.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

func (t *junitTotals) add(c junitCase) {
	t.Tests++
	t.Time += c.Time
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Output     string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Subject string     `xml:"classname,attr"`
	Law     string     `xml:"name,attr"`
	Time    seconds    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit writes a test suite for each subject and a test case for each law. An
// undecided law is an error there, and an expected finding is skipped.
func (a *Audit) junit(w io.Writer) error {
	properties := []junitProperty{{"seed", fmt.Sprint(a.Seed)}}
	for _, name := range slices.Sorted(maps.Keys(a.Versions)) {
		properties = append(properties, junitProperty{"version." + Safe(name), Safe(a.Versions[name])})
	}
	if a.Interrupted {
		properties = append(properties, junitProperty{"interrupted", "true"})
	}
	var document struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suites []junitSuite `xml:"testsuite"`
	}
	for _, s := range a.Subjects {
		suite := junitSuite{Name: Safe(s.Name), Properties: properties, Output: SafeLines(strings.Join(s.Limits(), "\n"))}
		for _, r := range s.Laws {
			c := newJUnitCase(suite.Name, r, a.took[[2]string{s.Name, r.Law}])
			suite.Cases = append(suite.Cases, c)
			suite.add(c)
			document.add(c)
		}
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func newJUnitCase(subject string, r props.Result, took time.Duration) junitCase {
	c, text := junitCase{Subject: subject, Law: r.Law, Time: seconds(took.Seconds())}, SafeLines(r.String())
	switch outcome(r) {
	case props.Fail:
		c.Failure = &junitNote{Safe(r.Finding.Error()), text}
	case props.Error, props.Undecided:
		c.Error = &junitNote{string(r.Verdict), text}
	case known:
		c.Skipped = &junitNote{"an expected finding", text}
	default:
		if c.Output = text; r.Expected {
			c.Output += "\n  " + unexpectedPass
		}
	}
	return c
}
