# Subjects for fitcheck. Put your own code in their place, and run:
#
#   fitcheck audit -- Rscript subjects.R

source(Sys.getenv("FITCHECK_R")) # set by the command

# Fit, and return a function that predicts.
# Other claims: "regressor", "classifier", "knn:3", "lda"...
ols <- fitcheck$learner("ols", "least-squares", function(X, y) {
  centre <- apply(X, 2, median)
  design <- function(X) cbind(1, sweep(X, 2, centre))
  beta <- lm.fit(design(X), y, tol = 1e-10)$coefficients
  function(X_new) design(X_new) %*% replace(beta, is.na(beta), 0)
})

# Estimate the error of fitcheck's model: model(X, y) fits it.
fitcheck$estimator("cv", "kfold:5", loss = "squared", min_rows = 5, function(model, X, y) {
  fold <- sample(rep_len(1:5, length(y)))
  losses <- lapply(1:5, function(k) {
    fit <- model(X[fold != k, , drop = FALSE], y[fold != k])
    (predict(fit, X[fold == k, , drop = FALSE]) - y[fold == k])^2
  })
  mean(unlist(losses))
})

# Predict the test rows. To see a leak found, take the limits from all rows.
fitcheck$pipeline("prepare_and_fit", loss = "squared", function(X, y, train, test) {
  limits <- quantile(X[train, ], c(0.1, 0.9))
  X <- pmin(pmax(X, limits[1]), limits[2])
  ols(X[train, , drop = FALSE], y[train])(X[test, , drop = FALSE])
})

fitcheck$serve()
