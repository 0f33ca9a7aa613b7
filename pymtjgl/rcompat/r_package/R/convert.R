# Values on their way to Python and back. front/from_r.py and front/to_r.py are the other ends.
#
# reticulate's own conversion drops a matrix's names, and reads NA as FALSE, "NA" or -2147483648,
# depending on its type. So it is only given doubles, and text with nothing missing.

describe <- function(x) {
  if (is.null(x)) return(NULL)
  if (is.object(x)) {
    stored <- attr(x, "stored", exact = TRUE)
    if (inherits(x, "pymtjgl_prepared")) return(list("prepared", describe_list(unclass(x)), stored))
    if (inherits(x, "pymtjgl_covariances")) return(list("covariances", describe(x$matrices), describe(x$sizes)))
    if (inherits(x, "pymtjgl_numbers")) return(list("array", as_doubles(x)))
    if (is.raw(stored)) return(list("stored", stored))
    if (inherits(x, "jgl")) refuse("a fit from JGL does not record its lambdas: give them, or a tuning")
    if (is.data.frame(x)) return(describe_frame(x))
    if (isS4(x) && length(dim(x)) == 2) x <- as.matrix(x)
  }
  if (is.list(x)) return(describe_list(x))
  if (!is.atomic(x) || is.complex(x) || length(dim(x)) > 2) {
    refuse(paste0("an argument must be a matrix, a data frame, a vector or a list, not this ", class(x)[1]))
  }
  if (is.matrix(x)) return(describe_matrix(x))
  if (length(x) != 1) return(list("vector", describe_column(x), distinct(names(x))))
  if (is.na(x)) return(list("number", NaN))
  if (is.numeric(x)) list("number", as.double(x)) else if (is.logical(x)) x[[1]] else as.character(x)
}

describe_list <- function(x) {
  labels <- names(x)
  if (anyDuplicated(labels) || anyNA(labels)) labels <- NULL
  list("list", lapply(unname(x), describe), labels)
}

describe_matrix <- function(x) {
  if (is.character(x)) return(describe_frame(as.data.frame(x)))
  list("matrix", as_doubles(x), distinct(colnames(x)), distinct(rownames(x)), NULL)
}

describe_frame <- function(x) {
  columns <- unname(unclass(x))
  values <- unlist(columns, recursive = FALSE, use.names = FALSE)
  if (any(lengths(columns) != nrow(x)) || is.list(values)) {
    refuse("each column of a data frame must hold one value per row, not a list or a matrix")
  }
  rows <- if (.row_names_info(x) > 0) attr(x, "row.names")
  if (is.integer(rows)) rows <- as_doubles(rows)
  marks <- attr(x, "pymtjgl", exact = TRUE)
  if (is.numeric(values) && !any(vapply(columns, is.object, NA))) {
    return(list("matrix", matrix(as.double(values), nrow(x), ncol(x)), distinct(names(x)), rows, marks))
  }
  list("frame", lapply(columns, describe_column), distinct(names(x)), rows, marks)
}

describe_column <- function(x) {
  if (inherits(x, c("Date", "POSIXt"))) return(list("times", array(as.double(as.POSIXct(x)))))
  if (!is.factor(x) && !is.character(x)) return(list("numbers", array(as.double(x))))
  labels <- if (is.factor(x)) levels(x) else unique(as.vector(x))
  labels <- labels[!is.na(labels)]
  list(if (is.factor(x)) "factor" else "text", array(as.double(match(x, labels))), as.list(labels))
}

# The values as an array of doubles, which reticulate shares with NumPy where it can.
as_doubles <- function(x) {
  if (is.double(x) && is.matrix(x) && !is.object(x)) return(x)
  array(as.double(unclass(x)), if (is.null(dim(x))) length(x) else dim(x))
}

# Python matches by name, so repeated names get R's usual suffixes.
distinct <- function(labels) {
  if (anyNA(labels)) labels[is.na(labels)] <- "NA"
  if (anyDuplicated(labels)) make.unique(labels) else as.vector(labels)
}

# Marks an array that is worked on entry by entry, so that its names do not matter.
numbers <- function(x) {
  if (is.data.frame(x) || isS4(x)) x <- as.matrix(x)
  if (is.list(x)) return(lapply(unname(x), numbers))
  if (is.numeric(x) && length(x) != 1 || is.matrix(x)) structure(x, class = "pymtjgl_numbers") else x
}

rebuild <- function(node) {
  if (is.null(node)) return(NULL)
  x <- node[[2]]
  switch(node[[1]],
    list = x <- lapply(x, rebuild),
    text = if (is.list(x)) x <- as.character(unlist(replace(x, lengths(x) == 0, NA))),
    numbers = if (anyNA(x)) x[is.na(x)] <- NA
  )
  attributes(x) <- if (length(node[[3]])) lapply(node[[3]], rebuild)
  x
}
