"""Studies built from scikit-learn: the leaky way, and beside it the honest one."""

from typing import Any

import fitcheck
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@fitcheck.pipeline(loss="squared")
def scale_then_split(X: Any, y: Any, train: Any, test: Any) -> Any:
    X = StandardScaler().fit_transform(X)
    return Ridge().fit(X[train], y[train]).predict(X[test])


@fitcheck.pipeline(loss="squared")
def scale_in_pipeline(X: Any, y: Any, train: Any, test: Any) -> Any:
    model = make_pipeline(StandardScaler(), Ridge())
    return model.fit(X[train], y[train]).predict(X[test])


@fitcheck.workflow(loss="zero-one")
def select_then_validate(X: Any, y: Any) -> Any:
    X = SelectKBest(k=3).fit_transform(X, y)
    return 1 - cross_val_score(GaussianNB(), X, y, cv=3).mean()


@fitcheck.workflow(loss="zero-one")
def select_in_pipeline(X: Any, y: Any) -> Any:
    model = make_pipeline(SelectKBest(k=3), GaussianNB())
    return 1 - cross_val_score(model, X, y, cv=3).mean()


def search() -> Any:
    return GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3, 9]}, cv=3)


@fitcheck.workflow(loss="zero-one")
def best_score(X: Any, y: Any) -> Any:
    return 1 - search().fit(X, y).best_score_


@fitcheck.workflow(loss="zero-one")
def nested_cv(X: Any, y: Any) -> Any:
    return 1 - cross_val_score(search(), X, y, cv=3).mean()


fitcheck.serve()
