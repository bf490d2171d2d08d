"""Predict readmission from patients.csv. The split is by row, though most patients have several."""

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("patients.csv")
X = pd.get_dummies(df[["sex", "age", "bmi", "glucose", "stay"]])
y = df["readmitted"] == "yes"
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
model = RandomForestClassifier(50, random_state=0).fit(X_train, y_train)
print(f"AUC: {roc_auc_score(y_test, model.predict_proba(X_test)[:, 1]):.3f}")
