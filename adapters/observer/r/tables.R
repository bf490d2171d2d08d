# Records the tables that a script reads, and edits them as they are returned.

readers <- list(
  base = "readRDS",
  utils = c("read.table", "read.csv", "read.csv2", "read.delim", "read.delim2", "read.fwf"),
  readr = c("read_csv", "read_csv2", "read_tsv", "read_delim", "read_table", "read_fwf", "read_rds"),
  vroom = "vroom", data.table = "fread", readxl = c("read_excel", "read_xlsx", "read_xls"), openxlsx = "read.xlsx",
  foreign = c("read.arff", "read.dta", "read.spss"), haven = c("read_dta", "read_sas", "read_sav"), rio = "import",
  arrow = c("read_parquet", "read_feather")
)
cells_read <- 0

watch_tables <- function() {
  for_functions(readers, function(package, name) {
    replace_function(package, name, function(read) {
      function(...) {
        result <- withVisible(read(...))
        if (is.data.frame(result$value) && is_users(parent.frame())) {
          return(observe_table(result$value, name, source_of(...)))
        }
        if (result$visible) result$value else invisible(result$value)
      }
    })
  })
  replace_function("base", "load", function(load) {
    function(file, envir = parent.frame(), verbose = FALSE) {
      names <- load(file, envir, verbose)
      if (is_users(parent.frame())) observe_variables(names, envir, "load", source_of(file))
      invisible(names)
    }
  })
  replace_function("utils", "data", function(data) {
    function(..., envir = globalenv()) {
      call <- sys.call()
      call[[1]] <- data
      names <- eval(call, parent.frame())
      if (!is.character(names)) return(names)
      if (is_users(parent.frame())) observe_variables(names, envir, "data", list(name = "data"))
      invisible(names)
    }
  })
  # A package's tables, such as iris, can also be used without data().
  replace_function("base", "lazyLoad", function(lazy_load) {
    function(filebase, envir = parent.frame(), filter) {
      if (!startsWith(environmentName(envir), "lazydata:")) return(lazy_load(filebase, envir, filter))
      tables <- new.env()
      lazy_load(filebase, tables)
      lapply(names(tables), function(name) delayedAssign(name, package_table(tables, name), assign.env = envir))
    }
  })
}

# Attaching a package can load tables that the script never names.
package_table <- function(tables, name) {
  names <- unlist(lapply(running, function(file) lapply(file$statements, function(s) all.names(s$expr))))
  if (length(running) && !name %in% names) return(tables[[name]])
  observe_table(tables[[name]], "data", list(name = paste0("data#", name)))
}

# Describes the file that a reader was given, and the sheet if it names one.
source_of <- function(...) {
  names <- ...names() %||% character(...length())
  position <- c(which(names %in% c("file", "path", "input", "xlsxFile", "data_file")), which(names %in% c("", NA)))[1]
  path <- if (!is.na(position)) ...elt(position)
  if (!is.character(path) || length(path) != 1 || grepl("\n", path, useBytes = TRUE)) return(list(name = "connection"))
  sheet <- if ("sheet" %in% names) paste0("#", ...elt(match("sheet", names)))
  written <- isTRUE(as.double(file.mtime(path)) > as.double(Sys.getenv("FITCHECK_START")))
  list(name = paste0(relative_path(path), sheet), written = written)
}

observe_variables <- function(names, env, reader, source) {
  for (name in names) {
    if (!is.data.frame(env[[name]])) next
    env[[name]] <- observe_table(env[[name]], reader, replace(source, "name", paste0(source$name, "#", name)))
  }
}

observe_table <- function(table, reader, source) {
  if (!is.data.frame(table) || nrow(table) == 0) return(table)
  written <- isTRUE(source$written)
  key <- paste(nrow(table), ncol(table), tolower(written), source$name, sep = "\t")
  list_file <- file.path(observe_folder, "edits.tsv")
  for (line in if (file.exists(list_file)) readLines(list_file)) {
    file <- sub("\t.*", "", line)
    if (line == paste0(file, "\t", key)) table <- edit_table(table, file.path(observe_folder, file))
  }
  if (inside_recorded_call()) return(table)
  cells_read <<- cells_read + prod(dim(table))
  if (is.character(attr(table, "row.names"))) table_row_names <<- rownames(table)
  unobtrusively(emit("read", reader, x = frame(table, keep_text = TRUE), source = source$name, written = written))
  table
}

# Applies the quadruples in a file: a row, a column (-1 for all), the row to copy (-1 for none), and a value.
edit_table <- function(table, file) {
  cells <- matrix(readBin(file, double(), file.size(file) / 8, endian = "little"), ncol = 4, byrow = TRUE)
  row <- cells[, 1] + 1
  from <- cells[, 3] + 1
  columns <- unclass(table)
  for (j in seq_along(columns)) {
    here <- cells[, 2] %in% c(j - 1, -1)
    copied <- here & from > 0
    given <- here & from <= 0
    if (any(copied)) columns[[j]][row[copied]] <- table[[j]][from[copied]]
    if (any(given)) columns[[j]][row[given]] <- as.vector(cells[given, 4], typeof(table[[j]]))
  }
  class(columns) <- class(table)
  if (inherits(table, "data.table")) data.table::setalloccol(columns) else columns
}
