"""The Python findings of docs/findings.md, confirmed without fitcheck."""

import numpy as np
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

# LinearRegression drops a column when another is a million times as large.
y = np.array([0, 1, 0])
X = np.array([[0, 1e6], [1, 2e6], [0, 3e6]])
residuals = y - LinearRegression().fit(X, y).predict(X)
assert np.isclose(np.mean(residuals**2), 2 / 9)  # y is the first column, so 0 is right

# The same on powers of calendar years.
x, y = np.arange(2020.0, 2024), np.array([0, 1, 1, 0])
X = np.column_stack([x, x**2])
residuals = y - LinearRegression().fit(X, y).predict(X)
assert np.isclose(np.mean(residuals**2), 1 / 4)
assert np.array_equal(y, (x - 2020) * (2023 - x) / 2)  # so 0 is right

# mlxtend's .632+ gives an accuracy above 1.
X, y, knn = np.array([[0], [1], [3]]), np.array([0, 1, 0]), KNeighborsClassifier(1)
scores = bootstrap_point632_score(knn, X, y, n_splits=2, method=".632+", random_seed=0)
assert round(scores.mean(), 3) == 4.718

# mlxtend's .632 takes the apparent error from the resamples' fits.
scores = bootstrap_point632_score(knn, X, y, n_splits=2, method=".632", random_seed=0)
assert round(scores.mean(), 4) == 0.2453
oob = bootstrap_point632_score(knn, X, y, n_splits=2, method="oob", random_seed=0)
assert np.isclose(0.368 * knn.fit(X, y).score(X, y) + 0.632 * oob.mean(), 46 / 125)
