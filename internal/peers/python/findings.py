"""The Python findings of docs/findings.md, confirmed without fitcheck."""

import numpy as np
import statsmodels.api as sm
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

# LinearRegression drops a column when another is a million times as large.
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
assert round(accuracy[".632+"], 3) == 4.718  # 1 - 0.632 - 0.368 * 4/9 = 46/225 is right

# statsmodels drops a column that lies far from zero.
X, y = sm.add_constant([1e8, 1e8 + 1]), np.array([0, 1])
assert np.isclose(np.mean(sm.OLS(y, X).fit().resid ** 2), 1 / 4)  # two points lie on a line
assert np.allclose(sm.OLS(y, X).fit(method="qr").resid, 0, atol=1e-6)
