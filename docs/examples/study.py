"""A study that selects its features before it cross-validates, and its repair."""

from typing import Any

import fitcheck
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier


@fitcheck.workflow(loss="zero-one")
def study(X: Any, y: Any) -> Any:
    X = SelectKBest(k=3).fit_transform(X, y)
    return 1 - cross_val_score(GaussianNB(), X, y, cv=3).mean()


@fitcheck.workflow(loss="zero-one")
def repaired(X: Any, y: Any) -> Any:
    model = make_pipeline(SelectKBest(k=3), GaussianNB())
    return 1 - cross_val_score(model, X, y, cv=3).mean()


@fitcheck.learner("classifier")
def tree(X: Any, y: Any) -> Any:
    return DecisionTreeClassifier(random_state=0).fit(X, y).predict


fitcheck.serve()
