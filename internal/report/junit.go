package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Subject string     `xml:"classname,attr"`
	Law     string     `xml:"name,attr"`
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
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, s := range a.Subjects {
		suite := junitSuite{Name: Safe(s.Name), Tests: len(s.Laws), Properties: properties}
		for _, r := range s.Laws {
			suite.add(r)
		}
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (s *junitSuite) add(r AuditResult) {
	c, text := junitCase{Subject: s.Name, Law: r.Law}, SafeLines(r.String())
	switch r.outcome() {
	case props.Fail:
		s.Failures++
		c.Failure = &junitNote{Safe(r.Finding.Error()), text}
	case props.Error, props.Undecided:
		s.Errors++
		c.Error = &junitNote{string(r.Verdict), text}
	case known:
		s.Skipped++
		c.Skipped = &junitNote{"an expected finding", text}
	default:
		if c.Output = text; r.Expected {
			c.Output += "\n  " + unexpectedPass
		}
	}
	s.Cases = append(s.Cases, c)
}
