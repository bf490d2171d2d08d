import fitcheck
from numpy.typing import ArrayLike
from sklearn.linear_model import LinearRegression


@fitcheck.learner("least-squares")
def ols(X: ArrayLike, y: ArrayLike) -> object:
    return LinearRegression().fit(X, y).predict


fitcheck.serve()
