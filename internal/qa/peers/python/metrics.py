"""Metrics from scikit-learn, all with weights, and one from mlxtend."""

from functools import partial
from typing import Any

import fitcheck
from mlxtend.evaluate import scoring
from sklearn import metrics

CLAIMS = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "specificity": partial(metrics.recall_score, pos_label=0),
    "f1": metrics.f1_score,
    "roc-auc": metrics.roc_auc_score,
    "average-precision": metrics.average_precision_score,
    "log-loss": partial(metrics.log_loss, labels=[0, 1]),
    "brier": metrics.brier_score_loss,
}


def weighted(metric: Any, y: Any, pred: Any, w: Any) -> Any:
    return metric(y, pred, sample_weight=w)


for claim, metric in CLAIMS.items():
    fitcheck.metric(claim, name=claim, weights=True)(partial(weighted, metric))


@fitcheck.metric("mcc", max_classes=2)
def mlxtend_mcc(y: Any, pred: Any) -> Any:
    return scoring(y, pred, "matthews_corr_coef")


fitcheck.serve()
