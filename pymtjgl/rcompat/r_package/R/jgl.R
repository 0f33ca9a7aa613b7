# The estimators of JGL and mtJGL, and the steps that they are made of.

JGL <- function(Y, penalty = "fused", lambda1, lambda2, rho = 1, weights = "equal",
                penalize.diagonal = FALSE, maxiter = 500, tol = 1e-5, warm = NULL,
                return.whole.theta = FALSE, screening = "fast", truncate = 1e-5, ...) {
  with_own_names(python("JGL", for_fit(given())), Y)
}

mtJGL <- function(Y, expo = "1/2", lambda1, lambda2, rho = 1, weights = "equal",
                  penalize.diagonal = FALSE, maxiter = 1000, tol = 1e-5, warm = NULL,
                  return.whole.theta = TRUE, screening = "fast", truncate = 1e-5, ...) {
  with_own_names(python("mtJGL", for_fit(given())), Y)
}

admm.iters <- function(Y, lambda1, lambda2, penalty = "fused", rho = 1, rho.increment = 1, weights,
                       penalize.diagonal, maxiter = 1000, tol = 1e-5, warm = NULL, ...) {
  python("admm.iters", for_fit(given()))
}

admm.iters.unconnected <- function(Y, lambda1, lambda2, penalty = "fused", rho = 1, rho.increment = 1,
                                   weights, maxiter = 1000, tol = 1e-5, warm = NULL, ...) {
  python("admm.iters.unconnected", for_fit(given()))
}

screen.fgl <- function(Y, lambda1, lambda2, weights = "equal") python("screen.fgl", for_fit(given()))

screen.ggl <- function(Y, lambda1, lambda2, weights = "equal") python("screen.ggl", for_fit(given()))

# JGL takes weights and lambda matrices by position, so names that match nothing in Y are dropped.
for_fit <- function(arguments) {
  Y <- arguments[["Y"]]
  # Taking a single column of each class leaves vectors, which Python would read as the rows of one table.
  if (is.list(Y) && !is.object(Y)) {
    arguments$Y <- lapply(Y, function(x) if (is.numeric(x) && is.null(dim(x))) as.matrix(x) else x)
  }
  weights <- arguments[["weights"]]
  if (!is.null(names(weights)) && !setequal(names(weights), names(Y))) arguments$weights <- unname(weights)
  for (name in c("lambda1", "lambda2")) {
    lambda <- arguments[[name]]
    if (is.matrix(lambda) && is.null(feature_names(Y))) arguments[[name]] <- unname(lambda)
  }
  if (inherits(arguments[["warm"]], "jgl")) arguments$warm <- arguments$warm$theta
  if (is.list(arguments[["warm"]]) && all(lengths(arguments$warm) == 0)) arguments$warm <- NULL
  arguments
}

feature_names <- function(Y) {
  if (inherits(Y, "pymtjgl_covariances")) Y <- Y$matrices
  first <- if (is.list(Y) && !is.data.frame(Y) && length(Y)) Y[[1]] else Y
  if (is.data.frame(first)) names(first) else colnames(first)
}

# As in JGL, the features are named after the first class's columns, even if those repeat a name.
with_own_names <- function(fit, Y) {
  own <- as.vector(feature_names(Y))
  if (is.null(own)) own <- paste0("V", seq_along(fit$connected))
  shown <- if (nrow(fit$theta[[1]]) == length(own)) own else own[fit$connected]
  for (k in seq_along(fit$theta)) {
    if (length(shown)) dimnames(fit$theta[[k]]) <- list(shown, shown)
    if (!is.null(fit$theta.unconnected)) names(fit$theta.unconnected[[k]]) <- own[!fit$connected]
  }
  fit
}

crit <- function(theta, S, n, lam1, lam2, penalize.diagonal) python("crit", lapply(given(), numbers))

gcrit <- function(theta, S, n, lam1, lam2, penalize.diagonal) python("gcrit", lapply(given(), numbers))

soft <- function(a, lam, penalize.diagonal) shaped_like(python("soft", lapply(given(), numbers)), a)

dsgl <- function(A, L, lam1, lam2, penalize.diagonal, ...) {
  structure(Map(shaped_like, python("dsgl", lapply(given(), numbers)), A), names = names(A))
}

flsa2 <- function(A, L, lam1, lam2, penalize.diagonal) {
  Map(shaped_like, python("flsa2", lapply(given(), numbers)), A)
}

flsa.general <- function(A, L, lam1, lam2, penalize.diagonal) {
  Map(shaped_like, python("flsa.general", lapply(given(), numbers)), A)
}

penalty.as.matrix <- function(lambda, p, penalize.diagonal) {
  arguments <- lapply(given(), numbers)
  names(arguments)[names(arguments) == "lambda"] <- "lambda_"
  shaped_like(python("penalty.as.matrix", arguments), lambda)
}

shaped_like <- function(result, model) {
  if (is.matrix(model)) dimnames(result) <- dimnames(model)
  if (!is.matrix(result)) names(result) <- names(model)
  result
}
