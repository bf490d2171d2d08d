# Records each table after the statement that assigns it, so that fitcheck can name the line of a leak.

max_traced_cells <- as.double(Sys.getenv("FITCHECK_TRACE", "0"))
max_steps <- 50 # recorded for one statement in a loop or a function
steps_taken <- integer()
global_tables <- list() # the last value and frame of each table that was assigned at the top level

# Returns what a statement assigns to, such as df$age, or NULL.
assignment_target <- function(expr) {
  by_reference <- is_call_to(expr, c("set", "setnafill")) || (is_call_to(expr, "[") && ":=" %in% all.names(expr))
  if (length(expr) > 2 && (by_reference || is_call_to(expr, c("<-", "=", "<<-", "%<>%")))) expr[[2]]
}

# Returns the name of the variable in a target, such as df in names(df)[2], or NULL.
target_variable <- function(target) {
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  if (is.name(target)) as.character(target)
}

# Returns the code that records the variable which a statement assigns, or NULL.
# For a statement at the top level, reads names the variables that it uses.
step_after <- function(expr, reads = NULL) {
  name <- target_variable(assignment_target(expr))
  if (is.null(name) || max_traced_cells == 0) return(NULL)
  steps_taken[length(steps_taken) + 1] <<- 0L
  variable <- as.name(name)
  bquote(if (!is.null(dim(.(variable)))) .fitcheck$step(.(length(steps_taken)), .(name), .(variable), .(reads)))
}

step <- function(id, name, value, reads) {
  if (!isTRUE(steps_taken[id] < max_steps)) return()
  steps_taken[id] <<- steps_taken[id] + 1L
  if (holds_rows(value) && cells_read <= max_traced_cells && !inside_recorded_call()) {
    unobtrusively({
      x <- frame(value)
      emit("step", name, x = x, origins = origins(reads, nrow(value)))
      if (!is.null(reads)) global_tables[[name]] <<- list(value = value, frame = x)
    })
  }
}

# Lists the frames of the tables that a statement has read, or NULL if it has read rows that were not recorded.
origins <- function(reads, rows) {
  frames <- list()
  for (name in intersect(reads, ls(globalenv()))) {
    value <- get(name, globalenv())
    if (identical(value, global_tables[[name]]$value)) {
      frames <- c(frames, global_tables[[name]]$frame)
    } else if (is.list(value) || NROW(value) >= rows) {
      return(NULL)
    }
  }
  if (length(frames)) frames
}

# A table that has no row names and no variable, as in lm(y ~ x, tibble[rows, ]), is a step too. The columns that
# the model leaves out help to tell its rows.
step_for_argument <- function(table, call) {
  if (is.data.frame(table) && .row_names_info(table) <= 0) emit("step", "data", x = frame(table), places = call$places)
}

holds_rows <- function(x) {
  numbers <- is.matrix(x) && is.numeric(x) && !is.table(x)
  (numbers || is.data.frame(x)) && nrow(x) > 1 && !inherits(x, c("rset", "tune_results"))
}

# Adds a step after each assignment in the blocks of an expression, except where the block's value may be used.
add_steps <- function(expr, value_used = TRUE) {
  if (!is.call(expr) || max_traced_cells == 0) return(expr)
  if (is_call_to(expr, c("quote", "bquote", "substitute", "expression", "~", "["))) return(expr)
  block <- is_call_to(expr, "{")
  for (i in seq_along(expr)[-1]) {
    if (!is.call(expr[[i]])) next
    unused <- is_unused(expr, i, value_used)
    statement <- add_steps(expr[[i]], !unused)
    after <- if (unused) step_after(statement)
    if (!is.null(after)) {
      statement <- call("{", statement, after)
      if (block) attr(statement, "srcref") <- rep(attr(expr, "srcref")[i], 3)
    }
    expr[[i]] <- statement
  }
  expr
}

# Says whether the value of part i of a call is thrown away.
is_unused <- function(expr, i, value_used) {
  last <- i == length(expr)
  if (is_call_to(expr, "{")) return(!last || !value_used)
  if (is_call_to(expr, "if")) return(i > 2 && !value_used)
  last && is_call_to(expr, c("for", "while", "repeat"))
}
