package report

import (
	"encoding/xml"
	"fmt"
	"io"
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

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", s), nil }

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
	Subject string  `xml:"classname,attr"`
	Law     string  `xml:"name,attr"`
	Time    seconds `xml:"time,attr"`
	Outcome struct {
		XMLName xml.Name // failure, error, skipped or system-out
		Message string   `xml:"message,attr,omitempty"`
		Text    string   `xml:",chardata"`
	} `xml:",any"`
}

// addCase adds the test case of a law. An undecided law is an error there, and an expected finding is skipped.
// The headline is that of a failure.
func (s *junitSuite) addCase(law string, outcome props.Verdict, headline, text string, took time.Duration) {
	c := junitCase{Subject: s.Name, Law: law, Time: seconds(took.Seconds())}
	element, message := "system-out", ""
	switch outcome {
	case props.Fail:
		element, message = "failure", Safe(headline)
		s.Failures++
	case props.Error, props.Undecided:
		element, message = "error", string(outcome)
		s.Errors++
	case expected:
		element, message = "skipped", "an expected finding"
		s.Skipped++
	}
	c.Outcome.XMLName.Local, c.Outcome.Message, c.Outcome.Text = element, message, SafeLines(text)
	s.Tests++
	s.Time += c.Time
	s.Cases = append(s.Cases, c)
}

// subjectSuite returns the test suite of a subject, given the time that each of its laws took.
func subjectSuite(s props.Report, properties []junitProperty, times []time.Duration) junitSuite {
	suite := junitSuite{Name: Safe(s.Name), Properties: properties, Output: SafeLines(strings.Join(s.Limits(), "\n"))}
	for i, r := range s.Laws {
		text, headline := r.String(), ""
		if r.Finding != nil {
			headline = r.Finding.Error()
		} else if r.Expected && r.Verdict == props.Pass {
			text += "\n  " + unexpectedPass
		}
		suite.addCase(r.Law, outcome(r), headline, text, times[i])
	}
	return suite
}

func writeJUnit(w io.Writer, suites []junitSuite) error {
	document := struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suites []junitSuite `xml:"testsuite"`
	}{Suites: suites}
	for _, s := range suites {
		document.Tests += s.Tests
		document.Failures += s.Failures
		document.Errors += s.Errors
		document.Skipped += s.Skipped
		document.Time += s.Time
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
