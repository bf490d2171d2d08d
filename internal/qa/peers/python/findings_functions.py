"""The findings of docs/findings.md on plain functions, confirmed without fitcheck."""

import numpy as np
from scipy import stats
from sklearn.metrics import median_absolute_error
from statsmodels.stats.weightstats import DescrStatsW

# fligner finds a difference between two samples of the same spread.
# Distances that should be equal differ in their last bit, and so get different ranks.
assert round(stats.fligner([0.1, 0.2, 0.3] * 30, [0.2, 0.3, 0.4] * 30).pvalue, 3) == 0.016
assert np.isclose(stats.fligner([1, 2, 3] * 30, [2, 3, 4] * 30).pvalue, 1)

# wilcoxon loses a tie between two differences.
# The two differ in their last bit.
assert stats.wilcoxon([0, -0.5, 0.7], [0.1, 0, 0.2]).pvalue == 0.75
assert stats.wilcoxon([0, -5, 7], [1, 0, 2]).pvalue == 1

# A value of weight 0 moves the weighted median. Whole numbers are also cut to a whole median.
assert DescrStatsW([1.0, 2.0, 9.0], [1, 0, 1]).quantile(0.5).item() == 1.5
assert DescrStatsW([1.0, 9.0], [1, 1]).quantile(0.5).item() == 5
assert DescrStatsW([1, 2], [1, 1]).quantile(0.5).item() == 1  # 1.5 is right

# kstat gives a negative variance for 32-bit integers.
# It computes in integers, which overflow.
assert round(stats.kstat(np.array([0, 50_000], dtype=np.int32)) / 1e9, 2) == -3.04
assert stats.kstat([0.0, 50_000.0]) == 1.25e9

# Differences of unsigned integers wrap round.
a, b = np.array([1, 5, 3, 8], dtype=np.uint8), np.array([2, 3, 4, 8], dtype=np.uint8)
assert median_absolute_error(b, a) == 128.5 and median_absolute_error(b / 1, a / 1) == 1
assert round(stats.ttest_rel(a, b).pvalue, 2) == 0.18 and stats.ttest_rel(a / 1, b / 1).pvalue == 1
