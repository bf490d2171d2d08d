"""Subjects for fitcheck. Put your own code in their place, and run:

fitcheck audit -- python subjects.py
"""

from typing import Any

import fitcheck  # put on the path by the command
import numpy as np


@fitcheck.learner("least-squares")  # or "regressor", "classifier", "knn:3", "lda"...
def ols(X: Any, y: Any) -> Any:
    """Fit, and return a function that predicts."""
    centre, scale = X.mean(axis=0), np.ptp(X, axis=0)
    scale[scale == 0] = np.inf
    slopes = np.linalg.lstsq((X - centre) / scale, y - y.mean(), rcond=1e-10)[0]
    return lambda X_new: y.mean() + (X_new - centre) / scale @ slopes


@fitcheck.estimator("kfold:5", loss="squared", min_rows=5)
def cv(model: Any, X: Any, y: Any) -> Any:
    """Estimate the error of fitcheck's model, which has fit and predict."""
    losses = np.empty(len(y))
    for test in np.array_split(np.random.permutation(len(y)), 5):
        model.fit(np.delete(X, test, axis=0), np.delete(y, test))
        losses[test] = (model.predict(X[test]) - y[test]) ** 2
    return losses.mean()


@fitcheck.pipeline(loss="squared")
def prepare_and_fit(X: Any, y: Any, train: Any, test: Any) -> Any:
    """Predict the test rows. To see a leak found, clip by X in place of X[train]."""
    low, high = np.quantile(X[train], [0.1, 0.9], axis=0)
    X = X.clip(low, high)
    return ols(X[train], y[train])(X[test])


@fitcheck.workflow(loss="zero-one")
def study(X: Any, y: Any) -> Any:
    """Return the error to report. To see a leak found, choose the feature on all rows."""
    train, test = np.array_split(np.arange(len(y)), 2)
    covariance = (y[train] - y[train].mean()) @ X[train]
    best = X[:, np.argmax(abs(covariance))]
    nearest = abs(best[test, None] - best[train]).argsort(axis=1)[:, :9]
    predicted = np.median(y[train][nearest], axis=1).round()
    return np.mean(predicted != y[test])


fitcheck.serve()
