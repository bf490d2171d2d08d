# Metrics, intervals and tests.

source(Sys.getenv("FITCHECK_R"))
Sys.setenv(TZ = "UTC") # or loading caret asks systemd for the time zone

metric <- fitcheck$metric

# A function of two factors with the same levels, in falling order: class 1 comes first, as the event.
on_factors <- function(f) {
  function(y, pred) {
    classes <- sort(union(0:1, c(y, pred)), decreasing = TRUE)
    f(factor(y, classes), factor(pred, classes))
  }
}
swapped <- function(f) function(y, pred) f(pred, y)

metric("modelmetrics_auc", "roc-auc", ModelMetrics::auc)
metric("modelmetrics_rmse", "rmse", ModelMetrics::rmse)
metric("modelmetrics_log_loss", "log-loss", ModelMetrics::logLoss)
metric("modelmetrics_brier", "brier", ModelMetrics::brier)
metric("modelmetrics_f1", "f1", ModelMetrics::f1Score)
metric("modelmetrics_tnr", "specificity", ModelMetrics::tnr)
metric("modelmetrics_mcc", "mcc", max_classes = 2, function(y, pred) ModelMetrics::mcc(y, pred, 0.5))
metric("modelmetrics_kappa", "kappa", max_classes = 2, ModelMetrics::kappa)

metric("metrics_auc", "roc-auc", Metrics::auc)
metric("metrics_log_loss", "log-loss", Metrics::logLoss)
metric("metrics_precision", "precision", Metrics::precision)
metric("metrics_f1", "f1", Metrics::fbeta_score)
metric("metrics_r2", "r2", function(y, pred) 1 - Metrics::rse(y, pred))

metric("mlmetrics_auc", "roc-auc", swapped(MLmetrics::AUC))
metric("mlmetrics_log_loss", "log-loss", swapped(MLmetrics::LogLoss))
metric("mlmetrics_r2", "r2", swapped(MLmetrics::R2_Score))
metric("mlmetrics_f1", "f1", function(y, pred) MLmetrics::F1_Score(y, pred, positive = "1"))
metric("mlmetrics_recall", "recall", function(y, pred) MLmetrics::Recall(y, pred, positive = "1"))
metric("mlmetrics_specificity", "specificity", function(y, pred) MLmetrics::Specificity(y, pred, positive = "1"))

metric("proc_auc", "roc-auc", function(y, pred) c(pROC::auc(y, pred, levels = 0:1, direction = "<")))
metric("rocr_auc", "roc-auc", function(y, pred) ROCR::performance(ROCR::prediction(pred, y), "auc")@y.values[[1]])
metric("hmisc_somers2", "roc-auc", weights = TRUE, function(y, pred, w) Hmisc::somers2(pred, y, w)[["C"]])
metric("survival_concordance", "roc-auc", weights = TRUE, function(y, pred, w) {
  survival::concordancefit(y, pred, weights = w, std.err = FALSE)$concordance
})

metric("caret_mae", "mae", swapped(caret::MAE))
metric("caret_r2", "r2", function(y, pred) caret::R2(pred, y, formula = "traditional"))
metric("caret_precision", "precision", on_factors(swapped(caret::precision)))
metric("caret_specificity", "specificity", on_factors(swapped(caret::specificity)))
metric("caret_kappa", "kappa", on_factors(function(y, pred) caret::postResample(pred, y)[["Kappa"]]))
metric("e1071_kappa", "kappa", on_factors(function(y, pred) e1071::classAgreement(table(y, pred))$kappa))
metric("psych_kappa", "kappa", on_factors(function(y, pred) psych::cohen.kappa(table(y, pred))$kappa))

binconf <- function(method) function(errors, m, level) Hmisc::binconf(errors, m, 1 - level, method)[2:3]
fitcheck$interval("hmisc_exact", "clopper-pearson", binconf("exact"))
fitcheck$interval("hmisc_wilson", "wilson", binconf("wilson"))
fitcheck$interval("hmisc_wald", "wald", binconf("asymptotic"))
fitcheck$interval("epitools_wilson", "wilson", function(errors, m, level) {
  with(epitools::binom.wilson(errors, m, level), c(lower, upper))
})

fitcheck$sample_interval("t_test", "t", function(values, level) t.test(values, conf.level = level)$conf.int)
fitcheck$sample_interval("hmisc_t", "t", function(values, level) Hmisc::smean.cl.normal(values, conf.int = level)[2:3])
fitcheck$sample_interval("boot_ci", "percentile", function(values, level) {
  replicates <- list(t0 = mean(values), t = cbind(values), R = length(values), sim = "ordinary", call = quote(boot()))
  boot::boot.ci(structure(replicates, class = "boot"), level, "perc")$percent[4:5]
})

fitcheck$comparison("mcnemar_test", "mcnemar", function(a, b) mcnemar.test(factor(a, 0:1), factor(b, 0:1))$p.value)
fitcheck$comparison("binom_test_sign", "mcnemar", function(a, b) binom.test(sum(a > b), sum(a != b))$p.value)
fitcheck$comparison("coin_symmetry", "permutation", function(a, b) {
  data <- data.frame(loss = c(a, b), model = gl(2, length(a)), row = factor(c(seq_along(a), seq_along(b))))
  c(coin::pvalue(coin::symmetry_test(loss ~ model | row, data, distribution = "exact")))
})

fitcheck$serve()
