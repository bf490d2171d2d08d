"""Subjects that try the adapter: every role, odd answers and bad manners."""

import copy
import multiprocessing
import os
import sys
import time
from fractions import Fraction
from typing import Any

import fitcheck
import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

print("a banner with no newline", end="")


@fitcheck.learner("regressor", min_rows=2, max_features=3)
def echo(X: Any, y: Any) -> Any:
    return lambda _: y[:, None]


@fitcheck.family("nested")
def column(X: Any, y: Any, k: int) -> Any:
    return lambda X_new: X_new[:, k - 1]


@fitcheck.scorer(loss="zero-one")
def score(model: Any, X: Any, y: Any) -> Any:
    assert model.predict(X).dtype == y.dtype == np.int64
    return 1 - model.score(X, y), Fraction(1, 4)


@fitcheck.estimator("loo", loss="squared")
def loo(model: Any, X: Any, y: Any) -> Any:
    model = make_pipeline(clone(copy.deepcopy(model)))
    return -cross_val_score(model, X, y, cv=3, scoring="neg_mean_squared_error", n_jobs=3).mean()


@fitcheck.estimator("apparent", loss="squared")
def worker(model: Any, X: Any, y: Any) -> Any:
    return Parallel(2, backend="loky")([delayed(model.fit)(X, y)])


@fitcheck.estimator("apparent", loss="squared")
def spawned(model: Any, X: Any, y: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(model.fit, (X, y))


@fitcheck.splitter("holdout:1")
def masks(X: Any, y: Any) -> Any:
    yield y < 4, [2]
    yield range(3), ()


@fitcheck.pipeline(loss="squared")
def pick(X: Any, y: Any, train: Any, test: Any) -> Any:
    return [y[train].sum(), *X[test, 0]]


@fitcheck.interval("wald")
def arguments(errors: int, m: int, level: float) -> Any:
    return errors / m, level


@fitcheck.decomposition(noise=True)
def terms(model: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> Any:
    return model.fit(X, y).predict(X_test)[0], y_test[0], X_test[0, 0], 4


@fitcheck.workflow(loss="squared")
def noisy(X: Any, y: Any) -> Any:
    print("@fitcheck {", sys.stdin.read())
    os.write(1, b"\n@fitcheck {\n")
    return np.random.uniform()


@fitcheck.workflow(loss="squared")
def refuse(X: Any, y: Any) -> Any:
    raise ValueError('not "this" one')


@fitcheck.workflow(loss="squared")
def nothing(X: Any, y: Any) -> Any:
    pass


@fitcheck.learner("regressor")
def unfinished(X: Any, y: Any) -> Any:
    return 3


@fitcheck.learner("regressor")
def vandal(X: Any, y: Any) -> Any:
    y -= 1
    return lambda X_new: np.negative(X_new, out=X_new)[:, 0]


@fitcheck.workflow(loss="squared")
def crash(X: Any, y: Any) -> Any:
    sys.exit("last words")


@fitcheck.workflow(loss="squared")
def hang(X: Any, y: Any) -> Any:
    time.sleep(600)


fitcheck.serve()
