"""The findings of docs/findings.md that need scikit-learn 1.7, confirmed without fitcheck."""

import numpy as np
from imblearn.metrics import specificity_score
from sktime.performance_metrics.forecasting import MeanAbsoluteError, mean_absolute_error

# Of the two negatives, which weigh the same, one is found. So 1/2 is right.
# specificity_score uses the number of rows where the total weight belongs.
labels, predicted = [0, 0, 1, 1], [0, 1, 0, 1]
assert np.isclose(specificity_score(labels, predicted, sample_weight=[1, 1, 5, 5]), 7 / 6)

# Every negative is found, so 1 is right.
assert specificity_score([0, 0], [0, 0]) == 0

# Both errors are 1, so their mean is 1 under any weights.
# MeanAbsoluteError divides by the number of rows, not by the total weight.
y, pred, w = np.array([0.0, 1]), np.array([1.0, 0]), np.array([1.0, 2])
assert MeanAbsoluteError()(y, pred, sample_weight=w) == 1.5
assert mean_absolute_error(y, pred, horizon_weight=w) == 1
