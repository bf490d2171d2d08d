# Finds the features and the labels among the arguments of a call.

is_table <- function(x) length(dim(x)) == 2

# Returns the first of the arguments with one of the names, or else the first of the others that passes the test.
argument <- function(call, names, test = function(value) FALSE) {
  named <- call$data[intersect(names, names(call$data))]
  if (length(named)) named[[1]] else Find(test, call$data)
}

# Returns x and y of a model that is given a formula, a recipe, a workflow, or a matrix and a vector.
fit_inputs <- function(call, data = argument(call, c("data", "train"), is.data.frame)) {
  formula <- unlist(lapply(call$data, as_formula, data))[1][[1]]
  if (!is.null(formula)) {
    step_for_argument(data, call)
    return(formula_inputs(formula, data, subset_rows(call, formula, data)))
  }
  x <- argument(call, c("x", "train", "train.x", "data"), is_table)
  y <- argument(call, c("y", "cl", "grouping", "label", "train.y"), function(y) NCOL(y) == 1 && !identical(y, x))
  unpack(x, y)
}

packed_matrices <- list()

# An xgb.DMatrix does not give its data back, so the observer keeps what it was made from.
remember_matrix <- function(call) {
  inputs <- list(x = call$data$data, y = call$data$label)
  packed_matrices <<- first(c(list(list(object = call$value, inputs = inputs)), packed_matrices), 20)
}

unpack <- function(x, y = NULL) {
  Find(function(packed) identical(packed$object, x), packed_matrices)$inputs %||% list(x = x, y = y)
}

as_formula <- function(object, data) {
  if (inherits(object, "formula")) return(object)
  if (inherits(object, "workflow")) {
    actions <- object$pre$actions
    if (is.null(actions$variables)) return(as_formula(actions$recipe$recipe %||% actions$formula$formula))
    roles <- lapply(actions$variables$variables, function(columns) names(tidyselect::eval_select(columns, data)))
    return(formula_of(setdiff(roles$predictors, roles$outcomes), roles$outcomes))
  }
  if (inherits(object, "recipe")) {
    roles <- split(object$var_info$variable, object$var_info$role)
    return(formula_of(roles$predictor, roles$outcome))
  }
  if (is.character(object) && length(object) == 1 && grepl("~", object, fixed = TRUE)) stats::as.formula(object)
}

formula_of <- function(features, label) stats::reformulate(sprintf("`%s`", features), as.name(label[1]))

# Evaluates `subset =` again, from the random state in which the model evaluated it.
subset_rows <- function(call, formula, data) {
  if (is.null(call$expression$subset)) return(NULL)
  assign(".Random.seed", call$seed, globalenv())
  rows <- eval(call$expression$subset, data, environment(formula))
  if (is.logical(rows)) rows & !is.na(rows) else rows
}

# The features are the variables that the terms use, before any function of the formula is applied to them.
formula_inputs <- function(formula, data, rows = NULL) {
  if (is.matrix(data)) data <- as.data.frame(data)
  value <- function(expr) eval(expr, data, environment(formula))
  y <- value(formula[[2]])
  terms <- attr(stats::terms(formula, data = data, simplify = FALSE), "term.labels")
  variables <- as.list(unlist(lapply(terms, function(term) variables_in(str2lang(term))))) # none in y ~ 1
  names(variables) <- vapply(variables, function(v) if (is.name(v)) as.character(v) else deparse1(v), "")
  columns <- lapply(variables[!duplicated(names(variables))], value)
  columns <- Filter(function(column) !is.function(column) && NROW(column) == NROW(y), columns)
  names(columns) <- make.unique(sub(".*[$]", "", names(columns)))
  row_names <- if (NROW(data) == NROW(y)) .row_names_info(data, 0L) else .set_row_names(NROW(y))
  x <- structure(columns, class = "data.frame", row.names = row_names)
  take_rows(list(x = x, y = if (is.null(dim(y))) y else y[, ncol(y)], formula = formula), rows)
}

take_rows <- function(inputs, rows) replace(inputs, c("x", "y"), lapply(inputs[c("x", "y")], take, rows))

# Lists the variables in a term. An expression such as train$age counts as one.
variables_in <- function(expr) {
  if (is.name(expr) || is_call_to(expr, c("$", "[", "[["))) return(list(expr))
  if (is.call(expr)) unlist(lapply(as.list(expr)[-1], variables_in), use.names = FALSE)
}

# Describes the short arguments of a call, and whatever else the caller adds, as text.
settings_text <- function(...) {
  short <- function(value) {
    if (inherits(value, "quosure")) value <- rlang::eval_tidy(value)
    if (is.list(value) && !inherits(value, c("family", "lm"))) return(if (length(value) <= 30) lapply(value, short))
    if (is.atomic(value) && length(value) <= 5) toString(value)
  }
  settings <- unlist(lapply(c(...), short))
  paste(names(settings), settings, sep = "=", collapse = ", ")
}
