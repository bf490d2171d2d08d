# The R findings of docs/findings.md, confirmed without fitcheck.

# lm drops raw powers of calendar years.
x <- 2015:2022
y <- c(0, 1, 1, 4, 2, 5, 3, 8)
mse <- function(k, x) mean(resid(lm(y ~ poly(x, k, raw = TRUE)))^2)
stopifnot(all.equal(sapply(2:7, mse, x), rep(67 / 42, 6), tolerance = 1e-6))
right <- c(67 / 42, 611 / 462, 461 / 462, 743 / 858, 1369 / 1716, 0)
stopifnot(all.equal(sapply(2:7, mse, x - 2018), right))

# The same with one column far from zero.
x <- c(1e8, 1e8 + 1)
stopifnot(all.equal(mean(resid(lm(c(0, 1) ~ x))^2), 1 / 4))

# ipred's 632plus gives an error rate above 1.
data <- data.frame(x = c(0, 1), y = factor(c("a", "b")))
nearest <- function(formula, data) {
  function(newdata) data$y[sapply(newdata$x, function(x) which.min(abs(data$x - x)))]
}
all_four <- ipred::control.errorest(list.tindx = list(c(1, 1), c(1, 2), c(2, 1), c(2, 2)))
result <- ipred::errorest(y ~ x, data, model = nearest, estimator = "632plus", est.para = all_four)
stopifnot(round(result$error, 3) == 1.513) # err = 0, Err1 = 1 and gamma = 1/2, so 102/125 is right

# ipred's stratified folds test a row twice.
folds <- ipred:::ssubset(factor(c("a", "a", "a", "b", "b")), k = 3)
stopifnot(sum(unlist(folds) == 5) == 2)

# cv.glm leaves a fold empty.
data <- data.frame(y = 1:21)
set.seed(1)
stopifnot(is.nan(boot::cv.glm(data, glm(y ~ 1, data = data), K = 10)$delta[1]))
