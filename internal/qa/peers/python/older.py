"""Functions of imbalanced-learn and sktime, which need scikit-learn 1.7."""

from typing import Any

import fitcheck
import numpy as np
from imblearn.metrics import sensitivity_score, specificity_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sktime.performance_metrics.forecasting import MeanAbsoluteError
from sktime.split import ExpandingWindowSplitter


@fitcheck.metric("recall", weights=True)
def sensitivity(y: Any, pred: Any, w: Any) -> Any:
    return sensitivity_score(y, pred, sample_weight=w)


@fitcheck.metric("specificity", weights=True)
def specificity(y: Any, pred: Any, w: Any) -> Any:
    return specificity_score(y, pred, sample_weight=w)


@fitcheck.metric("mae", weights=True)
def sktime_mae(y: Any, pred: Any, w: Any) -> Any:
    return MeanAbsoluteError()(y, pred, sample_weight=w)


@fitcheck.splitter("forward:3", gap=2, min_rows=6)
def expanding_window(X: Any, y: Any) -> Any:
    return ExpandingWindowSplitter(fh=[3], initial_window=len(y) - 5).split(np.arange(len(y)))


@fitcheck.workflow(metric="roc-auc")
def smote_then_split(X: Any, y: Any) -> Any:
    X, y = SMOTE(k_neighbors=2).fit_resample(X, y)
    folds = StratifiedKFold(3, shuffle=True)
    return cross_val_score(KNeighborsClassifier(1), X, y, cv=folds, scoring="roc_auc").mean()


@fitcheck.workflow(metric="roc-auc")
def smote_in_pipeline(X: Any, y: Any) -> Any:
    model = make_pipeline(SMOTE(k_neighbors=2), KNeighborsClassifier(1))
    return cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()


fitcheck.serve()
