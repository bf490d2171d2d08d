package report

import (
	"encoding/json"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/props"
)

func TestAuditVerdict(t *testing.T) {
	for _, c := range []struct {
		first, second props.Verdict // the first is expected to fail
		want          props.Verdict
	}{
		{props.Fail, props.Pass, props.Pass},
		{props.Pass, props.Pass, props.Pass},
		{props.Fail, props.Fail, props.Fail},
		{props.Error, props.Pass, props.Error},
		{props.Undecided, props.Pass, props.Undecided},
		{props.Error, props.Fail, props.Fail},
	} {
		var a Audit
		a.Add(props.Report{Name: "s", Laws: []props.Result{{Verdict: c.first, Expected: true}}}, 0)
		a.Add(props.Report{Name: "s", Laws: []props.Result{{Verdict: c.second}}}, 0)
		if got := a.Verdict(); got != c.want || len(a.Subjects) != 1 {
			t.Errorf("%+v: got %s on %d subjects", c, got, len(a.Subjects))
		}
	}
}

func TestAuditTellsACauseOnce(t *testing.T) {
	var a Audit
	for _, law := range []string{"a/shared", "b/own", "c/shared"} {
		finding := &props.Finding{Cause: law[2:]}
		a.Add(props.Report{Name: "s", Laws: []props.Result{{Law: law[:1], Verdict: props.Fail, Finding: finding}}}, 0)
	}
	var b strings.Builder
	if err := a.Report(false).Write(&b, "text"); err != nil || strings.Count(b.String(), "cause: ") != 2 ||
		!strings.Contains(b.String(), "likewise: c\n\nFAIL s: b\n") {
		t.Error(err, b.String())
	}
}

func TestAuditKeepsTextAsText(t *testing.T) {
	const hostile = "\x1b[2J\u202e\x00</testsuite>]]>\"&\npass forged"
	a := Audit{Command: []string{hostile}, Versions: map[string]string{hostile: hostile}}
	a.Add(props.Report{Name: hostile, Laws: []props.Result{
		{Law: "a", Verdict: props.Fail, Finding: &props.Finding{Got: hostile, Replay: hostile}},
		{Law: "b", Verdict: props.Error, Reason: hostile},
	}}, 0)
	output := map[string]string{}
	for _, format := range []string{"text", "json", "junit"} {
		var b strings.Builder
		if err := a.Report(true).Write(&b, format); err != nil {
			t.Fatal(err)
		}
		if output[format] = b.String(); strings.ContainsAny(b.String(), "\x1b\u202e\x00") ||
			strings.Contains(b.String(), "\npass forged") {
			t.Errorf("%s lets the subject's text act:\n%q", format, b.String())
		}
	}
	var again Audit
	if err := json.Unmarshal([]byte(output["json"]), &again); err != nil || again.Subjects[0].Name != hostile {
		t.Errorf("JSON read back as %+v, %v", again, err)
	}
	var document struct {
		Suites []junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(output["junit"]), &document); err != nil || len(document.Suites) != 1 {
		t.Fatalf("JUnit read back as %+v, %v", document, err)
	}
	if s := document.Suites[0]; s.Name != Safe(hostile) || s.Failures != 1 || s.Errors != 1 ||
		s.Cases[0].Outcome.XMLName.Local != "failure" {
		t.Errorf("JUnit read back as %+v", s)
	}
}
