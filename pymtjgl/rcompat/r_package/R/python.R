# Starting Python, and the one way to call it.

session <- new.env(parent = emptyenv())

# Python starts now, so that forked workers inherit it and need not each start their own.
# If that fails, the first call tries again and reports why.
.onLoad <- function(libname, pkgname) {
  file <- file.path(libname, pkgname, "python-path")
  session$python <- rawToChar(readBin(file, "raw", file.size(file)))
  try(connect(), silent = TRUE)
}

# library(JGL) attaches igraph, and scripts rely on that.
.onAttach <- function(libname, pkgname) {
  if (!"package:igraph" %in% search() && requireNamespace("igraph", quietly = TRUE)) {
    attachNamespace("igraph")
  }
}

connect <- function() {
  remedy <- "run `pymtjgl r-install` again, and restart R"
  if (reticulate::py_available()) {
    remedy <- "restart R, and load pymtjgl before anything else starts Python"
  } else {
    if (!file.exists(session$python)) {
      stop("pymtjgl's Python, ", session$python, ", is gone: ", remedy, call. = FALSE)
    }
    # R and Python may each bring an OpenSSL, and the first to load serves both. R's sockets, and so its
    # clusters, fail on an older one, while pymtjgl has no need of it. So R's is loaded first.
    try(libcurlVersion(), silent = TRUE)
    # This variable outranks every other way of choosing a Python.
    before <- Sys.getenv("RETICULATE_PYTHON", NA)
    on.exit(if (is.na(before)) Sys.unsetenv("RETICULATE_PYTHON") else Sys.setenv(RETICULATE_PYTHON = before))
    Sys.setenv(RETICULATE_PYTHON = session$python)
  }
  calls <- tryCatch(
    reticulate::import("pymtjgl.rcompat.front.calls"),
    error = function(error) {
      if (grepl("shared library not found", conditionMessage(error), fixed = TRUE)) {
        remedy <- "install it in a Python that has a shared library (libpython), and run `pymtjgl r-install` there."
      }
      stop("Python could not load pymtjgl: ", remedy, "\n", conditionMessage(error), call. = FALSE)
    }
  )
  if (calls$version != getNamespaceVersion("pymtjgl")) {
    stop("Python now has pymtjgl ", calls$version, ": run `pymtjgl r-install` again", call. = FALSE)
  }
  session$call <- calls$call
}

# The arguments that the calling function was given. Python has the same defaults for the others, and
# must be able to tell that they were left out, since a tuning brings its own.
given <- function() {
  frame <- parent.frame()
  formal <- names(formals(sys.function(sys.parent())))
  named <- formal[formal != "..."]
  absent <- vapply(named, function(name) eval(call("missing", as.name(name)), frame), NA)
  more <- if ("..." %in% formal) eval(quote(list(...)), frame)
  if (sum(nzchar(names(more))) < length(more)) {
    refuse("the options after the last positional argument need names", sys.call(sys.parent()))
  }
  c(mget(named[!absent], frame), more)
}

refuse <- function(message, call = NULL) {
  stop(errorCondition(message, class = c("pymtjgl_InputError", "pymtjgl_condition"), call = call))
}

# Run one of the functions that front/functions.py lists. Conditions name the user's call.
python <- function(name, arguments, call = sys.call(sys.parent())) {
  described <- lapply(arguments, describe)
  if (is.null(session$call)) connect()
  reply <- session$call(name, described)
  for (doubt in reply[[2]]) {
    warning(warningCondition(doubt[[1]], class = unlist(doubt[[2]]), call = call))
  }
  if (!is.null(failure <- reply[[3]])) {
    stop(errorCondition(failure[[1]], class = unlist(failure[[2]]), call = call))
  }
  rebuild(reply[[1]])
}
