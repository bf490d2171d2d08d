# Offer R functions to `fitcheck audit -- Rscript FILE`.
#
# Begin the file with source(Sys.getenv("FITCHECK_R")), name each function with
# the member of `fitcheck` for its role, and end with fitcheck$serve(). The laws
# run in fitcheck; this file only carries calls. X is a numeric matrix with
# columns x1, x2, ..., y is a vector (integer for classes), and rows count from 1.
# A function refuses an input with stop().

# The parent is base, so that nothing in the user's workspace masks what is called here.
fitcheck <- local(envir = new.env(parent = baseenv()), { # nolint: cyclocomp_linter. A whole module.
  subjects <- list()
  models <- new.env()
  requests <- replies <- NULL
  calls <- 0L # finished so far, so that a probe knows its own
  fits <- 0L
  namespaces <- 0L # how many were loaded when the versions were last sent
  pid <- Sys.getpid()

  bounds <- c("min_rows", "max_rows", "min_features", "max_features", "max_classes")

  declare <- function(name, role, f, shape, claim = "", loss = "") {
    stopifnot(is.character(name), is.character(claim), is.character(loss), is.function(f))
    if (name %in% names(subjects)) stop("two subjects are named ", name, call. = FALSE)
    if (sum(names(shape) %in% bounds) != length(shape)) {
      stop("a shape is whole numbers named ", toString(bounds), call. = FALSE)
    }
    declaration <- list(name = name, role = role, claim = claim, loss = loss)
    subjects[[name]] <<- list(declaration = c(declaration, lapply(shape, as.integer)), f = f)
    invisible(f)
  }

  # Arrays travel as little-endian doubles in base64, matrices row by row.

  encode <- function(x) {
    text <- jsonlite::base64_enc(writeBin(as.double(x), raw(), endian = "little"))
    paste0('"', gsub("\n", "", text, fixed = TRUE, useBytes = TRUE), '"')
  }

  decode <- function(text) {
    bytes <- jsonlite::base64_dec(text)
    readBin(bytes, "double", length(bytes) / 8, endian = "little")
  }

  json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE)

  # Messages are pasted together, since toJSON takes longer than most subjects.
  send <- function(op, ...) {
    writeLines(paste0('\n@fitcheck {"op":"', op, '",', ..., "}"), replies, useBytes = TRUE)
    flush(replies)
  }

  receive <- function() {
    line <- readLines(requests, 1, encoding = "UTF-8")
    if (length(line)) jsonlite::parse_json(line)
  }

  wrong_type <- function(answer, want) {
    text <- paste0("returned an object of class ", class(answer)[1], ", not ", want)
    stop(errorCondition(text, class = "fitcheck_wrong_type"))
  }

  # A factor stands for its labels, not its codes.
  numbers <- function(answer) {
    if (is.list(answer) && !is.object(answer)) return(unlist(lapply(answer, numbers)))
    if (is.numeric(answer) || is.logical(answer)) return(as.double(answer))
    if (is.factor(answer) || is.character(answer)) {
      values <- suppressWarnings(as.double(as.character(answer)))
      if (!anyNA(values[!is.na(answer)])) return(values)
    }
    wrong_type(answer, "numbers")
  }

  splits <- function(answer, n) {
    is_pair <- function(split) is.list(split) && length(split) == 2
    if (!is.list(answer) || !all(vapply(answer, is_pair, NA))) {
      wrong_type(answer, "a list of list(train = , test = )")
    }
    rows <- function(i) {
      if (is.logical(i) || (is.numeric(i) && isTRUE(all(i < 0)))) i <- seq_len(n)[i]
      if (length(i)) numbers(i) - 1 else double()
    }
    unlist(recursive = FALSE, lapply(answer, function(split) {
      lapply(if (setequal(names(split), c("train", "test"))) split[c("train", "test")] else split, rows)
    }))
  }

  # The `model` argument: model(X, y) fits, and its result is a function of new rows.
  probe <- function(arg) {
    call <- calls
    matrix_field <- function(X) {
      if (Sys.getpid() != pid) stop("fitcheck's model cannot be used in a worker process: use one core")
      if (calls != call) stop("fitcheck's model was kept from an earlier call")
      if (length(dim(X)) != 2) stop("X must be a matrix or data frame; subset it with drop = FALSE")
      sprintf('"X":{"shape":[%d,%d],"data":%s}', nrow(X), ncol(X), encode(t(data.matrix(X))))
    }
    fitted <- function(model) {
      force(model)
      structure(class = "fitcheck_model", function(X) {
        send("predict", '"model":', model, ",", matrix_field(X))
        reply <- receive()
        if (reply$op != "return") stop(reply$reason)
        y <- decode(reply$values[[1]])
        if (arg$loss == "zero-one") as.integer(y) else y
      })
    }
    if (arg$fitted) return(fitted(0L))
    function(X, y) {
      field <- matrix_field(X)
      y <- numbers(y)
      if (length(y) != nrow(X)) stop("X has ", nrow(X), " rows and y has ", length(y))
      fits <<- fits + 1L
      send("fit", '"model":', fits, ",", field, ',"y":', encode(y))
      fitted(fits)
    }
  }
  registerS3method("predict", "fitcheck_model", function(object, newdata, ...) object(newdata), asNamespace("stats"))

  argument <- function(arg) {
    if (!is.list(arg)) return(as.double(arg))
    if (arg$kind == "probe") return(probe(arg))
    x <- decode(arg$data)
    if (length(arg$shape) == 2) {
      columns <- sprintf("x%d", seq_len(arg$shape[[2]]))
      return(matrix(x, arg$shape[[1]], arg$shape[[2]], byrow = TRUE, dimnames = list(NULL, columns)))
    }
    switch(arg$kind, label = as.integer(x), index = as.integer(x) + 1L, x)
  }

  run <- function(request) {
    args <- lapply(request$args, argument)
    handle <- as.character(request$model)
    if (request$op == "predict") return(list(numbers(models[[handle]](args[[1]]))))
    subject <- subjects[[request$subject]]
    # Arguments go by name, so that no call which the subject records or deparses holds the data.
    symbols <- names(args) <- sprintf("arg%d", seq_along(args))
    answer <- eval(as.call(c(quote(f), lapply(symbols, as.name))), c(args, f = subject$f), globalenv())
    if (length(handle)) {
      if (!is.function(answer)) wrong_type(answer, "a function of new rows")
      models[[handle]] <- answer
      return(list())
    }
    if (subject$declaration$role == "splitter") splits(answer, nrow(args[[1]])) else list(numbers(answer))
  }

  # R, and the packages that are attached or that the user's functions name.
  versions <- function() {
    loaded <- loadedNamespaces()
    if (length(loaded) == namespaces) return("")
    namespaces <<- length(loaded)
    functions <- c(lapply(subjects, `[[`, "f"), Filter(is.function, as.list(globalenv())))
    named <- c(.packages(), unlist(lapply(functions, function(f) all.names(body(f)))))
    found <- sapply(intersect(named, loaded), simplify = FALSE, function(p) unname(getNamespaceVersion(p)))
    r <- as.character(getRversion())
    paste0(',"versions":', json(c(list(R = r), Filter(function(v) v != r, found))))
  }

  answer <- function(request) {
    reason <- function(op) function(e) c(op, paste0('"reason":', json(paste(conditionMessage(e), collapse = " "))))
    reply <- tryCatch(
      c("return", paste0('"values":[', paste(vapply(run(request), encode, ""), collapse = ","), "]")),
      fitcheck_wrong_type = reason("invalid"),
      error = reason("refuse")
    )
    calls <<- calls + 1L
    send(reply[1], reply[2], versions())
  }

  serve <- function() {
    if (!requireNamespace("jsonlite", quietly = TRUE)) {
      stop('fitcheck needs jsonlite: install.packages("jsonlite")', call. = FALSE)
    }
    requests <<- file("stdin", "r")
    # Unlike stdout(), the device is not diverted by a subject's sink() or capture.output().
    replies <<- if (.Platform$OS.type == "unix") file("/dev/stdout", "w", raw = TRUE) else stdout()
    options(warn = max(1, getOption("warn"))) # deferred warnings would never be printed
    declarations <- unname(lapply(subjects, `[[`, "declaration"))
    send("hello", '"protocol":1,"subjects":', json(declarations), versions())
    while (!is.null(batch <- receive())) {
      for (request in batch) {
        switch(request$op,
          free = suppressWarnings(rm(list = as.character(request$model), envir = models)),
          seed = set.seed(request$seed),
          answer(request)
        )
      }
    }
  }

  list(
    # f(X, y) -> function(X)
    learner = function(name, claim, f, ...) declare(name, "learner", f, list(...), claim),
    # f(X, y, k) -> function(X)
    family = function(name, claim, f, ...) declare(name, "family", f, list(...), claim),
    # f(model, X_test, y_test) -> mean loss, or c(mean loss, standard error)
    scorer = function(name, loss, f, ...) declare(name, "scorer", f, list(...), loss = loss),
    # f(model, X, y) -> estimated mean loss
    estimator = function(name, claim, loss, f, ...) declare(name, "estimator", f, list(...), claim, loss),
    # f(X, y) -> list(list(train = , test = ), ...)
    splitter = function(name, claim, f, ...) declare(name, "splitter", f, list(...), claim),
    # f(X, y, train, test) -> predictions for the test rows
    pipeline = function(name, loss, f, ...) declare(name, "pipeline", f, list(...), loss = loss),
    # f(X, y) -> the error that the study would report
    workflow = function(name, loss, f, ...) declare(name, "workflow", f, list(...), loss = loss),
    # f(errors, m, level) -> c(low, high)
    interval = function(name, claim, f, ...) declare(name, "interval", f, list(...), claim),
    # f(model, X, y, X_test, y_test) -> c(total, bias2, variance), with noise second if it is TRUE
    decomposition = function(name, f, ..., noise = FALSE) {
      declare(name, "decomposition", f, list(...), if (noise) "noise" else "")
    },
    serve = serve
  )
})
