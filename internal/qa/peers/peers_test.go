package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fitcheck/fitcheck/internal/remote"
	"github.com/fitcheck/fitcheck/props"
)

// findings lists, by file and subject, a law that each faulty subject must break.
// Every other subject must pass every law.
var findings = map[string]map[string]string{
	"python/learners.py": {
		"ols":               "exact-minimum",
		"lars":              "exact-minimum",
		"pls":               "exact-minimum",
		"statsmodels_ridge": "exact-minimum",
		"label_propagation": "probabilities-add-up",
		"knn_brute":         "exact-decision",
		"first_features":    "exact-minimum",
		"powers":            "nested-training-error",
		"statsmodels_ols":   "exact-minimum",
	},
	"python/weights.py": {
		"svc":               "weights-repeat-rows",
		"linear_svc":        "weights-repeat-rows",
		"balanced_logistic": "weights-repeat-rows",
		"balanced_ridge":    "weights-repeat-rows",
	},
	"python/metrics.py": {
		"mlxtend_mcc": "metric-value",
	},
	"python/inference.py": {},
	"python/functions.py": {
		"DescrStatsW.quantile": "zero-weights",
		"fligner":              "units",
		"wilcoxon":             "units",
	},
	"python/boosters.py": {
		"lightgbm_metric_average_precision": "metric-value",
	},
	"python/older.py": {
		"specificity":      "metric-value",
		"sktime_mae":       "metric-value",
		"smote_then_split": "no-signal",
	},
	"python/resampling.py": {
		"mlxtend_632":     "training-rows",
		"mlxtend_632plus": "estimate-recomputed",
	},
	"python/leaks.py": {
		"scale_then_split": "held-out-features",
		"best_score":       "no-signal",
		"ridge_loo":        "no-signal",
	},
	"../../../docs/examples/study.py": {
		"study": "no-signal",
	},
	"r/learners.R": {
		"lm":         "exact-minimum",
		"raw_powers": "exact-minimum",
	},
	"r/resampling.R": {
		"ipred_632plus":    "estimate-recomputed",
		"ipred_stratified": "folds-partition",
		"cv_glm":           "estimate-recomputed",
	},
	"../../../adapters/starters/subjects.py": {},
	"../../../adapters/starters/subjects.R":  {},
}

func interpreter(t testing.TB, file string) string {
	python := os.Getenv("FITCHECK_PYTHON")
	if python == "" {
		t.Skip("needs Python and R: run make peers")
	}
	switch {
	case filepath.Ext(file) == ".R":
		return "Rscript"
	case strings.HasSuffix(file, "older.py"): // install.sh puts this environment beside the other
		return filepath.Join(python, "../../../older/bin/python")
	}
	return python
}

func start(t testing.TB, file string, args ...string) *remote.Session {
	command := append([]string{interpreter(t, file), file}, args...)
	options := remote.Options{Command: command, Timeout: time.Minute, StartTimeout: time.Minute}
	session, err := remote.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// audit runs the laws as `fitcheck audit` does at default settings.
func audit(t testing.TB, session *remote.Session, s props.Subject) (report props.Report) {
	for _, law := range props.Laws() {
		session.Seed(1)
		report.Add(props.Config{Laws: []props.Law{law}}.Audit(t.Context(), s).Laws...)
	}
	return report
}

func TestVerdicts(t *testing.T) { holdVerdicts(t, findings) }

// holdVerdicts audits each file of a table such as findings.
func holdVerdicts(t *testing.T, table map[string]map[string]string) {
	for file, want := range table {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			session, got := start(t, file), map[string]string{}
			for _, s := range session.Subjects() {
				report := audit(t, session, s)
				t.Logf("%s %s", report.Verdict, s.Name)
				for _, r := range report.Laws {
					if r.Verdict == props.Fail && r.Law == want[s.Name] {
						got[s.Name] = r.Law
					} else if r.Verdict != props.Pass && (r.Verdict != props.Fail || want[s.Name] == "") {
						t.Errorf("%s %s: %s", r.Verdict, s.Name, r)
					}
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("findings were missed:\n%s", diff)
			}
		})
	}
}

// TestFindingsWithoutFitcheck runs the files that confirm each finding of docs/findings.md.
func TestFindingsWithoutFitcheck(t *testing.T) {
	python, _ := filepath.Glob("python/findings*.py") // the patterns are well formed
	r, _ := filepath.Glob("r/findings*.R")
	for _, file := range append(python, r...) {
		if output, err := exec.Command(interpreter(t, file), file).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", file, err, output)
		}
	}
}

// BenchmarkAudit times each Python subject's audit after start-up, shrinking included.
// "fitcheck-%" is the share of that time spent outside the subject's own code.
func BenchmarkAudit(b *testing.B) {
	for _, name := range []string{"learners", "resampling", "leaks"} {
		b.Run(name, func(b *testing.B) {
			session := start(b, "python/stopwatch.py", "python/"+name+".py")
			subjects := session.Subjects()
			inside := func() float64 {
				seconds, err := subjects[len(subjects)-1].Func.(func([][]float64, []float64) (float64, error))(nil, nil)
				if err != nil {
					b.Fatal(err)
				}
				return seconds
			}
			for _, s := range subjects[:len(subjects)-1] {
				b.Run(s.Name, func(b *testing.B) {
					before := inside()
					for b.Loop() {
						if r := audit(b, session, s); r.Verdict != props.Pass && r.Verdict != props.Fail {
							b.Fatal(r.Laws)
						}
					}
					b.ReportMetric(100*(1-(inside()-before)/b.Elapsed().Seconds()), "fitcheck-%")
				})
			}
		})
	}
}
