package peers

import "testing"

// rFindings is like findings, for the larger files of R subjects.
var rFindings = map[string]map[string]string{
	"r/fits.R": {
		"lm_weights":  "exact-minimum",
		"lsfit":       "exact-minimum",
		"lm_ridge":    "exact-minimum",
		"rms_ols":     "exact-minimum",
		"pls_pcr":     "exact-minimum",
		"e1071_gknn":  "exact-decision",
		"e1071_bayes": "probabilities-add-up",
	},
	"r/metrics.R": {
		"mlmetrics_auc":         "metric-value",
		"mlmetrics_recall":      "metric-value",
		"mlmetrics_specificity": "metric-value",
		"coin_symmetry":         "p-value",
		"hmisc_somers2":         "metric-value",
	},
	"r/functions.R": {
		"signed.rank":  "units",
		"fligner.test": "units",
	},
	"r/splits.R": {
		"caret_folds":          "folds-partition",
		"caret_repeated_folds": "folds-partition",
		"caret_partition":      "disjoint-sides",
		"caret_group_folds":    "disjoint-sides",
		"rsample_strata":       "folds-partition",
		"rsample_monte_carlo":  "disjoint-sides",
		"modelr_monte_carlo":   "split-sizes",
		"catools_split":        "disjoint-sides",
	},
}

func TestRVerdicts(t *testing.T) { holdVerdicts(t, rFindings) }
