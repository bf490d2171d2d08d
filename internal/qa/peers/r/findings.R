# The findings of docs/findings.md, confirmed without fitcheck.

Sys.setenv(TZ = "UTC") # or loading caret asks systemd for the time zone

# lm drops raw powers of calendar years.
x <- 2015:2022
y <- c(0, 1, 1, 4, 2, 5, 3, 8)
mse <- function(k, x) mean(resid(lm(y ~ poly(x, k, raw = TRUE)))^2)
stopifnot(all.equal(sapply(2:7, mse, x), rep(67 / 42, 6), tolerance = 1e-6))
right <- c(67 / 42, 611 / 462, 461 / 462, 743 / 858, 1369 / 1716, 0)
stopifnot(all.equal(sapply(2:7, mse, x - 2018), right))

# The same with one column far from zero.
# Such a column looks like the intercept, and is dropped.
x <- c(1e8, 1e8 + 1)
stopifnot(all.equal(mean(resid(lm(c(0, 1) ~ x))^2), 1 / 4))

# ipred's 632plus gives an error rate above 1.
# It lets the rate of overfitting exceed 1.
data <- data.frame(x = c(0, 1), y = factor(c("a", "b")))
nearest <- function(formula, data) {
  function(newdata) data$y[sapply(newdata$x, function(x) which.min(abs(data$x - x)))]
}
all_four <- ipred::control.errorest(list.tindx = list(c(1, 1), c(1, 2), c(2, 1), c(2, 2)))
result <- ipred::errorest(y ~ x, data, model = nearest, estimator = "632plus", est.para = all_four)
stopifnot(round(result$error, 3) == 1.513) # err = 0, Err1 = 1 and gamma = 1/2, so 102/125 is right

# ipred's stratified folds test a row twice.
# An empty range such as 3:2 is read backwards.
folds <- ipred:::ssubset(factor(c("a", "a", "a", "b", "b")), k = 3)
stopifnot(sum(unlist(folds) == 5) == 2)

# cv.glm leaves a fold empty.
# The mean loss of that fold is NaN, and so is the estimate.
data <- data.frame(y = 1:21)
set.seed(1)
stopifnot(is.nan(boot::cv.glm(data, glm(y ~ 1, data = data), K = 10)$delta[1]))

# Weighted somers2 turns a good ranking into the worst one.
# When scores tie, it reads them back from text with 15 digits, and a score that was rounded gets no rank.
scores <- c(0, 0, 1 / 3)
y <- c(0, 1, 1)
stopifnot(Hmisc::somers2(scores, y)[["C"]] == 3 / 4)
stopifnot(Hmisc::somers2(scores, y, weights = c(1, 1, 1))[["C"]] == 0)

# gknn counts one of three neighbours twice.
# A neighbour that is as far away as the kth can vote twice.
fit <- e1071::gknn(cbind(c(2, 1, 1, 0)), factor(c("b", "a", "b", "a")), k = 3, scale = FALSE)
stopifnot(predict(fit, cbind(2), type = "votes") == c(2, 2)) # the three nearest are b, a and b

# groupKFold gives too few folds, and at times one with nothing to train on.
# It can leave a fold empty, and then drops it.
set.seed(1)
stopifnot(mean(replicate(200, length(caret::groupKFold(1:10, k = 10))) < 10) > 0.95)
stopifnot(0 %in% unlist(replicate(200, lengths(caret::groupKFold(1:3, k = 3)))))

# Ten stratified folds of two classes of six rows are not ten.
# Both functions can leave a fold empty, and then drop it.
y <- factor(rep(c("a", "b"), 6))
set.seed(1)
stopifnot(mean(replicate(200, length(caret::createFolds(y, k = 10))) < 10) > 0.8)
stopifnot(nrow(rsample::vfold_cv(data.frame(y), v = 10, strata = y)) == 6)

# crossv_mc tests one row too many.
# Where the share is a whole number of rows, one row goes to the wrong side.
split <- modelr::crossv_mc(data.frame(y = 1:100), n = 1, test = 0.2)
stopifnot(nrow(split$test[[1]]) == 21)

# MLmetrics' AUC overflows.
# It counts the pairs in a 32-bit integer.
y <- rep(0:1, 46341)
stopifnot(is.na(suppressWarnings(MLmetrics::AUC(y, y)))) # 1 is right

# Its recall and specificity are missing where they are 0.
# They look up a count that is missing from their table.
stopifnot(is.na(MLmetrics::Recall(c(0, 1), c(0, 0), positive = "1")))
stopifnot(is.na(MLmetrics::Specificity(c(0, 1), c(1, 1), positive = "1")))

# lm.ridge stops on one feature.
stopifnot(inherits(try(MASS::lm.ridge(dist ~ speed, cars), silent = TRUE), "try-error"))

# A column that the others span spoils lm.ridge, pcr and ols.
X <- rbind(c(2, 3, 28), c(-9, 5, 0), c(0, 6, 15), c(7, 0, 47)) # x3 = 2 x1 - 3 x2 + 33
y <- c(0, 0, 4, 0)
stopifnot(all.equal(X[, 3], 2 * X[, 1] - 3 * X[, 2] + 33))
stopifnot(max(abs(coef(MASS::lm.ridge(y ~ X)))) > 1e12, max(abs(coef(pls::pcr(y ~ X)))) > 1e12)
stopifnot(is.na(predict(rms::ols(y ~ X1 + X2 + X3, data.frame(X, y)), data.frame(X))))

# naiveBayes gives no probability once a class has a single row.
fit <- e1071::naiveBayes(cbind(x = c(0, 1, 2, 9)), factor(c("a", "a", "a", "b")))
stopifnot(is.na(predict(fit, cbind(x = 0), type = "raw")))

# Splits of tiny classes test nothing.
stopifnot(length(caret::createDataPartition(factor(c("a", "a", "a", "b")), p = 0.75)[[1]]) == 4)
stopifnot(caTools::sample.split(c("a", "a", "b", "b"), 0.75))
stopifnot(nrow(rsample::mc_cv(data.frame(y = factor(1:4)), strata = y, pool = 0)) == 0)

# coin's exact test gives a p-value above 1 on losses in tenths.
# It goes wrong on decimals that tie, and is right on whole numbers.
p_value <- function(loss) {
  rows <- data.frame(loss, model = gl(2, 4), row = factor(c(1:4, 1:4)))
  c(coin::pvalue(coin::symmetry_test(loss ~ model | row, rows, distribution = "exact")))
}
stopifnot(p_value(c(1, 0, 2, 2, 2, 2, 1, 0) / 10) == 1.25, p_value(c(1, 0, 2, 2, 2, 2, 1, 0)) == 1)

# fligner.test finds a difference between two samples of the same spread.
# Distances that should be equal differ in their last bit, and so get different ranks.
x <- c(rep(1:3, 30), rep(2:4, 30))
stopifnot(round(fligner.test(x / 10, gl(2, 90))$p.value, 3) == 0.016, fligner.test(x, gl(2, 90))$p.value > 0.999)

# The signed-rank test loses a tie, unless it is told to round.
p_value <- function(...) suppressWarnings(wilcox.test(c(0, 0.4), c(0.3, 0.7), paired = TRUE, ...)$p.value)
stopifnot(p_value() == 0.5, round(p_value(digits.rank = 7), 3) == 0.346)
