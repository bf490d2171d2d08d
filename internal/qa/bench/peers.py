"""Times scikit-learn and mlxtend for the benchmark. process.go gives the protocol."""

import functools
import itertools
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.evaluate import bootstrap_point632_score
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import accuracy_score, mean_squared_error
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

PATIENCE = float(sys.argv[1])
MODELS = {
    "least-squares": LinearRegression(),
    "ridge:1": Ridge(alpha=1),
    "standardized-ridge:1": make_pipeline(StandardScaler(), Ridge(alpha=1)),
    "lda": LinearDiscriminantAnalysis(),
    "qda": QuadraticDiscriminantAnalysis(),
    "logistic": LogisticRegression(C=np.inf),
    "logistic:1": LogisticRegression(C=0.5),
    "logistic,roc-auc": LogisticRegression(C=np.inf),
    "knn:5": KNeighborsClassifier(5),
}


def read(path: str) -> tuple[NDArray[np.float64], NDArray[Any]]:
    frame = pd.read_csv(path)
    labels = frame.pop("y").to_numpy()
    return frame.to_numpy(), labels


loaded = functools.cache(read)


def best(run: Callable[[], object]) -> float:
    """The least time of the runs that fit in PATIENCE, and of two unless the first is long."""
    times: list[float] = []
    while sum(times) < (4 if len(times) < 2 else 1) * PATIENCE:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def simulate(
    model: Any, features: NDArray[np.float64], labels: NDArray[Any], samples: int
) -> float:
    """The mse of stratified 5-fold cross-validation at n = 40, as fitcheck simulate finds it."""
    random, total = np.random.default_rng(1), 0.0
    for seed in range(samples):
        rows = random.integers(len(labels), size=40)
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        estimate = cross_val_score(model, features[rows], labels[rows], cv=folds).mean()
        total += (estimate - model.fit(features[rows], labels[rows]).score(features, labels)) ** 2
    return total / samples


def measure(job: str, learner: str, path: str) -> tuple[float, int, int]:
    """Returns the seconds taken, the fits timed, and the fits in the whole job."""
    model = MODELS[learner]
    features, labels = loaded(path)
    n = len(labels)
    if learner.startswith("knn"):
        model.set_params(n_jobs=-1 if n > 1000 else None)  # threads slow a small search
    scoring = "accuracy" if is_classifier(model) else "neg_mean_squared_error"
    if learner.endswith("roc-auc"):
        scoring = "roc_auc"
    folds = KFold(10, shuffle=True, random_state=1)
    if job == "kfold":
        return (
            best(lambda: cross_val_score(model, features, labels, cv=folds, scoring=scoring)),
            10,
            10,
        )
    if job == "simulate":
        return best(lambda: simulate(model, features, labels, 50)), 50, 10_000
    if job == "csv":
        return best(lambda: cross_val_score(model, *read(path), cv=folds, scoring=scoring)), 10, 10
    if job == "ridgecv":
        return best(lambda: RidgeCV(alphas=[1.0]).fit(features, labels)), n, n
    if job == "loo":
        splits = list(itertools.islice(LeaveOneOut().split(features), 200 if n <= 1000 else 10))
        return (
            best(lambda: cross_val_score(model, features, labels, cv=splits, scoring=scoring)),
            len(splits),
            n,
        )
    if job == "632":
        resamples = 200 if n <= 1000 else 2 if learner.startswith("knn") else 10
        loss = accuracy_score if is_classifier(model) else mean_squared_error
        resample = functools.partial(
            bootstrap_point632_score, n_splits=resamples, scoring_func=loss, random_seed=1
        )
        return best(lambda: resample(model, features, labels, method=".632")), resamples, 200
    raise ValueError(f"unknown job {job}")


if __name__ == "__main__":
    print(
        ", ".join(
            f"{name} {version(name)}" for name in ("numpy", "pandas", "scikit-learn", "mlxtend")
        ),
        flush=True,
    )
    for line in sys.stdin:
        print(*measure(*line.rstrip("\n").split(" ", 2)), flush=True)
