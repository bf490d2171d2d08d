# Runs a file statement by statement, as Rscript would, and knows which of the user's lines is running.

running <- list() # for each file that is being run, outermost first: its statements, and the position and place in it

run_script <- function(path) {
  replace_function("base", "source", function(source) {
    function(file, local = FALSE, ...) {
      env <- if (isTRUE(local)) parent.frame() else if (isFALSE(local)) globalenv() else local
      plain <- !missing(file) && is.character(file) && all(...names() %in% "encoding") && file.exists(file)
      if (!plain || !is_users(parent.frame())) return(source(file, env, ...))
      invisible(run_statements(parse_lines(read_source(file), relative_path(file)), env, print = FALSE))
    }
  })
  lines <- read_source(path)
  name <- relative_path(path)
  if (!grepl("[.](rmd|qmd|rmarkdown)$", path, ignore.case = TRUE)) return(run_statements(parse_lines(lines, name)))
  setwd(dirname(path))
  set_parameters(lines)
  run_statements(parse_document(lines, name))
}

read_source <- function(path) {
  lines <- sub("^\xef\xbb\xbf", "", readLines(path, warn = FALSE), useBytes = TRUE)
  if (all(validUTF8(lines))) `Encoding<-`(lines, "unknown") else iconv(lines, "latin1", "", sub = "byte")
}

# Parses lines that follow so many others in a file. Returns the statements, each with its place.
parse_lines <- function(lines, file, after = 0) {
  lines <- c(character(after), lines)
  origin <- srcfilecopy(file, lines)
  origin$watched <- TRUE
  parsed <- parse(text = lines, srcfile = origin, keep.source = TRUE)
  lapply(seq_along(parsed), function(i) {
    ref <- attr(parsed, "srcref")[[i]]
    list(expr = parsed[[i]], ref = ref, place = list(file = file, line = ref[1]))
  })
}

run_statements <- function(statements, env = globalenv(), print = TRUE) {
  depth <- length(running) + 1
  on.exit(running <<- first(running, depth - 1))
  result <- NULL
  for (i in seq_along(statements)) {
    statement <- statements[[i]]
    running[[depth]] <<- list(statements = statements, position = i, place = statement$place, frame = sys.nframe())
    if (is.null(statement$chunk)) {
      result <- run_statement(statement, env, print)
    } else {
      in_chunk(statement$chunk, run_statement(statement, env, print))
    }
  }
  result
}

run_statement <- function(statement, env, print) {
  expr <- statement$expr
  seed <- seed_generator()
  code <- add_steps(expr)
  if (any(c("for", "while", "repeat") %in% all.names(expr))) { # as the just-in-time compiler would
    code <- compiler::compile(code, env, list(suppressAll = TRUE), statement$ref)
  }
  # Unlike eval, this makes no frame for the statement, so sys.nframe() is 0 in it, as under Rscript.
  result <- do.call("withVisible", list(code), envir = env)
  if (print && result$visible && is.null(assignment_target(expr))) print_value(result$value, env)
  if (length(running) == 1) repeat_random_state(seed)
  if (any(startsWith(all.names(expr), "fitted"))) unobtrusively(record_fitted_values(expr, env))
  assigns <- identical(env, globalenv()) && !is.null(assignment_target(expr))
  eval(step_after(expr, if (assigns) all.vars(if (is.name(expr[[2]])) expr[-2] else expr)), env)
  result
}

print_value <- function(value, env) {
  if (inherits(value, c("ggmatrix", "trellis"))) return()
  if (isS4(value)) methods::show(value) else eval(quote(base::print(x)), list(x = value), env)
}

# Lists the user's lines that are running, innermost first.
user_places <- function() {
  calls <- sys.calls()
  places <- lapply(calls, function(call) {
    ref <- attr(call, "srcref")
    origin <- attr(ref, "srcfile")
    if (isTRUE(origin$watched)) list(file = origin$filename, line = ref[1])
  })
  for (file in running) places[[file$frame]] <- file$place
  unique(Filter(length, rev(as.list(places))))
}
