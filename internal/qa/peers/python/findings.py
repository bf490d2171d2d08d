"""The findings of docs/findings.md, confirmed without fitcheck."""

import lightgbm
import numpy as np
import statsmodels.api as sm
from mlxtend.evaluate import bootstrap_point632_score, scoring
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import (
    Lars,
    LinearRegression,
    LogisticRegression,
    RidgeClassifier,
    RidgeClassifierCV,
)
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelPropagation
from sklearn.svm import SVC, LinearSVC

# LinearRegression drops a column when another is a million times as large.
# It drops directions below 1e-6 of the largest, by design, without scaling the columns first.
y = np.array([0, 1, 0])
X = np.array([[0, 1e6], [1, 2e6], [0, 3e6]])
residuals = y - LinearRegression().fit(X, y).predict(X)
assert np.isclose(np.mean(residuals**2), 2 / 9)  # y is the first column, so 0 is right
assert np.allclose(LinearRegression(tol=1e-15).fit(X, y).predict(X), y)

# The same on powers of calendar years.
x, y = np.arange(2020.0, 2024), np.array([0, 1, 1, 0])
X = np.column_stack([x, x**2])
residuals = y - LinearRegression().fit(X, y).predict(X)
assert np.isclose(np.mean(residuals**2), 1 / 4)
assert np.array_equal(y, (x - 2020) * (2023 - x) / 2)  # so 0 is right

# mlxtend's .632 takes the apparent error from the resamples' fits.
X, y, knn = np.array([[0], [1], [3]]), np.array([0, 1, 0]), KNeighborsClassifier(1)
accuracy = {
    method: bootstrap_point632_score(knn, X, y, n_splits=2, method=method, random_seed=0).mean()
    for method in ["oob", ".632", ".632+"]
}
assert accuracy["oob"] == 0 and knn.fit(X, y).score(X, y) == 1  # so Err1 = 1 and err = 0
assert round(accuracy[".632"], 4) == 0.2453  # 1 - 0.632 = 46/125 is right

# Its .632+ gives an accuracy above 1. Here gamma = 4/9, so R = 1.
# It does not hold R, the rate of overfitting, to [0, 1].
assert round(accuracy[".632+"], 3) == 4.718  # 1 - 0.632 - 0.368 * 4/9 = 46/225 is right

# statsmodels drops a column that lies far from zero.
# Its pseudo-inverse loses the digits of a feature that is not centred.
X, y = sm.add_constant([1e8, 1e8 + 1]), np.array([0, 1])
assert np.isclose(np.mean(sm.OLS(y, X).fit().resid ** 2), 1 / 4)  # two points lie on a line
assert np.allclose(sm.OLS(y, X).fit(method="qr").resid, 0, atol=1e-6)

# Lars misses the plane through three points.
# This happens where two features tie.
X, y = np.array([[0, 0], [0, 1], [1, 0]]), np.array([1, 0, 0])
assert np.allclose(Lars().fit(X, y).predict(X), [1.5, 0, -0.5])

# It also misses least squares on some Gaussian samples.
rng = np.random.default_rng(28)
X, y = rng.normal(size=(100, 20)), rng.normal(size=100)
assert round(Lars().fit(X, y).score(X, y), 3) == 0.260
assert round(LinearRegression().fit(X, y).score(X, y), 3) == 0.272

# RidgeClassifierCV scores every penalty as perfect, and so takes the first.
# This happens with two classes and scoring="accuracy".
X, y = np.array([[0], [1], [2], [3]]), np.array([0, 1, 0, 1])
assert RidgeClassifierCV([1.0], scoring="accuracy").fit(X, y).best_score_ == 1
assert cross_val_score(RidgeClassifier(1.0), X, y, cv=LeaveOneOut()).mean() == 0
X, y = load_breast_cancer(return_X_y=True)
for alphas, score in ([1e12, 1], 0.63), ([1, 1e12], 0.96):
    assert round(RidgeClassifierCV(alphas, scoring="accuracy").fit(X, y).score(X, y), 2) == score

# A class with no weight shifts the labels of the others.
X, y, w = np.array([[0], [10], [20]]), np.array([0, 1, 2]), np.array([0, 1, 1])
for model in SVC(kernel="linear"), LinearSVC():
    assert list(model.fit(X, y, sample_weight=w).predict(X[1:])) == [0, 1]
    assert list(model.fit(X[1:], y[1:]).predict(X[1:])) == [1, 2]

# With balanced classes, it stops a logistic fit at its start.
model = LogisticRegression(class_weight="balanced")
assert np.allclose(model.fit(X, y, sample_weight=w).predict_proba(X), 1 / 3)
assert list(model.fit(X[1:], y[1:]).predict(X[1:])) == [1, 2]

# RidgeClassifier balances the classes by their rows, not by their weights.
X, y, w = np.array([[0], [1]]), np.array([0, 1]), np.array([9, 1])
model = RidgeClassifier(class_weight="balanced")
assert np.isclose(model.fit(X, y, sample_weight=w).decision_function([[1]]), 1 / 19)
assert np.isclose(model.fit(X.repeat(w, 0), y.repeat(w)).decision_function([[1]]), 5 / 7)

# PLSRegression fits a component to rounding errors.
# This happens when it is asked for more components than the columns have rank.
X, y = np.array([[2, 3, 28], [-9, 5, 0], [0, 6, 15], [7, 0, 47]]), np.array([0, 0, 1, 0])
assert np.linalg.matrix_rank(X - X.mean(axis=0)) == 2
assert PLSRegression(3).fit(X, y).score(X, y) < 0 < PLSRegression(2).fit(X, y).score(X, y)

# LabelPropagation has no answer 7 units away from the data.
# Its weights underflow at a distance of about 6.
model = LabelPropagation().fit([[0], [14]], [0, 1])
assert np.isnan(model.predict_proba([[21]])).all()
assert model.predict([[21]]) == 0  # the nearer row is of class 1

# The brute-force search cannot tell neighbours apart far from zero.
# It loses the digits of a feature that is not centred.
X, y = 1e9 + np.array([[0], [1], [1], [1]]), np.array([0, 0, 1, 1])
assert KNeighborsClassifier(3).fit(X, y).predict(X[3:]) == 0
assert KNeighborsClassifier(3, algorithm="kd_tree").fit(X, y).predict(X[3:]) == 1

# statsmodels' ridge with a free intercept misses the minimum if columns outnumber rows.
# Its method is right for one penalty, but not for a different one for each column.
X, y, alpha = sm.add_constant(np.eye(2)), np.array([0, 1]), np.array([0, 1, 1])
assert np.allclose(sm.OLS(y, X).fit_regularized(alpha=alpha, L1_wt=0).predict(X), [8 / 33, 19 / 33])
assert np.allclose(X @ np.linalg.solve(X.T @ X + 2 * np.diag(alpha), X.T @ y), [1 / 3, 2 / 3])

# LightGBM's average precision is NaN if the highest score has no weight.
# A row of weight 0 still counts as a step of the curve.
data = lightgbm.Dataset(np.zeros((3, 1)), [1, 0, 0], weight=[1, 0, 1], init_score=[0, 1, 0])
booster = lightgbm.Booster({"objective": "binary", "metric": "average_precision"}, data)
assert np.isnan(booster.eval_train()[0].metric_value)  # without that row it is 1/2

# mlxtend's Matthews coefficient overflows. The predictions are perfect, so 1 is right.
# It multiplies the counts as integers.
y = np.repeat([0, 1], 70_000)
assert round(scoring(y, y, "matthews_corr_coef"), 3) == 2.077
