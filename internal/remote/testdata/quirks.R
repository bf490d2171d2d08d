# Subjects that try the adapter: every role, odd answers and bad manners.

source(Sys.getenv("FITCHECK_R"))
cat("a banner with no newline")
paste0 <- function(...) stop("the workspace must not reach the adapter")

fitcheck$learner("echo", "regressor", function(X, y) function(X) y, min_rows = 2, max_features = 3)
fitcheck$family("column", "nested", function(X, y, k) function(X) X[, k])
fitcheck$scorer("score", "zero-one", function(model, X, y) {
  stopifnot(is.integer(y), is.integer(model(X)))
  list(mean(predict(model, X) != y), factor(0.25))
})
fitcheck$estimator("loo", "loo", "squared", function(model, X, y) {
  capture.output(predicted <- sapply(1:3, function(i) model(X[-i, ], y[-i])(data.frame(X)[i, ])))
  mean((predicted - y)^2)
})
fitcheck$estimator("worker", "apparent", "squared", function(model, X, y) {
  stop(parallel::mclapply(1:2, function(i) model(X, y), mc.cores = 2)[[1]])
})
fitcheck$splitter("masks", "holdout:1", function(X, y) list(list(test = -(1:2), train = y < 4), list(1:3, NULL)))
fitcheck$pipeline("pick", "squared", function(X, y, train, test) c(sum(y[train]), X[test, "x1"]))
fitcheck$interval("arguments", "wald", function(errors, m, level) c(errors / m, level))
fitcheck$decomposition("terms", noise = TRUE, function(model, X, y, X_test, y_test) {
  c(model(X, y)(X_test), y_test, X_test[1, 1], 4)
})
fitcheck$workflow("noisy", "squared", function(X, y) {
  cat("no newline")
  warning("a warning")
  runif(1)
})
fitcheck$workflow("refuse", "squared", function(X, y) stop('not "this" one'))
fitcheck$workflow("nothing", "squared", function(X, y) NULL)
fitcheck$learner("unfinished", "regressor", function(X, y) 3)
fitcheck$workflow("crash", "squared", function(X, y) {
  message("last words")
  quit(status = 1)
})

fitcheck$serve()
