"""The probe, which is the model that fitcheck lends a subject, under the installed scikit-learn."""

import copy
from typing import Any

import fitcheck
import numpy as np
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline


def folds(model: Any, X: Any, y: Any, **options: Any) -> Any:
    return cross_val_score(model, X, y, cv=KFold(3), error_score="raise", **options).mean()


def searched(model: Any, X: Any, y: Any) -> Any:
    return GridSearchCV(model, {}, cv=KFold(3), refit=False).fit(X, y).best_score_


ACCURACIES = {
    "score": folds,
    "scoring": lambda model, X, y: folds(model, X, y, scoring="accuracy"),
    "threads": lambda model, X, y: folds(model, X, y, n_jobs=3),
    "copies": lambda model, X, y: folds(make_pipeline(clone(copy.deepcopy(model))), X, y),
    "predict": lambda model, X, y: np.mean(cross_val_predict(model, X, y, cv=KFold(3)) == y),
    "search": searched,
}


@pytest.mark.parametrize("way", ACCURACIES)
def test_classifier(way: str) -> None:
    @fitcheck.estimator("kfold:3", loss="zero-one", min_rows=3)
    def cv(model: Any, X: Any, y: Any) -> Any:
        assert is_classifier(model) and not hasattr(model, "predict_proba")
        return 1 - ACCURACIES[way](model, X, y)

    fitcheck.test(cv, cases=20)


@pytest.mark.parametrize(
    ("scoring", "verdict"),
    [("neg_mean_squared_error", "pass"), ("neg_mean_absolute_error", "fail")],
)
def test_regressor(scoring: str, verdict: str) -> None:
    @fitcheck.estimator("kfold:3", loss="squared", min_rows=3)
    def cv(model: Any, X: Any, y: Any) -> Any:
        assert is_regressor(model)
        return -folds(model, X, y, scoring=scoring)

    assert fitcheck.audit(cv, cases=20).verdict == verdict


def test_a_probe_ends_with_its_call() -> None:
    kept = []

    @fitcheck.scorer(loss="zero-one")
    def score(model: Any, X: Any, y: Any) -> Any:
        kept.append(model)
        return 1 - model.score(X, y)

    fitcheck.test(score, cases=20)
    with pytest.raises(RuntimeError, match="earlier call"):
        kept[0].predict([[0]])


def test_classes_name_the_columns_after_a_fit_on_one_class() -> None:
    seen = set()

    @fitcheck.estimator("loo", metric="brier")
    def alone(model: Any, X: Any, y: Any) -> Any:
        model = clone(model).fit(X[:1], y[:1])
        seen.add((tuple(model.classes_), model.predict_proba(X).shape[1]))
        return 0

    fitcheck.audit(alone, cases=5)
    assert seen == {((0, 1), 2)}
