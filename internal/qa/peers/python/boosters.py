"""Small models and the built-in metrics of XGBoost and LightGBM, which work in float32."""

from functools import partial
from typing import Any

import fitcheck
import lightgbm
import numpy as np
import xgboost


@fitcheck.learner("regressor", weights=True, digits=6)
def xgboost_regressor(X: Any, y: Any, w: Any) -> Any:
    return xgboost.XGBRegressor(n_estimators=2, n_jobs=1).fit(X, y, sample_weight=w)


@fitcheck.learner("classifier", probabilities=True, digits=6)
def lightgbm_classifier(X: Any, y: Any) -> Any:
    model = lightgbm.LGBMClassifier(n_estimators=2, min_child_samples=1, n_jobs=1, verbose=-1)
    return model.fit(X, y)


# A booster with no trees predicts the scores that it starts from.
def xgboost_metric(metric: str, y: Any, pred: Any, w: Any) -> Any:
    data = xgboost.DMatrix(np.zeros((len(y), 1)), y, weight=w, base_margin=pred, nthread=1)
    booster = xgboost.Booster({"eval_metric": metric, "nthread": 1}, [data])
    return float(booster.eval(data).split(":")[-1])


def lightgbm_metric(metric: str, y: Any, pred: Any, w: Any) -> Any:
    data = lightgbm.Dataset(np.zeros((len(y), 1)), y, weight=w, init_score=pred)
    booster = lightgbm.Booster({"metric": metric, "num_threads": 1, "verbose": -1}, data)
    return booster.eval_train()[0].metric_value


for claim, evaluate, metric in [
    ("rmse", xgboost_metric, "rmse"),
    ("roc-auc", xgboost_metric, "auc"),
    ("log-loss", xgboost_metric, "logloss"),
    ("r2", lightgbm_metric, "r2"),
    ("roc-auc", lightgbm_metric, "auc"),
    ("log-loss", lightgbm_metric, "binary_logloss"),
    ("average-precision", lightgbm_metric, "average_precision"),
]:
    name = f"{evaluate.__name__}_{metric}"
    fitcheck.metric(claim, name=name, weights=True, digits=6)(partial(evaluate, metric))

fitcheck.serve()
