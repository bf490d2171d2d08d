# Records predictions.

# These have a predict method, but transform features.
transformers <- c("preProcess", "dummyVars", "prcomp", "princomp")

# A transform keeps the rows in their order, which nothing else shows of principal components.
record_transform <- function(call) {
  x <- argument(call, c("newdata", "new_data", "x", "data"), is_table)
  out <- if (is_table(call$value)) call$value else call$value[["x"]] %||% call$value[["scores"]]
  if (is_table(x) && NROW(out) == NROW(x)) {
    fitted <- call$name %in% transformers
    learns <- call$name %in% c("prcomp", "princomp")
    emit("transform", call$name, fitted = fitted, learns = learns, x = frame(x), out = frame(out), places = call$places)
  }
}

record_prediction <- function(call) {
  object <- call$data[[1]]
  type <- as.character(call$options$type)
  if (inherits(object, transformers)) return(record_transform(call))
  if (any(grepl("^(coef|nonzero|terms|leaf)", type))) return()
  model <- find_model(object) %||% list(id = 0, name = class(object)[1])
  names <- c("newdata", "new_data", "newx", "new", if (inherits(object, "ranger") || call$name == "augment") "data")
  call$data <- call$data[names(call$data) %in% c("", names)]
  new <- unpack(argument(call, names, is_table))$x
  if (is.null(new) && inherits(object, "randomForest")) {
    if (model$id > 0 && is_scored()) record_out_of_bag(call, model)
  } else {
    emit_prediction(call, model, new, call$value)
  }
}

# A script can also take the predictions for its training rows straight from the model, as in fit$fitted.values.
record_fitted_values <- function(expr, env) {
  if (is_call_to(expr, "$") && is.name(expr[[2]]) && startsWith(as.character(expr[[3]]), "fitted")) {
    model <- find_model(get0(as.character(expr[[2]]), env))
    if (length(model)) emit_prediction(list(places = user_places()), model, NULL, eval(expr, env))
  } else if (is.call(expr)) {
    for (part in Filter(is.call, as.list(expr))) record_fitted_values(part, env)
  }
}

# Predictions are recorded if the script may score them, or if they are for what looks like a test set.
emit_prediction <- function(call, model, new, value, scored = is_scored()) {
  fitted <- model$inputs
  out <- if (scored || is_test_set(new, fitted)) prediction_values(value, fitted$y)
  x <- if (length(out)) predicted_rows(new, fitted, NROW(out))
  if (is.null(x)) return()
  step_for_argument(new, call)
  method <- prediction_method(out, fitted$y)
  out <- sort_classes(out, method, levels(fitted$y))
  for (part in if (extends_rows(x, fitted$x)) scored_parts(new) else list(NULL)) {
    emit("predict", model$name,
      model = model$id, method = method, x = frame(take(x, part)), out = frame(take(out, part)), places = call$places
    )
  }
  if (model$id == 0 && scored) emit("metric", "by hand", places = call$places) # a score that cannot be judged
}

is_test_set <- function(new, fitted) {
  labelled <- any(all.vars(fitted$formula[[2]]) %in% colnames(new))
  labelled && nrow(new) > 10 && nrow(new) < nrow(fitted$x) && !any(row_index(new) %in% row_index(fitted$x))
}

# Returns the features of the n rows that were predicted. With a formula such as train$y ~ train$x, or a misspelt
# newdata, those are the training rows. Many models also leave out rows with gaps, and svm in any column.
predicted_rows <- function(new, fitted, n) {
  x <- model_features(new, colnames(fitted$x))
  for (rows in list(list(x = x), list(x = x, y = new), fitted)) {
    if (NROW(rows$x) == n) return(rows$x)
    complete <- if (is_table(rows$x)) stats::complete.cases(rows$x, rows$y)
    if (sum(complete) == n) return(rows$x[complete, , drop = FALSE])
  }
}

# Leaves out the columns of new rows that the model does not use, such as the label.
model_features <- function(new, features) {
  if (!is_table(new) || !any(features %in% colnames(new))) return(new)
  if (is.data.frame(new)) class(new) <- "data.frame"
  new[, intersect(features, colnames(new)), drop = FALSE]
}

# Returns a vector of predictions, or a table with a column for each class.
prediction_values <- function(value, y) {
  if (is.list(value)) {
    part <- intersect(c(".pred_class", ".pred", ".fitted"), names(value))
    if (!is.data.frame(value)) part <- intersect(c("class", "predictions", "fit", "pred"), names(value))
    if (length(part)) value <- value[[part[1]]] else if (!is.data.frame(value)) return(NULL)
  }
  if (length(dim(value)) > 2) value <- drop(value)
  if (!is_table(value)) return(if (is.atomic(value)) unname(value))
  rownames(value) <- NULL
  colnames(value) <- sub("^[.]pred_", "", colnames(value, do.NULL = FALSE))
  if (ncol(value) > 1 && all(colnames(value) %in% c(levels(y), unique(y)))) return(value)
  as.matrix(value)[, match("fit", colnames(value), nomatch = ncol(value))]
}

# R orders classes by a factor's levels. The record has them sorted, and a single score is for the last.
sort_classes <- function(out, method, levels) {
  sorted <- function(classes) order(suppressWarnings(as.double(classes)), classes, method = "radix")
  if (is_table(out)) return(out[, sorted(colnames(out)), drop = FALSE])
  if (length(levels) != 2 || sorted(levels)[1] == 1) return(out)
  switch(method, predict_proba = 1 - out, decision_function = -out, out)
}

# Says what kind of prediction it is, in scikit-learn's words.
prediction_method <- function(out, y) {
  if (is_table(out)) return("predict_proba")
  two_classes <- length(unique(y[!is.na(y)])) == 2
  if (!is.numeric(out) || !two_classes || all(out %in% y)) return("predict")
  if (all(out >= 0 & out <= 1, na.rm = TRUE)) "predict_proba" else "decision_function"
}
