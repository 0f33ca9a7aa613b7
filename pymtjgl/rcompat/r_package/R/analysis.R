# The functions that JGL does not have.

Covariances <- function(matrices, sizes) {
  structure(list(matrices = matrices, sizes = sizes), class = "pymtjgl_covariances")
}

prepare <- function(Y, ...) python("prepare", given())

tune <- function(Y, ...) python("tune", given())

permutation_test <- function(Y, lambda1 = NULL, lambda2 = NULL, ...) python("permutation_test", given())

bootstrap <- function(Y, lambda1 = NULL, lambda2 = NULL, ...) python("bootstrap", given())

print.pymtjgl_result <- function(x, ...) {
  writeLines(c(attr(x, "summary"), paste("Parts:", toString(names(x)))))
  invisible(x)
}

print.pymtjgl_prepared <- function(x, ...) {
  sizes <- sprintf("%s (%d x %d)", names(x), vapply(x, NROW, 0L), vapply(x, NCOL, 0L))
  writeLines(c(paste("Classes, as samples x features:", toString(sizes)), attr(x, "summary")))
  invisible(x)
}

`[.pymtjgl_prepared` <- function(x, i) {
  picked <- unclass(x)[i]
  attributes(picked) <- replace(attributes(x), "names", list(names(picked)))
  picked
}
